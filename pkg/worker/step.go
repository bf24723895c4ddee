package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/roundtable/roundtable/pkg/bus"
	"github.com/roundtable/roundtable/pkg/eventstore"
	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/telemetry"
)

const (
	// storePause is the wait between tries while the store is away.
	storePause = 250 * time.Millisecond
	// handBackDelay is the wait before a step that this worker cannot do is offered again.
	handBackDelay = 5 * time.Second
	// suspectCrashes is how many workers a step may have lost before it is tried apart from others like it.
	suspectCrashes = 2
)

// suspects lets one much-crashed step at a time run in this process, so that a step which kills its worker does not
// take its neighbours' runs with it.
var suspects = make(chan struct{}, 1)

// work sees one delivery through. calls ends when calls must be aborted, and open when no new one should start.
func (w *Worker) work(calls, open context.Context, d bus.Delivery) {
	started := time.Now()
	job := &Job{run: w.Journal.Open(d.RunID), alive: calls, committing: w.committing, lease: run.Lease{Step: d.Step}}
	defer job.run.Close()
	job.run.Published(d.Published)
	err := w.take(open, job, d)
	telemetry.TimeStep(calls, string(w.Name), d.Queued, started)

	switch d = w.release(d); {
	case errors.Is(err, journal.ErrNoRun), err == nil && !job.State.IsDue(d.Step):
		d.Done()
	case open.Err() != nil:
		d.HandBack(0)
	case err != nil:
		slog.Error("handed a step back", "service", w.Name, "run_id", d.RunID, "error", err)
		d.HandBack(handBackDelay)
	default:
		// Another worker has taken the step over, and holds the same message.
	}
}

// take loads the run, takes the step over if it may have had a holder, and does it.
func (w *Worker) take(open context.Context, job *Job, d bus.Delivery) error {
	err := job.persist(open, func() (*run.State, error) {
		if d.Again {
			return job.run.Load(open)
		}
		return job.run.Recent(open, d.Step.Since)
	})
	if err != nil || !job.State.IsDue(d.Step) {
		return err
	}
	job.seen = job.State.Seq()
	if job.Team, err = w.Teams.Of(open, job.State); err != nil {
		return err
	}
	if d.Again || !job.State.Holds(job.lease) {
		if job.State.Crashes(d.Step) >= suspectCrashes {
			select {
			case suspects <- struct{}{}:
				job.cleared = func() { <-suspects }
				defer job.clear()
			case <-open.Done():
				return open.Err()
			}
		}
		var lease run.Lease
		var seen int64
		if err := job.update(func(c *run.Change) error { lease = c.TakeOver(d.Step); seen = c.Seq(); return nil }); err != nil {
			return err
		}
		job.lease, job.seen = lease, seen
	}
	return w.do(open, job)
}

func (w *Worker) do(open context.Context, job *Job) error {
	ctx, span := telemetry.Span(telemetry.Resume(job.alive, job.State.Spec.Traceparent), w.spanName(job), trace.SpanKindConsumer,
		telemetry.RunID.String(job.State.ID), telemetry.Service.String(string(w.Name)), semconv.GenAIConversationID(job.State.Spec.ConversationId))
	defer span.End()
	if t := job.Task(); t != nil {
		span.SetAttributes(telemetry.Task.String(t.Key()), semconv.GenAIAgentName(t.Seat))
	}
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	lease := job.lease
	defer job.run.OnChange(func(s *run.State) {
		if !s.Holds(lease) {
			abort()
		}
	})()

	for job.State = job.run.State(); job.State.Holds(job.lease); {
		if open.Err() != nil {
			return job.Commit(nil)
		}
		outcome, err := w.advance(ctx, job)
		failure, _ := errors.AsType[*Failure](err)
		switch {
		case err == nil && outcome == nil:
			continue
		case err == nil:
		case ctx.Err() != nil:
			return job.Commit(nil)
		case errors.Is(err, eventstore.ErrUnavailable):
			time.Sleep(storePause)
			continue
		case errors.Is(err, ErrBudget):
			outcome = (*run.Holder).OutOfBudget
		case failure != nil:
			telemetry.Failed(span, failure.Code)
			outcome = func(h *run.Holder) { h.Fail(failure.Code, failure.Message) }
		default:
			outcome = job.internal(span, err)
		}
		if err := job.Commit(outcome); err != nil {
			if job.alive.Err() != nil || errors.Is(err, run.ErrNewer) || errors.Is(err, journal.ErrNoRun) {
				return err
			}
			return job.Commit(job.internal(span, err))
		}
	}
	if span.IsRecording() {
		span.SetAttributes(telemetry.Outcome.StringSlice(job.Recorded()))
	}
	return nil
}

// spanNames gives each service's step a name: for the manager's own work, and for that on a task.
var spanNames = map[run.Service][2]string{
	run.Dispatcher: {"plan"}, run.SeatWorker: {"discussion", "invoke_agent"}, run.QualityGate: {1: "check"},
	run.Reviewer: {"cross-review", "review"}, run.Finalizer: {"report"},
}

func (w *Worker) spanName(job *Job) string {
	name := spanNames[w.Name][min(job.lease.Position, 1)]
	if name == "invoke_agent" {
		name += " " + job.Task().Seat
	}
	return name
}

// advance turns a panic into an error, so that it costs one run and not the process.
func (w *Worker) advance(ctx context.Context, job *Job) (outcome Outcome, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			outcome, err = nil, fmt.Errorf("panic: %v\n%s", fault, debug.Stack())
		}
	}()
	return w.Service.Advance(ctx, job)
}

// internal fails a run for a fault of Roundtable's own. The details are for the operator, not the tenant.
func (j *Job) internal(span trace.Span, err error) Outcome {
	j.Log().Error("a step failed", "service", j.lease.Service, "error", err)
	telemetry.Failed(span, run.CodeInternal)
	return func(h *run.Holder) {
		h.Fail(run.CodeInternal, fmt.Sprintf("The %s met an internal error. The server's log has the details under the run's id.", j.lease.Service))
	}
}
