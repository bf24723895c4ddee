package bus

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// tallySize is how many events share a reply subject.
	tallySize = 64
	// maxTallies keeps the unacknowledged events below the 10,000 that a stream queues before it drops them.
	maxTallies = 8192 / tallySize
	// maxStall is how long an event waits for room among those.
	maxStall = 200 * time.Millisecond
	// publishTimeout is how long an event may go unacknowledged before it is sent again.
	publishTimeout = 10 * time.Second
)

var errStalled = errors.New("the stream has too many events to acknowledge")

// Receipt says, in time, whether the stream has an event.
type Receipt struct {
	tally *tally
	nth   int32
}

// Stored reports whether the stream is known to have the event.
func (r Receipt) Stored() bool { return r.tally.confirmed.Load() >= r.nth }

// Lost reports whether that will never be known, so that the event must be sent again.
func (r Receipt) Lost() bool { return r.tally.over() && !r.Stored() }

// tally counts the stream's acknowledgements of some events. The stream answers each once, so whenever as many have
// come as events were sent, it has them all. That costs far less than a subject, a timer and a future for each.
type tally struct {
	subject  string
	deadline time.Time
	// sent and stored are guarded by the lock of receipts. confirmed is the last count at which they were equal.
	sent, stored int32
	confirmed    atomic.Int32
	ended        atomic.Bool
}

func (t *tally) over() bool { return t.ended.Load() || time.Until(t.deadline) < 0 }

// receipts is safe for concurrent use.
type receipts struct {
	inbox string

	mu sync.Mutex
	// open holds the tallies that may still hear something, oldest first. Only the last takes more events.
	open   []*tally
	opened int64
	// moved, if anyone waits, is closed when a tally is next confirmed or ended.
	moved chan struct{}
}

func newReceipts() *receipts { return &receipts{inbox: nats.NewInbox() + "."} }

// next returns the receipt of an event that is about to be sent, with its tally's subject to reply to.
func (r *receipts) next() (Receipt, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		if n := len(r.open); n > 0 && r.open[n-1].sent < tallySize && time.Until(r.open[n-1].deadline) > publishTimeout/2 {
			t := r.open[n-1]
			t.sent++
			return Receipt{t, t.sent}, nil
		}
		if r.open = slices.DeleteFunc(r.open, (*tally).over); len(r.open) < maxTallies {
			r.opened++
			r.open = append(r.open, &tally{subject: r.inbox + strconv.FormatInt(r.opened, 10), deadline: time.Now().Add(publishTimeout)})
			continue
		}
		stalled, cancel := context.WithTimeout(context.Background(), maxStall)
		err := r.wait(stalled)
		if cancel(); err != nil {
			return Receipt{}, errStalled
		}
	}
}

// hear takes an answer of the stream. One that is an error, or empty because there is no stream, ends its tally.
func (r *receipts) hear(answer *nats.Msg) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.open, func(t *tally) bool { return t.subject == answer.Subject })
	if i < 0 {
		return
	}
	t := r.open[i]
	if len(answer.Data) == 0 || bytes.Contains(answer.Data, []byte(`"error"`)) {
		slog.Debug("the bus did not take an event", "answer", string(answer.Data))
		r.end(t)
	} else if t.stored++; t.stored == t.sent {
		if t.confirmed.Store(t.sent); t.sent == tallySize {
			r.end(t)
		}
		r.wake()
	}
}

// giveUp ends the tallies given, or all of them: their events may or may not have arrived.
func (r *receipts) giveUp(tallies ...*tally) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if tallies == nil {
		tallies = slices.Clone(r.open)
	}
	for _, t := range tallies {
		r.end(t)
	}
}

func (r *receipts) end(t *tally) {
	t.ended.Store(true)
	r.open = slices.DeleteFunc(r.open, func(other *tally) bool { return other == t })
	r.wake()
}

func (r *receipts) wake() {
	if r.moved != nil {
		close(r.moved)
		r.moved = nil
	}
}

// wait gives up the lock until a tally has moved or ctx ends.
func (r *receipts) wait(ctx context.Context) error {
	if r.moved == nil {
		r.moved = make(chan struct{})
	}
	moved := r.moved
	r.mu.Unlock()
	defer r.mu.Lock()
	select {
	case <-moved:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Settle waits until every event sent has been answered, or ctx ends.
func (b *Bus) Settle(ctx context.Context) {
	b.receipts.until(ctx, func() bool {
		return !slices.ContainsFunc(b.receipts.open, func(t *tally) bool { return t.stored < t.sent && !t.over() })
	})
}

// Await waits until an event is stored or lost, or ctx ends.
func (b *Bus) Await(ctx context.Context, r Receipt) {
	b.receipts.until(ctx, func() bool { return r.Stored() || r.Lost() })
}

func (r *receipts) until(ctx context.Context, done func() bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for !done() {
		if r.wait(ctx) != nil {
			return
		}
	}
}
