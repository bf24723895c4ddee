package notebook

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"
	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/eventstore"
)

// maxCached bounds the tenants, and the audiences, whose states a process keeps.
const maxCached = 1024

// fold is a state that follows from records of type R.
type fold[S, R any] interface {
	Seq() int64
	Replay([]R) (S, error)
}

// streams keeps the states of a family of streams, so that a read fetches only what is new.
type streams[S fold[S, R], R proto.Message] struct {
	store *eventstore.Store
	read  func(ctx context.Context, store *eventstore.Store, name string, length int64) ([]R, error)
	empty func(name string) S
	cache *lru.Cache[string, S]
}

func newStreams[S fold[S, R], R proto.Message](store *eventstore.Store, read func(context.Context, *eventstore.Store, string, int64) ([]R, error), empty func(string) S) streams[S, R] {
	cache, _ := lru.New[string, S](maxCached) // fails only for a size below one
	return streams[S, R]{store, read, empty, cache}
}

// latest catches up with the store.
func (s streams[S, R]) latest(ctx context.Context, name string) (S, error) {
	state, ok := s.cache.Get(name)
	if !ok {
		state = s.empty(name)
	}
	records, err := s.read(ctx, s.store, name, state.Seq())
	if err != nil || len(records) == 0 {
		return state, err
	}
	if state, err = state.Replay(records); err == nil {
		s.cache.Add(name, state)
	}
	return state, err
}

// atLeast returns a state that holds the record seq. It reads the store only if it must.
func (s streams[S, R]) atLeast(ctx context.Context, name string, seq int64) (S, error) {
	if state, ok := s.cache.Get(name); ok && state.Seq() >= seq {
		return state, nil
	} else if seq == 0 {
		return s.empty(name), nil
	}
	return s.latest(ctx, name)
}
