package api

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/internal/mcptest"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
	"github.com/roundtable/roundtable/internal/testnats"
	"github.com/roundtable/roundtable/pkg/bus"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
	"github.com/roundtable/roundtable/pkg/team"
)

// The requests that the model "obliging" treats in a way of its own.
const (
	vague    = "Look into it."
	greeting = "Say hello."
	endless  = "Think for ever."
	chore    = "File a ticket."
)

const (
	question = "Which outage do you mean?"
	answer   = "The checkout one."
	request  = "How long was checkout down?"
)

// obliging asks back about a vague request until it has the answer, replies to a greeting alone, never ends the plan
// of an endless one, has alpha write for a chore, and otherwise does the job well.
func obliging(c *script.Call) script.Reply {
	_, asked, _ := strings.Cut(c.Messages[1].Content, "The request:\n")
	switch {
	case c.Stage == script.Work && strings.Contains(c.Prompt, chore) && c.Turns() == 0:
		return script.Use("tracker__create_ticket", script.Args{"title": "Renew the certificate"})
	case c.Stage != script.Plan:
	case strings.HasPrefix(asked, vague) && !strings.Contains(c.Prompt, answer):
		return script.Use("submit_plan", script.Args{"intent": "clarification", "question": question})
	case strings.HasPrefix(asked, greeting):
		return script.Assign("direct_answer")
	case strings.HasPrefix(asked, endless):
		return script.Reply{Text: "Let me think. ", Hang: true}
	case strings.HasPrefix(asked, chore):
		return script.Assign("tool_write", "alpha")
	}
	return script.Good(c)
}

const oneSeat = "seats: [{id: alpha, role: Finds facts}]\n"

// withTracker starts a tracker, and returns the part of a team file that gives it to alpha, and any more seats.
func withTracker(t *testing.T, seats ...string) string {
	return fmt.Sprintf("tenants: ['*']\nseats: [{id: alpha, role: Files tickets, tools: [tracker]}, %s]\nmcp_servers: {tracker: {url: %q}}\n",
		strings.Join(seats, ", "), mcptest.NewTracker(t).URL)
}

func teams(t *testing.T, m *script.Model, more string) []*team.Team {
	return []*team.Team{testbed.Team(t, testbed.TeamFile(m, more))}
}

// replicas returns the configuration of nodes that share a PostgreSQL database and a NATS server.
func replicas(t *testing.T, m *script.Model, more string) node.Config {
	return node.Config{DatabaseURL: testdb.URL(t), Bus: bus.Config{URL: testnats.Start(t).URL}, Teams: teams(t, m, more)}
}

// restart stops a server and starts another on its store.
func restart(t *testing.T, s *testbed.Server) *testbed.Server {
	s.Node.Close()
	s.Unchecked = true // the next server checks the same store
	return testbed.Start(t, s.Config)
}

// as returns the server as a new token sees it, and the token.
func as(t testing.TB, s *testbed.Server, tenant string, roles ...pb.Role) (*testbed.Server, *pb.CreateTokenResponse) {
	t.Helper()
	created := testbed.Must(s.CreateToken(t.Context(), &pb.CreateTokenRequest{Name: "tester", Tenant: tenant, Roles: roles}))(t)
	other := *s
	other.Client = s.As(created.Secret)
	return &other, created
}

func submit(t *testing.T, s *testbed.Server, req *pb.SubmitRunRequest) *pb.Run {
	t.Helper()
	return testbed.Must(s.SubmitRun(t.Context(), req))(t).Run
}

// say makes a turn with no documents, and waits until it ends or waits.
func say(t *testing.T, s *testbed.Server, conversation, text string) *pb.Run {
	t.Helper()
	return submit(t, s, &pb.SubmitRunRequest{ConversationId: conversation, Request: text, Wait: true})
}

func reply(t *testing.T, s *testbed.Server, runID, text string) *pb.Run {
	t.Helper()
	return testbed.Must(s.AnswerRun(t.Context(), &pb.AnswerRunRequest{RunId: runID, Answer: text, Wait: true}))(t).Run
}

func retry(t *testing.T, s *testbed.Server, runID, note string, tasks ...string) *pb.Run {
	t.Helper()
	return testbed.Must(s.RetryRun(t.Context(), &pb.RetryRunRequest{RunId: runID, Note: note, Tasks: tasks, Wait: true}))(t).Run
}

func cancel(t *testing.T, s *testbed.Server, runID string) *pb.Run {
	t.Helper()
	return testbed.Must(s.CancelRun(t.Context(), &pb.CancelRunRequest{RunId: runID}))(t).Run
}

func remove(t *testing.T, s *testbed.Server, runID string) *pb.DeleteRunResponse {
	t.Helper()
	return testbed.Must(s.DeleteRun(t.Context(), &pb.DeleteRunRequest{RunId: runID}))(t)
}

func ledger(t *testing.T, s *testbed.Server, runID string) *pb.GetLedgerResponse {
	t.Helper()
	return testbed.Must(s.GetLedger(t.Context(), &pb.GetLedgerRequest{RunId: runID}))(t)
}

func messages(t *testing.T, s *testbed.Server, run *pb.Run) []*pb.Message {
	t.Helper()
	return testbed.Must(s.ListMessages(t.Context(), &pb.ListMessagesRequest{ConversationId: run.ConversationId}))(t).Messages
}

// conversationIs expects the kinds of the messages in a run's conversation, such as "request reply", and returns them.
func conversationIs(t *testing.T, s *testbed.Server, run *pb.Run, kinds string) []*pb.Message {
	t.Helper()
	all := messages(t, s, run)
	var got []string
	for _, m := range all {
		got = append(got, strings.ToLower(strings.TrimPrefix(m.Kind.String(), "MESSAGE_KIND_")))
	}
	if strings.Join(got, " ") != kinds {
		t.Fatalf("the conversation is %v, want [%s]", got, kinds)
	}
	return all
}

// reported expects a run to have completed with a quality.
func reported(t *testing.T, run *pb.Run, quality pb.Quality) *pb.Run {
	t.Helper()
	if run.Status != pb.RunStatus_RUN_STATUS_COMPLETED || run.Report.Quality != quality {
		t.Fatalf("want a report of %s, got %v", quality, run)
	}
	return run
}

func accepted(t *testing.T, run *pb.Run) *pb.Run {
	t.Helper()
	return reported(t, run, pb.Quality_QUALITY_ACCEPTED)
}

func same[M proto.Message](t *testing.T, what string, got, want []M) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: got %d, want %d:\n%.3000v\n%.3000v", what, len(got), len(want), got, want)
	}
	for i := range got {
		if !proto.Equal(got[i], want[i]) {
			t.Fatalf("%s differ at %d:\ngot  %.3000v\nwant %.3000v", what, i, got[i], want[i])
		}
	}
}
