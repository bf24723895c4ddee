package journal

import (
	"context"
	"time"

	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning/tables"
	"github.com/roundtable/roundtable/pkg/projection"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/telemetry"
)

const (
	streamPrefix = projection.RunStreams
	// readTimeout gives up a read from a store that has gone silent.
	readTimeout = 30 * time.Second
)

// Stream names a run's stream, which is also the holder of the blobs that it needs.
func Stream(runID string) string { return streamPrefix + runID }

func position(runID string, seq int64) eventstore.Position {
	return eventstore.Position{Stream: Stream(runID), Seq: seq}
}

// catchUp replays what the store has beyond the state. It fails with ErrNoRun if that leaves no run.
func (r *Run) catchUp(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	s, asked := r.State(), r.journal.age()
	records, err := r.journal.store.Read(ctx, position(r.id, s.Seq()))
	if err != nil {
		return err
	}
	var events []*pb.Event
	for _, stored := range records {
		if len(stored.Payload) == 0 {
			r.setState(run.New(r.id), asked)
			return ErrNoRun
		}
		record, err := Decode(r.id, stored)
		if err != nil {
			return err
		}
		events = append(events, record.Events...)
		r.publisher.acknowledged = max(r.publisher.acknowledged, record.PublishedSeq)
	}
	if len(events) > 0 {
		if s, err = s.Replay(events); err != nil {
			return err
		}
	}
	r.setState(s, asked)
	_, err = exists(s)
	return err
}

// append commits the events between two states, their projections and whatever else is given, and then publishes.
func (r *Run) append(ctx context.Context, before, after *run.State, commit eventstore.Commit) error {
	events := after.Log[before.Seq():]
	r.publisher.acknowledged = max(r.publisher.acknowledged, min(r.published.Load(), before.Seq()))
	r.publisher.collect()
	encoded := encodings.Get().(*encoding)
	defer encodings.Put(encoded)
	if err := encoded.encode(events, r.publisher.acknowledged); err != nil {
		return err
	}
	commit.Appends = append(commit.Appends, eventstore.Append{Position: position(r.id, before.Seq()), Count: len(events), Payload: encoded.record})
	commit.Rows = append(commit.Rows, rows(before, after)...)
	commit.Rows = append(commit.Rows, projection.Counts(before, after)...)
	atRest, unsent := !after.Running(), projection.Unsent{RunID: r.id, Seq: after.Seq(), Tenant: after.Spec.Tenant}
	if atRest {
		commit.Rows = append(commit.Rows, unsent.Put())
	}
	steps := after.Due(before.Seq())
	if r.driven = r.driven || len(steps) > 0 && r.journal.Drives(r.id); !r.driven {
		steps = nil
	}
	if err := r.journal.store.Commit(ctx, commit); err != nil {
		return err
	}
	r.setState(after, r.journal.age())
	telemetry.CountEvents(ctx, after.Spec.Tenant, events)
	r.publish(ctx, after, encoded.bodies, steps)
	if atRest {
		r.journal.bus.AnnounceRest(r.id, after.Seq())
		r.journal.rest(&r.publisher, unsent)
	}
	return nil
}

// Create commits a new run's first command together with appends and rows of the caller's own. Unlike Update, it
// fails with eventstore.ErrConflict.
func (r *Run) Create(ctx context.Context, command run.Command, with eventstore.Commit) (*run.State, error) {
	before := r.State()
	after, err := decide(before, r.journal.Now(), command)
	if err != nil {
		return nil, err
	}
	// The first step may come back to this process before the publisher is done, so hold the queue.
	r.hold()
	defer r.release()
	return after, r.append(ctx, before, after, with)
}

// Delete erases a run that is still at the state given, with its rows and its links to blobs, together with an append
// of the caller's own. It leaves an outbox row, until Purge has cleared the bus too.
func (j *Journal) Delete(ctx context.Context, s *run.State, with eventstore.Append) (projection.Unsent, error) {
	at, tenant := position(s.ID, s.Seq()), s.Spec.Tenant
	unsent := projection.Unsent{RunID: s.ID, Seq: s.Seq() + 1, Tenant: tenant}
	err := j.store.Commit(ctx, eventstore.Commit{
		Appends:    []eventstore.Append{with, {Position: at, Count: 1}},
		Statements: append(clearRows(s), tables.ClearExperience(s.ID), eventstore.Erase(at), eventstore.Unlink(at.Stream, tenant)),
		Rows:       append(projection.Counts(s, run.New(s.ID)), unsent.Put()),
	})
	if err == nil {
		j.heard(s.ID, unsent.Seq)
		j.bus.AnnounceRest(s.ID, unsent.Seq)
	}
	return unsent, err
}

// Purge erases a deleted run's events from the bus. A private bus leaves the outbox row for the one that may hold them.
func (j *Journal) Purge(ctx context.Context, rows ...projection.Unsent) error {
	if err := j.bus.Erase(ctx, rows[0].Tenant, rows[0].RunID); err != nil || !j.bus.Durable() {
		return err
	}
	var done eventstore.Commit
	for _, row := range rows {
		done.Rows = append(done.Rows, row.Delete())
	}
	return j.store.Commit(ctx, done)
}
