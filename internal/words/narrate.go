package words

import (
	"cmp"
	"fmt"
	"strings"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// Event says what an event means. It is empty for one that is only bookkeeping.
func Event(e *pb.Event) string { return cmp.Or(narrateRun(e), narrateTask(e), narrateCall(e)) }

func narrateRun(e *pb.Event) string {
	switch body := e.Body.(type) {
	case *pb.Event_RunSubmitted:
		return fmt.Sprintf("started %s with the team %s", e.RunId, body.RunSubmitted.Team)
	case *pb.Event_QuestionAsked:
		return "asks: " + body.QuestionAsked.Question
	case *pb.Event_QuestionAnswered:
		return "answered by " + body.QuestionAnswered.AnsweredBy
	case *pb.Event_PlanMade:
		return "planned " + Count(len(body.PlanMade.Tasks), "task") + " (" + Phrase(body.PlanMade.Intent) + ")"
	case *pb.Event_SeatSpoke:
		return "discussion, " + body.SeatSpoke.Seat + ": " + cmp.Or(body.SeatSpoke.Text, "passes")
	case *pb.Event_CrossReviewed:
		if why := body.CrossReviewed.Missing; why != "" {
			return "no cross-review: " + why
		}
		return "cross-review: " + Count(len(body.CrossReviewed.Granted), "fact") + " confirmed, " + Count(len(body.CrossReviewed.Conflicts), "conflict")
	case *pb.Event_ReportDrafted:
		return "drafted the report"
	case *pb.Event_ReportReviewed:
		if n := len(body.ReportReviewed.Problems); n > 0 {
			return "the draft has " + Count(n, "problem")
		}
	case *pb.Event_ReplyRefused:
		return "a malformed reply goes back for repair"
	case *pb.Event_StepTakenOver:
		return "taking over an interrupted step"
	case *pb.Event_BudgetSpent:
		return "the budget (" + body.BudgetSpent.Limit + ") is spent"
	case *pb.Event_StoreRestored:
		return "the store was restored, so every write needs a new approval"
	case *pb.Event_RunCompleted:
		return "completed, " + Phrase(body.RunCompleted.Report.GetQuality())
	case *pb.Event_RunFailed:
		return "failed (" + body.RunFailed.Error.GetCode() + ")"
	case *pb.Event_RunCancelled:
		return "cancelled"
	}
	return ""
}

func narrateTask(e *pb.Event) string {
	switch body := e.Body.(type) {
	case *pb.Event_TaskStarted:
		return "started"
	case *pb.Event_TaskKept:
		return "kept from the earlier run"
	case *pb.Event_DeliverySubmitted:
		delivery := body.DeliverySubmitted.Delivery
		switch {
		case delivery == nil:
			return "handed in nothing: " + body.DeliverySubmitted.Missing
		case delivery.Blocked != "":
			return "cannot do the task: " + delivery.Blocked
		case body.DeliverySubmitted.Salvaged:
			return "handing in only what passed the checks: " + Count(len(delivery.Claims), "claim")
		}
		return "handed in " + Count(len(delivery.Claims), "claim")
	case *pb.Event_DeliveryChecked:
		if failures := body.DeliveryChecked.Failures; len(failures) > 0 {
			return "rejected: " + WhyRejected(failures, nil)
		}
	case *pb.Event_DeliveryReviewed:
		if review := body.DeliveryReviewed.Review; review.GetDecision() != pb.Decision_DECISION_ACCEPT || len(review.UnsupportedClaims) > 0 {
			return "rejected: " + WhyRejected(nil, review)
		}
	case *pb.Event_ReworkRequested:
		return "trying again"
	case *pb.Event_TaskReassigned:
		return "moved to the seat " + body.TaskReassigned.Seat
	case *pb.Event_TaskAccepted:
		return "accepted, " + Count(len(body.TaskAccepted.Facts), "fact")
	case *pb.Event_GapRecorded:
		return "gap: " + Spaced(body.GapRecorded.Gap.GetReason())
	}
	return ""
}

func narrateCall(e *pb.Event) string {
	switch body := e.Body.(type) {
	case *pb.Event_TurnTaken:
		return callsWords(body.TurnTaken.Reply.GetCalls())
	case *pb.Event_ApprovalRequested:
		return body.ApprovalRequested.Approval.GetTool() + " needs approval"
	case *pb.Event_ApprovalResolved:
		if by := body.ApprovalResolved.DecidedBy; by != "" {
			return Phrase(body.ApprovalResolved.Status) + " by " + by
		}
		return "approval " + Phrase(body.ApprovalResolved.Status)
	case *pb.Event_ToolStarted:
		return "running " + body.ToolStarted.Tool
	case *pb.Event_ToolFailed:
		return body.ToolFailed.Tool + " gave no result: " + body.ToolFailed.Error
	case *pb.Event_ActionSummarized:
		return body.ActionSummarized.Summary
	}
	return ""
}

func callsWords(calls []*pb.ToolCall) string {
	words := make([]string, len(calls))
	for i, call := range calls {
		words[i] = callWords(call)
	}
	return strings.Join(words, ", ")
}

// Activity says what a due step is doing, given the thread's position.
func Activity(s *run.State, step run.Step) string {
	thread := s.Thread(step.Position)
	switch {
	case len(thread.Calls) > 0:
		return callWords(thread.Calls[0])
	case step.Service == run.Dispatcher:
		return "planning"
	case step.Service == run.QualityGate:
		return "being checked"
	case step.Service == run.Reviewer && step.Position > 0:
		return "in review"
	case step.Service == run.Reviewer:
		return "reviewing the accepted work as a whole"
	case step.Service == run.Finalizer && s.DraftReview != nil:
		return "mending the report: " + Count(len(s.DraftReview.Problems), "problem")
	case step.Service == run.Finalizer && s.Draft != nil:
		return "checking the report"
	case step.Service == run.Finalizer:
		return "writing the report"
	case step.Position == 0:
		return fmt.Sprintf("holding a discussion, turn %d", len(s.Discussion)+1)
	}
	// Most calls end in a moment, so the last ones say more about the seat's work than its silence does.
	for i := len(thread.Transcript) - 1; i >= 0 && thread.Turns > 0; i-- {
		if turn := thread.Transcript[i].GetTurnTaken(); turn != nil {
			return "thinking, after " + callsWords(turn.Reply.GetCalls())
		}
	}
	return "thinking"
}
