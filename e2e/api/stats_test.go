package api

import (
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect/v2"

	"github.com/roundtable/roundtable/internal/fill"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// fortnight holds every run that a test makes, even at midnight.
var fortnight = &pb.GetStatsRequest{
	FirstDay: time.Now().AddDate(0, 0, -7).Format(time.DateOnly), LastDay: time.Now().AddDate(0, 0, 6).Format(time.DateOnly),
}

func allRuns(t *testing.T, s *testbed.Server) (runs []*pb.Run) {
	items, _ := walk(t, operator(t, s), &pb.ListRunsRequest{}, 500)
	for _, item := range items {
		runs = append(runs, item.(*pb.Run))
	}
	return runs
}

// statsAddUp holds each day and the total against the list of runs, and returns the total.
func statsAddUp(t *testing.T, s *testbed.Server) *pb.Stats {
	t.Helper()
	res, runs := testbed.Must(s.GetStats(t.Context(), fortnight))(t), allRuns(t, s)
	if len(res.Days) != 14 || res.Days[0].Day != fortnight.FirstDay || res.Days[13].Day != fortnight.LastDay {
		t.Fatalf("the days are %v", res.Days)
	}
	for _, got := range append(res.Days, res.Total) {
		want, outcomes := &pb.Stats{}, map[[2]int32]int64{}
		for _, r := range runs {
			if r.EndedAt != nil && (got.Day == "" || got.Day == r.CreatedAt.AsTime().Format(time.DateOnly)) {
				outcomes[[2]int32{int32(r.Status), int32(r.Report.GetQuality())}]++
				want.Runs, want.ModelCalls, want.Cost = want.Runs+1, want.ModelCalls+int64(r.Usage.Calls), want.Cost+r.Usage.Cost
				want.InputTokens, want.OutputTokens = want.InputTokens+r.Usage.InputTokens, want.OutputTokens+r.Usage.OutputTokens
			}
		}
		wrong := func(o *pb.OutcomeCount) bool { return outcomes[[2]int32{int32(o.Status), int32(o.Quality)}] != o.Runs }
		if got.Runs != want.Runs || got.ModelCalls != want.ModelCalls || got.InputTokens != want.InputTokens || got.OutputTokens != want.OutputTokens ||
			math.Abs(got.Cost-want.Cost) > 1e-6*float64(want.Runs) || len(got.Outcomes) != len(outcomes) || slices.ContainsFunc(got.Outcomes, wrong) {
			t.Fatalf("got %v, want %v and %v", got, want, outcomes)
		}
	}
	return res.Total
}

func TestStatsCountEndedRunsUntilTheyAreDeleted(t *testing.T) {
	testdb.Both(t, func(t *testing.T, databaseURL string) {
		s, _ := testbed.Scripted(t, databaseURL, fill.Team(t), fill.Model)
		samples := fill.Sample(t, s)
		total := statsAddUp(t, s)
		same(t, "the rejections", total.Rejections, []*pb.RejectionCount{
			{Code: "figure_not_in_evidence", Deliveries: 1}, {Code: "quote_not_found", Deliveries: 1},
			{Code: "review_gap", Deliveries: 1}, {Code: "too_little_evidence", Deliveries: 1},
		})
		if total.Runs != 8 || len(total.Outcomes) < 5 || total.Cost == 0 {
			t.Errorf("the total is %v", total)
		}
		stranger, _ := as(t, s, "acme", viewer)
		same(t, "another tenant's total", []*pb.Stats{testbed.Must(stranger.GetStats(t.Context(), fortnight))(t).Total}, []*pb.Stats{{}})

		fill.Copy(t, s, slices.Concat(samples.Ended, samples.Paused), fill.Copies{Count: 20, Span: 72 * time.Hour})
		for _, run := range allRuns(t, s) {
			if statsAddUp(t, s); run.EndedAt != nil {
				remove(t, s, run.Id)
			}
		}
		same(t, "the total once all are deleted", []*pb.Stats{statsAddUp(t, s)}, []*pb.Stats{{}})
	})
}

func TestRebuildsMendStatsWhileTwoNodesEndAndDeleteRuns(t *testing.T) {
	config := replicas(t, script.New(t, obliging), oneSeat)
	a, b := testbed.Start(t, config), testbed.Start(t, config)
	accepted(t, a.Ask(request))
	for range 3 {
		execute(t, a, `UPDATE stats SET times = times + 5, cost = 1`)
		var rebuilds sync.WaitGroup
		for _, s := range []*testbed.Server{a, b, a, b} {
			rebuilds.Go(func() {
				if _, err := s.Node.Journal.Rebuild(t.Context(), false); err != nil {
					t.Error(err)
				}
			})
		}
		runs, errs := race(a, b, submitting(t, &pb.SubmitRunRequest{Request: greeting, Wait: true}))
		for id := range runs {
			remove(t, b, id)
			break
		}
		if rebuilds.Wait(); len(errs) > 0 {
			t.Fatal(errs)
		}
		statsAddUp(t, a)
	}
}

func TestTheRangeOfStats(t *testing.T) {
	s, _ := testbed.Scripted(t, "", "", obliging)
	for req, days := range map[*pb.GetStatsRequest]int{
		{}: 30, {LastDay: "0001-01-05"}: 30, {FirstDay: "2028-01-01", LastDay: "2028-12-31"}: 366, {FirstDay: "9999-12-31", LastDay: "9999-12-31"}: 1,
	} {
		if got := testbed.Must(s.GetStats(t.Context(), req))(t).Days; len(got) != days {
			t.Errorf("%v has %d days", req, len(got))
		}
	}
	for req, words := range map[*pb.GetStatsRequest]string{
		{FirstDay: "yesterday"}:                         "first_day is not a date",
		{LastDay: "2026-02-30"}:                         "last_day is not a date",
		{FirstDay: "2026-03-02", LastDay: "2026-03-01"}: "after last_day",
		{FirstDay: "2028-01-01", LastDay: "2029-01-01"}: "366",
		{FirstDay: "0001-01-01", LastDay: "9999-01-01"}: "366",
	} {
		operator(t, s).refuses(t, req, connect.CodeInvalidArgument, words)
	}
}
