package evidence

import (
	"github.com/roundtable/roundtable/pkg/evidence/markdown"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// SealReport makes a model's Markdown safe to put between sections that code
// writes. It is idempotent, and the other functions on reports take its result.
//
//   - A fence around the whole reply is taken off, and an open fence is closed.
//   - Raw HTML, comments, images, link definitions and links that are not plain
//     web addresses become visible text. Control characters are dropped.
//   - Citations such as [F1, F2], [f1], 【F1】, [F1-F3] and (F1) become [F1][F2].
//   - A heading that only code may write gets "Notes on" before it, and a line
//     that opens with "Verdict:" opens with "Assessment:".
//
// The result has no white space at either end: put a blank line on each side.
func SealReport(source string) string { return markdown.Seal(source) }

// Citations returns the ids of the facts that a report cites, in order of first use.
func Citations(source string) []string {
	var ids []string
	seen := map[string]bool{}
	for id := range markdown.Citations(source) {
		if !seen[id] {
			seen[id], ids = true, append(ids, id)
		}
	}
	return ids
}

// maxRemovals bounds the rounds of removal. Only contrived text needs more than two.
const maxRemovals = 8

// RemovePassages removes the paragraphs, list items and rows that the problems
// point at, and what that leaves empty. The rest may then read differently, so
// it is checked again, and what fails goes too: all of it, if that does not end.
// It returns sealed text and how many passages it removed. A problem of the
// draft as a whole removes nothing.
func RemovePassages(source string, problems []*pb.ReportProblem, l Ledger) (cleaned string, removed int) {
	for range maxRemovals {
		ranges := make([]markdown.Range, len(problems))
		for i, p := range problems {
			ranges[i] = markdown.Range{Start: int(p.GetStart()), End: int(p.GetEnd())}
		}
		rest, n := markdown.Remove(source, ranges)
		if n == 0 {
			return source, removed
		}
		source, removed, problems = rest, removed+n, CheckReport(rest, l)
	}
	return "", removed
}

// LabelRecommendations adds a line under a Recommendations heading, saying that
// what follows is judgement and that its figures are not checked. It is idempotent.
func LabelRecommendations(source string) string { return markdown.Label(source) }
