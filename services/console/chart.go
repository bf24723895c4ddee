package console

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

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
