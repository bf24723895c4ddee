// Package learner is the service that reviews an audience's finished runs while it is idle, and keeps its skills.
// Any number may run. The bus spreads the steps among them, and the audience's stream decides who holds a batch.
package learner

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/roundtable/roundtable/pkg/agent"
	"github.com/roundtable/roundtable/pkg/bus"
	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/notebook"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/worker"
)

// storeTimeout bounds each wait for the store.
const storeTimeout = 20 * time.Second

// Service learns.
type Service struct {
	Journal  *journal.Journal
	Notebook *notebook.Notebook
	Teams    *worker.Teams
	Agent    *agent.Agent
	// Interval is the time between looks for the steps that are due.
	Interval time.Duration
}

// Run issues and takes steps until ctx ends. It then puts back the batches that it holds.
func (s *Service) Run(ctx context.Context) {
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { s.keepIssuing(ctx) })
	s.Journal.Bus().Consume(ctx, run.Learner, func(d bus.Delivery) { work.Go(func() { s.take(ctx, d) }) })
}

// keepIssuing queues what is due. That follows from the store and the clock alone, so a lost message costs one Interval.
func (s *Service) keepIssuing(ctx context.Context) {
	tick := time.NewTicker(s.Interval)
	defer tick.Stop()
	for {
		due, err := s.Notebook.Due(ctx)
		if err != nil && ctx.Err() == nil {
			slog.Warn("cannot tell all the reviews that are due", "error", err)
		}
		for _, a := range due {
			// An audience's name is any text, and must stay one token of a subject.
			s.Journal.Bus().Issue(base64.RawURLEncoding.EncodeToString([]byte(a.String())), run.Step{Service: run.Learner, Since: a.Seq()}, false)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
	}
}

// take does a step. Its message is done with once the claim is made or refused: from then on the stream says who holds
// the batch, and until when.
func (s *Service) take(ctx context.Context, d bus.Delivery) {
	name, _ := base64.RawURLEncoding.DecodeString(d.RunID) // what is no audience has nothing due
	key := learning.ParseKey(string(name))
	log := slog.With("tenant", key.Tenant, "audience", key.Name)
	done := sync.OnceFunc(d.Done)
	defer done()
	err := guarded(func() error {
		r, err := s.Claim(ctx, key)
		if done(); r == nil {
			return err
		}
		ended, err := r.Finish(ctx)
		if ended != nil {
			log.Info("a learning review has ended", "review", ended.Number, "status", learning.ReviewStatusName(ended.Status), "code", ended.Code)
		}
		return err
	})
	if err != nil && !errors.Is(err, context.Canceled) {
		log.Warn("a learning step failed", "error", err)
	}
}

// guarded turns a panic into an error, so that it costs one review and not the process.
func guarded(do func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("panic: %v\n%s", fault, debug.Stack())
		}
	}()
	return do()
}
