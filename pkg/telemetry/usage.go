package telemetry

import (
	"context"

	"go.opentelemetry.io/otel/metric"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// CountUsage adds what a tenant's model calls used, if anything, to the tokens and the cost.
func CountUsage(ctx context.Context, tenant string, u *pb.Usage) {
	if u == nil {
		return
	}
	of := Tenant.String(tenant)
	tokens.Add(ctx, u.InputTokens, metric.WithAttributes(of, semconv.GenAITokenTypeInput))
	tokens.Add(ctx, u.OutputTokens, metric.WithAttributes(of, semconv.GenAITokenTypeOutput))
	cost.Add(ctx, u.Cost, metric.WithAttributes(of))
}
