package agent

import (
	"context"
	"fmt"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/team"
	"github.com/roundtable/roundtable/pkg/telemetry"
)

// traceCall starts the span of a model call. done ends it, and takes a response that has been priced.
func traceCall(ctx context.Context, m *team.Model, req *model.Request) (_ context.Context, done func(model.Response, error)) {
	if !telemetry.Enabled() {
		return ctx, func(model.Response, error) {}
	}
	ctx, span := telemetry.Span(ctx, "chat "+m.Model, trace.SpanKindClient, semconv.GenAIOperationNameChat,
		semconv.GenAIProviderNameKey.String(m.Provider), semconv.GenAIRequestModel(m.Model), telemetry.Stage.String(string(req.Material.Stage)))
	return ctx, func(response model.Response, err error) {
		defer span.End()
		telemetry.Content(span, req, response.Reply)
		usage := response.Usage
		span.SetAttributes(semconv.GenAIUsageInputTokens(int(usage.GetInputTokens())), semconv.GenAIUsageOutputTokens(int(usage.GetOutputTokens())),
			semconv.GenAIUsageCacheReadInputTokens(int(response.CacheRead)), semconv.GenAIUsageCacheCreationInputTokens(int(response.CacheWrite)),
			attribute.Float64("roundtable.cost", usage.GetCost()))
		if err != nil {
			telemetry.Failed(span, fmt.Sprintf("%T", err))
		}
	}
}
