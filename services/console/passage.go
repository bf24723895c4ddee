package console

import (
	"regexp"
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
	// Disputed is true if it is on one side of a conflict.
	Disputed bool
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

// An extent says how much of a text is shown around a quote.
type extent func(text string, start, end int) (from, to int)

// nearby keeps to whole lines where it has more than the quote's own.
func nearby(text string, start, end int) (from, to int) {
	from, to = evidence.Around(text, start, end, contextChars)
	if i := strings.IndexByte(text[from:start], '\n'); from > 0 && i >= 0 {
		from += i + 1
	}
	if i := strings.LastIndexByte(text[end:to], '\n'); to < len(text) && i >= 0 {
		to = end + i
	}
	return from, to
}

func whole(text string, _, _ int) (from, to int) { return 0, len(text) }

// factOf shows each quote in its sentence.
func factOf(s *run.State, fact *pb.Fact) factView { return factWithin(s, fact, evidence.Sentence) }

func factWithin(s *run.State, fact *pb.Fact, shown extent) factView {
	f := factView{Fact: fact, RunID: s.ID}
	for _, c := range fact.Evidence {
		f.Passages = append(f.Passages, passageOf(s.FindEvidence(c.Ref), int(c.Start), int(c.End), shown))
	}
	return f
}

// softBreak is a line end that only wraps a paragraph of Markdown.
var softBreak = regexp.MustCompile(`(?m)^[^#|\n].{60,}\n\pL`)

// unwrap joins wrapped lines, which would be ragged in a narrower column. Each byte keeps its place.
func unwrap(text string) string {
	joined := []byte(text)
	for at := 0; ; {
		match := softBreak.FindStringIndex(text[at:])
		if match == nil {
			return string(joined)
		}
		at += strings.LastIndexByte(text[at:at+match[1]], '\n') + 1
		joined[at-1] = ' '
	}
}

func passageOf(e *pb.Evidence, start, end int, shown extent) passage {
	from, to := shown(e.Text, start, end)
	text := e.Text
	if strings.HasSuffix(e.Source.GetPath(), ".md") {
		text = text[:from] + unwrap(text[from:to])
	}
	p := passage{Evidence: e, Title: run.SourceName(e.Source), Quote: text[start:end]}
	p.Before, p.After = strings.TrimLeft(text[from:start], "\n"), strings.TrimRight(text[end:to], "\n")
	if strings.TrimSpace(e.Text[:from]) != "" {
		p.Before, p.Cut = "… "+p.Before, true
	}
	if strings.TrimSpace(e.Text[to:]) != "" {
		p.After, p.Cut = p.After+" …", true
	}
	if source := e.Source; source.GetPath() != "" && end > start {
		first := int(source.FirstLine) + strings.Count(e.Text[:start], "\n")
		p.Title, p.Place = source.Path, run.Where(source, first, first+strings.Count(e.Text[start:end], "\n"))
	}
	sections, _ := evidence.Columns(e.Source)
	p.Sections = strings.Join(sections, " › ")
	return p
}
