package node

import (
	"context"
	"errors"
	"time"

	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/services/api"
)

// privateSweepInterval is short because nothing else tells a private node of what other processes decide.
const privateSweepInterval = 500 * time.Millisecond

// Resume makes a private node drive a run. It reports false if another process is doing so.
func (n *Node) Resume(runID string) bool {
	if !n.locks.claim(runID) {
		return false
	}
	signal(n.sweepNow)
	signal(n.rested) // it may have ended already
	return true
}

// keepReleasing gives up the locks of the runs that have ended, since each is an open file. A run that waits keeps its
// lock: this process has the keys and tools that it goes on with.
func (n *Node) keepReleasing() {
	stop, _ := n.Journal.Bus().OnRest(func(string, int64) { signal(n.rested) }) // without it, Close releases them
	defer stop()
	for {
		select {
		case <-n.running.Done():
			return
		case <-n.rested:
		}
		for _, id := range n.locks.list() {
			r := n.Journal.Open(id)
			if s, err := r.Load(n.running); errors.Is(err, journal.ErrNoRun) || err == nil && s.Ended() && len(s.Due(0)) == 0 {
				n.locks.release(id)
			}
			r.Close()
		}
	}
}

// TokenFor returns what a command presents to its private node. A secret that was issued keeps its tenant and roles.
// Any other is the operator's, as it would be for serve.
func (n *Node) TokenFor(ctx context.Context, secret string) string {
	if secret != "" {
		if issued, err := n.Journal.Projections().Token(ctx, api.HashOf(secret)); issued != nil || err != nil {
			return secret
		}
	}
	return n.Token
}
