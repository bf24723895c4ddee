package learner

import (
	"context"
	"errors"
	"time"

	"github.com/roundtable/roundtable/pkg/agent"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/telemetry"
	"github.com/roundtable/roundtable/pkg/worker"
)

// checkInterval is how often a review in flight looks whether it must stop, so as to abort its model call.
const checkInterval = 500 * time.Millisecond

// Review is a batch in hand.
type Review struct {
	service *Service
	// audience is as it was at the claim.
	audience *learning.Audience
	number   int32
	basis    learning.Basis
	manager  agent.Manager
	// unfit is the setback that was plain at the claim, if any.
	unfit error
}

// Finish makes the model calls, and commits the decision or puts the batch back. It returns the review as it ended,
// or nil if someone else has ended it. After an error the batch stays in flight until its deadline.
func (r *Review) Finish(ctx context.Context) (*pb.LearningReview, error) {
	proposal, why := r.proposeInTime(ctx)
	notebook, key := r.service.Notebook, r.audience.Key
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	var records learning.Records
	_, err := notebook.Update(ctx, key, func(t *learning.Tenant, a *learning.Audience) (_ learning.Records, err error) {
		if records = (learning.Records{}); !a.Holds(r.number) {
			return records, nil
		}
		if err = why; err == nil {
			var entries []learning.Entry
			if entries, err = notebook.Entries(ctx, key); err == nil {
				records, err = a.Decide(t, r.number, r.basis, entries, proposal, notebook.Now())
			}
		}
		if setback, ok := errors.AsType[learning.Setback](err); ok {
			records.Audience, err = a.PutBack(t, setback, r.manager.Usage, notebook.Now()), nil
		}
		return records, err
	})
	if err != nil {
		return nil, err
	}
	return records.Audience.GetReview(), nil
}

// proposeInTime fails with a learning.Setback, unless the store has failed.
func (r *Review) proposeInTime(running context.Context) (learning.Proposal, error) {
	if r.unfit != nil {
		return learning.Proposal{}, r.unfit
	}
	timed, cancel := context.WithTimeout(running, r.basis.Tenant.Settings.Timeout.AsDuration())
	defer cancel()
	ctx, abort := context.WithCancelCause(timed)
	check := func() {
		if why := r.stopped(ctx); why != nil {
			abort(why)
		}
	}
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		watch(ctx, check)
	}()
	proposal, err := r.propose(ctx, check)
	late := timed.Err() != nil
	abort(nil)
	<-watched
	telemetry.CountUsage(running, r.audience.Tenant, r.manager.Usage)

	because := func(setback learning.Setback, cause string) error {
		return setback.Because(learning.NewScreen(r.basis.Batch).Redact(cause))
	}
	if met, ok := errors.AsType[learning.Setback](context.Cause(ctx)); ok {
		err = met
	} else if invalid, ok := errors.AsType[*agent.Invalid](err); ok {
		err = because(learning.InvalidLesson, invalid.Error())
	} else if missed, ok := errors.AsType[*agent.Missed](err); ok {
		err = because(learning.ModelFailed, missed.Why)
	} else if failure, ok := errors.AsType[*worker.Failure](err); ok {
		err = because(learning.ModelFailed, failure.Message)
	} else if err != nil && running.Err() != nil {
		err = learning.Stopped
	} else if err != nil && late {
		err = learning.TimedOut
	}
	return proposal, err
}

// watch calls check now and then, until ctx ends.
func watch(ctx context.Context, check func()) {
	tick := time.NewTicker(checkInterval)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			check()
		}
	}
}

// stopped returns the setback that the review has met since its claim, if the store tells of one. It goes by the basis
// too, because a claim can be committed just after the switch, or a new run, has looked for a review to end.
func (r *Review) stopped(ctx context.Context) error {
	notebook, key := r.service.Notebook, r.audience.Key
	a, audienceErr := notebook.Audience(ctx, key)
	t, tenantErr := notebook.Tenant(ctx, key.Tenant)
	entries, entriesErr := notebook.Entries(ctx, key)
	switch {
	case errors.Join(audienceErr, tenantErr, entriesErr) != nil:
		return nil //nolint:nilerr // a review outlasts a short outage, and its commit looks again
	case !a.Holds(r.number):
		return learning.Stopped // by someone else, who has recorded why
	}
	return r.basis.Holds(t, entries)
}
