package evidence_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/roundtable/roundtable/pkg/evidence"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

func ledgerOf(request string, s shown, all []*pb.Fact, calculations ...string) evidence.Ledger {
	byID := map[string]*pb.Fact{}
	for _, f := range all {
		byID[f.Id] = f
	}
	return evidence.Ledger{Request: request, Fact: func(id string) *pb.Fact { return byID[id] }, Evidence: s.get, Calculations: calculations}
}

var ledger = ledgerOf("What happened in 2024?", shelf, []*pb.Fact{
	{Id: "F1", Text: "4.2M was at risk."},
	{Id: "F2", Text: "The outage was long.", Evidence: []*pb.Citation{{Ref: "E1", Quote: "lasted 1 hour and 48 minutes"}}},
	{Id: "F3", Text: "The rollback took 12 minutes."},
}, "108 minutes + 12 minutes = 2 hours", "2 hours * 7 = 14 hours")

func TestCheckReport(t *testing.T) {
	const figure = evidence.CodeFigureNotInFacts + ": "
	for report, want := range map[string][]string{
		"# 9 findings\n\nIn 2024, **$4.2 million** was at risk [F1].":            nil,
		"1. On March 3 it lasted 108 minutes [F2].\n2. [Log](https://x.test/77)": nil,
		"- Long [F2]\n  - 1h48 in all":                                           nil,
		"| Top 5 | Minutes |\n|---|---|\n| Outage | 108 [F2] |":                  nil,
		"With the rollback, 2 hours; 14 hours a week [F2][F3].":                  nil,
		"[F1]\n\n## 3. Empfehlungen\n\n### Soon\n\n- Alert at 80%":               nil,
		"[F1]\n\n## 改进建议\n\n30天内完成":                                              nil,
		"Nothing is cited.":                                         {"no_citation: "},
		"Fine [F1].\n\n42M was at risk [F1][F9].":                   {"unknown_citation: 42M was at risk [F1][F9].", figure + "42M was at risk [F1][F9]."},
		"# Title [F9]\n\nFine [F1].":                                {"unknown_citation: # Title [F9]"},
		"It was long [F2].\n\nIt lasted 108 minutes.":               {figure + "It lasted 108 minutes."},
		"- Risk [F1]\n- 4.2M":                                       {figure + "- 4.2M"},
		"Risk:\n| a | b |\n|-|-|\n| 4.2M | [F1] |\n| 4.2M | [F2] |": {figure + "| 4.2M | [F2] |"},
		"[F1]\n\n```\ncost=99\n```":                                 {figure + "```\ncost=99\n```"},
		"A week has 14 hours [F3].":                                 {figure + "A week has 14 hours [F3]."},
		"It is 1&#52;.2M [F1].":                                     {figure + "It is 1&#52;.2M [F1]."},
		"## Recommendations\n\nWait 5 days [F1].\n\n## Cost\n\n99":  {figure + "99"},
		"## Findings and recommendations\n\n99 [F1]":                {figure + "99 [F1]"},
	} {
		var got []string
		for _, p := range evidence.CheckReport(report, ledger) {
			got = append(got, p.Code+": "+report[p.Start:p.End])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q:\n got %q\nwant %q", report, got, want)
		}
	}
}

func TestRemovePassages(t *testing.T) {
	for _, c := range []struct {
		report, want string
		removed      int
	}{
		{"Good [F1].\n\n99 [F9]\n\nEnd.", "Good [F1].\n\nEnd.", 1},
		{"[F1]\n1. 99\n2. b\n   - 99\n   - c\n3. 99\n   - d\n4. e", "[F1]\n1. b\n   - c\n2. e", 3},
		{"[F1]\n\n| a |\n|---|\n| 99 |\n| b |", "[F1]\n\n| a |\n|---|\n| b |", 1},
		{"# T\n\n[F1]\n\n## A\n\n### B\n\nCosts:\n\n| a |\n|---|\n| 99 |\n\n## C\n\nEnd.", "# T\n\n[F1]\n\n## C\n\nEnd.", 1},
		{"[F1]\n\n## A\n\n> - 99\n> - 98\n\n## B\n\nEnd.", "[F1]\n\n## B\n\nEnd.", 2},
		{"[F1]\n```\n99\n```\nEnd.", "[F1]\n\nEnd.", 1},
		{"# T\n\n99", "", 1},
		{"Uncited.", "Uncited.", 0},
	} {
		if got, n := evidence.RemovePassages(c.report, evidence.CheckReport(c.report, ledger), ledger); got != c.want || n != c.removed {
			t.Errorf("%q:\n got %q, %d\nwant %q, %d", c.report, got, n, c.want, c.removed)
		}
	}
}

