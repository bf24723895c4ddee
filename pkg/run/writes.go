package run

import (
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// write is an action and how far it has come.
type write struct {
	*pb.Action
	// started is true once a start has been committed, and cutOff once a try has been left with no outcome.
	started, cutOff bool
	// done is its result, once it has one.
	done *pb.ToolFinished
}

// IsWrite reports whether a call changes something.
func IsWrite(call *pb.ToolCall) bool { return call.Risk > pb.Risk_RISK_R0 }

func (s *State) writeIndex(call string) int {
	return lastIndex(s.writes, func(w *write) bool { return w.Call == call })
}

// lastIndex searches from the end, where the calls that are still open lie.
func lastIndex[T any](items []T, test func(T) bool) int {
	i := len(items) - 1
	for i >= 0 && !test(items[i]) {
		i--
	}
	return i
}

// writeOf returns the write that a call makes, or the zero value.
func (s *State) writeOf(call *pb.ToolCall) write {
	if IsWrite(call) {
		if i := s.writeIndex(call.Id); i >= 0 {
			return *s.writes[i]
		}
	}
	return write{}
}

func (s *State) changeWrite(call string, change func(*write)) {
	if i := s.writeIndex(call); i >= 0 {
		w := *s.writes[i]
		w.Action = proto.CloneOf(w.Action)
		change(&w)
		if s.writesGeneration != s.generation {
			s.writes, s.writesGeneration = slices.Clone(s.writes), s.generation
		}
		s.writes[i] = &w
	}
}

func (s *State) applyToWrites(t *Task, e *pb.Event) {
	switch body := e.Body.(type) {
	case *pb.Event_TurnTaken:
		for _, call := range t.Calls {
			if IsWrite(call) {
				s.writes = append(s.writes, &write{Action: &pb.Action{
					Call: call.Id, Task: t.Key(), Seat: t.Seat, Tool: call.Tool, Arguments: call.Arguments,
					Status: pb.ActionStatus_ACTION_STATUS_PENDING, RunId: s.ID,
				}})
			}
		}
	case *pb.Event_ApprovalRequested:
		call := body.ApprovalRequested.Approval.GetCall()
		if i := s.writeIndex(call); i >= 0 && s.writes[i].DecidedBy != "" {
			s.changeWrite(call, func(w *write) { w.DecidedBy = "" })
		}
	case *pb.Event_ApprovalResolved:
		resolved := body.ApprovalResolved
		s.changeWrite(resolved.Call, func(w *write) {
			w.DecidedBy = resolved.DecidedBy
			switch resolved.Status {
			case pb.ApprovalStatus_APPROVAL_STATUS_DENIED:
				w.Status, w.Result = pb.ActionStatus_ACTION_STATUS_DENIED, resolved.Reason
			case pb.ApprovalStatus_APPROVAL_STATUS_LAPSED:
				w.Status = pb.ActionStatus_ACTION_STATUS_LAPSED
			}
			if resolved.EditedArguments != "" {
				w.Arguments = resolved.EditedArguments
			}
		})
	case *pb.Event_ToolStarted:
		s.changeWrite(body.ToolStarted.Call, func(w *write) { w.started, w.cutOff = true, w.started })
	case *pb.Event_StepTakenOver:
		if len(t.Calls) > 0 {
			s.changeWrite(t.Calls[0].Id, func(w *write) { w.cutOff = w.started })
		}
	case *pb.Event_ToolFinished:
		done := body.ToolFinished
		if done.ReusedFrom != "" {
			s.writes = slices.DeleteFunc(slices.Clone(s.writes), func(w *write) bool { return w.Call == done.Call })
		}
		s.changeWrite(done.Call, func(w *write) {
			w.Status, w.Result, w.done = pb.ActionStatus_ACTION_STATUS_DONE, ResultText(done), done
		})
	case *pb.Event_ToolFailed:
		failed := body.ToolFailed
		s.changeWrite(failed.Call, func(w *write) {
			switch failed.Fault {
			case pb.ToolFault_TOOL_FAULT_DENIED:
			case pb.ToolFault_TOOL_FAULT_UNKNOWN:
				w.Status, w.Result = pb.ActionStatus_ACTION_STATUS_UNKNOWN, failed.Error
			default:
				w.Status, w.Result = pb.ActionStatus_ACTION_STATUS_FAILED, failed.Error
			}
		})
	}
}

// ResultText is the result of an MCP call, or its first page.
func ResultText(done *pb.ToolFinished) string {
	if len(done.Evidence) > 0 {
		return done.Evidence[0].Text
	}
	return done.LateResult
}

func (w write) abandoned() *pb.Action {
	action := proto.CloneOf(w.Action)
	action.Status = pb.ActionStatus_ACTION_STATUS_NOT_RUN
	if w.started {
		action.Status = pb.ActionStatus_ACTION_STATUS_UNKNOWN
	}
	return action
}

func (s *State) abandonWrites(task string) {
	for _, w := range s.writes {
		if w.Task == task && w.Status == pb.ActionStatus_ACTION_STATUS_PENDING {
			s.changeWrite(w.Call, func(w *write) { w.Action = w.abandoned() })
		}
	}
}

// Actions returns every write of the run and of the runs that it retries, in order.
func (s *State) Actions() []*pb.Action { return s.actions(false) }

// actions can also say how the writes stand if the run ends now.
func (s *State) actions(ending bool) []*pb.Action {
	actions := slices.Clone(s.Spec.Inheritance.GetRetriedWrites())
	for _, w := range s.writes {
		if ending && w.Status == pb.ActionStatus_ACTION_STATUS_PENDING {
			actions = append(actions, w.abandoned())
		} else {
			actions = append(actions, w.Action)
		}
	}
	return actions
}

// Notable reports whether a call is a write or was put to a person. Its start is then committed before it runs, and
// its outcome is posted to the conversation.
func (s *State) Notable(call string) bool {
	return s.writeIndex(call) >= 0 || s.ApprovalOf(call) != nil
}

var outcomes = map[pb.ActionStatus]string{
	pb.ActionStatus_ACTION_STATUS_PENDING: "pending",
	pb.ActionStatus_ACTION_STATUS_DONE:    "done",
	pb.ActionStatus_ACTION_STATUS_FAILED:  "failed",
	pb.ActionStatus_ACTION_STATUS_DENIED:  "not run (denied)",
	pb.ActionStatus_ACTION_STATUS_LAPSED:  "not run (the approval lapsed)",
	pb.ActionStatus_ACTION_STATUS_NOT_RUN: "not run",
	pb.ActionStatus_ACTION_STATUS_UNKNOWN: "unknown (it may or may not have happened)",
}

// Outcome says in words what became of a write.
func Outcome(a *pb.Action) string { return outcomes[a.Status] }
