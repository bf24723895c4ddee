package journal

import (
	"context"
	"log/slog"
	"time"

	"github.com/roundtable/roundtable/pkg/bus"
	"github.com/roundtable/roundtable/pkg/eventstore"
	"github.com/roundtable/roundtable/pkg/projection"
	"github.com/roundtable/roundtable/pkg/run"
)

// receiptPatience is how long a step waits for the events before it.
const receiptPatience = 50 * time.Millisecond

// publisher sends a run's events in order. It starts after the last that the bus is known to hold, whoever committed
// them, so that separate processes cannot reorder them; the stream drops the repeats.
type publisher struct {
	// acknowledged is the last event up to which the bus is known to hold them all.
	acknowledged int64
	// sent is the last event sent from here. receipts holds those of the latest events that are still out.
	sent     int64
	receipts []bus.Receipt
}

// collect takes in the receipts that have come. After a failure, the next send starts again from that event.
func (p *publisher) collect() {
	for len(p.receipts) > 0 {
		switch {
		case p.receipts[0].Stored():
			p.receipts = p.receipts[1:]
			p.acknowledged = max(p.acknowledged, p.sent-int64(len(p.receipts)))
		case p.receipts[0].Lost():
			p.sent, p.receipts = 0, nil
		default:
			return
		}
	}
}

// send takes the encodings of the log's last events, if the caller has them.
func (p *publisher) send(b *bus.Bus, s *run.State, bodies [][]byte) {
	if next := max(p.sent, p.acknowledged); next < s.Seq() && time.Since(s.Log[next].Time.AsTime()) > bus.RepeatWindow/2 {
		// The stream would take this event again as new, so ask whether its own committer got it there.
		p.acknowledged = max(p.acknowledged, min(s.Seq(), b.Holds(s.Spec.Tenant, s.ID)))
	}
	if p.sent < p.acknowledged {
		p.sent, p.receipts = p.acknowledged, nil
	}
	for _, e := range s.Log[p.sent:] {
		var body []byte
		if i := len(bodies) - 1 - int(s.Seq()-e.Seq); i >= 0 {
			body = bodies[i]
		}
		receipt, err := b.Publish(s.Spec, e, body)
		if err != nil {
			slog.Debug("an event is left for the sweeper", "run_id", s.ID, "seq", e.Seq, "error", err)
			return
		}
		p.sent, p.receipts = e.Seq, append(p.receipts, receipt)
	}
}

// publish sends a commit's events and issues its steps. Where those may go to other processes, it first gives the stream
// a moment to acknowledge the events, as otherwise each of them would send the events again.
func (r *Run) publish(ctx context.Context, s *run.State, bodies [][]byte, steps []run.Step) {
	b, p := r.journal.bus, &r.publisher
	if !b.Shared() {
		defer p.send(b, s, bodies)
	} else if p.send(b, s, bodies); len(steps) > 0 && len(p.receipts) > 0 && b.Connected() {
		ctx, cancel := context.WithTimeout(ctx, receiptPatience)
		defer cancel()
		b.Await(ctx, p.receipts[len(p.receipts)-1])
		p.collect()
	}
	for _, step := range steps {
		b.Issue(r.id, step, p.acknowledged)
	}
}

// Published takes in another process's word that the bus holds the run's events up to seq.
func (r *Run) Published(seq int64) {
	if seq > r.published.Load() {
		r.published.Store(seq) // a race can only lose some of that
	}
}

// resting is a run's outbox rows, in order, and the receipts that would clear them.
type resting struct {
	rows []projection.Unsent
	publisher
}

// rest takes over the receipts of a run that has come to rest, as its handle is about to go.
func (j *Journal) rest(p *publisher, rows ...projection.Unsent) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.resting = append(j.resting, resting{rows, *p})
	*p = publisher{acknowledged: p.acknowledged}
}

// clearOutbox deletes, in one commit, the outbox rows whose events the bus has acknowledged. Rows whose events
// failed are left to the sweeper. With wait, it gives receipts that are still out until ctx ends.
func (j *Journal) clearOutbox(ctx context.Context, wait bool) {
	if wait {
		j.bus.Settle(ctx)
	}
	j.mu.Lock()
	all := j.resting
	j.resting = nil
	j.mu.Unlock()
	var done eventstore.Commit
	var open []resting
	for _, r := range all {
		if r.collect(); r.acknowledged >= r.rows[len(r.rows)-1].Seq {
			for _, row := range r.rows {
				done.Rows = append(done.Rows, row.Delete())
			}
		} else if len(r.receipts) > 0 {
			open = append(open, r)
		}
	}
	j.mu.Lock()
	j.resting = append(j.resting, open...)
	j.mu.Unlock()
	if len(done.Rows) > 0 {
		if err := j.store.Commit(ctx, done); err != nil {
			slog.Debug("outbox rows are left for the sweeper", "error", err)
		}
	}
}

// Resend publishes the events of a run that the bus is not known to hold, and clears the outbox rows given once it
// does.
func (r *Run) Resend(ctx context.Context, rows ...projection.Unsent) (*run.State, error) {
	return r.await(&request{ctx: ctx, load: true, then: func(s *run.State) error {
		r.publisher.collect()
		r.publisher.send(r.journal.bus, s, nil)
		if len(rows) > 0 {
			r.journal.rest(&r.publisher, rows...)
		}
		return nil
	}})
}