func TestLocate(t *testing.T) {
	const report = "# The pool was exhausted\n\nThe pool was **exhausted** [F1]. Nobody was paged.\n\n" +
		"- The rollback failed because of permissions [F2]\n- The rollback failed because of a typo [F3]\n\n数据库连接超时导致故障。"
	for statement, want := range map[string]string{
		"the pool was exhausted":                     "The pool was **exhausted** [F1]. Nobody was paged.",
		"The pool was exhausted. Nobody was paged.":  "The pool was **exhausted** [F1]. Nobody was paged.",
		"Permissions made the rollback fail":         "- The rollback failed because of permissions [F2]",
		"of permissions [F2]\n- The rollback failed": "- The rollback failed because of permissions [F2]\n- The rollback failed because of a typo [F3]",
		"连接超时导致了故障":                                  "数据库连接超时导致故障。",
		"A failing rollback":                         "",
		"The company is insolvent":                   "",
		"":                                           "",
	} {
		if start, end, ok := evidence.Locate(report, statement); report[start:end] != want || ok != (want != "") {
			t.Errorf("%q: got %q, want %q", statement, report[start:end], want)
		}
	}
}

func TestCitations(t *testing.T) {
	if got, want := evidence.Citations("[F2][F10] [F] F3 [F4x] [F2] [F1]"), []string{"F2", "F10", "F1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLabelRecommendations(t *testing.T) {
	got := evidence.LabelRecommendations("Text.\n\n## Рекомендации\n- Wait 5 days")
	lines := strings.Split(got, "\n\n")
	if len(lines) != 4 || !strings.HasPrefix(lines[2], "*") || !strings.Contains(lines[2], "judgement") || lines[3] != "- Wait 5 days" {
		t.Errorf("got %q", got)
	}
	for _, same := range []string{got, "## Findings\n\nWe recommend it.", "```\n## Recommendations\nx\n```"} {
		if again := evidence.LabelRecommendations(same); again != same {
			t.Errorf("%q became %q", same, again)
		}
	}
}

// requireCleanable checks that removing the passages at fault leaves none.
func requireCleanable(t interface{ Fatalf(string, ...any) }, draft string) {
	report := evidence.LabelRecommendations(evidence.SealReport(draft))
	if start, end, ok := evidence.Locate(report, draft); ok && (start >= end || end > len(report)) {
		t.Fatalf("located %d to %d in %q", start, end, report)
	}
	problems := slices.DeleteFunc(evidence.CheckReport(report, ledger), func(p *pb.ReportProblem) bool { return p.Code == evidence.CodeNoCitation })
	cleaned, removed := evidence.RemovePassages(report, problems, ledger)
	if (removed == 0) != (len(problems) == 0) {
		t.Fatalf("%q: removed %d passages for %v", report, removed, problems)
	}
	for _, p := range evidence.CheckReport(cleaned, ledger) {
		if p.Code != evidence.CodeNoCitation {
			t.Fatalf("%q became %q, which has %v", report, cleaned, p)
		}
	}
	for _, id := range evidence.Citations(cleaned) {
		if ledger.Fact(id) == nil {
			t.Fatalf("%q became %q, which cites %s", report, cleaned, id)
		}
	}
}

func TestRemovalLeavesAReportThatPasses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { requireCleanable(t, drafts.Draw(t, "draft")) })
}

func FuzzCheckReport(f *testing.F) {
	f.Add("# T\n\n4.2M [F1]\n\n1. 99\n   - b [F9]\n\n| a |\n|---|\n| 99 |\n\n## Recommendations\n\n> 5 days")
	f.Fuzz(func(t *testing.T, draft string) { requireCleanable(t, draft) })
}
