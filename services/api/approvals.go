package api

import (
	"context"
	"errors"
	"strings"

	"connectrpc.com/connect/v2"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/projection"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/tools"
	"github.com/roundtable/roundtable/pkg/worker"
)

func (s *service) ListApprovals(ctx context.Context, req *pb.ListApprovalsRequest) (*pb.ListApprovalsResponse, error) {
	which := projection.Pending
	switch {
	case req.All && req.Decided:
		return nil, invalid("give all or decided, not both")
	case req.All:
		which = projection.All
	case req.Decided:
		which = projection.Decided
	}
	page, err := pageOf(req)
	if err == nil && req.RunId != "" {
		_, err = s.load(ctx, req.RunId)
	}
	if err != nil {
		return nil, err
	}
	approvals, next, err := s.Journal.Projections().Approvals(ctx, caller(ctx).Tenant, req.RunId, which, page)
	return &pb.ListApprovalsResponse{Approvals: approvals, NextPageToken: pageToken(req, next)}, err
}

func (s *service) DecideApproval(ctx context.Context, req *pb.DecideApprovalRequest) (*pb.DecideApprovalResponse, error) {
	edited := strings.TrimSpace(req.Arguments) != ""
	switch {
	case req.ApprovalId == "":
		return nil, invalid("approval_id is required")
	case edited && (!req.Approve || len(req.MoreApprovalIds) > 0):
		return nil, invalid("arguments go only with the approval of a single call")
	}
	if err := s.checkText("reason", req.Reason); err != nil {
		return nil, err
	}
	runID, _ := run.SplitApprovalID(req.ApprovalId)
	r, state, err := s.open(ctx, runID)
	if code := connect.CodeOf(err); err != nil && (code == connect.CodeNotFound || code == connect.CodeInvalidArgument) {
		return nil, notFound("approval", req.ApprovalId)
	} else if err != nil {
		return nil, err
	}
	defer r.Close()
	var calls []string
	for _, id := range append([]string{req.ApprovalId}, req.MoreApprovalIds...) {
		of, call := run.SplitApprovalID(id)
		if of != runID {
			return nil, invalid("approvals that are decided together must be of one run")
		} else if state.ApprovalOf(call) == nil {
			return nil, notFound("approval", id)
		}
		calls = append(calls, call)
	}
	verdict := run.Verdict{Approve: req.Approve, By: caller(ctx).Name, Reason: req.Reason}
	if edited {
		if verdict.Arguments, err = s.validate(ctx, state, state.ApprovalOf(calls[0]), req.Arguments); err != nil {
			return nil, err
		}
	}
	ctx, cancel := bounded(ctx)
	defer cancel()
	state, err = r.Update(ctx, func(c *run.Change) (err error) {
		for i := 0; i < len(calls) && err == nil; i++ {
			err = c.DecideApproval(calls[i], verdict)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	res := &pb.DecideApprovalResponse{}
	for _, call := range calls {
		res.Approvals = append(res.Approvals, state.ApprovalOf(call))
	}
	return res, nil
}

// validate holds an approver's arguments against the tool's schema, and returns them in canonical form.
func (s *service) validate(ctx context.Context, state *run.State, approval *pb.Approval, arguments string) (string, error) {
	frozen, err := s.Frozen.Of(ctx, state)
	if err != nil {
		return "", err
	}
	granted, err := s.Shelf.Granted(ctx, state.Spec.Tenant, frozen, frozen.Seat(approval.Seat))
	if failure, ok := errors.AsType[*worker.Failure](err); ok {
		return "", connect.NewError(connect.CodeUnavailable, "the edited arguments cannot be validated. "+failure.Message)
	} else if err != nil {
		return "", err
	}
	tool := tools.Find(granted, approval.Tool)
	if tool == nil {
		return "", run.Refuse(run.ErrState, "the server no longer offers %s", approval.Tool)
	}
	canonical, err := tool.Validate(arguments)
	if err != nil {
		return "", invalid("the edited arguments are not valid for %s: %v", approval.Tool, err)
	}
	return canonical, nil
}
