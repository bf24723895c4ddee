package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/roundtable/roundtable/internal/warm"
	"github.com/roundtable/roundtable/pkg/eventstore"
	"github.com/roundtable/roundtable/pkg/run"
)

// request is a command to commit, or something else to do in the order of a run's queue.
type request struct {
	ctx context.Context
	// load catches up from the store first.
	load    bool
	command run.Command
	// then runs last, on the state that the batch left.
	then func(*run.State) error
	// err is set before done is closed.
	err  error
	done chan struct{}
}

func (r *Run) await(req *request) (*run.State, error) {
	r.enqueue(req)
	select {
	case <-req.done:
		return r.answer(req)
	case <-req.ctx.Done():
		return nil, context.Cause(req.ctx)
	}
}

func (r *Run) answer(req *request) (*run.State, error) {
	if req.err != nil {
		return nil, req.err
	}
	return exists(r.State())
}

func (r *Run) enqueue(req *request) {
	req.done = make(chan struct{})
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.queue = append(r.queue, req); !r.serving {
		r.serving = true
		warm.Go(r.serve)
	}
}

// hold makes the caller the one who serves the queue, until release, if nobody is.
func (r *Run) hold() (held bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	held, r.serving = !r.serving, true
	return held
}

func (r *Run) release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.serving = len(r.queue) > 0; r.serving {
		warm.Go(r.serve)
	}
}

func (r *Run) serve() {
	for {
		r.mu.Lock()
		batch := r.queue
		r.queue, r.serving = nil, len(batch) > 0
		r.mu.Unlock()
		if len(batch) == 0 {
			return
		}
		r.commit(r.journal.ctx, batch)
		for _, req := range batch {
			if req.then != nil && req.err == nil {
				req.err = req.then(r.State())
			}
			close(req.done)
		}
	}
}

// commit decides a batch of requests one after the other and writes all their events at once. On a conflict with
// another process it catches up and decides again, with the same results in hand.
func (r *Run) commit(ctx context.Context, batch []*request) {
	for load := r.State().Seq() == 0 || slices.ContainsFunc(batch, func(req *request) bool { return req.load }); ; load = true {
		if load {
			if err := r.catchUp(ctx); err != nil {
				for _, req := range batch {
					req.err = err
				}
				return
			}
		}
		before := r.State()
		after := before
		for _, req := range batch {
			if req.err = context.Cause(req.ctx); req.err == nil && req.command != nil {
				var next *run.State
				if next, req.err = decide(after, r.journal.Now(), req.command); req.err == nil {
					after = next
				}
			}
		}
		if after.Seq() == before.Seq() {
			return
		}
		if err := r.append(ctx, before, after, eventstore.Commit{}); !errors.Is(err, eventstore.ErrConflict) {
			for _, req := range batch {
				if req.command != nil {
					req.err = cmp.Or(err, req.err)
				}
			}
			return
		}
	}
}

// decide turns a fault in the rules into an error, so that it costs one run and not the process.
func decide(s *run.State, now time.Time, command run.Command) (next *run.State, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("panic: %v\n%s", fault, debug.Stack())
		}
	}()
	return s.Decide(now, command)
}
