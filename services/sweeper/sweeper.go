// Package sweeper is the service that makes the bus agree with the store. It issues again the steps that are due,
// publishes the events that are missing, fires deadlines, and collects what nothing uses. Any number may run.
package sweeper

import (
	"context"
	"errors"
	"log/slog"
	"time"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/pkg/projection"
	"github.com/roundtable/roundtable/pkg/run"
)

const (
	// blobGrace is how long an upload is kept for a run to use it.
	blobGrace       = 24 * time.Hour
	collectInterval = time.Hour
	deadlineCheck   = time.Second
)

// Service sweeps.
type Service struct {
	Journal *journal.Journal
	// Interval is the time between sweeps. A sweep is also made at the start, and when the bus comes back.
	Interval time.Duration
	// Drives reports whether a run is this bus's to drive.
	Drives func(runID string) bool
	// Now, if not nil, asks for a sweep at once.
	Now <-chan struct{}

	// started is when Run began. Steps that became due before it cannot be on their way from this process.
	started time.Time
	// unsent holds the outbox rows of the last sweep. Most rows are cleared by their writer before the next.
	unsent map[projection.Unsent]bool
}

// Run sweeps until ctx ends.
func (s *Service) Run(ctx context.Context) {
	s.started = s.Journal.Now()
	sweeps, deadlines, collections := time.NewTicker(s.Interval), time.NewTicker(deadlineCheck), time.NewTicker(collectInterval)
	defer sweeps.Stop()
	defer deadlines.Stop()
	defer collections.Stop()
	for err := s.sweep(ctx); ctx.Err() == nil; {
		if err != nil {
			slog.Warn("a sweep is incomplete", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-s.Journal.Bus().Reconnected():
			err = s.sweep(ctx)
		case <-s.Now:
			err = s.sweep(ctx)
		case <-sweeps.C:
			err = s.sweep(ctx)
		case <-deadlines.C:
			err = s.fireDeadlines(ctx)
		case <-collections.C:
			_, err = s.Journal.Store().Collect(ctx, s.Journal.Now().Add(-blobGrace))
		}
	}
}

func (s *Service) sweep(ctx context.Context) error {
	if err := s.Journal.Bus().Ensure(ctx); err != nil {
		return err
	}
	running, err := s.Journal.Projections().WithStatus(ctx, pb.RunStatus_RUN_STATUS_RUNNING)
	return errors.Join(err, s.each(running, func(r *journal.Run) error { return s.reissue(ctx, r) }), s.emptyOutbox(ctx))
}

// each does something to those of the runs that are ours. It goes on after an error, and returns the last.
func (s *Service) each(ids []string, do func(*journal.Run) error) (last error) {
	for _, id := range ids {
		if s.Drives(id) {
			r := s.Journal.Open(id)
			if err := do(r); err != nil && !errors.Is(err, journal.ErrNoRun) {
				last = err
			}
			r.Close()
		}
	}
	return last
}

// reissue leaves alone the steps that have only just become due: their first issue may still be on its way, and a
// second that got in before it would count as a crash.
func (s *Service) reissue(ctx context.Context, r *journal.Run) error {
	state, err := r.Resend(ctx)
	if err != nil {
		return err
	}
	for _, step := range state.Due(0) {
		if since := state.TimeOf(step.Since); since.Before(s.started) || s.Journal.Now().Sub(since) > s.Interval/2 {
			s.Journal.Bus().Reissue(state.ID, step)
		}
	}
	return nil
}

func (s *Service) emptyOutbox(ctx context.Context) error {
	rows, err := s.Journal.Projections().Outbox(ctx)
	if err != nil {
		return err
	}
	before, stale := s.unsent, map[string][]projection.Unsent{}
	s.unsent = map[projection.Unsent]bool{}
	var ids []string
	for _, row := range rows {
		if s.unsent[row] = true; before == nil || before[row] {
			if stale[row.RunID] = append(stale[row.RunID], row); len(stale[row.RunID]) == 1 {
				ids = append(ids, row.RunID)
			}
		}
	}
	return s.each(ids, func(r *journal.Run) error {
		_, err := r.Resend(ctx, stale[r.ID()]...)
		if errors.Is(err, journal.ErrNoRun) {
			return s.Journal.Purge(ctx, stale[r.ID()]...)
		}
		return err
	})
}

func (s *Service) fireDeadlines(ctx context.Context) error {
	overdue, err := s.Journal.Projections().Overdue(ctx, s.Journal.Now())
	return errors.Join(err, s.each(overdue, func(r *journal.Run) error {
		_, err := r.Load(ctx)
		if err == nil {
			_, err = r.Update(ctx, (*run.Change).Expire)
		}
		return err
	}))
}
