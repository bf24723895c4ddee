package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

func checkSection(t *testing.T, f *fixture, title string, lines ...string) {
	t.Helper()
	if got, want := section(f.compose(t), title), strings.ReplaceAll(strings.Join(lines, "\n"), "'", "`"); strings.ReplaceAll(got, "'", "`") != want {
		t.Errorf("%s:\n%s\nwant:\n%s", title, got, want)
	}
}

func TestOnlySectionsThatApplyAreWritten(t *testing.T) {
	r := newFixture().compose(t)
	if strings.Count(r.Markdown, "\n## ") != 1 || section(r, "Sources") == "" || !slices.Equal(r.CitedFacts, []string{"F1"}) {
		t.Errorf("a faultless report cites %v and reads:\n%s", r.CitedFacts, r.Markdown)
	}
}

func TestGapsAndRisks(t *testing.T) {
	f := newFixture()
	f.gap = &pb.Gap{Task: secondTask, Seat: "spare", Objective: "File it", Reason: "attempts_exhausted", FailureCodes: []string{"too_short", "blocked"}, Attempts: 4}
	f.submitted.Salvaged, f.submitted.DroppedClaims = true, 2
	f.call("fetch", "{}", read, failed(broken, "gone"))
	f.crossReview.Questions, f.more = []string{"Who knew?"}, append(f.more, &pb.StoreRestored{})
	checkSection(t, f, "Gaps and risks",
		"- **Required task not done:** File it",
		"  Task '02:actions', seat 'spare', attempts: 4. Reason: no attempt was accepted ('attempts_exhausted'). Failures: 'too_short', 'blocked'.",
		"- Task '01:timeline' was accepted in part. Its conclusion and 2 of its claims were dropped, because the delivery failed the checks.",
		"- The store was restored from a backup while this work was unfinished. A write that is not listed, or is shown as not run, may have been made after that backup.",
		"- The last call of 'fetch' gave no result.",
		"- Left open, in the cross-review's own unchecked words: Who knew?")
}

func TestConflictsShowBothSides(t *testing.T) {
	f := newFixture()
	f.fact("The outage lasted 95 minutes.", "vendor.txt", "It lasted 95 minutes.", "lasted 95 minutes")
	f.crossReview.Conflicts = []*pb.Conflict{
		{Description: "We count 108 minutes and the vendor 95 minutes.", Facts: []string{"F1", "F2"}},
		{Description: "It was really 500 minutes.", Facts: []string{"F2"}},
		{Description: "Something is off."},
	}
	checkSection(t, f, "Conflicts",
		"- We count 108 minutes and the vendor 95 minutes.", "  - The outage lasted 108 minutes. [F1]", "  - The outage lasted 95 minutes. [F2]",
		"- These facts disagree.", "  - The outage lasted 95 minutes. [F2]",
		"- The cross-review saw a conflict and named no facts. In its own unchecked words: Something is off.")
	if sources := section(f.compose(t), "Sources"); !strings.Contains(sources, "**F2**") {
		t.Errorf("a side that the answer does not cite has no source:\n%s", sources)
	}
}

func TestAnEarlierConflictShowsOnlyWhereItIsCited(t *testing.T) {
	f := newFixture()
	f.fact("The outage lasted 95 minutes.", "vendor.txt", "It lasted 95 minutes.", "lasted 95 minutes")
	f.spec.Inheritance = &pb.Inheritance{Conflicts: []*pb.Conflict{{Description: "Cited.", Facts: []string{"F1"}}, {Description: "Not cited.", Facts: []string{"F2"}}}}
	checkSection(t, f, "Conflicts", "- Cited.", "  - The outage lasted 108 minutes. [F1]")
}

func TestActions(t *testing.T) {
	f := newFixture()
	f.spec.Inheritance = &pb.Inheritance{RetriedWrites: []*pb.Action{{RunId: "earlier", Seat: "actions", Tool: "mail__send", Arguments: "{}", Status: pb.ActionStatus_ACTION_STATUS_DONE}}}
	f.write(`{"n":10}`, &pb.ApprovalResolved{Status: approved, DecidedBy: "owner", EditedArguments: `{"n":3}`}, done("Created."))
	f.write(`{"n":4}`, decided(denied, "deputy", "Not now."), failed(refused, ""))
	f.write(`{"n":5}`, decided(lapsed, "", ""), failed(refused, ""))
	f.write(`{"n":6}`, failed(broken, strings.Repeat("x", 301)))
	f.write(`{"n":7}`, failed(unknown, "Cut off."))
	f.write(`{"n":8}`)
	checkSection(t, f, "Actions",
		"- 'mail__send' '{}': **done**. Asked for by 'actions' in 'earlier'; the write policy needed no approval.",
		`- 'tracker__create' '{"n":3}': **done**. Asked for by 'actions', approved by owner.`, "  > Created.",
		`- 'tracker__create' '{"n":4}': **not run (denied)**. Asked for by 'actions', denied by deputy.`, "  > Not now.",
		`- 'tracker__create' '{"n":5}': **not run (the approval lapsed)**. Asked for by 'actions'.`,
		`- 'tracker__create' '{"n":6}': **failed**. Asked for by 'actions'; the write policy needed no approval.`, "  > "+strings.Repeat("x", 300)+"…",
		`- 'tracker__create' '{"n":7}': **unknown (it may or may not have happened)**. Asked for by 'actions'; the write policy needed no approval.`, "  > Cut off.",
		`- 'tracker__create' '{"n":8}': **not run**. Asked for by 'actions'.`)
}

