package console

import (
	"flag"
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/roundtable/roundtable/internal/fill"
	"github.com/roundtable/roundtable/internal/testbed"
)

var stored = flag.Int("runs", 100_000, "how many runs BenchmarkPages stores")

// BenchmarkPages fetches each page over HTTP, signed in, from SQLite. One stored run in a hundred waits for approval.
func BenchmarkPages(b *testing.B) {
	h := newHistory(b)
	h.grow(*stored - *stored/100)
	fill.Copy(b, h.Server, []string{h.waiting.Id}, fill.Copies{Count: *stored / 100, Span: time.Hour})
	c, pages := callAs(b, h.URL, testbed.Token), h.pages()
	pages["insights-year"], pages["runs-no-match"] = "/insights?days=365", "/runs?status=accepted&team=incident-review&by=nobody"
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		b.Run(name, func(b *testing.B) {
			var times []time.Duration
			for c.t = b; b.Loop(); {
				began := time.Now()
				c.expect(http.StatusOK, "GET "+pages[name], "")
				times = append(times, time.Since(began))
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
		})
	}
}
