// Package seatworker is the service in which seats work: the discussion, the tool loop and the delivery.
package seatworker

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"

	"github.com/roundtable/roundtable/pkg/agent"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/tools"
	"github.com/roundtable/roundtable/pkg/worker"
)

var (
	//go:embed prompts
	files   embed.FS
	prompts = agent.MustPrompts(files)
)

// Service works on tasks.
type Service struct {
	Agent *agent.Agent
	Shelf tools.Shelf
}

// Advance makes one model turn or one tool call.
func (s Service) Advance(ctx context.Context, job *worker.Job) (worker.Outcome, error) {
	task := job.Task()
	switch {
	case task == nil:
		return s.discuss(ctx, job)
	case task.Unsummarized != nil:
		return s.summarize(ctx, job)
	}
	page := agent.PageBytes(job.Team.Models[job.Team.Seat(task.Seat).Model])
	box, err := s.Shelf.Box(ctx, job.State, task, job.Team, page)
	switch {
	case err != nil:
		return nil, err
	case len(task.Calls) > 0:
		return call(ctx, job, box)
	case task.Turns >= int(job.State.Rules().MaxTurns):
		return nothing(fmt.Sprintf("All %d turns were used without a delivery.", task.Turns)), nil
	}
	return s.turn(ctx, job, box)
}

func nothing(why string) worker.Outcome { return func(h *run.Holder) { h.DeliverNothing(why) } }

// turn asks the seat's model what to do next.
func (s Service) turn(ctx context.Context, job *worker.Job, box *tools.Box) (worker.Outcome, error) {
	state, task := job.State, job.Task()
	set, err := s.Shelf.Library.Set(ctx, state.Spec.Tenant, state.Spec.DocumentsDigest)
	if err != nil {
		return nil, err
	}
	reply, err := s.Agent.Ask(ctx, job, job.Team.Seat(task.Seat).Model, workPrompt(job, box, set.Documents()))
	if missed, ok := errors.AsType[*agent.Missed](err); ok {
		return nothing("The last turn gave nothing: " + missed.Error()), nil
	} else if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(reply.Calls, func(c *pb.ToolCall) bool { return c.Tool != deliveryForm.Name }) {
		for _, c := range reply.Calls {
			box.Classify(c)
		}
		return func(h *run.Holder) { h.TakeTurn(reply) }, nil
	}
	delivery, faults := readDelivery(reply)
	switch {
	case faults == nil:
		carrier := withoutDelivery(reply)
		return func(h *run.Holder) { h.Deliver(delivery, carrier) }, nil
	case state.MayRepair(&task.Thread):
		return func(h *run.Holder) { h.RefuseReply(reply, faults.Error()) }, nil
	}
	return nothing("The reply was not valid: " + faults.Error()), nil
}
