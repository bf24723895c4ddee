package run

import (
	"slices"
	"strings"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// findWrite returns the first write that passes a test, of this run or of one that it retries, or the zero value.
func (s *State) findWrite(test func(*pb.Action) bool) write {
	retried := s.Spec.Inheritance.GetRetriedWrites()
	if i := slices.IndexFunc(retried, test); i >= 0 {
		return write{Action: retried[i]}
	}
	if i := slices.IndexFunc(s.writes, func(w *write) bool { return test(w.Action) }); i >= 0 {
		return *s.writes[i]
	}
	return write{}
}

// madeBefore returns the finished write, if any, whose result stands for that of a call which has not started.
func (s *State) madeBefore(call *pb.ToolCall) (made write, ok bool) {
	if !IsWrite(call) || s.writeOf(call).started {
		return made, false
	}
	arguments := s.Arguments(call)
	made = s.findWrite(func(a *pb.Action) bool {
		return a.Status == pb.ActionStatus_ACTION_STATUS_DONE && a.Tool == call.Tool && a.Arguments == arguments
	})
	return made, made.Action != nil
}

// again is the result of a write that is asked for again.
func (w write) again() Result {
	const note = "This write had already been made. It was not run again; this is its recorded result"
	if len(w.done.GetEvidence()) > 0 {
		return Result{Evidence: w.done.Evidence, Note: strings.TrimSpace(note + ". " + w.done.Note)}
	}
	source := &pb.Source{Kind: pb.SourceKind_SOURCE_KIND_TOOL, Tool: w.Tool, Arguments: w.Arguments}
	return Result{Evidence: []*pb.Evidence{{Text: w.Result, Source: source}}, Note: note + ", or the start of that if it was long."}
}

// inDoubt reports whether a write with the tool may have happened unrecorded.
func (s *State) inDoubt(tool string) bool {
	return s.restored || s.findWrite(func(a *pb.Action) bool {
		return a.Status == pb.ActionStatus_ACTION_STATUS_UNKNOWN && a.Tool == tool
	}).Action != nil
}

// Overlaps reports whether another task is making the same write right now. The call must wait for that outcome.
func (s *State) Overlaps(call *pb.ToolCall) bool {
	arguments := s.Arguments(call)
	return slices.ContainsFunc(s.writes, func(w *write) bool {
		return w.started && w.Status == pb.ActionStatus_ACTION_STATUS_PENDING && w.Call != call.Id && w.Tool == call.Tool && w.Arguments == arguments
	})
}

// StartCall records the start of the task's next call, unless the rules by now settle it some other way. Only the
// worker whose own commit holds that event may make the call.
func (h *Holder) StartCall(call *pb.ToolCall) {
	t := h.task
	h.loseStartedWrite(t, false)
	h.advanceCalls(t)
	unapproved := h.ApprovalOf(call.Id).GetStatus() == pb.ApprovalStatus_APPROVAL_STATUS_PENDING
	if len(t.Calls) > 0 && t.Calls[0].Id == call.Id && !unapproved && !h.Overlaps(call) {
		h.emit(h.key, &pb.ToolStarted{Call: call.Id, Tool: call.Tool, Arguments: h.Arguments(call)})
	}
}

// loseStartedWrite gives up a write that was started and has no recorded outcome. One that is safe to repeat is given
// up only if all are to be.
func (c *Change) loseStartedWrite(t *Task, all bool) {
	if len(t.Calls) > 0 && c.writeOf(t.Calls[0]).started && (all || !t.Calls[0].Idempotent) {
		c.recordResult(t.Key(), t.Calls[0], Result{Fault: pb.ToolFault_TOOL_FAULT_UNKNOWN, Error: "The worker stopped before it recorded the result."}, "")
		c.advanceCalls(t)
	}
}

// known corrects the failure of a write that has been tried before: that try may have gone through.
func (s *State) known(call *pb.ToolCall, result Result) Result {
	failed := result.Fault == pb.ToolFault_TOOL_FAULT_ERROR || result.Fault == pb.ToolFault_TOOL_FAULT_INVALID
	if failed && call.Idempotent && s.writeOf(call).cutOff {
		return Result{Fault: pb.ToolFault_TOOL_FAULT_UNKNOWN, Error: "One try left no result, and another failed (" + result.Error + ")."}
	}
	return result
}

// RecordLateResult records the outcome of a write whose worker has lost its step, even after the run's end.
func (c *Change) RecordLateResult(call *pb.ToolCall, result Result) {
	w := c.writeOf(call)
	switch result = c.known(call, result); {
	case w.GetStatus() != pb.ActionStatus_ACTION_STATUS_UNKNOWN || result.Fault == pb.ToolFault_TOOL_FAULT_UNKNOWN:
	case len(result.Evidence) > 0:
		c.emit(w.Task, &pb.ToolFinished{Call: call.Id, Tool: call.Tool, LateResult: result.Evidence[0].Text})
	default:
		c.recordResult(w.Task, call, result, "")
	}
}

// askAgain puts to a person once more those writes that pass a test, have not started, and were asked about before
// there was cause to think that they might have been made already.
func (c *Change) askAgain(test func(*pb.ToolCall) bool) {
	for _, t := range c.Tasks {
		for _, call := range t.Calls {
			status := c.ApprovalOf(call.Id).GetStatus()
			open := status == pb.ApprovalStatus_APPROVAL_STATUS_PENDING || status == pb.ApprovalStatus_APPROVAL_STATUS_APPROVED
			if open && IsWrite(call) && test(call) && c.wouldStart(call) {
				c.requestApproval(t, call)
			}
		}
	}
}

// wouldStart reports whether a call has yet to start, and no write that has been made stands for it.
func (s *State) wouldStart(call *pb.ToolCall) bool {
	_, made := s.madeBefore(call)
	return !made && !s.writeOf(call).started
}

// RestoredWarning goes with every ending of a run that WasRestored.
const RestoredWarning = "The store was restored from a backup while this work was unfinished. " +
	"A write that is not listed, or is shown as not run, may have been made after that backup."

// WasRestored reports whether the store came from a backup while the run, or one that it retries, was unfinished.
func (s *State) WasRestored() bool { return s.restored }

// Restored makes an unfinished run ask again before any write, because its store has come from a backup.
func (c *Change) Restored() error {
	if c.Ended() {
		return nil
	}
	c.emit("", &pb.StoreRestored{})
	c.askAgain(func(*pb.ToolCall) bool { return true })
	for _, t := range c.Tasks {
		t = c.own(t.Key())
		c.loseStartedWrite(t, true)
		c.advanceCalls(t)
	}
	return nil
}
