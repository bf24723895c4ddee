package console

import (
	"net/http"
	"slices"
	"strings"

	"github.com/roundtable/roundtable/pkg/evidence"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// contextChars is how much of a source is shown around a quote, until the reader asks for all of it.
const contextChars = 300

type factView struct {
	*pb.Fact
	RunID    string
	Passages []passage
}

// passage is a citation in its evidence: the source's own text, and not the seat's spelling of it.
type passage struct {
	*pb.Evidence
	// Title and Place say where it is from, and Sections under which headings.
	Title, Place, Sections string
	Before, Quote, After   string
	// Cut is true if the evidence has more text.
	Cut bool
}

// factOf gives each quote a few words of context.
func factOf(s *run.State, fact *pb.Fact) factView { return factWithin(s, fact, contextChars/4) }

// factWithin gives each quote about some characters of context, or all that there is if chars is zero.
func factWithin(s *run.State, fact *pb.Fact, chars int) factView {
	f := factView{Fact: fact, RunID: s.ID}
	for _, c := range fact.Evidence {
		f.Passages = append(f.Passages, passageOf(s.FindEvidence(c.Ref), int(c.Start), int(c.End), chars))
	}
	return f
}

func passageOf(e *pb.Evidence, start, end, chars int) passage {
	from, to := 0, len(e.Text)
	if chars > 0 {
		from, to = evidence.Around(e.Text, start, end, chars)
	}
	p := passage{Evidence: e, Title: run.SourceName(e.Source), Before: e.Text[from:start], Quote: e.Text[start:end], After: e.Text[end:to]}
	if strings.TrimSpace(e.Text[:from]) != "" {
		p.Before, p.Cut = "… "+p.Before, true
	}
	if strings.TrimSpace(e.Text[to:]) != "" {
		p.After, p.Cut = p.After+" …", true
	}
	if source := e.Source; source.GetPath() != "" && end > start {
		first := int(source.FirstLine) + strings.Count(e.Text[:start], "\n")
		p.Title, p.Place = source.Path, run.Where(source, first, first+strings.Count(p.Quote, "\n"))
	}
	sections, _ := evidence.Columns(e.Source)
	p.Sections = strings.Join(sections, " › ")
	return p
}

// conflict has the facts on either side.
type conflict struct {
	*pb.Conflict
	Sides []factView
}

func conflictsOf(s *run.State) (conflicts []conflict) {
	for _, c := range s.Conflicts() {
		shown := conflict{Conflict: c}
		for _, id := range c.Facts {
			if fact := s.FindFact(id); fact != nil {
				shown.Sides = append(shown.Sides, factOf(s, fact))
			}
		}
		conflicts = append(conflicts, shown)
	}
	return conflicts
}

func ledgerPage(v *visit, r *runView) error {
	facts := make([]factView, len(r.State.Facts))
	for i, fact := range r.State.Facts {
		facts[i] = factOf(r.State, fact)
	}
	return v.showTab(r, "ledger", struct {
		Facts     []factView
		Conflicts []conflict
		Results   []*pb.ToolResult
	}{facts, conflictsOf(r.State), r.State.ToolResults()})
}

func factPage(v *visit, r *runView) error {
	fact := r.State.FindFact(v.r.PathValue("fact"))
	if fact == nil {
		return refusal{http.StatusNotFound, "This run has no such fact."}
	}
	chars := contextChars
	if v.query("whole") != "" {
		chars = 0
	}
	disputed := slices.ContainsFunc(r.State.Conflicts(), func(c *pb.Conflict) bool { return slices.Contains(c.Facts, fact.Id) })
	return v.show(page{name: "fact", Title: "Fact " + fact.Id, Section: "/runs", Page: struct {
		factView
		Disputed bool
	}{factWithin(r.State, fact, chars), disputed}})
}

func evidencePage(v *visit) error {
	res, err := v.GetEvidence(v.ctx, &pb.GetEvidenceRequest{RunId: v.id(), Ref: v.r.PathValue("ref")})
	if err != nil {
		return err
	}
	return v.show(page{name: "evidence", Title: "Evidence " + res.Evidence.Ref, Section: "/runs", Page: struct {
		RunID   string
		Passage passage
	}{v.id(), passageOf(res.Evidence, 0, 0, 0)}})
}
