package evidence

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/roundtable/roundtable/pkg/evidence/figure"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// maxListed is how many figures one message names.
const maxListed = 8

// grounds is what a claim rests on.
type grounds struct {
	claim *pb.Claim
	// stated holds the figures in the claim's text.
	stated []figure.Figure
	// passages holds the verified citations. One that needs no quote has an empty span.
	passages []passage
	// unverified holds the quotes that failed. Their figures are not reported a second time.
	unverified []string
}

func (g *grounds) notFound() bool { return g.claim.GetKind() == pb.ClaimKind_CLAIM_KIND_NOT_FOUND }

func (g *grounds) searched() bool { return slices.ContainsFunc(g.passages, passage.showsAbsence) }

// showsAbsence reports whether a not_found claim can rest on the evidence.
func (s *source) showsAbsence() bool {
	switch s.kind() {
	case pb.SourceKind_SOURCE_KIND_SEARCH, pb.SourceKind_SOURCE_KIND_EMPTY_SEARCH,
		pb.SourceKind_SOURCE_KIND_LISTING, pb.SourceKind_SOURCE_KIND_TOOL:
		return true
	}
	return s.kind() == pb.SourceKind_SOURCE_KIND_DOCUMENT && s.GetSource().GetWhole()
}

// figures returns the figures of the quotes. If thorough is set, it adds all
// else that counts as quoted, which takes longer and is seldom needed.
func (g *grounds) figures(thorough bool) []figure.Figure {
	var figures []figure.Figure
	for _, p := range g.passages {
		if p.span.End > 0 {
			figures = append(figures, p.figures(thorough)...)
		}
		if thorough {
			figures = append(figures, p.anchors()...)
		}
		if thorough && g.notFound() {
			figures = append(figures, figure.Scan(strings.Join(p.ownWords(), "\n\n"))...)
		}
	}
	for _, quoted := range g.unverified {
		figures = append(figures, figure.Scan(quoted)...)
	}
	return figures
}

// withoutFileNames drops the figures of a text that are part of the name of a cited file.
func (g *grounds) withoutFileNames(text string, figures []figure.Figure) []figure.Figure {
	for _, p := range g.passages {
		full := p.GetSource().GetPath()
		for _, name := range [...]string{full, path.Base(full)} {
			figures = slices.DeleteFunc(figures, func(f figure.Figure) bool {
				return len(name) > f.End-f.Start && strings.Contains(text[max(f.End-len(name), 0):min(f.Start+len(name), len(text))], name)
			})
		}
	}
	return figures
}

// unsupported returns those figures of a text that none of the grounds supports.
// It adds what it reads to set.
func unsupported(text string, figures []figure.Figure, set *figure.Set, all ...*grounds) []figure.Figure {
	set.Partial = true
	for _, thorough := range [...]bool{false, true} {
		if figures = set.Missing(figures); len(figures) == 0 {
			return nil
		}
		for _, g := range all {
			set.Add(g.figures(thorough)...)
		}
	}
	set.Partial = false
	figures = set.Missing(figures)
	for _, g := range all {
		figures = g.withoutFileNames(text, figures)
	}
	return figures
}

func (c *checker) checkFigures(n int, g *grounds) {
	text := g.claim.GetText()
	var set figure.Set
	if g.notFound() {
		set.Base = c.userFigures()
	}
	missing := unsupported(text, g.stated, &set, g)
	if len(missing) == 0 {
		return
	}
	f := c.fail(CodeFigureNotInEvidence, n, "The claim's quotes do not hold %s. Quote the passage that does, "+
		"or work the figure out with calculate and quote the result, or leave it out.", list(text, missing))
	if slices.ContainsFunc(g.passages, func(p passage) bool { return p.echoes(p.span) != nil }) {
		f.Detail += " A figure that you passed to a tool does not count when the tool repeats it."
	}
}

func (c *checker) checkConclusion(all []*grounds) {
	text := c.delivery.GetConclusion()
	var set figure.Set
	for _, g := range all {
		set.Add(g.stated...)
	}
	missing := unsupported(text, figure.Scan(text), &set, all...)
	if len(missing) > 0 {
		set.Base = c.userFigures()
		missing = set.Missing(missing)
	}
	if len(missing) > 0 {
		c.fail(CodeFigureNotInEvidence, 0, "The conclusion states %s, which no claim or quote holds. "+
			"Add a claim with evidence for it, or leave it out.", list(text, missing))
	}
}

// userFigures returns the figures in what the user wrote.
func (c *checker) userFigures() *figure.Set {
	if c.request == nil {
		c.request = &figure.Set{}
		if src := c.sources.get(UserRef); src != nil {
			c.request.Add(figure.Scan(src.GetText())...)
		}
	}
	return c.request
}

// list names figures of a text for a message.
func list(text string, figures []figure.Figure) string {
	var names []string
	for _, f := range figures {
		name := strconv.Quote(excerpt(text[f.Start:f.End]))
		if slices.Contains(names, name) {
			continue
		}
		if len(names) == maxListed {
			return strings.Join(names, ", ") + " and more"
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}
