package telemetry

import (
	"context"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// The global meter accepts any instrument before a provider is set, so there are no errors to handle.
var (
	meter   = otel.Meter(scope)
	seconds = metric.WithExplicitBucketBoundaries(.001, .005, .025, .1, .5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900)

	runs, _          = meter.Int64Counter("roundtable.runs", metric.WithDescription("Runs submitted, completed, failed and cancelled"))
	checkFailures, _ = meter.Int64Counter("roundtable.check.failures", metric.WithDescription("Checks that deliveries failed, by code"))
	takeovers, _     = meter.Int64Counter("roundtable.step.takeovers", metric.WithDescription("Steps that lost their worker"))
	tokens, _        = meter.Int64Counter("roundtable.tokens", metric.WithDescription("Model tokens, by type"))
	cost, _          = meter.Float64Counter("roundtable.cost", metric.WithDescription("Model cost at the teams' prices"))
	stepDuration, _  = meter.Float64Histogram("roundtable.step.duration", metric.WithUnit("s"), seconds, metric.WithDescription("Time that a worker held a step"))
	queueAge, _      = meter.Float64Histogram("roundtable.queue.age", metric.WithUnit("s"), seconds, metric.WithDescription("Time from a step's issue to its delivery"))
)

// CountEvents updates the counters from events that this process has just committed.
func CountEvents(ctx context.Context, tenant string, events []*pb.Event) {
	if !Enabled() {
		return
	}
	with := func(more ...attribute.KeyValue) metric.MeasurementOption {
		return metric.WithAttributes(append(more, Tenant.String(tenant))...)
	}
	for _, e := range events {
		if status, ok := strings.CutPrefix(e.Type, "run_"); ok {
			quality := strings.TrimPrefix(e.GetRunCompleted().GetReport().GetQuality().String(), "QUALITY_")
			runs.Add(ctx, 1, with(attribute.String("status", status), attribute.String("quality", strings.ToLower(quality))))
		}
		for _, failure := range e.GetDeliveryChecked().GetFailures() {
			checkFailures.Add(ctx, 1, with(attribute.String("code", failure.Code)))
		}
		if e.GetStepTakenOver() != nil {
			takeovers.Add(ctx, 1, with())
		}
		CountUsage(ctx, tenant, e.Usage)
	}
}

// TimeStep records how long a step waited in its queue, and how long it then took.
func TimeStep(ctx context.Context, service string, queued, started time.Time) {
	if Enabled() {
		with := metric.WithAttributes(Service.String(service))
		queueAge.Record(ctx, max(0, started.Sub(queued).Seconds()), with)
		stepDuration.Record(ctx, time.Since(started).Seconds(), with)
	}
}
