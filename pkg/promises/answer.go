package promises

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// itemNumbers starts a line of a numbered list, which is numbered anew when an item is removed.
var itemNumbers = regexp.MustCompile(`^[\s>*+-]*(?:\d+[.)](?:[\s>*+-]+|$))+`)

// checkAnswer is part of P3. Each line of the answer that holds a digit, and so each figure and citation, is the
// manager's last draft's, or is a fact or an objective as code lists them. Code's own sentences may say anything else.
func checkAnswer(s *story, answer string, facts map[string]*pb.Fact, fail fault) {
	known := map[string]bool{}
	words := func(line string) string { return letters(itemNumbers.ReplaceAllString(line, "")) }
	draft, _ := s.lastDraft()
	for line := range strings.Lines(draft.GetMarkdown()) {
		known[words(line)] = true
	}
	for id, fact := range facts {
		known[letters(fact.GetText()+id)] = true
	}
	for _, t := range s.tasks {
		known[letters(t.GetObjective())] = true
	}
	for line := range strings.Lines(answer) {
		if said := words(line); strings.ContainsFunc(said, unicode.IsDigit) && !known[said] && !known[letters(line)] {
			fail(s.end.Seq, "the answer's line %.200q is neither the draft's nor a fact", strings.TrimSpace(line))
		}
	}
}

// checkSources is part of P3: each cited fact is listed as the ledger has it, with the documents that it rests on.
func checkSources(s *story, cited []string, facts map[string]*pb.Fact, known map[string]*recorded, fail fault) {
	_, _, tail, _ := s.parts()
	_, list, _ := strings.Cut(tail, "\n## Sources\n")
	items := map[string]string{}
	for item := range strings.SplitSeq(list, "\n- ") {
		if id, rest, ok := strings.Cut(strings.TrimPrefix(item, "**"), "**"); ok {
			items[id] = rest
		}
	}
	granted := map[string]bool{}
	for _, id := range s.crossReview.GetCrossReviewed().GetGranted() {
		granted[id] = true
	}
	for _, id := range cited {
		fact := facts[id]
		if fact == nil {
			fail(s.end.Seq, "the report cites %s, which is no fact of the ledger", id)
			continue
		}
		wanted := []string{fact.Text}
		for _, c := range fact.Evidence {
			if source := known[c.GetRef()]; source != nil && c.GetQuote() != "" {
				wanted = append(wanted, source.path)
			}
		}
		standing, _, _ := strings.Cut(items[id], ")")
		confirmed := granted[id] || fact.Status == pb.FactStatus_FACT_STATUS_CONFIRMED
		if item := letters(items[id]); item == "" || slices.ContainsFunc(wanted, func(text string) bool { return !strings.Contains(item, letters(text)) }) {
			fail(s.end.Seq, "the report's Sources do not give %s with its text and documents", id)
		} else if !confirmed && !strings.Contains(standing, "not confirmed") {
			fail(s.end.Seq, "the report's Sources do not say that %s is not confirmed", id)
		}
	}
}
