//go:build unix

package documents

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/pkg/client"
	"github.com/roundtable/roundtable/pkg/documents"
	"github.com/roundtable/roundtable/pkg/documents/disk"
	sample "github.com/roundtable/roundtable/pkg/documents/documentstest"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/team"
)

// BenchmarkLargeFolder uses 2,000 files and 200 MB of text. Commands are timed from start to exit:
//
//	go test ./e2e/documents -run '^$' -bench . -benchtime 1x
func BenchmarkLargeFolder(b *testing.B) {
	prose, docs, data := sample.NewProse(), b.TempDir(), b.TempDir()
	for i := range 2000 {
		write(b, docs, fmt.Sprintf("%d.md", i), []byte(prose.Markdown(100_000)))
	}
	roundtable(b, data, "version").ok(b) // builds the binary
	command := func(name string, run func(b *testing.B) outcome) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				o := run(b).ok(b)
				b.ReportMetric(o.took.Seconds(), "s")
				b.ReportMetric(o.cpu.Seconds(), "cpu-s")
				b.ReportMetric(float64(o.peakBytes)/1e6, "peak-MB")
			}
		})
	}
	newDir := b.TempDir
	command("first question", func(b *testing.B) outcome { data = newDir(); return ask(b, data, docs, prose.Sentence(10)) })
	command("second question", func(b *testing.B) outcome { return ask(b, data, docs, prose.Sentence(10)) })
	command("search command", func(b *testing.B) outcome { return roundtable(b, data, "search", prose.Sentence(10), "--docs", docs) })

	// The command spends its time finding out whether the files have changed. A seat's search is this part of it.
	set := cachedSet(b, data, docs)
	for _, c := range []struct {
		name  string
		query func() string
	}{
		{"question", func() string { return prose.Sentence(10) }},
		{"paragraph", func() string { return prose.Sentence(200) }},
		{"commonest words", func() string { return prose.Commonest(5) }},
	} {
		b.Run("search for "+c.name, func(b *testing.B) {
			var times []float64
			before := cpuTime(b)
			for b.Loop() {
				for range 100 {
					query, start := c.query(), time.Now()
					testbed.Must(set.Search(b.Context(), query, 8))(b)
					times = append(times, time.Since(start).Seconds()*1000)
				}
			}
			b.ReportMetric((cpuTime(b)-before).Seconds()*1000/float64(len(times)), "mean-cpu-ms")
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2], "p50-ms")
			b.ReportMetric(times[len(times)*95/100], "p95-ms")
		})
	}
}

// cpuTime tells a slow search from a busy machine.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// listOnly holds a list of documents and none of them, so all else must come from the cache.
type listOnly struct{ list []byte }

func (l *listOnly) Blob(_ context.Context, _, digest string) ([]byte, error) {
	if digest != documents.Digest(l.list) {
		return nil, errors.New("the command did not cache it")
	}
	return l.list, nil
}

func cachedSet(b *testing.B, data, folder string) *documents.Set {
	blobs := &listOnly{}
	library := testbed.Must(documents.OpenLibrary(filepath.Join(data, "cache"), blobs))(b)
	b.Cleanup(func() { library.Close() })
	files := testbed.Must(disk.Collect([]string{folder}, 1<<20, 2000))(b)
	docs := testbed.Must(client.Digests(b.Context(), files))(b)
	for i, d := range docs {
		docs[i] = testbed.Must(library.Describe(b.Context(), team.DefaultTenant, d.Path, d.Digest))(b)
	}
	blobs.list = testbed.Must(proto.MarshalOptions{Deterministic: true}.Marshal(&pb.DocumentSet{Documents: docs}))(b)
	return testbed.Must(library.Set(b.Context(), team.DefaultTenant, documents.Digest(blobs.list)))(b)
}
