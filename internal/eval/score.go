package eval

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/roundtable/roundtable/pkg/documents"
	"github.com/roundtable/roundtable/pkg/documents/disk"
	"github.com/roundtable/roundtable/pkg/evidence/quote"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// Attempt is what one side made of one question.
type Attempt struct {
	// Answer is the text that answers, with no list of sources.
	Answer string
	// Quotes are those offered as evidence for it.
	Quotes []string
	// Shown holds what else the side could rightly quote than the documents: calculations and listings.
	Shown []string
	// Gap says why the side, by its own account, fell short, if it did.
	Gap   string
	Usage *pb.Usage
}

// Score counts over one attempt, or many.
type Score struct {
	// Found counts the answers that hold a known one, and Missed those that hold none and admit no gap.
	Found  int `json:"answersFound"`
	Missed int `json:"missedWithoutGap"`
	Gaps   int `json:"gaps"`
	// RealQuotes counts those of Quotes that occur in a source.
	Quotes     int `json:"quotes"`
	RealQuotes int `json:"realQuotes"`
	// AnswerChars shows whether a side finds more by saying more.
	AnswerChars  int   `json:"answerChars"`
	InputTokens  int64 `json:"inputTokens"`
	OutputTokens int64 `json:"outputTokens"`
}

// Add counts another score in.
func (s *Score) Add(o Score) {
	*s = Score{
		s.Found + o.Found, s.Missed + o.Missed, s.Gaps + o.Gaps, s.Quotes + o.Quotes, s.RealQuotes + o.RealQuotes,
		s.AnswerChars + o.AnswerChars, s.InputTokens + o.InputTokens, s.OutputTokens + o.OutputTokens,
	}
}

// Result is a scored attempt.
type Result struct {
	Score
	Answer string `json:"answer"`
	Gap    string `json:"gap,omitempty"`
	// Invented holds the quotes that occur in no source.
	Invented []string `json:"invented,omitempty"`
}

// Judge scores attempts against the text of the documents. It is not safe for concurrent use.
type Judge struct {
	sources []*quote.Text
}

// NewJudge reads the files itself, and so relies on nothing that a run has recorded.
func NewJudge(files []disk.File, options ...documents.Option) (*Judge, error) {
	j := &Judge{}
	for _, file := range files {
		if file.Unread != "" {
			continue
		}
		content, err := os.ReadFile(file.Abs)
		if err != nil {
			return nil, err
		}
		text, _ := documents.Extract(file.Path, content, options...) // nothing can be quoted from what is unread
		j.sources = append(j.sources, quote.In(text))
	}
	return j, nil
}

var (
	citation = regexp.MustCompile(`\[[EF]\d+(, ?[EF]\d+)*\]`)
	// quotation is text in quotation marks, with its member's name if it is a value in JSON, such as a call written out.
	// One of less than minQuotation bytes is a name or a term.
	quotation = regexp.MustCompile(`(?:"(\w+)":\s*)?"([^"\n]*)"|“([^”\n]*)”|«([^»\n]*)»`)
)

const minQuotation = 25

// Score does not know which side made the attempt.
func (j *Judge) Score(q Question, a Attempt) Result {
	answer := citation.ReplaceAllString(a.Answer, "")
	r := Result{Answer: a.Answer, Gap: a.Gap, Score: Score{
		AnswerChars: len([]rune(answer)), InputTokens: a.Usage.GetInputTokens(), OutputTokens: a.Usage.GetOutputTokens(),
	}}
	if a.Gap != "" {
		r.Gaps = 1
	}
	// A known answer that only echoes the question, as in a heading, is not found.
	said := quote.In(strings.ReplaceAll(answer, q.Question, ""))
	if slices.ContainsFunc(q.Answers, func(known string) bool { return holds(said, known) }) {
		r.Found = 1
	} else if a.Gap == "" {
		r.Missed = 1
	}

	quotes := slices.Clone(a.Quotes)
	for _, m := range quotation.FindAllStringSubmatch(answer, -1) {
		if words := m[2] + m[3] + m[4]; len(words) >= minQuotation && (m[1] == "" || m[1] == "quote") {
			quotes = append(quotes, words)
		}
	}
	slices.Sort(quotes)
	sources := append(slices.Clip(j.sources), quote.In(q.Question), quote.In(strings.Join(a.Shown, "\n")))
	for _, words := range slices.Compact(quotes) {
		if strings.TrimSpace(words) == "" {
			continue
		}
		if r.Quotes++; slices.ContainsFunc(sources, func(source *quote.Text) bool { return holds(source, words) }) {
			r.RealQuotes++
		} else {
			r.Invented = append(r.Invented, words)
		}
	}
	return r
}

// holds matches as the checks do, but takes words of any length.
func holds(text *quote.Text, words string) bool {
	_, outcome := text.Find(words)
	return outcome == quote.Found || len(text.All(words)) > 0
}

// besideDocuments returns the texts of the evidence that no document holds.
func besideDocuments(evidence ...*pb.Evidence) (texts []string) {
	for _, e := range evidence {
		if e.GetSource().GetPath() == "" {
			texts = append(texts, e.GetText())
		}
	}
	return texts
}
