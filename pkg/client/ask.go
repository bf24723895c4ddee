package client

import (
	"cmp"
	"context"
	"crypto/rand"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/documents/disk"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// Submit uploads the files and folders at paths, adds them to the request's documents, and starts a run. For other
// limits than a server has by default, call disk.Collect and Upload instead of giving paths.
func (c *Client) Submit(ctx context.Context, req *pb.SubmitRunRequest, paths ...string) (*pb.Run, error) {
	files, err := disk.Collect(paths, disk.DefaultMaxBytes, disk.DefaultMaxFiles)
	if err != nil {
		return nil, err
	}
	docs, err := c.Upload(ctx, files, nil)
	if err != nil {
		return nil, err
	}
	req = proto.CloneOf(req)
	req.Documents, req.IdempotencyKey = append(req.Documents, docs...), cmp.Or(req.IdempotencyKey, rand.Text())
	res, err := repeat(ctx, c, c.SubmitRun, req)
	return res.GetRun(), err
}

// Ask starts a run as Submit does, and returns it once it has ended or waits for a person. A run that fails is no
// error of the call: see its Status and Error.
func (c *Client) Ask(ctx context.Context, req *pb.SubmitRunRequest, paths ...string) (*pb.Run, error) {
	run, err := c.Submit(ctx, req, paths...)
	if err != nil {
		return nil, err
	}
	return c.Wait(ctx, run.GetId())
}

// Wait returns a run once it has ended or waits for a person.
func (c *Client) Wait(ctx context.Context, runID string) (*pb.Run, error) {
	run, err := c.get(ctx, runID)
	if run.GetStatus() != pb.RunStatus_RUN_STATUS_RUNNING {
		return run, err
	}
	for item, err := range c.Watch(ctx, runID, run.Seq, nil) {
		if err != nil {
			return nil, err
		}
		if e := item.GetEvent(); e.GetSeq() > run.Seq && mayPause(run, e) {
			if run, err = c.get(ctx, runID); run.GetStatus() != pb.RunStatus_RUN_STATUS_RUNNING {
				return run, err
			}
		}
	}
	return c.get(ctx, runID)
}

// mayPause reports whether the run could wait after the event, which it does only while a question or an approval is open.
func mayPause(run *pb.Run, e *pb.Event) bool {
	return run.Question != "" || len(run.Approvals) > 0 || e.GetQuestionAsked() != nil || e.GetApprovalRequested() != nil
}

// Answer answers a run's oldest question, and waits as Wait does.
func (c *Client) Answer(ctx context.Context, runID, answer string) (*pb.Run, error) {
	// Sent twice, it could answer the next question too.
	if _, err := c.AnswerRun(ctx, &pb.AnswerRunRequest{RunId: runID, Answer: answer}); err != nil {
		return nil, err
	}
	return c.Wait(ctx, runID)
}

// Approve lets a tool call run, and waits as Wait does. arguments, unless empty, is a JSON object to run in place of
// the seat's.
func (c *Client) Approve(ctx context.Context, approvalID, arguments string) (*pb.Run, error) {
	return c.decide(ctx, &pb.DecideApprovalRequest{ApprovalId: approvalID, Approve: true, Arguments: arguments})
}

// Deny refuses a tool call, tells the seat why, and waits as Wait does.
func (c *Client) Deny(ctx context.Context, approvalID, reason string) (*pb.Run, error) {
	return c.decide(ctx, &pb.DecideApprovalRequest{ApprovalId: approvalID, Reason: reason})
}

func (c *Client) decide(ctx context.Context, decision *pb.DecideApprovalRequest) (*pb.Run, error) {
	res, err := repeat(ctx, c, c.DecideApproval, decision)
	if err != nil {
		return nil, err
	}
	return c.Wait(ctx, res.Approvals[0].RunId)
}

func (c *Client) get(ctx context.Context, runID string) (*pb.Run, error) {
	res, err := repeat(ctx, c, c.GetRun, &pb.GetRunRequest{RunId: runID})
	return res.GetRun(), err
}
