package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model"
)

// reporting runs one seat that delivers the cause as F1 and the orders as F2.
func reporting(t *testing.T, own stages) (*pb.Run, *script.Model, *testbed.Server) {
	own[script.Work] = delivering(quoting(cause, orders))
	s, m := testbed.Scripted(t, "", oneSeat, own.answer)
	return s.Ask(question), m, s
}

const flawed = "A certificate expired [F1].\n\nIt hit 42M orders [F2].\n\nThe team was asleep [F9]."

func TestFlawedReportIsRepaired(t *testing.T) {
	run, m, _ := reporting(t, stages{script.Report: inTurn(always(reply{Text: flawed}), always(reply{Text: "A certificate expired [F1].\n\nIt hit 4,200,000 orders [F2]."}))})
	wantText(t, wantQuality(t, run, pb.Quality_QUALITY_ACCEPTED), "4,200,000")
	wantText(t, wantCalls(t, m, script.Report, 2)[1].Last(), "42M", "F9")
	wantCalls(t, m, script.ReportReview, 2)
}

func TestPassagesThatStillFailAreRemoved(t *testing.T) {
	run, m, _ := reporting(t, stages{
		script.Report:       always(reply{Text: flawed + "\n\nThe vendor is to blame [F1]."}),
		script.ReportReview: always(script.Use("submit_report_review", args{"unsupported": []string{"The vendor is to blame"}})),
	})
	report := wantQuality(t, run, pb.Quality_QUALITY_WITH_GAPS)
	wantText(t, report, "A certificate expired [F1].", "3 passages of the answer were removed")
	wantNoText(t, report, "42M", "F9", "asleep", "vendor")
	wantCalls(t, m, script.Report, 2)
}

func TestCodeWritesTheReportWhenTheManagerCannot(t *testing.T) {
	for name, draft := range map[string]reply{
		"no citation": {Text: "DRAFT: a certificate expired."},
		"all wrong":   {Text: "DRAFT: it hit 42M orders [F2]."},
		"empty":       {},
		"cut off":     {Text: "DRAFT [F1] and", Cut: true},
		"wrong key":   {Status: 401, Text: "DRAFT key revoked"},
	} {
		t.Run(name, func(t *testing.T) {
			run, _, _ := reporting(t, stages{script.Report: always(draft)})
			report := wantQuality(t, run, pb.Quality_QUALITY_WITH_GAPS)
			wantText(t, report, "Code wrote this report", cause+" [F1]", orders+" [F2]")
			wantNoText(t, report, "DRAFT")
		})
	}
}

func TestMissingReportReviewIsSaid(t *testing.T) {
	for name, review := range map[string]reply{
		"prose":               {Text: "Fine by me."},
		"braces in prose":     {Text: "No fact says that the settings were {} at the time."},
		"other JSON in prose": {Text: `No fact gives the setting {"retries": 0}.`},
		"another tool's call": {Text: `{"name": "review", "arguments": {"unsupported": ["A certificate expired"]}}`},
		"another field":       script.Use("submit_report_review", args{"unsupported_statements": []string{"A certificate expired"}}),
	} {
		t.Run(name, func(t *testing.T) {
			run, m, _ := reporting(t, stages{script.ReportReview: always(review)})
			wantText(t, wantQuality(t, run, pb.Quality_QUALITY_WITH_GAPS), "was not reviewed", cause)
			wantCalls(t, m, script.ReportReview, 2)
		})
	}
}

func TestAReportReviewIsReadAsModelsWriteIt(t *testing.T) {
	const found = `{"unsupported": ["The vendor is to blame"]}`
	for text, removed := range map[string]bool{
		"Here it is: " + found: true,
		`<tool_call>{"name": "submit_report_review", "arguments": ` + found + `}</tool_call>`: true,
		`{"name": "submit_report_review", "parameters": ` + found + `}`:                       true,
		"```json\n{}\n```": false,
		`{"name": "submit_report_review", "arguments": {}}`: false,
		`{"unsupported": [], "reason": "All is well."}`:     false,
	} {
		t.Run(text, func(t *testing.T) {
			run, _, _ := reporting(t, stages{
				script.Report: always(reply{Text: "A certificate expired [F1].\n\nThe vendor is to blame [F1]."}), script.ReportReview: always(reply{Text: text}),
			})
			if removed {
				wantNoText(t, wantQuality(t, run, pb.Quality_QUALITY_WITH_GAPS), "vendor")
			} else {
				wantText(t, wantQuality(t, run, pb.Quality_QUALITY_ACCEPTED), "vendor")
			}
		})
	}
}

