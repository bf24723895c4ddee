package journal

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning/tables"
	"github.com/roundtable/roundtable/pkg/projection"
	"github.com/roundtable/roundtable/pkg/run"
)

const (
	rebuildPage = 1000
	// rebuildWidth is how many streams are rebuilt at once, so that their commits are grouped.
	rebuildWidth = 32
)

// Rebuild writes every projection afresh from the events, and returns how many runs there are. It replays recorded
// verdicts and judges nothing. Services may go on meanwhile.
//
// restored is for a store that came from a backup: queued work is dropped, and every unfinished run will ask before
// any write. No service may be running then.
func (j *Journal) Rebuild(ctx context.Context, restored bool) (int64, error) {
	if restored {
		if err := j.bus.ClearQueues(ctx); err != nil {
			return 0, err
		}
	}
	err := errors.Join(
		j.store.Commit(ctx, eventstore.Commit{Statements: projection.ClearOrphans(streamPrefix, Tokens.prefix)}),
		j.eachStream(ctx, streamPrefix, func(id string) error { return j.rebuildRun(ctx, id, restored) }),
		rebuildEach(ctx, j, Tokens, func(_ string, records []*pb.TokenRecord) (eventstore.Commit, error) {
			return eventstore.Commit{Rows: []eventstore.Row{projection.TokenRow(records[len(records)-1])}}, nil
		}),
		j.rebuildLearning(ctx),
		j.Projections().Recount(ctx),
	)
	if err != nil {
		return 0, err
	}
	return j.Projections().Count(ctx)
}

// eachStream goes on after a stream fails, and returns the first such error.
func (j *Journal) eachStream(ctx context.Context, prefix string, do func(name string) error) error {
	var group errgroup.Group
	group.SetLimit(rebuildWidth)
	for after := ""; ; {
		streams, err := j.store.Streams(ctx, prefix, after, rebuildPage)
		if len(streams) == 0 || err != nil {
			return errors.Join(err, group.Wait())
		}
		for _, stream := range streams {
			group.Go(func() error {
				if err := do(strings.TrimPrefix(stream, prefix)); err != nil {
					return fmt.Errorf("%s: %w", stream, err)
				}
				return nil
			})
		}
		after = streams[len(streams)-1]
	}
}

// rebuildRun writes a run's rows only while they are those of its latest state, and starts again if a commit came between.
func (j *Journal) rebuildRun(ctx context.Context, id string, restored bool) error {
	r := j.Open(id)
	defer r.Close()
	for {
		s, err := r.Load(ctx)
		if err == nil {
			err = j.store.Commit(ctx, eventstore.Commit{
				Appends: []eventstore.Append{{Position: position(id, s.Seq())}}, Statements: clearRows(s), Rows: rows(run.New(id), s),
			})
		}
		if err == nil && restored {
			_, err = r.Update(ctx, (*run.Change).Restored)
		}
		switch {
		case errors.Is(err, ErrNoRun):
			return nil
		case !errors.Is(err, eventstore.ErrConflict):
			return err
		}
	}
}

// rows returns the rows of every table that differ between a run's state and a later one.
func rows(before, after *run.State) []eventstore.Row {
	return append(projection.Rows(before, after), tables.RunRows(before, after)...)
}

// clearRows removes those of a run's rows that its own events decide.
func clearRows(s *run.State) []eventstore.Statement {
	return append(projection.Clear(s), tables.ClearUses(s)...)
}