func TestCoverage(t *testing.T) {
	f := newFixture()
	saw := func(path string, first, last int32, cut bool) {
		source := &pb.Source{Kind: pb.SourceKind_SOURCE_KIND_DOCUMENT, Path: path, FirstLine: first, LastLine: last, Cut: cut}
		f.evidence = append(f.evidence, &pb.Evidence{Ref: fmt.Sprint("E", len(f.evidence)+1), Source: source})
	}
	saw("paged.md", 6, 10, false)
	saw("paged.md", 1, 5, false)
	saw("holed.md", 1, 4, false)
	saw("holed.md", 6, 10, false)
	saw("cut.md", 1, 10, true)
	saw("replaced.md", 1, 10, false)
	f.documents = []*pb.Document{
		{Path: "paged.md", Lines: 10}, {Path: "holed.md", Lines: 10}, {Path: "cut.md", Lines: 10}, {Path: "notes.md", Lines: 10},
		{Path: "replaced.md", Digest: "newer", Lines: 10}, {Path: "scan.pdf", UnreadReason: "it holds no text"},
	}
	checkSection(t, f, "Coverage", "- Read whole (1): 'paged.md'", "- Read in part (3): 'holed.md', 'cut.md', 'notes.md'",
		"- Never opened (1): 'replaced.md'", "- **Unread:** 'scan.pdf': it holds no text")

	f.documents = nil
	for i := range 25 {
		f.documents = append(f.documents, &pb.Document{Path: fmt.Sprint("a", i)}, &pb.Document{Path: fmt.Sprint("b", i), UnreadReason: "broken"})
	}
	if got := section(f.compose(t), "Coverage"); !strings.Contains(got, "`a19` and 5 more") || strings.Count(got, "**Unread:**") != 25 {
		t.Errorf("want 20 unopened documents named, and all the unread ones:\n%s", got)
	}
}

func TestSources(t *testing.T) {
	f := newFixture()
	f.fact("The docs say so.", "guide.md", "See **the [full docs](https://example.com) for** details.", "full docs](https://example.com) for** details")
	f.fact("Row three.", "budget.xlsx", "rent\npower is 12 units", "power is 12").Source.Places = []*pb.Place{{Line: 6, Name: "sheet Costs", Row: 1}}
	f.fact("It is open.", "", "The ticket is still open.", "is still open").Source = &pb.Source{Kind: pb.SourceKind_SOURCE_KIND_TOOL, Tool: "tracker__get"}
	f.fact("No refund is named.", "", "No passage matches.", "").Source = &pb.Source{Tool: "search_documents", Arguments: `{"query":"refund"}`}
	f.facts[4].Kind = pb.ClaimKind_CLAIM_KIND_NOT_FOUND
	f.draft.Markdown = "All of it [F5][F4][F3][F2][F1]."
	f.calls = []fixtureCall{{"", &pb.ToolCall{Id: "c"}, nil}}
	f.more = append(f.more, &pb.ToolFinished{Call: "c", Evidence: []*pb.Evidence{{Ref: "E6", Text: "108 / 60 = 1.8"}}})
	checkSection(t, f, "Sources",
		"- **F1** (stated, confirmed) The outage lasted 108 minutes.", "  - 'notes.md', line 8: “By our count the outage **lasted 108 minutes** in all.”",
		"- **F2** (stated, confirmed) The docs say so.", "  - 'guide.md', line 7: “See the **full docs for details**.”",
		"- **F3** (stated, not confirmed) Row three.", "  - 'budget.xlsx', sheet Costs, row 3: “**power is 12** units”",
		"- **F4** (stated, not confirmed) It is open.", `  - tracker\_\_get (E4): “The ticket **is still open**.”`,
		"- **F5** (not found, not confirmed) No refund is named.", `  - Looked with 'search_documents' '{"query":"refund"}'`,
		"- Calculated for the answer: '108 / 60 = 1.8'")
}

func TestRecommendationsAreLabelled(t *testing.T) {
	f := newFixture()
	f.draft.Markdown += "\n\n## Recommendations\n\nRenew 30 days early."
	if r := f.compose(t); !strings.Contains(r.Markdown[:r.AnswerEnd], "judgement") {
		t.Errorf("no label in:\n%s", r.Markdown)
	}
}
