package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/tools/mcp"
)

// noData stands for a blank result.
const noData = "no data"

// Prepare makes sure that a call's server answers, so that no write is started on a connection known to be dead.
// If it does not, the call's result says so.
func (b *Box) Prepare(ctx context.Context, call *pb.ToolCall) (result run.Result, ready bool) {
	tool := Find(b.mcp, call.Tool)
	if tool == nil {
		return NotSent("the server no longer offers this tool"), false
	}
	ctx, cancel := context.WithTimeout(ctx, b.team.Limits.ToolTimeout)
	defer cancel()
	if err := mcp.UntilSent(ctx, func() error { return tool.Connect(ctx) }); err != nil {
		return NotSent(err.Error()), false
	}
	return result, true
}

// NotSent is the result of a call that certainly did not reach its tool.
func NotSent(why string) run.Result {
	return run.Result{Fault: pb.ToolFault_TOOL_FAULT_ERROR, Error: "Nothing was run: " + why}
}

func (b *Box) runMCP(ctx context.Context, tool *mcp.Tool, call *pb.ToolCall) (run.Result, error) {
	arguments := b.state.Arguments(call)
	if call.Risk == pb.Risk_RISK_UNSPECIFIED || tool.Risk > call.Risk {
		if _, err := tool.Validate(arguments); err != nil {
			return Invalid(err.Error()), nil
		}
		return NotSent("the tool has changed since you asked for it; ask again"), nil
	}
	limits := b.team.Limits
	timed, cancel := context.WithTimeout(ctx, limits.ToolTimeout)
	defer cancel()
	var text string
	send := func() (err error) {
		text, err = tool.Call(timed, arguments, limits.MaxReplyBytes)
		return err
	}
	var err error
	if run.IsWrite(call) {
		err = send() // Prepare has waited for the server
	} else {
		err = mcp.UntilSent(timed, send)
	}
	if err == nil {
		if strings.TrimSpace(text) == "" {
			text = noData
		}
		return b.firstPart(ctx, text, &pb.Source{Kind: pb.SourceKind_SOURCE_KIND_TOOL, Tool: call.Tool, Arguments: arguments})
	}
	if ctx.Err() != nil {
		return run.Result{}, ctx.Err()
	}
	if errors.Is(err, mcp.ErrNotSent) {
		return NotSent(err.Error()), nil
	}
	result := run.Result{Fault: pb.ToolFault_TOOL_FAULT_ERROR, Error: err.Error()}
	if timed.Err() != nil {
		result.Error = fmt.Sprintf("The tool did not answer within %s (tool_timeout).", limits.ToolTimeout)
	}
	if _, definite := errors.AsType[*mcp.ToolError](err); run.IsWrite(call) && !definite {
		result.Fault = pb.ToolFault_TOOL_FAULT_UNKNOWN
	}
	return result, nil
}
