// Package tools is what a seat can call: the built-in tools over its run's documents, and the MCP tools that its
// team grants. It turns each call into evidence or a fault.
package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/roundtable/roundtable/pkg/documents"
	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/notebook"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/team"
	"github.com/roundtable/roundtable/pkg/tools/mcp"
	"github.com/roundtable/roundtable/pkg/worker"
)

// Shelf is what the boxes of a process are filled from.
type Shelf struct {
	Store   *eventstore.Store
	Library *documents.Library
	MCP     *mcp.Pool
	// Notebook has the skills. It may be nil where no run is offered any.
	Notebook *notebook.Notebook
}

// Granted returns a seat's MCP tools. It fails with *worker.Failure if a server stays away or lacks what the team names.
func (s Shelf) Granted(ctx context.Context, tenant string, t *team.Team, seat *team.Seat) ([]*mcp.Tool, error) {
	return granted(ctx, s.MCP.Tools, tenant, t, seat)
}

type lister func(context.Context, string, *team.Team, *team.Seat) ([]*mcp.Tool, error)

func granted(ctx context.Context, list lister, tenant string, t *team.Team, seat *team.Seat) (tools []*mcp.Tool, err error) {
	if len(seat.Tools) == 0 {
		return nil, nil
	}
	err = mcp.UntilSent(ctx, func() (err error) {
		tools, err = list(ctx, tenant, t, seat)
		return err
	})
	if err == nil || ctx.Err() != nil {
		return tools, ctx.Err()
	}
	return nil, &worker.Failure{Code: run.CodeToolsUnavailable, Message: fmt.Sprintf("The tools of the seat %s cannot be used: %v", seat.ID, err)}
}

// Box holds the tools of the seat that has a task.
type Box struct {
	// Skills is what the run is offered.
	Skills []learning.Offered

	shelf Shelf
	state *run.State
	task  *run.Task
	team  *team.Team
	seat  *team.Seat
	mcp   []*mcp.Tool
	// page is about how many bytes one result shows.
	page int
}

// Box returns the tools for a task. A result shows about page bytes; the rest can be asked for.
func (s Shelf) Box(ctx context.Context, state *run.State, task *run.Task, t *team.Team, page int) (*Box, error) {
	b := &Box{shelf: s, state: state, task: task, team: t, seat: t.Seat(task.Seat), page: page}
	list := s.MCP.Tools
	if len(task.Transcript) > 0 {
		// A server that goes away in the middle of the work costs the calls to it, and not the run.
		list = s.MCP.KnownTools
	}
	var err error
	if b.Skills, err = s.Notebook.Offer(ctx, state.Spec); err != nil {
		return nil, err
	}
	b.mcp, err = granted(ctx, list, state.Spec.Tenant, t, b.seat)
	return b, err
}

// Specs describes the tools to a model.
func (b *Box) Specs() []model.Tool {
	specs := make([]model.Tool, 0, len(withSkills)+len(b.mcp)+1)
	for _, tool := range b.builtins() {
		specs = append(specs, tool.Tool)
	}
	for _, tool := range b.mcp {
		specs = append(specs, model.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema})
	}
	return specs
}

// Find returns the tool with that name from a list, or nil.
func Find(granted []*mcp.Tool, name string) *mcp.Tool {
	if i := slices.IndexFunc(granted, func(t *mcp.Tool) bool { return t.Name == name }); i >= 0 {
		return granted[i]
	}
	return nil
}

// Classify fills in, for a valid call of an MCP tool, its canonical arguments, its risk and what the policy asks.
// A call that is left with no risk never reaches a server.
func (b *Box) Classify(call *pb.ToolCall) {
	tool := Find(b.mcp, call.Tool)
	if tool == nil {
		return
	}
	if canonical, err := tool.Validate(call.Arguments); err == nil {
		call.Arguments, call.Risk, call.Idempotent = canonical, tool.Risk, tool.Idempotent
		call.Confirm = b.seat.WritePolicy == team.PolicyConfirmAll || b.seat.WritePolicy != team.PolicyAuto && tool.Risk >= pb.Risk_RISK_R3
	}
}

// Run makes a call. An error is never the tool's own: ctx has ended, or the store has failed.
func (b *Box) Run(ctx context.Context, call *pb.ToolCall) (run.Result, error) {
	if tool := Find(b.mcp, call.Tool); tool != nil {
		return b.runMCP(ctx, tool, call)
	}
	for _, tool := range b.builtins() {
		if tool.Name == call.Tool {
			result, err := tool.run(ctx, b, call.Arguments)
			if _, mistake := errors.AsType[badCall](err); mistake || errors.Is(err, documents.ErrBadRequest) {
				return Invalid(err.Error()), nil
			}
			return attributed(result, call.Tool, call.Arguments), err
		}
	}
	var names []string
	for _, spec := range b.Specs() {
		names = append(names, spec.Name)
	}
	return Invalid(fmt.Sprintf("You have no tool %q. Your tools are: %s.", call.Tool, strings.Join(names, ", "))), nil
}

// badCall is a mistake that the model can mend.
type badCall struct{ error }

// Invalid is the result of a call that was not run.
func Invalid(why string) run.Result {
	return run.Result{Fault: pb.ToolFault_TOOL_FAULT_INVALID, Error: why}
}

func found(kind pb.SourceKind, text string) run.Result {
	return run.Result{Evidence: []*pb.Evidence{{Text: text, Source: &pb.Source{Kind: kind}}}}
}

// attributed names the call in each new piece of evidence. A piece that was read again keeps its first source.
func attributed(result run.Result, tool, arguments string) run.Result {
	for _, e := range result.Evidence {
		if e.Source.Tool == "" && e.Source.Kind != pb.SourceKind_SOURCE_KIND_USER {
			e.Source.Tool, e.Source.Arguments = tool, arguments
		}
	}
	return result
}
