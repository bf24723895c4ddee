package api

import (
	"context"
	"flag"
	"maps"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/roundtable/roundtable/internal/fill"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/projection"
	"github.com/roundtable/roundtable/pkg/run"
)

var storedRuns = flag.Int("runs", 100_000, "how many ended runs BenchmarkReads stores on one day")

// BenchmarkReads calls the methods that read, over HTTP, on a full store. A query that scans stands out by an order of
// magnitude. PostgreSQL is measured with the plans that it made for tables that were nearly empty, and then with
// statistics.
func BenchmarkReads(b *testing.B) {
	b.Run("sqlite", func(b *testing.B) { benchmarkReads(b, "") })
	b.Run("postgres", func(b *testing.B) { benchmarkReads(b, testdb.URL(b)) })
}

// read is a call to measure. found is whether its answer must hold anything.
type read struct {
	name  string
	by    caller
	req   proto.Message
	found bool
}

func benchmarkReads(b *testing.B, databaseURL string) {
	s, _ := testbed.Scripted(b, databaseURL, fill.Team(b), fill.Model)
	other, token := as(b, s, "small", admin)
	samples, few := fill.Sample(b, s), fill.Sample(b, other)
	large, small, noon := operator(b, s), dial(b, s.URL, token.Secret), time.Now().Truncate(24*time.Hour).Add(-12*time.Hour)
	one := testbed.Must(s.GetRun(b.Context(), &pb.GetRunRequest{RunId: samples.Ended[0]}))(b).Run
	reads := readsOf(large, small, one, samples.Paused[0], noon)
	for _, r := range reads {
		testbed.Must(r.by.call(r.req))(b)
	}
	chores := choresOf(b.Context(), s.Node.Journal.Projections())
	for _, chore := range chores {
		testbed.Must(chore())(b)
	}

	// Whatever is rare is also oldest, so that a query on the wrong index passes all the rest. The two common teams have
	// a common submitter each.
	began, year := time.Now(), 365*24*time.Hour
	fill.Copy(b, s, few.Ended, fill.Copies{Count: 100, Until: noon.Add(-year)})
	fill.Copy(b, s, samples.Asking, fill.Copies{Count: 100, Until: noon.Add(-year)})
	fill.Copy(b, s, samples.Ended, fill.Copies{Count: 100, Until: noon.Add(-year), Teams: []string{"rare"}, Submitters: []string{"rare"}})
	fill.Copy(b, s, samples.Ended, fill.Copies{Count: *storedRuns / 10, Until: noon, Span: year})
	for _, name := range []string{"a", "b"} {
		fill.Copy(b, s, samples.Ended, fill.Copies{Count: *storedRuns / 2, Until: noon, Span: time.Hour, Teams: []string{name}, Submitters: []string{name}})
	}
	fill.Copy(b, s, samples.Paused, fill.Copies{Count: *storedRuns / 10, Span: time.Hour})
	b.Logf("filled in %s", time.Since(began).Round(time.Second))

	measure := func(phase string) {
		for _, r := range reads {
			b.Run(phase+r.name, func(b *testing.B) {
				for b.Loop() {
					if res := testbed.Must(r.by.call(r.req))(b); r.found != slices.ContainsFunc(res, func(m proto.Message) bool { return proto.Size(m) > 0 }) {
						b.Fatalf("got %.300v", res)
					}
				}
			})
		}
		for _, name := range slices.Sorted(maps.Keys(chores)) {
			b.Run(phase+name, func(b *testing.B) {
				for b.Loop() {
					testbed.Must(chores[name]())(b)
				}
			})
		}
	}
	if measure(""); databaseURL != "" {
		if err := s.Node.Journal.Store().Commit(b.Context(), eventstore.Commit{Statements: []eventstore.Statement{{SQL: "ANALYZE"}}}); err != nil {
			b.Fatal(err)
		}
		measure("analyzed/")
	}
}

