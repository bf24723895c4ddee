package node

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"
)

// runLocks says which of the processes that share a SQLite store drives a run. A private node drives those whose
// file lock it holds; a server drives all the others. If two ever drive one run, takeovers keep it right.
type runLocks struct {
	// dir is empty where there is nothing to share.
	dir     string
	private bool

	mu   sync.Mutex
	held map[string]*flock.Flock
}

func newRunLocks(config Config) *runLocks {
	l := &runLocks{private: config.Private, held: map[string]*flock.Flock{}}
	if config.DatabaseURL == "" || config.Private {
		l.dir = filepath.Join(config.DataDir, "locks")
	}
	return l
}

func (l *runLocks) path(runID string) string { return filepath.Join(l.dir, filepath.Base(runID)) }

// drives reports whether the run is this node's, and takes no lock.
func (l *runLocks) drives(runID string) bool {
	if l.private {
		l.mu.Lock()
		defer l.mu.Unlock()
		return l.held[runID] != nil
	}
	if l.dir == "" {
		return true
	}
	if _, err := os.Stat(l.path(runID)); err != nil {
		return true
	}
	lock := flock.New(l.path(runID))
	abandoned, _ := lock.TryLock()
	if abandoned {
		unlock(lock)
	}
	return abandoned
}

// claim is drives, except that a private node takes the run's lock if it is free.
func (l *runLocks) claim(runID string) bool {
	if !l.private {
		return l.drives(runID)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held[runID] == nil && os.MkdirAll(l.dir, 0o700) == nil {
		lock := flock.New(l.path(runID))
		if got, _ := lock.TryLock(); got {
			l.held[runID] = lock
		}
	}
	return l.held[runID] != nil
}

// list returns the runs whose locks are held.
func (l *runLocks) list() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Keys(l.held))
}

// release takes ids from list.
func (l *runLocks) release(runIDs ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, id := range runIDs {
		unlock(l.held[id])
		delete(l.held, id)
	}
}

func unlock(lock *flock.Flock) {
	lock.Close()
	os.Remove(lock.Path())
}
