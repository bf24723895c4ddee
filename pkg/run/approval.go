package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// maxEarlierWrites is how many of the conversation's writes an approval shows.
const maxEarlierWrites = 10

// SplitApprovalID returns the run and the call that an approval's id names.
func SplitApprovalID(id string) (runID, call string) {
	runID, call, _ = strings.Cut(id, "-")
	return runID, call
}

func (s *State) approvalIndex(call string) int {
	return lastIndex(s.Approvals, func(a *pb.Approval) bool { return a.GetCall() == call })
}

// ApprovalOf returns the approval of a call, or nil if it was never put to a person.
func (s *State) ApprovalOf(call string) *pb.Approval {
	if i := s.approvalIndex(call); i >= 0 {
		return s.Approvals[i]
	}
	return nil
}

// PendingApprovals returns the approvals that wait for a decision, oldest first.
func (s *State) PendingApprovals() (waiting []*pb.Approval) {
	for _, a := range s.Approvals {
		if a.GetStatus() == pb.ApprovalStatus_APPROVAL_STATUS_PENDING {
			waiting = append(waiting, a)
		}
	}
	return waiting
}

// needApproval returns those of some calls that have yet to be put to a person: by policy, or because an earlier write
// with their tool may or may not have happened.
func (s *State) needApproval(calls []*pb.ToolCall) (needing []*pb.ToolCall) {
	doubted := map[string]bool{} // by tool, since a turn may have a thousand calls
	for _, call := range calls {
		if _, known := doubted[call.Tool]; !known && IsWrite(call) {
			doubted[call.Tool] = s.inDoubt(call.Tool)
		}
		if (call.Confirm || IsWrite(call) && doubted[call.Tool]) && s.ApprovalOf(call.Id) == nil && s.wouldStart(call) {
			needing = append(needing, call)
		}
	}
	return needing
}

func (c *Change) requestApproval(t *Task, call *pb.ToolCall) {
	level, effect := "safe", "It only reads."
	if call.Risk == pb.Risk_RISK_R4 {
		level, effect = "dangerous", "It changes something, and the team marks it as dangerous."
	} else if IsWrite(call) {
		level, effect = "guarded", "It changes something outside Roundtable."
	}
	if IsWrite(call) && c.inDoubt(call.Tool) {
		effect += " An earlier call of this tool may or may not have taken effect: check before you allow another."
	}
	turn, _, _ := strings.Cut(call.Id, "-")
	c.emit(t.Key(), &pb.ApprovalRequested{Approval: &pb.Approval{
		Id: c.ID + "-" + call.Id, RunId: c.ID, ConversationId: c.Spec.ConversationId, Call: call.Id, Batch: c.ID + "-" + turn,
		Task: t.Key(), Seat: t.Seat, Objective: t.Contract.Objective,
		Tool: call.Tool, Write: IsWrite(call), Risk: call.Risk, Level: level, Arguments: c.Arguments(call),
		Prompt:        fmt.Sprintf("The seat %s wants to run %s. %s Allow it, with exactly these arguments?", t.Seat, call.Tool, effect),
		EarlierWrites: c.earlierWrites(call.Tool),
		Status:        pb.ApprovalStatus_APPROVAL_STATUS_PENDING,
		RequestedAt:   cmp.Or(c.ApprovalOf(call.Id).GetRequestedAt(), c.stamp), ExpiresAt: timestamppb.New(c.now.Add(c.Rules().ApprovalTimeout.AsDuration())),
	}})
}

// earlierWrites returns the conversation's latest writes with a tool, oldest first, without their results.
func (s *State) earlierWrites(tool string) (earlier []*pb.Action) {
	add := func(a *pb.Action) {
		if len(earlier) < maxEarlierWrites && a.Tool == tool && a.Status != pb.ActionStatus_ACTION_STATUS_PENDING {
			a = proto.CloneOf(a)
			a.Result = ""
			earlier = append(earlier, a)
		}
	}
	for _, w := range slices.Backward(s.writes) {
		add(w.Action)
	}
	for _, a := range slices.Backward(slices.Concat(s.Spec.Inheritance.GetEarlierWrites(), s.Spec.Inheritance.GetRetriedWrites())) {
		add(a)
	}
	slices.Reverse(earlier)
	return earlier
}

