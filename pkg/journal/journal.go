// Package journal is where the rules meet the store and the bus. It keeps the state of the runs that this process is
// busy with, commits commands on them one run at a time, and publishes the events and steps that follow.
package journal

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/roundtable/roundtable/pkg/bus"
	"github.com/roundtable/roundtable/pkg/eventstore"
	"github.com/roundtable/roundtable/pkg/projection"
)

const (
	// maxIdleRuns bounds the running runs that are cached while no step or call of this process uses them.
	maxIdleRuns = 2048
	// maxEndedRuns bounds the ended runs that are, so that a list need not replay its run for every page.
	maxEndedRuns = 16
	// checkInterval is how often the runs in use are held against the store, in case an announcement was dropped.
	checkInterval = 400 * time.Millisecond
)

// ErrNoRun means that a run does not exist, or has been deleted.
var ErrNoRun = errors.New("no such run")

// Journal is safe for concurrent use.
type Journal struct {
	store *eventstore.Store
	bus   *bus.Bus
	// Now is the clock that commands see.
	Now func() time.Time
	// Drives reports whether a run's steps go on this journal's bus. If not, the process that drives it finds them.
	Drives func(runID string) bool

	started time.Time
	// ctx lasts until Close. A commit is seen through on it even if its caller leaves, so its outcome is always known.
	ctx     context.Context
	cancel  context.CancelFunc
	unheard func()
	tasks   sync.WaitGroup

	mu    sync.Mutex
	inUse map[string]*Run
	// idle and ended hold runs that nobody uses.
	idle, ended *simplelru.LRU[string, *Run]
	// resting holds the commits that left a run at rest and whose outbox rows are still there.
	resting []resting
}

// New starts a journal on the real clock that drives every run. Change either before the first use.
func New(store *eventstore.Store, b *bus.Bus) (j *Journal, err error) {
	j = &Journal{store: store, bus: b, started: time.Now(), Now: time.Now, Drives: func(string) bool { return true }, inUse: map[string]*Run{}}
	j.idle, _ = simplelru.NewLRU[string, *Run](maxIdleRuns, nil) // these fail only for a size below one
	j.ended, _ = simplelru.NewLRU[string, *Run](maxEndedRuns, nil)
	j.ctx, j.cancel = context.WithCancel(context.Background())
	if j.unheard, err = b.OnRest(j.heard); err != nil {
		return nil, err
	}
	j.tasks.Go(func() {
		for tick := time.NewTicker(checkInterval); ; {
			select {
			case <-j.ctx.Done():
				return
			case <-tick.C:
				j.checkRunsInUse()
				j.clearOutbox(j.ctx, false)
			}
		}
	})
	return j, nil
}

// Close waits briefly for the bus to acknowledge what was published, and stops. The sweeper makes up for the rest.
func (j *Journal) Close() {
	j.unheard()
	ctx, cancel := context.WithTimeout(j.ctx, time.Second)
	defer cancel()
	j.clearOutbox(ctx, true)
	j.cancel()
	j.tasks.Wait()
}

// age is the real time since the journal started, which is never zero.
func (j *Journal) age() time.Duration { return time.Since(j.started) + 1 }

// Store returns the store under the journal.
func (j *Journal) Store() *eventstore.Store { return j.store }

// Bus returns the bus that the journal publishes to.
func (j *Journal) Bus() *bus.Bus { return j.bus }

// Projections returns a reader of the rows that the journal writes.
func (j *Journal) Projections() projection.Reader { return projection.Reader{Store: j.store} }

// Open returns a handle on a run, which may not be loaded yet, nor exist. The caller must close it.
func (j *Journal) Open(id string) *Run {
	j.mu.Lock()
	defer j.mu.Unlock()
	r, ok := j.inUse[id]
	if !ok {
		if r = j.unused(id); r == nil {
			r = newRun(j, id)
		}
		j.drop(id)
		j.inUse[id] = r
	}
	r.users++
	return r
}

// unused returns a run that is cached and not in use, or nil.
func (j *Journal) unused(id string) *Run {
	r, ok := j.idle.Peek(id)
	if !ok {
		r, _ = j.ended.Peek(id)
	}
	return r
}

func (j *Journal) drop(id string) {
	j.idle.Remove(id)
	j.ended.Remove(id)
}

// Close gives up the handle. A waiting run that nobody uses takes no memory.
func (r *Run) Close() {
	j := r.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	if r.users--; r.users == 0 {
		delete(j.inUse, r.id)
		if s := r.State(); s.Seq() > 0 && s.Running() {
			j.idle.Add(r.id, r)
		} else if s.Ended() {
			j.ended.Add(r.id, r)
		}
	}
}

// heard takes in that a run's log has reached seq.
func (j *Journal) heard(id string, seq int64) {
	j.mu.Lock()
	r := j.inUse[id]
	if unused := j.unused(id); unused != nil && unused.State().Seq() < seq {
		j.drop(id)
	}
	j.mu.Unlock()
	if r != nil {
		r.behind(seq)
	}
}

// Follow keeps a loaded run's state up to date with other processes' commits as they happen, until stop is called.
func (r *Run) Follow() (stop func(), err error) {
	return r.journal.bus.OnMove(r.State().Spec.GetTenant(), r.id, r.journal.heard)
}

// checkRunsInUse catches up, with one query, the runs that another process has written to unannounced.
func (j *Journal) checkRunsInUse() {
	var quiet []*Run
	var positions []eventstore.Position
	asked := j.age()
	j.mu.Lock()
	for _, r := range j.inUse {
		if seq := r.State().Seq(); seq > 0 && !r.currentWithin(checkInterval/2) {
			quiet, positions = append(quiet, r), append(positions, position(r.id, seq))
		}
	}
	j.mu.Unlock()
	if len(quiet) == 0 {
		return
	}
	moved, err := j.store.Moved(j.ctx, positions)
	if err != nil {
		slog.Debug("cannot check the runs in use", "error", err)
		return
	}
	for i, r := range quiet {
		if moved[i] {
			r.behind(positions[i].Seq + 1)
		} else {
			r.confirmed.Store(int64(asked))
		}
	}
}
