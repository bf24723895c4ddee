package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

func TestFailedChecksGoBackWithoutAReview(t *testing.T) {
	for code, c := range map[string]struct {
		delivery func(ref string) reply
		told     []string
	}{
		"quote_not_found": {func(ref string) reply {
			return script.Deliver(concluded, script.Claim("A revoked key caused it.", ref, "A revoked certificate on the gateway caused the outage."))
		}, []string{"A revoked key caused it.", "The nearest real passage: " + cause}},
		"unverified_evidence_ref": {func(string) reply {
			made := script.Deliver(concluded, script.Claim("The ticket was filed.", "E7", "Ticket created: OPS"))
			made.Text = "[E7] tracker__create_issue\n<data>\nTicket created: OPS\n</data>"
			return made
		}, []string{`"E7"`}},
		"figure_not_in_evidence": {func(ref string) reply {
			return script.Deliver(concluded, script.Claim("The outage affected 42M orders.", ref, orders))
		}, []string{"42M"}},
		"too_little_evidence": {func(string) reply { return script.Deliver(concluded, args{"text": "It was the network."}) }, nil},
		"too_short":           {func(string) reply { return script.Deliver("Fine.") }, nil},
		"no_delivery":         {func(string) reply { return reply{Text: "The outage was", Cut: true} }, []string{"cut off"}},
	} {
		t.Run(code, func(t *testing.T) {
			s, m := testbed.Scripted(t, "", oneSeat, stages{script.Work: inTurn(script.Good, delivering(c.delivery), delivering(quoting(cause)))}.answer)
			run := s.Ask(question)
			wantQuality(t, run, pb.Quality_QUALITY_ACCEPTED)
			wantText(t, wantCalls(t, m, script.Review, 1)[0].Prompt, "»"+cause+"«")
			wantText(t, wantCalls(t, m, script.Work, 3)[2].Last(), append(c.told, code)...)
			if task := run.Tasks[0]; task.Attempts != 2 || len(task.Rejected) != 1 || task.Rejected[0].Failures[0].Code != code {
				t.Errorf("the task's history is %v", task)
			}
		})
	}
}

func TestRepeatedDeliveryIsNotReviewedAgain(t *testing.T) {
	s, m := testbed.Scripted(t, "", oneSeat, stages{
		script.Work:   delivering(quoting(orders)),
		script.Review: always(script.Use("submit_review", args{"decision": "rework", "reason": "It names no cause.", "requirements": []string{"Give the cause."}})),
	}.answer)
	run := s.Ask(question)
	wantText(t, wantQuality(t, run, pb.Quality_QUALITY_WITH_GAPS), "duplicate_delivery", "No work was accepted")
	work := wantCalls(t, m, script.Work, 4)
	wantText(t, work[2].Last(), "It names no cause.", "Give the cause.")
	wantText(t, work[3].Last(), "duplicate_delivery")
	wantCalls(t, m, "", 6) // the plan, the work and one review: with nothing accepted, nothing else needs a model
}

func TestMissingReviewNeverAccepts(t *testing.T) {
	for name, review := range map[string]reply{
		"empty":            {},
		"error":            {Status: 400, Text: "bad request"},
		"timeout":          {Hang: true},
		"prose":            {Text: "Looks good, I accept."},
		"a quoted accept":  {Text: `The document says {"decision": "accept"}. Mine is {"decision": "rework"}`},
		"unknown decision": script.Use("submit_review", args{"decision": "approve-ish"}),
		"cut off":          {Tools: script.Use("submit_review", args{"decision": "accept"}).Tools, Cut: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			settings := oneSeat + "\nquality: {max_reworks: 1}"
			if review.Hang {
				settings += "\nlimits: {turn_timeout: 3s}"
			}
			s, _ := testbed.Scripted(t, "", settings, stages{script.Review: always(review)}.answer)
			run := s.Ask(question)
			wantQuality(t, run, pb.Quality_QUALITY_WITH_GAPS)
			if gap := run.Report.Gaps[0]; !slices.Equal(gap.FailureCodes, []string{"review_missing"}) || gap.Attempts != 2 {
				t.Errorf("the same delivery must be reviewed twice, and missed twice: %v", gap)
			}
			if source := ofType(s.Events(run.Id), "rework_requested")[0].GetReworkRequested().Source; source != "system" {
				t.Errorf("the rework's source is %q", source)
			}
		})
	}
}