// Verdict is a person's decision on a call.
type Verdict struct {
	Approve bool
	// Arguments replaces the call's own. It must be in canonical form and valid for the tool.
	Arguments  string
	By, Reason string
}

// DecideApproval records a verdict. The same verdict again does nothing; a different one is refused.
func (c *Change) DecideApproval(call string, v Verdict) error {
	a := c.ApprovalOf(call)
	if a == nil {
		return Refuse(ErrUnknown, "there is no approval %s-%s", c.ID, call)
	}
	resolved := &pb.ApprovalResolved{Status: pb.ApprovalStatus_APPROVAL_STATUS_DENIED, DecidedBy: v.By, Reason: v.Reason}
	if v.Approve {
		resolved.Status = pb.ApprovalStatus_APPROVAL_STATUS_APPROVED
		if v.Arguments != a.Arguments {
			resolved.EditedArguments = v.Arguments
		}
	}
	switch {
	case a.Status == resolved.Status && a.EditedArguments == resolved.EditedArguments:
	case a.Status == resolved.Status:
		return Refuse(ErrState, "approval %s was already approved by %s, with other arguments", a.Id, a.DecidedBy)
	case a.Status == pb.ApprovalStatus_APPROVAL_STATUS_APPROVED || a.Status == pb.ApprovalStatus_APPROVAL_STATUS_DENIED:
		return Refuse(ErrState, "approval %s was already %s by %s", a.Id, ApprovalStatusName(a.Status), a.DecidedBy)
	case a.Status == pb.ApprovalStatus_APPROVAL_STATUS_VOID:
		return Refuse(ErrState, "approval %s is void: its task or run has ended", a.Id)
	case !c.now.Before(a.ExpiresAt.AsTime()) || a.Status == pb.ApprovalStatus_APPROVAL_STATUS_LAPSED:
		return Refuse(ErrState, "approval %s has lapsed: nobody decided in time", a.Id)
	default:
		c.resolve(a, resolved)
	}
	return nil
}

func (c *Change) resolve(a *pb.Approval, resolved *pb.ApprovalResolved) {
	t := c.own(a.Task)
	// A worker may be busy with an earlier call of the turn. It then comes to this one by itself.
	next := t.Calls[0].Id == a.Call
	resolved.Call = a.Call
	c.emit(a.Task, resolved)
	if next {
		c.advanceCalls(t)
	}
}

// voidApprovals ends the pending approvals of a task, or of the whole run if task is empty.
func (c *Change) voidApprovals(task string) {
	for _, a := range c.PendingApprovals() {
		if task == "" || a.Task == task {
			c.emit(a.Task, &pb.ApprovalResolved{Call: a.Call, Status: pb.ApprovalStatus_APPROVAL_STATUS_VOID})
		}
	}
}

func (s *State) applyResolution(resolved *pb.ApprovalResolved, e *pb.Event) {
	if a := proto.CloneOf(s.ApprovalOf(resolved.Call)); a != nil {
		a.Status, a.DecidedBy, a.DecidedAt, a.Reason, a.EditedArguments = resolved.Status, resolved.DecidedBy, e.Time, resolved.Reason, resolved.EditedArguments
		s.putApproval(a)
	}
}

func (s *State) putApproval(a *pb.Approval) {
	if i := s.approvalIndex(a.GetCall()); i >= 0 {
		s.Approvals = slices.Clone(s.Approvals)
		s.Approvals[i] = a
	} else {
		s.Approvals = append(s.Approvals, a)
	}
}

// Lapse is what the seat and the conversation are told of an approval that nobody decided.
const Lapse = "Nobody approved this call in time. Nothing was run."

// Denial is what the seat and the conversation are told of a denied call.
func Denial(by, reason string) string {
	text := by + " denied this call. Nothing was run."
	if reason != "" {
		text += " Reason: " + reason
	}
	return text
}
