//go:build unix

package actions

import (
	"testing"
	"time"

	"github.com/roundtable/roundtable/internal/mcptest"
	"github.com/roundtable/roundtable/internal/testdb"
	"github.com/roundtable/roundtable/internal/testnats"
	"github.com/roundtable/roundtable/internal/testproc"
	"github.com/roundtable/roundtable/pkg/bus"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
)

// split is a deployment on PostgreSQL and NATS whose seat workers are processes of their own.
type split struct {
	*rig
	worker node.Config
	// first is the only seat worker until takeOver.
	first *testproc.Server
}

func newSplit(t *testing.T, s setup) split {
	t.Parallel()
	s.Config = node.Config{
		DatabaseURL: testdb.URL(t), Bus: bus.Config{URL: testnats.Start(t).URL, AckWait: 2 * time.Second},
		Services: []string{"api", "dispatcher", "qualitygate", "reviewer", "finalizer", "sweeper"},
	}
	d := split{rig: start(t, s), worker: s.Config}
	d.worker.Services = []string{"seatworker"}
	d.first = d.replica(d.worker)
	return d
}

func (d split) takeOver() { d.replica(d.worker) }

// wake lets the first worker go on, and returns once it has finished what it had in hand.
func (d split) wake() {
	d.first.Continue()
	d.first.Stop()
}

func TestAWorkerPausedBeforeItsStartDoesNotWrite(t *testing.T) {
	d := newSplit(t, setup{team: auto, model: turns(create("a"))})
	ping := d.tracker.Hold(mcptest.Ping)
	id := d.submit()
	ping.Await()
	d.first.Pause()
	ping.Open()
	d.takeOver()
	d.report(id, accepted, "done")
	d.wake()
	d.wrote(titled("a"))
}

func TestAWorkerPausedAfterItsStartDoesNotWriteBesideAnApprovedRepeat(t *testing.T) {
	d := newSplit(t, setup{team: auto, model: turns(create("a"), create("a"))})
	ping := d.tracker.Hold(mcptest.Ping)
	id := d.submit()
	ping.Await()
	commit := holdCommit(t, d.worker.DatabaseURL)
	ping.Open()
	commit.arrived()
	d.first.Pause()
	commit.land()
	d.takeOver()
	repeat := d.pending(id, 1)
	d.wrote() // a person who checks finds nothing, and allows it
	d.approve(repeat...)
	d.report(id, withGaps, "unknown", "done")
	d.wake()
	d.wrote(titled("a"))
	d.until(id, "the first worker's word is in", func(run *pb.Run) bool { return outcomes(run)[0] != "unknown" })
	has(t, d.get(id).Actions[0].Result, "Nothing was run")
}

func TestAWorkerPausedDuringItsCallRecordsTheResultLate(t *testing.T) {
	d := newSplit(t, setup{team: auto, model: turns(create("a"), create("a"))})
	write := d.tracker.Hold(mcptest.AfterWrite)
	id := d.submit()
	write.Await()
	d.first.Pause()
	write.Open()
	d.takeOver()
	repeat := d.pending(id, 1)
	d.wake()
	d.approve(repeat...)
	has(t, d.report(id, accepted, "done").Report.Markdown, "as change 1. [F1]")
	d.wrote(titled("a"))
}

func TestAWriteIsNotTriedAgainOnceItsStepIsLost(t *testing.T) {
	t.Parallel()
	r := start(t, setup{team: auto, tracker: "idempotent: [create_ticket]", model: turns(create("a"))})
	write := r.tracker.Hold(mcptest.AfterWrite)
	id := r.submit()
	write.Await()
	same(t, "the actions", outcomes(r.cancel(id)), "unknown")
	r.tracker.Restart()
	r.Node.Close() // it waits for the write
	r.wrote(titled("a"))
}
