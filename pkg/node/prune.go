package node

import (
	"context"
	"log/slog"
	"time"
)

const pruneInterval = time.Hour

// prune clears the document caches of what the store no longer has.
func (n *Node) prune(ctx context.Context) error {
	return n.shelf.Library.Prune(ctx, func(ctx context.Context, tenant, digest string) (bool, error) {
		missing, err := n.shelf.Store.MissingBlobs(ctx, tenant, []string{digest})
		return len(missing) == 0, err
	})
}

// keepPruning prunes after any replica's delete, and from time to time in case it missed one.
func (n *Node) keepPruning() {
	erased := make(chan struct{}, 1)
	stop, _ := n.Journal.Bus().OnErased(func() { signal(erased) }) // without it, the timer still comes
	defer stop()
	for {
		if err := n.prune(n.running); err != nil && n.running.Err() == nil {
			slog.Warn("cannot prune the search cache", "error", err)
		}
		select {
		case <-n.running.Done():
			return
		case <-erased:
		case <-time.After(pruneInterval):
		}
	}
}
