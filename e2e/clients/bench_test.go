//go:build unix

package clients

import (
	"fmt"
	"strings"
	"testing"
	"time"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// BenchmarkClients reports the milliseconds of each job, on a new server for each client. Run it with -benchtime 1x.
func BenchmarkClients(b *testing.B) {
	files := map[string]string{"small/incident.md": "incident", "large/server.log": "mib:90"}
	for i := range 2000 {
		files[fmt.Sprintf("many/%d/%d.md", i/50, i)] = fmt.Sprint("Note ", i, strings.Repeat(". The gateway was checked", 200))
	}
	for _, l := range languages {
		b.Run(l.name, func(b *testing.B) {
			w := newWorld(b)
			w.write(b, files)
			driver, run := l.start(b, w.dir, w.environment(w.URL)), new(pb.Run)
			timed := func(job string, c call) outcome {
				c.Run = run.GetId()
				began := time.Now()
				got := driver.do(c, nil)
				if b.ReportMetric(float64(time.Since(began).Milliseconds()), job+"-ms"); got.err != "" {
					b.Fatal(got.err)
				}
				return got
			}
			timed("start", call{Do: "upload"})
			timed("small-ask", call{Do: "ask", Text: "How long?", Paths: []string{"small"}})
			for _, folder := range []string{"many", "large"} {
				timed(folder+"-new", call{Do: "upload", Paths: []string{folder}})
				timed(folder+"-again", call{Do: "upload", Paths: []string{folder}})
			}
			run = timed("busy-ask", call{Do: "ask", Text: "BUSY", Paths: []string{"small"}}).run
			b.ReportMetric(float64(len(timed("busy-watch", call{Do: "watch"}).events)), "events")
			b.ReportMetric(0, "ns/op")
		})
	}
}
