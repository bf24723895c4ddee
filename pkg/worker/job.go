package worker

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/team"
)

const (
	// lastCommitGrace is how long a worker that is shutting down still tries to record what it has.
	lastCommitGrace = 5 * time.Second
	// confirmedFor is how long the store's word that a step is still held may be acted on.
	confirmedFor = time.Second
)

// ErrBudget is what Advance returns to say that a call was needed and the run's budget is spent.
var ErrBudget = errors.New("the run's budget is spent")

// Failure is what Advance returns to fail the run. Its message is shown to the user.
type Failure struct {
	Code, Message string
}

func (f *Failure) Error() string { return f.Message }

// Job is a step in hand.
type Job struct {
	// State is the run as of the job's last commit.
	State *run.State
	// Team is the run's frozen team.
	Team *team.Team

	run   *journal.Run
	lease run.Lease
	// seen is the end of the job's own last commit, or the last event when it began.
	seen int64
	// confirmed is when the store was last asked who holds the step, or zero if not since the last commit.
	confirmed time.Time
	// alive ends when the process stops waiting for its calls, and committing lastCommitGrace later.
	alive, committing context.Context
	// work is what has been spent since the last commit.
	work run.Work
	// recorded holds the events of the last commit.
	recorded []*pb.Event
	// cleared, if set, lets the next suspect step run.
	cleared func()
}

// Task is the task that the step is about, or nil in the manager's steps.
func (j *Job) Task() *run.Task {
	if j.lease.Position == 0 {
		return nil
	}
	return j.State.Tasks[j.lease.Position-1]
}

// Thread is the line of work that the step belongs to.
func (j *Job) Thread() *run.Thread { return j.State.Thread(j.lease.Position) }

// Confirm reports whether the step is still this job's, by the store's answer to a question that was put after the
// job's last commit and less than confirmedFor ago. A process that was paused meanwhile asks again.
func (j *Job) Confirm(ctx context.Context) (held bool, err error) {
	for time.Since(j.confirmed) >= confirmedFor {
		asked := time.Now()
		if err := j.persist(ctx, func() (*run.State, error) { return j.run.Load(ctx) }); err != nil {
			return false, err
		}
		j.confirmed = asked
	}
	if latest := j.run.State(); latest.Seq() > j.State.Seq() {
		j.State = latest
	}
	return j.State.Holds(j.State.Renew(j.lease, j.seen)), nil
}

// Log returns a logger that names the run and its trace.
func (j *Job) Log() *slog.Logger {
	return slog.With("run_id", j.State.ID, "trace_id", j.State.TraceID())
}

// Admit fails with ErrBudget if no new call may start.
func (j *Job) Admit() error {
	if s := j.run.State(); s.Seq() > 0 && s.Overspent(j.work) != "" {
		return ErrBudget
	}
	return nil
}

// Charge notes a call's usage, which may be nil, and its time. They are recorded with the next commit.
func (j *Job) Charge(usage *pb.Usage, took time.Duration) {
	j.work.Usage, j.work.Took = run.AddUsage(j.work.Usage, usage), j.work.Took+took
}

// ChargeLost notes, if the step's last holder crashed, what the call that it was making is estimated to have cost.
func (j *Job) ChargeLost(estimate func() *pb.Usage) {
	if j.State.Crashes(j.lease.Step) > 0 {
		j.work.Lost = estimate()
	}
}

// Commit records the work so far and, if the step is still this job's, the outcome.
func (j *Job) Commit(outcome Outcome) error { return j.CommitOr(outcome, nil) }

// CommitOr is Commit with something to record in place of the outcome if the step has been lost.
func (j *Job) CommitOr(outcome Outcome, late func(*run.Change)) error {
	work, held, seen := j.work, j.lease, j.seen
	var lease run.Lease
	var log, recorded []*pb.Event
	err := j.update(func(c *run.Change) error {
		before := c.Seq()
		if lease = c.Renew(held, seen); late != nil && !c.Holds(lease) {
			late(c)
		}
		c.Finish(lease, work, outcome)
		log, recorded = c.Log, c.Log[before:]
		return nil
	})
	if err == nil {
		j.work, j.lease, j.seen, j.recorded = run.Work{}, lease, int64(len(log)), recorded
		j.confirmed = time.Time{}
		j.clear()
	}
	return err
}

// Recorded lists the types of the events that the job's own last commit holds.
func (j *Job) Recorded() (types []string) {
	for _, e := range j.recorded {
		types = append(types, e.Type)
	}
	return types
}

// update commits a command whoever holds the step. It waits out an outage of the store, so that no result is lost.
func (j *Job) update(command run.Command) error {
	ctx := j.committing
	if j.alive.Err() != nil { // a write may end long after that
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.Background(), lastCommitGrace)
		defer cancel()
	}
	return j.persist(ctx, func() (*run.State, error) { return j.run.Record(ctx, command) })
}

// Await waits until the run, whoever changes it, passes a test.
func (j *Job) Await(ctx context.Context, test func(*run.State) bool) error {
	return j.persist(ctx, func() (*run.State, error) { return j.run.Until(ctx, test) })
}

// persist tries something until the store answers or ctx ends, and keeps the state that it returns.
func (j *Job) persist(ctx context.Context, try func() (*run.State, error)) error {
	for {
		s, err := try()
		if err == nil {
			j.State = s
		}
		if !errors.Is(err, eventstore.ErrUnavailable) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(storePause):
		}
	}
}

func (j *Job) clear() {
	if j.cleared != nil {
		j.cleared()
		j.cleared = nil
	}
}
