package run

import (
	"strings"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// Status shows a waiting status only when nothing else in the run can move.
func (s *State) Status() pb.RunStatus {
	switch s.End.GetBody().(type) {
	case *pb.Event_RunCompleted:
		return pb.RunStatus_RUN_STATUS_COMPLETED
	case *pb.Event_RunFailed:
		return pb.RunStatus_RUN_STATUS_FAILED
	case *pb.Event_RunCancelled:
		return pb.RunStatus_RUN_STATUS_CANCELLED
	}
	status := pb.RunStatus_RUN_STATUS_WAITING_INPUT
	for position := range len(s.Tasks) + 1 {
		if phase := s.Thread(position).phase; serviceOf[phase] != "" {
			return pb.RunStatus_RUN_STATUS_RUNNING
		} else if phase == paused {
			status = pb.RunStatus_RUN_STATUS_WAITING_APPROVAL
		}
	}
	return status
}

// Running reports whether some step is due.
func (s *State) Running() bool { return s.Status() == pb.RunStatus_RUN_STATUS_RUNNING }

// Status is where the task stands.
func (t *Task) Status() pb.TaskStatus {
	switch {
	case t.Accepted != nil:
		return pb.TaskStatus_TASK_STATUS_ACCEPTED
	case t.Gap != nil:
		return pb.TaskStatus_TASK_STATUS_GAP
	case t.phase == ended:
		return pb.TaskStatus_TASK_STATUS_CANCELLED
	case t.phase == pending:
		return pb.TaskStatus_TASK_STATUS_PENDING
	case t.phase == asking:
		return pb.TaskStatus_TASK_STATUS_WAITING_INPUT
	case t.phase == paused:
		return pb.TaskStatus_TASK_STATUS_WAITING_APPROVAL
	}
	return pb.TaskStatus_TASK_STATUS_RUNNING
}

// Error says why the run failed or was cancelled, or is nil.
func (s *State) Error() *pb.RunError {
	if failed := s.End.GetRunFailed(); failed != nil {
		return failed.Error
	}
	return s.End.GetRunCancelled().GetError()
}

// Report is the report of a completed run, or nil.
func (s *State) Report() *pb.Report { return s.End.GetRunCompleted().GetReport() }

// TraceID is the id of the run's trace, or empty.
func (s *State) TraceID() string {
	if fields := strings.Split(s.Spec.Traceparent, "-"); len(fields) > 1 {
		return fields[1]
	}
	return ""
}

// View returns the run as the API shows it. It shares memory with the State, so leave what it points to alone.
func (s *State) View() *pb.Run {
	view := &pb.Run{
		Id: s.ID, ConversationId: s.Spec.ConversationId, Status: s.Status(), Request: s.Spec.Request, Team: s.Spec.Team,
		Usage: AddUsage(s.Spent.Usage, &pb.Usage{}), Report: s.Report(), Error: s.Error(), Intent: s.Plan.GetIntent(),
		SubmittedBy: s.Spec.SubmittedBy, CreatedAt: s.Log[0].Time, EndedAt: s.End.GetTime(), Seq: s.Seq(),
		RetryOf: s.Spec.RetryOf, Unread: s.Spec.Unread, Actions: s.Actions(), TraceId: s.TraceID(), Approvals: s.PendingApprovals(),
	}
	if position := s.Asker(); position >= 0 {
		view.Question, view.QuestionTask = s.Thread(position).Question, s.keyAt(position)
	}
	for _, t := range s.Tasks {
		view.Tasks = append(view.Tasks, &pb.Task{
			Key: t.Key(), Seat: t.Seat, Status: t.Status(), Attempts: int32(t.Attempts),
			Contract: t.Contract, Conclusion: t.Accepted.GetConclusion(), Rejected: t.Rejected,
		})
	}
	return view
}