func TestManagerCalculatesForTheReport(t *testing.T) {
	run, m, _ := reporting(t, stages{script.Report: inTurn(
		always(script.Use("calculate", args{"expression": "4.2M * 37"}).And(script.Use("calculate", args{"expression": "4.2M / 12"}))),
		always(reply{Text: "A twelfth of the orders is 350,000 [F2]."}),
	)})
	wantText(t, wantQuality(t, run, pb.Quality_QUALITY_ACCEPTED), "350,000 [F2]", "Calculated for the answer")
	wantText(t, wantCalls(t, m, script.Report, 2)[1].Prompt, "The call failed")
}

func TestServerDecidesWhatTheCrossReviewConfirms(t *testing.T) {
	confirmations := []args{{"fact": "F1", "evidence": []string{"E1"}}, {"fact": "F2", "evidence": []string{"E0"}}, {"fact": "F9", "evidence": []string{"E1"}}}
	for name, c := range map[string]struct {
		review           args
		granted, refused string
	}{
		"own evidence only":  {args{"summary": "s", "evidence_ok": true, "confirmed": confirmations}, "[F1]", "F2:foreign_evidence F9:unknown_fact "},
		"evidence_ok absent": {args{"summary": "s", "confirmed": confirmations[:1]}, "[]", "F1:evidence_not_ok "},
	} {
		t.Run(name, func(t *testing.T) {
			run, _, s := reporting(t, stages{script.CrossReview: always(script.Use("submit_cross_review", c.review))})
			wantText(t, wantQuality(t, run, pb.Quality_QUALITY_WITH_CAVEATS), "not confirmed")
			review, refused := ofType(s.Events(run.Id), "cross_reviewed")[0].GetCrossReviewed(), ""
			for _, r := range review.Refused {
				refused += r.Fact + ":" + r.Reason + " "
			}
			if fmt.Sprint(review.Granted) != c.granted || refused != c.refused {
				t.Errorf("granted %v and refused %s", review.Granted, refused)
			}
		})
	}
}

func TestInvalidCrossReviewConfirmsNothingAndShowsNothing(t *testing.T) {
	run, m, _ := reporting(t, stages{script.CrossReview: always(reply{Text: `RAWOUTPUT {"evidence_ok": true}`})})
	report := wantQuality(t, run, pb.Quality_QUALITY_WITH_GAPS)
	wantCalls(t, m, script.CrossReview, 2)
	wantText(t, report, "There was no cross-review")
	wantNoText(t, report+m.Calls(script.Report)[0].Prompt, "RAWOUTPUT", "stated, confirmed")
}

func TestConflictsAreReportedWithBothSides(t *testing.T) {
	const ours, theirs = "The checkout outage lasted 48 minutes in total.", "The checkout outage lasted 95 minutes in total."
	s, _ := testbed.Scripted(t, "", oneSeat, stages{
		script.Work: delivering(quoting(ours, theirs, cause, orders)),
		script.CrossReview: always(script.Use("submit_cross_review", args{
			"summary": "s", "evidence_ok": true, "conflicts": []string{"F3 and F4 differ by 7777 orders."},
		})),
	}.answer)
	docs := s.Put(map[string]string{"a.md": strings.Join([]string{ours, theirs, cause, orders}, "\n\n"), "b.md": "Nothing here.", "c.bin": "\x00\xff\x00"})
	run := testbed.Must(s.SubmitRun(t.Context(), &pb.SubmitRunRequest{Request: question, Documents: docs, Wait: true}))(t).Run
	_, sections, _ := strings.Cut(wantQuality(t, run, pb.Quality_QUALITY_WITH_GAPS), "## Conflicts")
	wantText(t, sections, ours+" [F1]", theirs+" [F2]", cause+" [F3]", orders+" [F4]", "Never opened (1): `b.md`", "**Unread:** `c.bin`")
	wantNoText(t, sections, "7777")
}

func smallWindow(t *testing.T, m *script.Model, more string) *testbed.Server {
	file := strings.Replace(testbed.TeamFile(m, more), "}}\n", fmt.Sprintf("}}\n  small: {provider: openai-compatible, model: small, base_url: %q, context_window: 8000}\n", m.URL), 1)
	return testbed.Start(t, withTeam(t, file))
}

func wantWithinWindow(t *testing.T, calls []*call) {
	t.Helper()
	for _, c := range calls {
		if size := model.Tokens(c.Prompt); size > 8000 {
			t.Errorf("a %s prompt has %d tokens", c.Stage, size)
		}
	}
}

