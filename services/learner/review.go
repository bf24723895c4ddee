package learner

import (
	"context"
	"errors"
	"time"

	"github.com/roundtable/roundtable/pkg/agent"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/worker"
)

// checkInterval is how often a review in flight looks whether it has been ended, so as to abort its model call.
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
	ctx, abort := context.WithTimeout(running, r.basis.Tenant.Settings.Timeout.AsDuration())
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		r.watch(ctx, abort)
	}()
	proposal, err := r.propose(ctx)
	late := ctx.Err() != nil
	abort()
	<-watched

	because := func(setback learning.Setback, cause string) error {
		return setback.Because(learning.NewScreen(r.basis.Batch).Redact(cause))
	}
	if invalid, ok := errors.AsType[*agent.Invalid](err); ok {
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

// watch calls abort if the review is ended by someone else before ctx ends.
func (r *Review) watch(ctx context.Context, abort func()) {
	tick := time.NewTicker(checkInterval)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			if a, err := r.service.Notebook.Audience(ctx, r.audience.Key); err == nil && !a.Holds(r.number) {
				abort()
			}
		}
	}
}
