package mcpserver

import (
	"context"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

var getRunTool = mcp.Tool{
	Name: "get_run", Title: "Get a run and its report", Annotations: reads,
	Description: "Get a run's status, and its report once it has one. If the run is still working, this waits for it. " +
		"Call it as often as needed, also for a run from an earlier session.",
}

type getRunInput struct {
	RunID           string   `json:"run_id" jsonschema:"From ask or list_runs."`
	Wait            *seconds `json:"wait_seconds,omitempty"`
	WaitForApproval bool     `json:"wait_for_approval,omitempty" jsonschema:"Also wait while a person decides on a tool call. Set it once you have told your user what waits."`
}

func (s *server) getRun(ctx context.Context, c *call, in getRunInput) (*runResult, error) {
	r, err := s.run(ctx, in.RunID)
	if err != nil {
		return nil, err
	} else if r.EndedAt != nil {
		return s.result(r), nil
	}
	return s.await(ctx, c, r.Id, waiting{limit: in.Wait, known: r.Seq, throughApprovals: in.WaitForApproval})
}

var answerTool = mcp.Tool{
	Name: "answer", Title: "Answer a run's question", Annotations: setsTheTeamToWork,
	Description: "Answer the question that a run has asked, and wait for the run as ask does. If you do not know the answer, " +
		"ask your user. This cannot approve a tool call: only a person can.",
}

type answerInput struct {
	RunID     string   `json:"run_id" jsonschema:"The run that has a question."`
	Answer    string   `json:"answer,omitempty" jsonschema:"The answer. Leave it out with accept_gap."`
	AcceptGap bool     `json:"accept_gap,omitempty" jsonschema:"Give no answer, and let the task that asks end as a stated gap. Only for a question that has a question_task."`
	Wait      *seconds `json:"wait_seconds,omitempty"`
}

func (s *server) answer(ctx context.Context, c *call, in answerInput) (*runResult, error) {
	if in.AcceptGap == (strings.TrimSpace(in.Answer) != "") {
		return nil, errors.New("give either an answer or accept_gap")
	}
	before, err := s.run(ctx, in.RunID)
	if err != nil {
		return nil, err
	}
	if _, err := s.Client.AnswerRun(ctx, &pb.AnswerRunRequest{RunId: before.Id, Answer: in.Answer, AcceptGap: in.AcceptGap}); err != nil {
		return nil, err
	}
	return s.await(ctx, c, before.Id, waiting{limit: in.Wait, known: before.Seq})
}

var cancelRunTool = mcp.Tool{
	Name: "cancel_run", Title: "Cancel a run",
	Annotations: &mcp.ToolAnnotations{DestructiveHint: new(true), IdempotentHint: true, OpenWorldHint: new(false)},
	Description: "End a run for good, with no report. It stops the run's model calls, and undoes no write. " +
		"Giving up on a call to ask does not end its run: this does.",
}

type cancelRunInput struct {
	RunID  string `json:"run_id" jsonschema:"From ask or list_runs."`
	Reason string `json:"reason,omitempty" jsonschema:"Why. The conversation keeps it."`
}

func (s *server) cancelRun(ctx context.Context, _ *call, in cancelRunInput) (*runResult, error) {
	res, err := s.Client.CancelRun(ctx, &pb.CancelRunRequest{RunId: in.RunID, Reason: in.Reason})
	if err != nil {
		return nil, err
	}
	return s.result(res.Run), nil
}
