package api

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// everything returns what the methods that read have to say about all of a tenant's things.
func everything(t *testing.T, c caller) (answers []proto.Message) {
	ask := func(reqs ...proto.Message) {
		for _, req := range reqs {
			answers = append(answers, testbed.Must(c.call(req))(t)...)
		}
	}
	list := func(req proto.Message) []proto.Message {
		items, _ := walk(t, c, req, 0)
		answers = append(answers, items...)
		return items
	}
	for _, item := range list(&pb.ListRunsRequest{}) {
		run := item.(*pb.Run)
		ask(&pb.GetRunRequest{RunId: run.Id}, &pb.GetLedgerRequest{RunId: run.Id}, &pb.GetEvidenceRequest{RunId: run.Id, Ref: "E0"},
			&pb.ListApprovalsRequest{RunId: run.Id}, &pb.ListRunsRequest{Status: run.Status, ConversationId: run.ConversationId})
		if list(&pb.ListEventsRequest{RunId: run.Id}); run.EndedAt != nil {
			ask(&pb.WatchRunRequest{RunId: run.Id}, &pb.ExportRunRequest{RunId: run.Id})
		}
	}
	for _, item := range list(&pb.ListConversationsRequest{}) {
		list(&pb.ListMessagesRequest{ConversationId: item.(*pb.Conversation).Id})
	}
	ask(&pb.ListApprovalsRequest{}, &pb.ListApprovalsRequest{All: true}, &pb.ListTokensRequest{}, &pb.ListTeamsRequest{}, fortnight)
	return answers
}

func decide(t *testing.T, s *testbed.Server, run *pb.Run, approve bool) *pb.Run {
	testbed.Must(s.DecideApproval(t.Context(), &pb.DecideApprovalRequest{ApprovalId: run.Approvals[0].Id, Approve: approve}))(t)
	return s.Await(run.Id, pb.RunStatus_RUN_STATUS_COMPLETED)
}

// populate makes runs of every kind, and returns those that have ended.
func populate(t *testing.T, s *testbed.Server) []*pb.Run {
	first := reply(t, s, s.Ask(vague).Id, answer)
	ended := []*pb.Run{
		first, say(t, s, first.ConversationId, greeting), say(t, s, first.ConversationId, request), retry(t, s, first.Id, "Once more."),
		retry(t, s, first.Id, "", "01:alpha"), decide(t, s, say(t, s, "", chore), true), decide(t, s, say(t, s, "", chore), false),
		cancel(t, s, say(t, s, "", chore).Id), say(t, s, "", greeting),
	}
	say(t, s, "", vague)
	say(t, s, "", chore)
	remove(t, s, say(t, s, first.ConversationId, request).Id)
	return ended
}

func TestRebuildGivesTheSameAnswers(t *testing.T) {
	testdb.Both(t, func(t *testing.T, databaseURL string) {
		s, m := testbed.Scripted(t, databaseURL, withTracker(t), obliging)
		populate(t, s)
		_, revoked := as(t, s, "", admin)
		testbed.Must(s.RevokeToken(t.Context(), &pb.RevokeTokenRequest{TokenId: revoked.Token.Id}))(t)
		want, calls := everything(t, operator(t, s)), len(m.Calls(""))

		for name, damage := range map[string][]string{
			"intact":  nil,
			"emptied": {`DELETE FROM runs`, `DELETE FROM tasks`, `DELETE FROM stats`, `DELETE FROM messages`, `DELETE FROM approvals`, `DELETE FROM tokens`},
			"altered": {
				`UPDATE runs SET status = 1, tenant = 'acme', turn = turn + 1`, `UPDATE tasks SET tasks = (SELECT summary FROM runs WHERE id = run_id)`,
				`UPDATE stats SET times = 7, day = day - 1`, `UPDATE messages SET seq = seq + 1000`, `UPDATE approvals SET pending = 1`, `UPDATE tokens SET tenant = 'acme'`,
			},
			"added to": {
				`INSERT INTO runs SELECT id || 'x', tenant, conversation_id, turn + 50, team, submitter, created, status, quality, wake_at, rejections, summary FROM runs`,
				`INSERT INTO messages SELECT conversation_id, turn + 50, seq, reply_of, message FROM messages`,
				`INSERT INTO approvals SELECT run_id || 'x', position || 'x', tenant, pending, approval FROM approvals`,
				`INSERT INTO tokens SELECT id || 'x', tenant, hash || 'x', token FROM tokens`,
			},
		} {
			execute(t, s, damage...)
			if runs := testbed.Must(s.Node.Journal.Rebuild(t.Context(), false))(t); runs != 11 {
				t.Errorf("%s: %d runs", name, runs)
			}
			same(t, name+": the answers", everything(t, operator(t, s)), want)
		}
		if len(m.Calls("")) != calls {
			t.Error("a rebuild called the model")
		}
	})
}

