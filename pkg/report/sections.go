package report

import (
	"fmt"
	"strings"

	"github.com/roundtable/roundtable/pkg/conversation"
	"github.com/roundtable/roundtable/pkg/evidence"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// maxDetailRunes bounds the arguments and the result shown for a write. The ledger has them whole.
const maxDetailRunes = 300

// GapReasons words the reason code of a gap.
var GapReasons = map[string]string{
	run.ReasonAttemptsExhausted: "no attempt was accepted",
	run.ReasonReviewerGap:       "the manager judged that it cannot be done with these sources",
	run.ReasonSeatBlocked:       "the seat said that it could not do it",
	run.ReasonBudgetSpent:       "the budget was spent",
	run.ReasonInputTimeout:      "a question was not answered in time",
	run.ReasonAcceptedByUser:    "the user accepted the gap",
}

func risks(s *run.State) (items []string) {
	for _, gap := range s.Gaps() {
		kind := "Required"
		if gap.Optional {
			kind = "Optional"
		}
		item := fmt.Sprintf("**%s task not done:** %s\n  Task %s, seat %s, attempts: %d. Reason: %s (%s).",
			kind, text(gap.Objective), code(gap.Task), code(gap.Seat), gap.Attempts, GapReasons[gap.Reason], code(gap.Reason))
		if len(gap.FailureCodes) > 0 {
			item += " Failures: " + codes(gap.FailureCodes) + "."
		}
		items = append(items, item)
	}
	for _, t := range s.Tasks {
		if t.Accepted.GetSalvaged() {
			items = append(items, fmt.Sprintf("Task %s was accepted in part. Its conclusion and %d of its claims were dropped, because the delivery failed the checks.",
				code(t.Key()), t.Accepted.DroppedClaims))
		}
	}
	if s.WasRestored() {
		items = append(items, run.RestoredWarning)
	}
	for _, tool := range s.FailedReads() {
		items = append(items, "The last call of "+code(tool)+" gave no result.")
	}
	for _, question := range s.CrossReview.GetQuestions() {
		items = append(items, "Left open, in the cross-review's own unchecked words: "+text(question))
	}
	return items
}

// conflictItems shows both sides from the ledger. The manager's own account is kept only if its figures are theirs.
func conflictItems(s *run.State, conflicts []*pb.Conflict) (items []string) {
	if len(conflicts) == 0 {
		return nil
	}
	ledger := s.Ledger()
	for _, c := range conflicts {
		item, cites := "These facts disagree.", ""
		for _, id := range c.Facts {
			cites += "[" + id + "]"
		}
		description := text(c.Description)
		if len(c.Facts) == 0 {
			item = "The cross-review saw a conflict and named no facts. In its own unchecked words: " + description
		} else if description != "" && len(evidence.CheckReport(description+" "+cites, ledger)) == 0 {
			item = description
		}
		for _, id := range c.Facts {
			item += "\n  - " + text(s.FindFact(id).Text) + " [" + id + "]"
		}
		items = append(items, item)
	}
	return items
}

func actionItems(s *run.State) (items []string) {
	for _, a := range s.Actions() {
		item := code(a.Tool) + " " + code(conversation.Clip(a.Arguments, maxDetailRunes)) + ": **" + run.Outcome(a) + "**. Asked for by " + code(a.Seat)
		if a.RunId != s.ID {
			item += " in " + code(a.RunId)
		}
		switch {
		case a.Status == pb.ActionStatus_ACTION_STATUS_DENIED:
			item += ", denied by " + text(a.DecidedBy) + "."
		case a.DecidedBy != "":
			item += ", approved by " + text(a.DecidedBy) + "."
		case a.Status == pb.ActionStatus_ACTION_STATUS_LAPSED || a.Status == pb.ActionStatus_ACTION_STATUS_NOT_RUN:
			item += "."
		default:
			item += "; the write policy needed no approval."
		}
		if strings.TrimSpace(a.Result) != "" {
			item += "\n  > " + text(conversation.Clip(a.Result, maxDetailRunes))
		}
		items = append(items, item)
	}
	return items
}
