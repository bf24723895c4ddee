package console

import (
	"slices"
	"time"

	"github.com/roundtable/roundtable/internal/words"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

var periods = []int{7, 30, 90, 365}

type insightsView struct {
	Period    int
	Periods   []int
	Total     *pb.Stats
	Days      []*pb.Stats
	AllTokens int64
	// Accepted is the share of runs that were accepted with no caveat.
	Accepted            float64
	Outcomes            []tally
	Rejections          []tally
	Runs, Tokens, Spend chart
}

// tally is one labelled number, with its bar.
type tally struct {
	badge
	Number      int64
	Width, Link string
}

func insightsPage(v *visit) error {
	view := insightsView{Period: int(v.number("days")), Periods: periods}
	if !slices.Contains(periods, view.Period) {
		view.Period = 30
	}
	today := time.Now().UTC()
	first := today.AddDate(0, 0, 1-view.Period).Format(time.DateOnly)
	stats, err := v.GetStats(v.ctx, &pb.GetStatsRequest{FirstDay: first, LastDay: today.Format(time.DateOnly)})
	if err != nil {
		return err
	}
	view.Total, view.Days, view.AllTokens = stats.Total, stats.Days, stats.Total.GetInputTokens()+stats.Total.GetOutputTokens()
	for _, o := range endings {
		view.Outcomes = append(view.Outcomes, tally{badge: o.badge, Number: o.among(stats.Total), Link: "/runs?status=" + o.Key + "&from=" + first})
	}
	view.Accepted = float64(view.Outcomes[0].Number) / float64(max(1, stats.Total.GetRuns()))
	for _, r := range stats.Total.GetRejections() {
		view.Rejections = append(view.Rejections, tally{
			badge:  badge{Text: capital(words.Check(r.Code))},
			Number: r.Deliveries, Width: share(float64(r.Deliveries), float64(stats.Total.Rejections[0].Deliveries)),
		})
	}
	whole := func(n float64) string { return compact(int64(n)) }
	view.Runs = chartOf("Runs", stats.Days, whole, func(day *pb.Stats) (parts []part) {
		for _, o := range endings {
			parts = append(parts, part{o.badge, float64(o.among(day))})
		}
		return parts
	})
	view.Tokens = chartOf("Tokens", stats.Days, whole, func(day *pb.Stats) []part {
		return []part{{badge{"Read", "busy"}, float64(day.InputTokens)}, {badge{"Written", "unsure"}, float64(day.OutputTokens)}}
	})
	view.Spend = chartOf("Cost", stats.Days, words.Cost, func(day *pb.Stats) []part { return []part{{badge{"Cost", "busy"}, day.Cost}} })
	return v.show(page{name: "insights", Title: "Insights", Section: "/insights", Page: view})
}

func (o outcome) among(stats *pb.Stats) int64 {
	for _, counted := range stats.GetOutcomes() {
		if counted.Status == o.status && counted.Quality == o.quality {
			return counted.Runs
		}
	}
	return 0
}
