// Package learner is the service that reviews an audience's finished runs while it is idle, and keeps its skills.
// Any number may run. The bus spreads the steps among them, and the audience's stream decides who holds a batch.
package learner

import (
	"context"
	"encoding/base64"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/roundtable/roundtable/pkg/agent"
	"github.com/roundtable/roundtable/pkg/bus"
	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/notebook"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/telemetry"
	"github.com/roundtable/roundtable/pkg/worker"
)

const (
	// storeTimeout bounds each wait for the store.
	storeTimeout = 20 * time.Second
	// reviewsAtOnce bounds a tenant's reviews in one process. Many audiences fall due together at midnight, and
	// reviews that queued at the model would spend their timeouts, and their attempts, there.
	reviewsAtOnce = 2
)

// Service learns.
type Service struct {
	Journal  *journal.Journal
	Notebook *notebook.Notebook
	Teams    *worker.Teams
	Agent    *agent.Agent
	// Interval is the time between looks for the steps that are due.
	Interval time.Duration

	// places holds a semaphore for each tenant, and waiting the audiences whose step waits for one.
	places, waiting sync.Map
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
			s.Journal.Bus().Issue(base64.RawURLEncoding.EncodeToString([]byte(a.String())), run.Step{Service: run.Learner, Since: a.Seq()}, 0)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
	}
}

// take does a step once the tenant has a place for it. Its message is done with at once: the step is issued again for
// as long as it is due, and from the claim on the stream says who holds the batch, and until when.
func (s *Service) take(ctx context.Context, d bus.Delivery) {
	d.Done()
	name, _ := base64.RawURLEncoding.DecodeString(d.RunID) // what is no audience has nothing due
	key := learning.ParseKey(string(name))
	if _, already := s.waiting.LoadOrStore(key, true); already {
		return
	}
	entry, _ := s.places.LoadOrStore(key.Tenant, make(chan struct{}, reviewsAtOnce))
	places := entry.(chan struct{})
	select {
	case places <- struct{}{}:
		defer func() { <-places }()
	case <-ctx.Done():
	}
	if s.waiting.Delete(key); ctx.Err() != nil {
		return
	}
	if err := guarded(func() error { return s.step(ctx, key) }); err != nil {
		slog.Warn("a learning step failed", "tenant", key.Tenant, "audience", key.Name, "error", err)
	}
}

func (s *Service) step(ctx context.Context, key learning.Key) error {
	r, err := s.Claim(ctx, key)
	if r == nil {
		return err
	}
	ctx, span := telemetry.Span(ctx, "learning review", trace.SpanKindConsumer, telemetry.Tenant.String(key.Tenant), telemetry.Service.String(string(run.Learner)))
	defer span.End()
	ended, err := r.Finish(ctx)
	span.SetAttributes(semconv.GenAIUsageInputTokens(int(r.manager.Usage.GetInputTokens())), semconv.GenAIUsageOutputTokens(int(r.manager.Usage.GetOutputTokens())))
	if ended.GetStatus() == learning.Failed {
		telemetry.Failed(span, ended.Code)
	}
	if ended != nil {
		slog.Info("a learning review has ended", "tenant", key.Tenant, "audience", key.Name, "review", ended.Number,
			"status", learning.ReviewStatusName(ended.Status), "code", ended.Code)
	}
	return err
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
