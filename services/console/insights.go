package console

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/roundtable/roundtable/internal/words"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

var periods = []int{7, 30, 90, 365}

// reviewWords covers the reasons for a rejection that are no failed check.
var reviewWords = map[string]string{
	"review_rework":   "the manager asked for changes",
	"review_reassign": "the manager wanted another seat to do it",
	"review_gap":      "the manager judged that it cannot be done",
	"review_ask_user": "the manager had a question for a person",
	"review_missing":  "the review was missing",
	"blocked":         "the seat said that it could not do it",
}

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
			badge:  badge{Text: capital(cmp.Or(reviewWords[r.Code], words.Check(r.Code)))},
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
	view.Spend = chartOf("Cost", stats.Days, money, func(day *pb.Stats) []part { return []part{{badge{"Cost", "busy"}, day.Cost}} })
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

// chart is a stacked column for each day that has anything.
type chart struct {
	Name    string
	Columns []column
	// Scale labels the top and the middle, and Dates the first, the middle and the last day.
	Scale, Dates []string
}

type column struct {
	Title, X, Width string
	Blocks          []block
}

type block struct{ Tone, Y, Height string }

type part struct {
	badge
	value float64
}

func chartOf(name string, days []*pb.Stats, format func(float64) string, split func(*pb.Stats) []part) chart {
	stacks, tallest := make([][]part, len(days)), 0.0
	for i, day := range days {
		var sum float64
		stacks[i] = slices.DeleteFunc(split(day), func(p part) bool { sum += p.value; return p.value == 0 })
		tallest = max(tallest, sum)
	}
	top, n := roundUp(tallest), float64(len(days))
	c := chart{Name: name, Scale: []string{format(top), format(top / 2)}}
	for i, day := range days {
		date, _ := time.Parse(time.DateOnly, day.Day) // the API writes it so
		if i == 0 || i == len(days)/2 || i == len(days)-1 {
			c.Dates = append(c.Dates, date.Format("2 Jan"))
		}
		col, left := column{X: share(float64(i)+.12, n), Width: share(.76, n)}, top
		lines := []string{date.Format("Monday 2 January")}
		for _, p := range stacks[i] {
			left -= p.value
			col.Blocks = append(col.Blocks, block{p.Tone, share(left, top), share(p.value, top)})
			lines = append(lines, p.Text+": "+humanize.CommafWithDigits(p.value, 4))
		}
		if col.Title = strings.Join(lines, "\n"); len(col.Blocks) > 0 {
			c.Columns = append(c.Columns, col)
		}
	}
	return c
}

// roundUp returns the top of a scale: a round number with a round half.
func roundUp(tallest float64) float64 {
	if tallest == 0 {
		return 2
	}
	unit := math.Pow(10, math.Floor(math.Log10(tallest)))
	return 2 * unit * math.Ceil(tallest/unit/2)
}