func TestRebuildWhileRunsAreLiveLosesNothing(t *testing.T) {
	onOneNodeAndTwo(t, func(t *testing.T, a, b *testbed.Server) {
		docs, done := a.Put(map[string]string{"a.md": testbed.Incident}), make(chan string, 1)
		go func() {
			runs, errs := race(a, b, submitting(t, &pb.SubmitRunRequest{Request: request, Documents: docs, Wait: true}))
			done <- fmt.Sprint(len(runs), errs)
		}()
		for len(done) == 0 {
			testbed.Must(b.Node.Journal.Rebuild(t.Context(), false))(t)
		}
		if got := <-done; got != fmt.Sprint(racers, " []") {
			t.Fatalf("the runs gave %s", got)
		}
		live := everything(t, operator(t, a))
		testbed.Must(a.Node.Journal.Rebuild(t.Context(), false))(t)
		same(t, "the answers", live, everything(t, operator(t, a)))
	})
}

// A rebuild clears rows in another order than other sessions may take them, so PostgreSQL can pick it as a deadlock's victim.
func TestARebuildOutlastsADeadlock(t *testing.T) {
	ctx, url := t.Context(), testdb.URL(t)
	s, _ := testbed.Scripted(t, url, oneSeat, obliging)
	accepted(t, s.Ask(request))
	want := everything(t, operator(t, s))
	session := func(sql string) *pgx.Conn {
		conn := testbed.Must(pgx.Connect(ctx, url))(t)
		t.Cleanup(func() { conn.Close(context.Background()) })
		testbed.Must(conn.Exec(ctx, sql))(t)
		return conn
	}
	gate, rival := session(`BEGIN; LOCK tasks`), session(`SET deadlock_timeout = '1h'; BEGIN; LOCK approvals`)
	awaitWaiting := func(lock string) {
		testbed.Eventually(t, "a session waits for "+lock, func() (waits bool) {
			err := gate.QueryRow(ctx, `SELECT count(*) > 0 FROM pg_locks WHERE NOT granted AND relation::regclass || ' ' || mode = $1`, lock).Scan(&waits)
			return testbed.Must(waits, err)(t)
		})
	}
	rebuilt, won := make(chan error, 1), make(chan error, 1)
	go func() {
		_, err := s.Node.Journal.Rebuild(ctx, false)
		rebuilt <- err
	}()
	awaitWaiting("tasks RowExclusiveLock") // by then the rebuild holds runs, and will want approvals
	go func() {
		_, err := rival.Exec(ctx, `LOCK runs IN SHARE MODE; ROLLBACK`)
		won <- err
	}()
	awaitWaiting("runs ShareLock")
	testbed.Must(gate.Exec(ctx, `ROLLBACK`))(t)
	if err := errors.Join(<-won, <-rebuilt); err != nil {
		t.Fatal(err)
	}
	same(t, "the answers", everything(t, operator(t, s)), want)
}
