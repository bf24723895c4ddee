package fill

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/roundtable/roundtable/internal/mcptest"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// The requests to which Model gives an outcome other than an accepted report.
const (
	reworked = "Which share of payment requests failed, and for how long?"
	gapped   = "Who was responsible for renewing the certificate?"
	general  = "What does a certificate authority do?"
	refused  = "Summarize the outage for the board."
	vague    = "Look into last week's trouble."
	chore    = "File a ticket to renew the gateway's certificate."
)

// Samples holds the ids of runs to copy.
type Samples struct {
	// Ended has runs of several outcomes and rejections, and one with a decided approval. Most are accepted.
	Ended []string
	// Paused waits for an approval, and Asking for an answer.
	Paused, Asking []string
}

// Team returns the part of a team file that Sample needs, for testbed.Scripted.
func Team(t testing.TB) string {
	return fmt.Sprintf(`tenants: ['*']
limits: {approval_timeout: 520w, input_timeout: 520w}
seats: [{id: alpha, role: Finds facts, tools: [tracker]}, {id: beta, role: Finds causes}, {id: gamma, role: Finds risks}]
mcp_servers: {tracker: {url: %q}}`, mcptest.NewTracker(t).URL)
}

// Model answers Sample's requests in ways of their own, and any other like script.Good.
func Model(c *script.Call) script.Reply {
	about := func(request string) bool { return strings.Contains(c.Prompt, request) }
	switch {
	case about(refused):
		return script.Reply{Status: http.StatusUnauthorized, Text: "The key is not valid."}
	case c.Stage == script.Plan && about(vague):
		return script.Use("submit_plan", script.Args{"intent": "clarification", "question": "Which outage do you mean?"})
	case c.Stage == script.Plan && about(general):
		return script.Assign("direct_answer")
	case c.Stage == script.Plan && about(chore):
		return script.Assign("tool_write", "alpha")
	case c.Stage == script.Work && about(chore) && c.Turns() == 0:
		return script.Use("tracker__create_ticket", script.Args{"title": "Renew the gateway's certificate"})
	case c.Stage == script.Work && about(reworked) && c.Seat == "beta" && c.Turns() == 1:
		return script.Deliver("Nearly all of the payment requests failed during the outage.",
			script.Claim("95% of payment requests failed.", c.Evidence()[0].Ref, "nearly every payment request failed"))
	case c.Stage == script.Review && about(gapped) && about("Goal of gamma"):
		return script.Use("submit_review", script.Args{"decision": "gap", "reason": "The documents name nobody."})
	}
	return script.Good(c)
}

// Sample makes runs of each kind on a server that has Team and Model. They belong to the tenant of its client.
func Sample(t testing.TB, s *testbed.Server) Samples {
	t.Helper()
	ask := func(request string, status pb.RunStatus) string {
		run := s.Ask(request)
		if run.Status != status {
			t.Fatalf("want a run that is %s, got %v", status, run)
		}
		return run.Id
	}
	const completed = pb.RunStatus_RUN_STATUS_COMPLETED
	approved := s.Ask(chore)
	testbed.Must(s.DecideApproval(t.Context(), &pb.DecideApprovalRequest{ApprovalId: approved.Approvals[0].Id, Approve: true}))(t)
	return Samples{
		Ended: slices.Concat(
			slices.Repeat([]string{ask("How long was checkout down?", completed), ask("What caused the outage?", completed), ask(reworked, completed)}, 4),
			slices.Repeat([]string{ask(gapped, completed), s.Await(approved.Id, completed).Id}, 2),
			[]string{
				testbed.Must(s.SubmitRun(t.Context(), &pb.SubmitRunRequest{Request: general, Wait: true}))(t).Run.Id,
				ask(refused, pb.RunStatus_RUN_STATUS_FAILED),
				testbed.Must(s.CancelRun(t.Context(), &pb.CancelRunRequest{RunId: s.Ask(vague).Id}))(t).Run.Id,
			}),
		Paused: []string{ask(chore, pb.RunStatus_RUN_STATUS_WAITING_APPROVAL)},
		Asking: []string{ask(vague, pb.RunStatus_RUN_STATUS_WAITING_INPUT)},
	}
}
