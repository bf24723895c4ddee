package eventstore

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"slices"
	"time"
)

const (
	maxBatchCommits = 1024
	// maxBatchBytes closes a batch; a single commit may be larger.
	maxBatchBytes = 4 << 20
	// maxTurns bounds how often a batch lets others go first.
	maxTurns = 8
	// retryPause is the wait between tries while the database is away.
	retryPause = 200 * time.Millisecond
	// callTimeout gives up a connection that has gone silent.
	callTimeout = time.Minute
)

// commitBatches is group commit with no timer: each batch is what arrived while the last was being written.
func (s *Store) commitBatches() {
	defer close(s.closed)
	var next *pending
	streams := map[string]bool{}
	for {
		if next == nil {
			select {
			case next = <-s.queue:
			case <-s.closing:
				return
			}
		}
		gather(s.queue)
		var batch []*pending
		clear(streams)
		for bytes := 0; next != nil && len(batch) < maxBatchCommits && bytes < maxBatchBytes; {
			// Two appends to one stream would fail each other, so the second opens the next batch.
			if slices.ContainsFunc(next.Appends, func(a Append) bool { return streams[a.Stream] }) {
				break
			}
			for _, a := range next.Appends {
				streams[a.Stream] = true
			}
			batch, bytes = append(batch, next), bytes+next.size()
			select {
			case next = <-s.queue:
			default:
				next = nil
			}
		}
		if s.wary > 0 {
			batch = s.contend(batch)
		}
		s.flush(batch)
	}
}

// gather lets whatever is ready to run add to a queue first, for as long as that goes on. Unless the processors are
// busy, it takes no time.
func gather[T any](queue chan T) {
	for had, turns := -1, 0; len(queue) > had && turns < maxTurns; turns++ {
		had = len(queue)
		runtime.Gosched()
	}
}

// flush answers every commit of the batch, so that one commit's conflict or fault never fails another.
func (s *Store) flush(batch []*pending) {
	for away := false; len(batch) > 0; {
		err := s.explain(s.db.write(merge(batch)))
		if err == nil {
			answer(batch, nil)
			return
		}
		open, lookupErr := s.settle(batch)
		switch {
		case len(open) < len(batch):
			batch, s.wary = open, waryBatches
		case errors.Is(err, ErrUnavailable) || errors.Is(lookupErr, ErrUnavailable):
			if !away {
				slog.Warn("commits are waiting for the store", "error", err)
			}
			away = true
			select {
			case <-time.After(retryPause):
				batch = slices.DeleteFunc(batch, func(p *pending) bool { return p.ctx.Err() != nil })
			case <-s.closing:
				return
			}
		case len(batch) > 1:
			s.flush(batch[:len(batch)/2])
			batch = batch[len(batch)/2:]
		default:
			answer(batch, err)
			return
		}
	}
}

// settle looks at who holds the places that a failed batch wanted. A commit that finds its own id was made and only
// the reply was lost; one that finds another's has a conflict. It returns the rest.
func (s *Store) settle(batch []*pending) (open []*pending, err error) {
	var positions []Position
	for _, p := range batch {
		for _, a := range p.Appends {
			positions = append(positions, a.Position)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	ids, err := s.commitIDs(ctx, positions)
	if err != nil {
		return batch, err
	}
	for _, p := range batch {
		own := ids[:len(p.Appends)]
		ids = ids[len(own):]
		switch {
		case slices.Contains(own, p.id):
			p.done <- nil
		case slices.ContainsFunc(own, func(id int64) bool { return id != 0 }):
			p.done <- ErrConflict
		default:
			open = append(open, p)
		}
	}
	return open, nil
}

func answer(batch []*pending, err error) {
	for _, p := range batch {
		p.done <- err
	}
}
