package seatworker

import (
	"context"
	"slices"
	"time"

	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/telemetry"
	"github.com/roundtable/roundtable/pkg/tools"
	"github.com/roundtable/roundtable/pkg/tools/mcp"
	"github.com/roundtable/roundtable/pkg/worker"
)

func recording(result run.Result) worker.Outcome {
	return func(h *run.Holder) { h.RecordResult(result) }
}

// call makes the task's next tool call.
func call(ctx context.Context, job *worker.Job, box *tools.Box) (worker.Outcome, error) {
	next := job.Task().Calls[0]
	if next.Tool == deliveryForm.Name {
		return recording(tools.Invalid("Not taken: call submit_delivery alone, once you have read the other results.")), nil
	}
	if err := job.Admit(); err != nil {
		return nil, err
	}
	if job.State.Notable(next.Id) {
		return callOnce(ctx, job, box, next)
	}
	result, err := timed(ctx, job, box, next)
	return recording(result), err
}

// callOnce makes a write or an approved call. Its start is committed first, and only the worker whose own commit
// holds that start goes on. A write is then seen through, and its outcome recorded, whatever happens to the run.
func callOnce(ctx context.Context, job *worker.Job, box *tools.Box, next *pb.ToolCall) (worker.Outcome, error) {
	if job.State.Overlaps(next) {
		return nil, job.Await(ctx, func(s *run.State) bool { return !s.Overlaps(next) })
	}
	if result, ready := box.Prepare(ctx, next); !ready {
		return recording(result), ctx.Err()
	}
	if err := job.Commit(func(h *run.Holder) { h.StartCall(next) }); err != nil || !slices.Contains(job.Recorded(), "tool_started") {
		return nil, err
	}
	if run.IsWrite(next) {
		ctx = context.WithoutCancel(ctx)
	}
	// A process that was paused since its commit may have lost the step, and a person may have allowed a repeat.
	held, err := job.Confirm(ctx)
	result := tools.NotSent("the run had moved on")
	if held {
		// A session that has to be opened again can take minutes, so the answer may be stale by the time that it is sent.
		result, err = timed(mcp.WithPermit(ctx, func(ctx context.Context) bool { held, _ := job.Confirm(ctx); return held }), job, box, next)
	}
	if err != nil {
		return nil, err
	}
	return nil, job.CommitOr(recording(result), func(c *run.Change) { c.RecordLateResult(next, result) })
}

func timed(ctx context.Context, job *worker.Job, box *tools.Box, next *pb.ToolCall) (run.Result, error) {
	ctx, span := telemetry.Span(ctx, "execute_tool", trace.SpanKindInternal, semconv.GenAIOperationNameExecuteTool, semconv.GenAIToolCallID(next.Id))
	defer span.End()
	started := time.Now()
	result, err := box.Run(ctx, next)
	job.Charge(nil, time.Since(started))
	if result.Fault != pb.ToolFault_TOOL_FAULT_INVALID { // the name of a tool that does not exist is the model's own text
		span.SetName("execute_tool " + next.Tool)
		span.SetAttributes(semconv.GenAIToolName(next.Tool))
	}
	if result.Fault != pb.ToolFault_TOOL_FAULT_UNSPECIFIED {
		telemetry.Failed(span, result.Fault.String())
	}
	return result, err
}
