package projection_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/internal/runtest"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/projection"
	"github.com/roundtable/roundtable/pkg/run"
)

func TestMain(m *testing.M) {
	code := m.Run()
	testdb.Stop()
	os.Exit(code)
}

func openReader(t testing.TB, url string) projection.Reader {
	open := eventstore.OpenPostgres
	if url == "" {
		open, url = eventstore.OpenSQLite, filepath.Join(t.TempDir(), "store.db")
	}
	store := testbed.Must(open(t.Context(), url, projection.Schema))(t)
	t.Cleanup(store.Close)
	return projection.Reader{Store: store}
}

func onBothStores(t *testing.T, test func(*testing.T, projection.Reader)) {
	testdb.Both(t, func(t *testing.T, url string) { test(t, openReader(t, url)) })
}

func commit(t *testing.T, r projection.Reader, before, after *run.State) error {
	return r.Store.Commit(t.Context(), eventstore.Commit{
		Appends: []eventstore.Append{{Position: eventstore.Position{Stream: after.ID, Seq: before.Seq()}, Count: int(after.Seq() - before.Seq())}},
		Rows:    append(projection.Rows(before, after), projection.Counts(before, after)...),
	})
}

// totalIs also shows that a recount agrees.
func totalIs(t *testing.T, r projection.Reader, want *pb.Stats) {
	t.Helper()
	for range 2 {
		if got := testbed.Must(r.Stats(t.Context(), "acme", time.Unix(0, 0).UTC(), 1))(t).Total; !proto.Equal(got, want) {
			t.Fatalf("got  %v\nwant %v", got, want)
		}
		if err := r.Recount(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
}

func cancelled(runs int64) []*pb.OutcomeCount {
	return []*pb.OutcomeCount{{Status: pb.RunStatus_RUN_STATUS_CANCELLED, Runs: runs}}
}

func submitted(t *testing.T, id string) *runtest.Log {
	return runtest.Open(t, id, &pb.RunSubmitted{Tenant: "acme", ConversationId: id})
}

func end(l *runtest.Log) *run.State { return l.Add("", &pb.RunCancelled{Error: &pb.RunError{}}).State }

func spend(t *testing.T, s *run.State, usage *pb.Usage) *run.State {
	late := &pb.Event{Seq: s.Seq() + 1, Usage: usage, Body: &pb.Event_UsageRecorded{UsageRecorded: &pb.UsageRecorded{}}}
	return testbed.Must(s.Replay([]*pb.Event{late}))(t)
}

func TestUsageThatComesAfterTheEndIsAddedAndCannotOverflow(t *testing.T) {
	onBothStores(t, func(t *testing.T, r projection.Reader) {
		for _, id := range []string{"a", "b"} {
			ended := end(submitted(t, id))
			late := spend(t, ended, &pb.Usage{InputTokens: 5, OutputTokens: math.MaxInt64, Cost: 0.1, Calls: 1})
			if err := errors.Join(commit(t, r, run.New(id), ended), commit(t, r, ended, late)); err != nil {
				t.Fatal(err)
			}
		}
		totalIs(t, r, &pb.Stats{Runs: 2, Outcomes: cancelled(2), InputTokens: 10, OutputTokens: 2 << 44, ModelCalls: 2, Cost: 0.2})
	})
}

// The commits share batches, which conflicts split and merge again.
func TestARunCountsOnceHoweverManyTryToEndIt(t *testing.T) {
	onBothStores(t, func(t *testing.T, r projection.Reader) {
		var group sync.WaitGroup
		for i := range 300 {
			ended := spend(t, end(submitted(t, strconv.Itoa(i%100))), &pb.Usage{Calls: 3})
			group.Go(func() {
				if err := commit(t, r, run.New(ended.ID), ended); err != nil && !errors.Is(err, eventstore.ErrConflict) {
					t.Error(err)
				}
			})
		}
		group.Wait()
		totalIs(t, r, &pb.Stats{Runs: 100, Outcomes: cancelled(100), ModelCalls: 300})
	})
}

func TestEachRejectionCountsUnderItsReasons(t *testing.T) {
	onBothStores(t, func(t *testing.T, r projection.Reader) {
		l := submitted(t, "a").Add("", &pb.PlanMade{Tasks: []*pb.Contract{{Key: "task"}}})
		review := func(delivery *pb.Delivery, review *pb.Review) {
			l.Add("task", &pb.DeliverySubmitted{Delivery: delivery}, &pb.DeliveryChecked{}, &pb.DeliveryReviewed{Review: review})
		}
		l.Add("task", &pb.DeliverySubmitted{}, &pb.DeliveryChecked{Failures: []*pb.Failure{{Code: "quote_not_found"}, {Code: "too_short"}, {Code: "quote_not_found"}}})
		for decision := range pb.Decision_name {
			review(nil, &pb.Review{Decision: pb.Decision(decision), UnsupportedClaims: []int32{0}})
		}
		review(nil, &pb.Review{Decision: pb.Decision_DECISION_REWORK, Source: run.SourceSystem})
		review(&pb.Delivery{Blocked: "No access."}, &pb.Review{Decision: pb.Decision_DECISION_ACCEPT})
		review(nil, &pb.Review{Decision: pb.Decision_DECISION_ACCEPT})
		if err := commit(t, r, run.New("a"), end(l)); err != nil {
			t.Fatal(err)
		}
		want := &pb.Stats{Runs: 1, Outcomes: cancelled(1), Rejections: []*pb.RejectionCount{{Code: "review_rework", Deliveries: 3}}}
		for _, code := range []string{"blocked", "quote_not_found", "review_ask_user", "review_gap", "review_missing", "review_reassign", "too_short"} {
			want.Rejections = append(want.Rejections, &pb.RejectionCount{Code: code, Deliveries: 1})
		}
		totalIs(t, r, want)
	})
}