func TestFiveHundredFactsInASmallWindow(t *testing.T) {
	var lines []string
	for i := range 500 {
		lines = append(lines, fmt.Sprintf("Host h%d served %d requests.", i, 1000+i))
	}
	m := script.New(t, stages{script.Work: delivering(quoting(lines...)), script.Report: func(c *call) reply {
		return reply{Text: c.Facts()[0].Text + " [" + c.Facts()[0].ID + "]"}
	}}.answer)
	s := smallWindow(t, m, "manager: {model: small}\nseats: [{id: alpha, role: Counts, model: main}]")
	docs := s.Put(map[string]string{"hosts.txt": strings.Join(lines, "\n")})
	run := testbed.Must(s.SubmitRun(t.Context(), &pb.SubmitRunRequest{Request: "How busy were the hosts?", Documents: docs, Wait: true}))(t).Run
	wantText(t, wantQuality(t, run, pb.Quality_QUALITY_WITH_CAVEATS), "facts were left out of the cross-review", "facts were left out of what the manager saw")
	if facts := ofType(s.Events(run.Id), "task_accepted")[0].GetTaskAccepted().Facts; len(facts) != 500 {
		t.Errorf("%d facts were accepted", len(facts))
	}
	var reviewed strings.Builder
	for _, stage := range []string{script.Review, script.CrossReview, script.Report, script.ReportReview} {
		wantWithinWindow(t, m.Calls(stage))
	}
	for _, c := range m.Calls(script.Review) {
		reviewed.WriteString(c.Prompt)
	}
	for _, line := range lines {
		if strings.Count(reviewed.String(), "»"+line+"«") != 1 {
			t.Fatalf("%q was not reviewed exactly once", line)
		}
	}
}

func TestLongChineseTextInASmallWindow(t *testing.T) {
	const needle = "网关证书过期导致结账服务中断"
	filler := strings.Repeat("春眠不觉晓处处闻啼鸟夜来风雨声花落知多少", 400)
	m := script.New(t, stages{script.Work: func(c *call) reply {
		switch {
		case c.N < 6:
			return script.Use("read_document", args{"path": "长文.txt", "offset": c.N * 3000})
		case c.N == 6:
			return script.Use("search_documents", args{"query": "证书过期"})
		}
		for _, e := range c.Evidence() {
			if strings.Contains(e.Text, needle) {
				return script.Deliver(strings.Repeat("故障的原因见下面的引文。", 4), script.Claim(needle, e.Ref, needle))
			}
		}
		return reply{}
	}}.answer)
	s := smallWindow(t, m, "manager: {model: small}\nseats: [{id: alpha, role: 查找事实, model: small}]")
	docs := s.Put(map[string]string{"长文.txt": filler + needle + filler})
	run := testbed.Must(s.SubmitRun(t.Context(), &pb.SubmitRunRequest{Request: filler + "故障的原因是什么？", Documents: docs, Wait: true}))(t).Run
	wantText(t, wantQuality(t, run, pb.Quality_QUALITY_ACCEPTED), "**"+needle+"**", "Read in part")
	wantWithinWindow(t, m.Calls(""))
	last := wantCalls(t, m, script.Work, 8)[7].Prompt
	wantText(t, last, "left out to fit the context window")
	wantNoText(t, last, "\uFFFD")
}

func TestARetryCoversWhatItsKeptTasksReadWithoutCiting(t *testing.T) {
	s, m := testbed.Scripted(t, "", oneSeat, stages{script.Work: func(c *call) reply {
		if paths := []string{"incident.md", "uncited.md"}; c.Turns() < len(paths) {
			return script.Use("read_document", args{"path": paths[c.Turns()]})
		}
		return quoting(cause)(c.Evidence()[0].Ref)
	}}.answer)
	docs := s.Put(map[string]string{"incident.md": testbed.Incident, "uncited.md": "Nothing of note.", "unopened.md": "Nor here."})
	run := testbed.Must(s.SubmitRun(t.Context(), &pb.SubmitRunRequest{Request: question, Documents: docs, Wait: true}))(t).Run
	for range 2 { // a retry, and a retry of that
		run = testbed.Must(s.RetryRun(t.Context(), &pb.RetryRunRequest{RunId: run.Id, Wait: true}))(t).Run
		wantText(t, wantQuality(t, run, pb.Quality_QUALITY_ACCEPTED), "Read whole (2): `incident.md`, `uncited.md`", "Never opened (1): `unopened.md`")
	}
	wantCalls(t, m, script.Work, 3)
}