// choresOf returns the queries that the server makes by itself.
func choresOf(ctx context.Context, r projection.Reader) map[string]func() (any, error) {
	absent := &run.State{ID: "run_none", Spec: &pb.RunSubmitted{ConversationId: "conv_none"}}
	return map[string]func() (any, error){
		"find running runs": func() (any, error) { return r.WithStatus(ctx, pb.RunStatus_RUN_STATUS_RUNNING) },
		"find overdue runs": func() (any, error) { return r.Overdue(ctx, time.Now()) },
		"count open runs": func() (any, error) {
			_, waiting, err := r.Open(ctx, "default")
			return waiting, err
		},
		"clear a run": func() (any, error) {
			return nil, r.Store.Commit(ctx, eventstore.Commit{Statements: projection.Clear(absent)})
		},
	}
}

func readsOf(large, small caller, one *pb.Run, paused string, noon time.Time) []read {
	const completed, asking, gaps = pb.RunStatus_RUN_STATUS_COMPLETED, pb.RunStatus_RUN_STATUS_WAITING_INPUT, pb.Quality_QUALITY_WITH_GAPS
	early, late := timestamppb.New(noon.Add(-40*time.Minute)), timestamppb.New(noon.Add(-20*time.Minute))
	return []read{
		{"get", large, &pb.GetRunRequest{RunId: one.Id}, true},
		{"watch", large, &pb.WatchRunRequest{RunId: one.Id}, true},
		{"ledger", large, &pb.GetLedgerRequest{RunId: one.Id}, true},
		{"messages", large, &pb.ListMessagesRequest{ConversationId: one.ConversationId}, true},
		{"list", large, &pb.ListRunsRequest{}, true},
		{"list of a small tenant", small, &pb.ListRunsRequest{}, true},
		{"list by a common status", large, &pb.ListRunsRequest{Status: completed}, true},
		{"list by a common status, small tenant", small, &pb.ListRunsRequest{Status: completed}, true},
		{"list by a rare status", large, &pb.ListRunsRequest{Status: asking}, true},
		{"list by quality", large, &pb.ListRunsRequest{Quality: gaps}, true},
		{"list by a common team", large, &pb.ListRunsRequest{Team: "a"}, true},
		{"list by a rare team", large, &pb.ListRunsRequest{Team: "rare"}, true},
		{"list by a common submitter", large, &pb.ListRunsRequest{SubmittedBy: "a"}, true},
		{"list by a rare submitter", large, &pb.ListRunsRequest{SubmittedBy: "rare"}, true},
		{"list by a team and a status that never meet", large, &pb.ListRunsRequest{Team: "a", Status: asking}, false},
		{"list by a team and a submitter that never meet", large, &pb.ListRunsRequest{Team: "a", SubmittedBy: "b"}, false},
		{"list by period", large, &pb.ListRunsRequest{CreatedAfter: early, CreatedBefore: late}, true},
		{"list by conversation", large, &pb.ListRunsRequest{ConversationId: one.ConversationId, Status: completed}, true},
		{"list by all but conversation", large, &pb.ListRunsRequest{Status: completed, Quality: gaps, Team: "a", SubmittedBy: "a", CreatedAfter: early, CreatedBefore: late}, true},
		{"conversations", large, &pb.ListConversationsRequest{}, true},
		{"conversations of a small tenant", small, &pb.ListConversationsRequest{}, true},
		{"stats of 30 days", large, &pb.GetStatsRequest{}, true},
		{"stats of a year", large, &pb.GetStatsRequest{FirstDay: noon.AddDate(0, 0, -360).Format(time.DateOnly)}, true},
		{"inbox", large, &pb.ListApprovalsRequest{}, true},
		{"inbox of a run", large, &pb.ListApprovalsRequest{RunId: paused}, true},
		{"decided approvals", large, &pb.ListApprovalsRequest{Decided: true}, true},
		{"all approvals", large, &pb.ListApprovalsRequest{All: true}, true},
	}
}
