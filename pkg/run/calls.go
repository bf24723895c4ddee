package run

import (
	"cmp"
	"fmt"
	"slices"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// Result is what a tool call gave: evidence that has no numbers yet, or a fault.
type Result struct {
	Evidence []*pb.Evidence
	Note     string
	// Skill is the skill that was read, which is never evidence.
	Skill *pb.SkillRef
	Fault pb.ToolFault
	Error string
}

// TakeTurn records a model turn that asks for tools. Its calls get ids of ours, and those that need approval are
// offered together.
func (h *Holder) TakeTurn(reply *pb.ModelReply) {
	for i, call := range reply.Calls {
		call.Id = fmt.Sprintf("c%d-%d", h.Seq()+1, i+1)
	}
	h.emit(h.key, &pb.TurnTaken{Reply: reply})
	if h.task != nil {
		h.advanceCalls(h.task)
	}
}

// RecordResult records the outcome of the thread's next call, and numbers its evidence.
func (h *Holder) RecordResult(result Result) {
	call := h.thread().Calls[0]
	h.recordResult(h.key, call, h.known(call, result), "")
	if h.task != nil {
		h.advanceCalls(h.task)
	}
}

func (c *Change) recordResult(task string, call *pb.ToolCall, result Result, reusedFrom string) {
	if result.Fault != pb.ToolFault_TOOL_FAULT_UNSPECIFIED {
		c.emit(task, &pb.ToolFailed{Call: call.Id, Tool: call.Tool, Fault: result.Fault, Error: result.Error})
		if result.Fault == pb.ToolFault_TOOL_FAULT_UNKNOWN {
			c.askAgain(func(other *pb.ToolCall) bool {
				return other.Tool == call.Tool && c.Arguments(other) == c.Arguments(call)
			})
		}
		return
	}
	finished := &pb.ToolFinished{Call: call.Id, Tool: call.Tool, Note: result.Note, Skill: result.Skill, ReusedFrom: reusedFrom}
	for i, e := range result.Evidence {
		finished.Evidence = append(finished.Evidence, &pb.Evidence{Ref: c.nextRef(i), Text: e.Text, Source: e.Source})
	}
	c.emit(task, finished)
}

// advanceCalls settles what the rules alone decide of a task's calls, in order, and stops at the first that needs a
// worker or a person. A denied call fails, a write already made returns its result, and the rest are put to a person
// where they must be.
func (c *Change) advanceCalls(t *Task) {
	for len(t.Calls) > 0 {
		call := t.Calls[0]
		approval := c.ApprovalOf(call.Id)
		switch approval.GetStatus() {
		case pb.ApprovalStatus_APPROVAL_STATUS_DENIED:
			c.recordResult(t.Key(), call, Result{Fault: pb.ToolFault_TOOL_FAULT_DENIED, Error: Denial(approval.DecidedBy, approval.Reason)}, "")
			continue
		case pb.ApprovalStatus_APPROVAL_STATUS_LAPSED:
			c.recordResult(t.Key(), call, Result{Fault: pb.ToolFault_TOOL_FAULT_DENIED, Error: Lapse}, "")
			continue
		case pb.ApprovalStatus_APPROVAL_STATUS_PENDING:
		default:
			if made, ok := c.madeBefore(call); ok {
				c.recordResult(t.Key(), call, made.again(), made.RunId)
				continue
			}
		}
		break
	}
	for _, call := range c.needApproval(t.Calls) {
		c.requestApproval(t, call)
	}
}

// applyToCalls follows a task's calls through approval, start and outcome.
func (s *State) applyToCalls(t *Task, e *pb.Event) {
	switch body := e.Body.(type) {
	case *pb.Event_ApprovalRequested:
		s.putApproval(body.ApprovalRequested.Approval)
	case *pb.Event_ApprovalResolved:
		s.applyResolution(body.ApprovalResolved, e)
	case *pb.Event_ToolFinished:
		if done := body.ToolFinished; t.phase != ended && len(done.Evidence) > 0 && done.ReusedFrom == "" && s.ApprovalOf(done.Call) != nil {
			t.Unsummarized = done
		}
	case *pb.Event_ActionSummarized:
		t.Unsummarized = nil
	}
	s.applyToWrites(t, e)

	// The seat holds no worker while its next call waits for a person. A decision makes a new step due.
	waits := len(t.Calls) > 0 && t.Unsummarized == nil && s.ApprovalOf(t.Calls[0].Id).GetStatus() == pb.ApprovalStatus_APPROVAL_STATUS_PENDING
	if waits && t.phase == working {
		t.enter(paused, e)
	} else if !waits && t.phase == paused {
		t.enter(working, e)
	}
}

// Summarize adds a model's summary, or an empty one, to the outcome of the task's last approved call.
func (h *Holder) Summarize(summary string) {
	h.emit(h.key, &pb.ActionSummarized{Call: h.task.Unsummarized.Call, Summary: summary})
}

// Arguments returns what a call is to be run with: the model's arguments, or the approver's edit of them.
func (s *State) Arguments(call *pb.ToolCall) string {
	approval := s.ApprovalOf(call.Id)
	return cmp.Or(approval.GetEditedArguments(), approval.GetArguments(), call.Arguments)
}

// Calculations returns the results that the manager worked out for the report.
func (s *State) Calculations() (results []string) {
	for _, e := range s.Manager.Transcript {
		for _, evidence := range e.GetToolFinished().GetEvidence() {
			if !slices.Contains(results, evidence.Text) {
				results = append(results, evidence.Text)
			}
		}
	}
	return results
}