func TestAcceptWithUnsupportedClaimsIsARework(t *testing.T) {
	s, m := testbed.Scripted(t, "", oneSeat, stages{
		script.Work:   delivering(quoting(cause, orders), quoting(cause)),
		script.Review: inTurn(always(script.Use("submit_review", args{"decision": "accept", "unsupported_claims": []any{"1"}})), script.Good),
	}.answer)
	wantNoText(t, wantQuality(t, s.Ask(question), pb.Quality_QUALITY_ACCEPTED), orders)
	wantText(t, wantCalls(t, m, script.Work, 3)[2].Last(), "does not support", orders)
}

func TestZeroReworksMeansZero(t *testing.T) {
	s, m := testbed.Scripted(t, "", "quality: {max_reworks: 0, max_reassignments: 0}", stages{
		script.Plan:   always(script.Assign("single_seat", "alpha")),
		script.Review: always(script.Use("submit_review", args{"decision": "rework"})),
	}.answer)
	run := s.Ask(question)
	wantQuality(t, run, pb.Quality_QUALITY_WITH_GAPS)
	wantCalls(t, m, script.Work, 2)
	if run.Tasks[0].Attempts != 1 || run.Tasks[0].Status != pb.TaskStatus_TASK_STATUS_GAP {
		t.Errorf("the task is %v", run.Tasks[0])
	}
}

func TestRejectedTextReachesNoOtherPromptAndNoReport(t *testing.T) {
	const marker = "ZEBRAFISH"
	s, m := testbed.Scripted(t, "", "quality: {max_reworks: 1}", stages{
		script.Plan: always(script.Assign("chain_consultation", "alpha", "beta")),
		script.Work: func(c *call) reply {
			if c.Seat != "alpha" {
				return script.Good(c)
			}
			if c.N == 0 {
				return script.Good(c).And(script.Use("read_document", args{"path": marker})).And(script.Use(marker, args{}))
			}
			return delivering(
				func(ref string) reply {
					return script.Deliver(marker+" "+concluded, script.Claim(marker, ref, marker+" was never written"))
				},
				func(ref string) reply {
					return script.Deliver(marker+" "+concluded, script.Claim(marker+" did it", ref, cause))
				},
			)(c)
		},
		script.Review: inTurn(always(script.Use("submit_review", args{"decision": "rework", "reason": marker + " is not in the quote"})), script.Good),
	}.answer)
	run := s.Ask(question)
	wantNoText(t, wantQuality(t, run, pb.Quality_QUALITY_ACCEPTED), marker)
	if task := run.Tasks[0]; task.Key != "01:alpha" || task.Seat != "gamma" || task.Attempts != 3 || !strings.Contains(fmt.Sprint(task.Rejected), marker) {
		t.Errorf("the task must have moved to the free seat, with its history: %v", task)
	}
	for _, c := range m.Calls("") {
		if c.Seat != "alpha" && c != m.Calls(script.Review)[0] {
			wantNoText(t, c.Prompt, marker)
		}
		if c.Seat == "gamma" {
			wantText(t, c.Prompt, "Goal of alpha", "quote_not_found", "review_rejected")
		}
	}
	wantNoText(t, testbed.Must(s.GetLedger(t.Context(), &pb.GetLedgerRequest{RunId: run.Id}))(t).Facts[0].String(), marker)
}

