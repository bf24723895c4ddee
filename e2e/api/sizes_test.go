package api

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/internal/fill"
	"github.com/roundtable/roundtable/internal/mcptest"
	"github.com/roundtable/roundtable/internal/ports"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/pkg/archive"
	"github.com/roundtable/roundtable/pkg/bus"
	"github.com/roundtable/roundtable/pkg/consumer"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
	"github.com/roundtable/roundtable/pkg/team"
)

// BenchmarkSizes does each job at three sizes, ten times apart, and reports the milliseconds of its parts. One that
// grows faster than its job stands out. The scripted model's own time is in those that call it. Use -benchtime 1x.
func BenchmarkSizes(b *testing.B) {
	for _, job := range []struct {
		unit  string
		least int
		do    func(*stopwatch, int)
	}{
		{"facts", 30, manyFacts}, {"documents", 50, manyDocuments}, {"turns of a conversation", 3, manyTurns}, {"tool calls", 10, manyCalls},
		{"stored runs", 200, manyRuns}, {"consumed runs", 10, manyEvents},
	} {
		for size := job.least; size <= 100*job.least; size *= 10 {
			b.Run(fmt.Sprint(size, " ", job.unit), func(b *testing.B) {
				job.do(&stopwatch{b}, size)
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}

type stopwatch struct{ *testing.B }

func (w *stopwatch) time(part string, do func()) {
	began := time.Now()
	do()
	w.ReportMetric(float64(time.Since(began).Microseconds())/1000, part+"-ms")
}

func (w *stopwatch) start(moreTeam string, answer func(*script.Call) script.Reply, config node.Config) *testbed.Server {
	file := strings.Replace(testbed.TeamFile(script.New(w, answer), moreTeam), "model: scripted", "model: scripted, context_window: 2000000", 1)
	config.Teams = []*team.Team{testbed.Team(w, file)}
	s := testbed.Start(w, config)
	s.Unchecked = true
	return s
}

func (w *stopwatch) submit(s *testbed.Server, req *pb.SubmitRunRequest) *pb.Run {
	req.Request, req.Wait = "What changed?", true
	run := testbed.Must(s.SubmitRun(w.Context(), req))(w).Run
	if run.Report.GetQuality() != pb.Quality_QUALITY_ACCEPTED {
		w.Fatalf("the run is %s: %v %.500v", run.Status, run.Error, run.Report.GetReasons())
	}
	return run
}

// lifecycle does all that can be done with a run that has ended.
func (w *stopwatch) lifecycle(s *testbed.Server, run *pb.Run) {
	call := func(part string, req proto.Message) {
		w.time(part, func() { testbed.Must(operator(w, s).call(req))(w) })
	}
	call("get", &pb.GetRunRequest{RunId: run.Id})
	call("watch", &pb.WatchRunRequest{RunId: run.Id})
	call("ledger", &pb.GetLedgerRequest{RunId: run.Id})
	w.time("events", func() { s.Events(run.Id) })
	var file []byte
	w.time("export", func() { file = testbed.Must(s.Export(w.Context(), run.Id))(w) })
	w.time("verify", func() { testbed.Must(archive.Verify(file))(w) })
	call("delete", &pb.DeleteRunRequest{RunId: run.Id})
}

// sentences returns lines that each have words and a figure of their own.
func sentences(seed, n int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	var text strings.Builder
	for range n {
		text.WriteString("The")
		for range 8 {
			fmt.Fprintf(&text, " %c%c%cing", 'a'+random.IntN(26), 'a'+random.IntN(26), 'a'+random.IntN(26))
		}
		fmt.Fprintf(&text, " rose by %d%%.\n", 1+random.IntN(99))
	}
	return text.String()
}

// manyFacts has each of three seats read documents of its own and state every line of them.
func manyFacts(w *stopwatch, n int) {
	files, lines := map[string]string{}, min(n/3, 100)
	for i := range n / lines {
		files[fmt.Sprintf("%s-%d.txt", []string{"alpha", "beta", "gamma"}[i%3], i/3)] = sentences(i, lines)
	}
	s := w.start("", func(c *script.Call) (reply script.Reply) {
		switch {
		case c.Stage != script.Work:
			return script.Good(c)
		case c.Turns() == 0:
			for i := range len(files) / 3 {
				reply = reply.And(script.Use("read_document", script.Args{"path": fmt.Sprintf("%s-%d.txt", c.Seat, i)}))
			}
			return reply
		}
		var claims []script.Args
		for _, e := range c.Evidence() {
			for line := range strings.SplitSeq(strings.TrimSpace(e.Text), "\n") {
				claims = append(claims, script.Claim(line, e.Ref, line))
			}
		}
		return script.Deliver("Much has risen, as the claims below show.", claims...)
	}, node.Config{})
	docs := s.Put(files)
	var run *pb.Run
	if w.time("run", func() { run = w.submit(s, &pb.SubmitRunRequest{Documents: docs}) }); len(run.Report.CitedFacts) != n {
		w.Fatalf("%d facts are cited", len(run.Report.CitedFacts))
	}
	w.lifecycle(s, run)
}

func manyDocuments(w *stopwatch, n int) {
	files := map[string]string{}
	for i := range n {
		files[fmt.Sprintf("%d/%d.txt", i/50, i)] = sentences(i, 20)
	}
	s := w.start("", script.Good, node.Config{})
	var docs []*pb.Document
	var run *pb.Run
	w.time("put", func() { docs = s.Put(files) })
	w.time("run", func() { run = w.submit(s, &pb.SubmitRunRequest{Documents: docs}) })
	w.lifecycle(s, run)
}

func manyTurns(w *stopwatch, n int) {
	s := w.start("", script.Good, node.Config{})
	run := w.submit(s, &pb.SubmitRunRequest{Documents: s.Put(map[string]string{"notes.txt": sentences(0, 20)})})
	for range n - 1 {
		w.time("last", func() { run = w.submit(s, &pb.SubmitRunRequest{ConversationId: run.ConversationId}) })
	}
	w.time("messages", func() {
		testbed.Must(s.ListMessages(w.Context(), &pb.ListMessagesRequest{ConversationId: run.ConversationId}))(w)
	})
	w.lifecycle(s, run)
}

// manyCalls has a seat make writes through an MCP server, all asked for in one turn.
func manyCalls(w *stopwatch, n int) {
	more := fmt.Sprintf("seats: [{id: alpha, role: Files, tools: [tracker]}]\nwrite_policy: auto\nmcp_servers: {tracker: {url: %q}}", mcptest.NewTracker(w).URL)
	s := w.start(more, func(c *script.Call) (reply script.Reply) {
		if c.Stage != script.Work || c.Turns() > 0 {
			return script.Good(c)
		}
		for i := range n {
			reply.Tools = append(reply.Tools, script.Use("tracker__create_ticket", script.Args{"title": fmt.Sprint("Ticket ", i)}).Tools...)
		}
		return reply
	}, node.Config{})
	var run *pb.Run
	w.time("run", func() { run = w.submit(s, &pb.SubmitRunRequest{}) })
	w.lifecycle(s, run)
}

func manyRuns(w *stopwatch, n int) {
	s := w.start("", script.Good, node.Config{})
	run := s.Ask("Why?")
	fill.Copy(w, s, []string{run.Id}, fill.Copies{Count: n, Span: time.Hour})
	w.time("rebuild", func() { testbed.Must(s.Node.Journal.Rebuild(w.Context(), false))(w) })
	w.lifecycle(s, run)
}

// manyEvents has a new consumer take all that the bus holds.
func manyEvents(w *stopwatch, n int) {
	address := fmt.Sprint("127.0.0.1:", ports.Free())
	s := w.start("", script.Good, node.Config{Bus: bus.Config{Listen: address, Token: testbed.Token}})
	var run *pb.Run
	var events int64
	for range n {
		run = s.Ask("Why?")
		events += run.Seq
	}
	conn := testbed.Must(nats.Connect(address, nats.Token(testbed.Token)))(w)
	defer conn.Close()
	ctx, done := context.WithCancel(w.Context())
	defer done()
	all := make(chan struct{})
	c := &consumer.Consumer{NATS: conn, API: s.Client, Tenant: "default", Name: "sizes", Handle: func(context.Context, *pb.Event) error {
		if events--; events == 0 {
			close(all)
		}
		return nil
	}}
	w.time("consume", func() {
		go c.Run(ctx) //nolint:errcheck // it fails only without a connection
		<-all
	})
	w.lifecycle(s, run)
}
