package journal

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/roundtable/roundtable/pkg/run"
)

// Run is this process's handle on one run. All that changes its state goes through one queue, so commits within a
// process never conflict, and those that arrive together are written as one.
type Run struct {
	journal *Journal
	id      string
	// users is guarded by the journal's lock.
	users int
	state atomic.Pointer[run.State]
	// confirmed is the journal's age when the state was last known to be the store's, or zero.
	confirmed atomic.Int64
	// announced is the highest sequence number that the run has been said to have.
	announced atomic.Int64
	// published is how many of its events the bus has been said to hold.
	published atomic.Int64

	mu        sync.Mutex
	queue     []*request
	serving   bool
	listeners []*func(*run.State)

	// The goroutine that serves the queue alone uses these. driven is true once the journal is known to drive the run.
	publisher publisher
	driven    bool
}

func newRun(j *Journal, id string) *Run {
	r := &Run{journal: j, id: id}
	r.state.Store(run.New(id))
	return r
}

// ID is the run's id.
func (r *Run) ID() string { return r.id }

// State returns the latest state known here. It has no events until the run is loaded, and none once it is deleted.
func (r *Run) State() *run.State { return r.state.Load() }

func (r *Run) currentWithin(d time.Duration) bool {
	confirmed := time.Duration(r.confirmed.Load())
	return confirmed > 0 && r.journal.age()-confirmed < d && r.State().Seq() >= r.announced.Load()
}

// Load catches up with the store.
func (r *Run) Load(ctx context.Context) (*run.State, error) {
	return r.await(&request{ctx: ctx, load: true})
}

// Recent returns a state that holds the event seq and is as fresh as those of the runs in use are kept. It reads the
// store only if it must.
func (r *Run) Recent(ctx context.Context, seq int64) (*run.State, error) {
	if s := r.State(); s.Seq() >= max(seq, 1) && r.currentWithin(checkInterval) {
		return s, nil
	}
	return r.Load(ctx)
}

// Update commits a command on the latest state, and returns a state that includes it. If ctx ends first, the command
// may be committed all the same. After any other error nothing was written.
func (r *Run) Update(ctx context.Context, command run.Command) (*run.State, error) {
	return r.await(&request{ctx: ctx, command: command})
}

// Record is Update for a caller whose ctx ends only as the process stops. If nothing is queued it does the work itself,
// so the commit is then given up with ctx, and what it would have published is left to the sweeper.
func (r *Run) Record(ctx context.Context, command run.Command) (*run.State, error) {
	req := &request{ctx: ctx, command: command}
	if !r.hold() {
		return r.await(req)
	}
	defer r.release()
	r.commit(ctx, []*request{req})
	return r.answer(req)
}

// OnChange calls heard, which must not block or use the Run, with each new state, until stop is called.
func (r *Run) OnChange(heard func(*run.State)) (stop func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.listeners = append(r.listeners, &heard)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.listeners = slices.DeleteFunc(r.listeners, func(l *func(*run.State)) bool { return l == &heard })
	}
}

// Until waits for a state that passes a test. Only after Follow does it see each commit of other processes at once.
func (r *Run) Until(ctx context.Context, test func(*run.State) bool) (*run.State, error) {
	found := make(chan *run.State, 1)
	look := func(s *run.State) {
		if s.Seq() == 0 || test(s) {
			select {
			case found <- s:
			default:
			}
		}
	}
	defer r.OnChange(look)()
	look(r.State())
	select {
	case s := <-found:
		return exists(s)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func exists(s *run.State) (*run.State, error) {
	if s.Seq() == 0 {
		return nil, ErrNoRun
	}
	return s, nil
}

func (r *Run) setState(s *run.State, confirmed time.Duration) {
	r.confirmed.Store(int64(confirmed))
	if r.state.Swap(s) == s {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, heard := range r.listeners {
		(*heard)(s)
	}
}

// behind starts to catch up if the state lacks the event seq.
func (r *Run) behind(seq int64) {
	if r.State().Seq() < seq {
		r.announced.Store(seq)
		r.enqueue(&request{ctx: r.journal.ctx, load: true})
	}
}