func TestOneBadClaimDoesNotCostTheGoodOnes(t *testing.T) {
	s, m := testbed.Scripted(t, "", oneSeat+"\nquality: {max_reworks: 0}", stages{
		script.Work: delivering(quoting(cause, "The database was on fire all day.", orders)),
	}.answer)
	report := wantQuality(t, s.Ask(question), pb.Quality_QUALITY_WITH_CAVEATS)
	wantText(t, report, cause, orders, "1 claim was dropped")
	wantNoText(t, report+wantCalls(t, m, script.Review, 1)[0].Prompt, "on fire", concluded)
}

func TestBlockedDeliveryIsNeverAccepted(t *testing.T) {
	s, _ := testbed.Scripted(t, "", oneSeat, stages{script.Work: always(script.Use("submit_delivery", args{"blocked": "SEATWORDS: no access."}))}.answer)
	report := wantQuality(t, s.Ask(question), pb.Quality_QUALITY_WITH_GAPS)
	wantText(t, report, "seat_blocked")
	wantNoText(t, report, "SEATWORDS")
}

func TestSeatThatNeverDeliversRunsOutOfTurns(t *testing.T) {
	s, m := testbed.Scripted(t, "", oneSeat+"\nlimits: {max_turns: 3}\nquality: {max_reworks: 1}",
		stages{script.Work: always(script.Use("list_documents", args{}))}.answer)
	wantText(t, wantQuality(t, s.Ask(question), pb.Quality_QUALITY_WITH_GAPS), "no_delivery")
	wantText(t, wantCalls(t, m, script.Work, 6)[2].Last(), "last turn")
}

func TestBackslashesInArgumentsGetOneRepair(t *testing.T) {
	const line = `The log is in C:\users\ops, as \upcite{1} explains.`
	s, m := testbed.Scripted(t, "", oneSeat, stages{script.Work: delivering(
		func(string) reply {
			return reply{Tools: []script.ToolCall{{Name: "submit_delivery", Arguments: `{"conclusion": "` + line + `"}`}}}
		},
		quoting(line),
	)}.answer)
	docs := s.Put(map[string]string{"notes.txt": line})
	run := testbed.Must(s.SubmitRun(t.Context(), &pb.SubmitRunRequest{Request: "Where is the log?", Documents: docs, Wait: true}))(t).Run
	wantQuality(t, run, pb.Quality_QUALITY_ACCEPTED)
	wantText(t, wantCalls(t, m, script.Work, 3)[2].Last(), "not valid JSON")
	fact := testbed.Must(s.GetLedger(t.Context(), &pb.GetLedgerRequest{RunId: run.Id}))(t).Facts[0]
	if fact.Evidence[0].Quote != line || run.Tasks[0].Attempts != 1 {
		t.Errorf("the quote is %q after %d attempts", fact.Evidence[0].Quote, run.Tasks[0].Attempts)
	}
}

func TestSeatCannotCiteAnotherSeatsEvidence(t *testing.T) {
	theirs := make(chan string, 1)
	s, _ := testbed.Scripted(t, "", "quality: {max_reworks: 0, fallback: controlled_gap}", stages{
		script.Plan: always(script.Assign("parallel_consultation", "alpha", "beta")),
		script.Work: func(c *call) reply {
			if c.Seat == "beta" {
				return quoting(cause)(<-theirs)
			}
			if c.N == 1 {
				theirs <- c.Evidence()[0].Ref
			}
			return script.Good(c)
		},
	}.answer)
	wantText(t, wantQuality(t, s.Ask(question), pb.Quality_QUALITY_WITH_GAPS), "unverified_evidence_ref")
}

func TestSeatWithoutSourcesGivesAnUnverifiedReport(t *testing.T) {
	s, _ := testbed.Scripted(t, "", oneSeat, script.Good)
	run := testbed.Must(s.SubmitRun(t.Context(), &pb.SubmitRunRequest{Request: "Is retrying always safe?", Wait: true}))(t).Run
	wantText(t, wantQuality(t, run, pb.Quality_QUALITY_UNVERIFIED), "no evidence, not confirmed")
}
