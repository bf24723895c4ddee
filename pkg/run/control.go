package run

import (
	"cmp"
	"strings"
	"time"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// Why a run ended without a report.
const (
	CodeModelUnavailable = "model_unavailable"
	CodeModelRejected    = "model_rejected"
	CodeModelFailed      = "model_failed"
	CodeToolsUnavailable = "tools_unavailable"
	CodeGateBlocked      = "gate_blocked"
	CodeStepCrashed      = "step_crashed"
	CodeInternal         = "internal"
	CodeCancelled        = "cancelled"
)

// Fail ends a run that cannot go on.
func (h *Holder) Fail(code, message string) { h.fail(code, message) }

func (c *Change) fail(code, message string) {
	c.voidApprovals("")
	c.emit("", &pb.RunFailed{Error: c.why(code, message), Actions: c.actions(true)})
}

// why is the reason for an ending with no report. Its message is shown wherever the run's writes are.
func (s *State) why(code, message string) *pb.RunError {
	if s.restored {
		message += "\n\n" + RestoredWarning
	}
	return &pb.RunError{Code: code, Message: message}
}

// Cancel ends a run on a person's word. Cancelling a cancelled run does nothing.
func (c *Change) Cancel(by, reason string) error {
	switch {
	case c.End.GetRunCancelled() != nil:
	case c.Ended():
		return Refuse(ErrState, "run %s has already ended, so there is nothing to cancel", c.ID)
	case reason != "":
		c.cancel(CodeCancelled, by, "Cancelled by "+by+": "+reason)
	default:
		c.cancel(CodeCancelled, by, "Cancelled by "+by+".")
	}
	return nil
}

func (c *Change) cancel(code, by, message string) {
	c.voidApprovals("")
	c.emit("", &pb.RunCancelled{Error: c.why(code, message), CancelledBy: by, Actions: c.actions(true)})
}

// Asker returns the position of the thread whose question has waited longest, or -1.
func (s *State) Asker() int {
	oldest := -1
	for position := range len(s.Tasks) + 1 {
		if t := s.Thread(position); t.phase == asking && (oldest < 0 || t.since < s.Thread(oldest).since) {
			oldest = position
		}
	}
	return oldest
}

// Answer answers the question of a task, or the oldest if task is empty. The answer is evidence. It leads to a new
// dispatch, or buys the task one more attempt; with acceptGap the task ends as a gap instead.
func (c *Change) Answer(task, answer, by string, acceptGap bool) error {
	if task == "" && c.Asker() > 0 {
		task = c.keyAt(c.Asker())
	}
	t := c.own(task)
	switch {
	case task != "" && t == nil:
		return Refuse(ErrUnknown, "run %s has no task %.80q", c.ID, task)
	case c.Asker() < 0 || t != nil && t.phase != asking:
		return Refuse(ErrState, "no question is waiting for an answer in %s", cmp.Or(task, "run "+c.ID))
	case acceptGap && t == nil:
		return Refuse(ErrInvalid, "a clarification cannot be accepted as a gap: answer it, or cancel the run")
	case acceptGap && answer != "":
		return Refuse(ErrInvalid, "give an answer or accept the gap, not both")
	case acceptGap:
		c.gap(t, ReasonAcceptedByUser)
	case strings.TrimSpace(answer) == "":
		return Refuse(ErrInvalid, "the answer is empty")
	default:
		c.emit(task, &pb.QuestionAnswered{Answer: userEvidence(c.nextRef(0), answer), AnsweredBy: by})
		if t != nil {
			c.emit(task, &pb.ReworkRequested{Source: SourceUser})
		}
	}
	return nil
}

// Deadline is when the first waiting question or approval runs out, or zero if none waits.
func (s *State) Deadline() (first time.Time) {
	if position := s.Asker(); position >= 0 {
		first = s.questionDeadline(s.Thread(position))
	}
	for _, a := range s.PendingApprovals() {
		if at := a.ExpiresAt.AsTime(); first.IsZero() || at.Before(first) {
			first = at
		}
	}
	return first
}

func (s *State) questionDeadline(t *Thread) time.Time {
	return s.TimeOf(t.since).Add(s.Rules().InputTimeout.AsDuration())
}

// Expire ends the waits whose time is up.
func (c *Change) Expire() error {
	for _, a := range c.PendingApprovals() {
		if !c.now.Before(a.ExpiresAt.AsTime()) {
			c.resolve(a, &pb.ApprovalResolved{Status: pb.ApprovalStatus_APPROVAL_STATUS_LAPSED})
		}
	}
	for position := c.Asker(); position >= 0 && !c.now.Before(c.questionDeadline(c.Thread(position))); position = c.Asker() {
		if position == 0 {
			c.cancel(ReasonInputTimeout, "", "Cancelled because the question was not answered in time.")
		} else {
			c.gap(c.own(c.keyAt(position)), ReasonInputTimeout)
		}
	}
	return nil
}
