package run

import (
	"errors"
	"fmt"
	"slices"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// ErrNewer means that a log holds an event that only a newer version knows.
var ErrNewer = errors.New("the run was written by a newer version of Roundtable")

// withheldQuestion stands, for a new seat, for what was asked about the last one's work. That may repeat rejected text.
const withheldQuestion = "What the task needed to go on."

// New returns a run that has no events yet.
func New(id string) *State { return &State{ID: id} }

// Replay returns the state after some more of the run's events. It judges nothing: events record outcomes.
func (s *State) Replay(events []*pb.Event) (*State, error) {
	next := s.successor()
	for _, e := range events {
		switch {
		case e.Seq != next.Seq()+1:
			return nil, fmt.Errorf("event %d follows event %d", e.Seq, next.Seq())
		case e.Body == nil:
			return nil, fmt.Errorf("%w: event %d is of a kind that this one does not know", ErrNewer, e.Seq)
		case e.GetRunSubmitted().GetEdition() > Edition:
			return nil, fmt.Errorf("%w: its checks are of edition %d, and these are of edition %d", ErrNewer, e.GetRunSubmitted().Edition, Edition)
		case (e.Seq == 1) != (e.GetRunSubmitted().GetRules() != nil):
			return nil, fmt.Errorf("event %d is a %s: a log starts with its one run_submitted", e.Seq, e.Type)
		case e.Task != "" && next.Task(e.Task) == nil:
			return nil, fmt.Errorf("event %d names the task %q, which is not in the plan", e.Seq, e.Task)
		}
		next.apply(e)
	}
	return next, nil
}

func (s *State) apply(e *pb.Event) {
	s.Log = append(s.Log, e)
	s.Spent.apply(e)
	task, thread := s.own(e.Task), &s.Manager
	if task != nil {
		thread = &task.Thread
	}
	switch replaced := e.GetUsageRecorded().GetReplaces(); {
	case e.GetStepTakenOver() != nil:
		thread.epoch++
		thread.crashes++
	case replaced == "" || replaced == s.leaseAt(s.taskIndex(e.Task)+1).String():
		thread.crashes = 0 // word from a worker that has been superseded is no progress
	}
	if moves(thread, task, e) {
		thread.moved = e.Seq
	}
	s.applyToThread(thread, task, e)
	if task != nil {
		s.applyToTask(task, e)
		s.applyToCalls(task, e)
	} else {
		s.applyToRun(e)
	}
}

// applyToThread covers the events that the manager and the seats have in common.
func (s *State) applyToThread(thread *Thread, task *Task, e *pb.Event) {
	switch body := e.Body.(type) {
	case *pb.Event_TurnTaken:
		thread.Transcript, thread.Calls = append(thread.Transcript, e), body.TurnTaken.GetReply().GetCalls()
		thread.Turns++
	case *pb.Event_ToolFinished:
		s.record(body.ToolFinished.Evidence...)
		if thread.answer(body.ToolFinished.Call, e) && task != nil {
			task.Shown = append(task.Shown, body.ToolFinished.Evidence...)
		}
	case *pb.Event_ToolFailed:
		thread.answer(body.ToolFailed.Call, e)
	case *pb.Event_ReplyRefused:
		thread.Refused = body.ReplyRefused
		if thread.phase == working {
			thread.Transcript = append(thread.Transcript, e)
			thread.Turns++
		}
	case *pb.Event_QuestionAsked:
		thread.Question = body.QuestionAsked.Question
		thread.enter(asking, e)
	case *pb.Event_QuestionAnswered:
		answered := Clarification{thread.Question, body.QuestionAnswered.Answer}
		s.record(answered.Answer)
		thread.Question, thread.Refused = "", nil
		if task != nil {
			task.Answers = append(task.Answers, answered)
		} else {
			s.Clarifications = append(s.Clarifications, answered)
			thread.enter(planning, e)
		}
	}
}

// answer files a call's outcome, and reports whether the thread was still waiting for it.
func (t *Thread) answer(call string, e *pb.Event) bool {
	if len(t.Calls) == 0 || t.Calls[0].Id != call {
		return false
	}
	t.Transcript, t.Calls = append(t.Transcript, e), t.Calls[1:]
	return true
}

func (s *State) applyToRun(e *pb.Event) {
	m := &s.Manager
	switch body := e.Body.(type) {
	case *pb.Event_RunSubmitted:
		s.open(body.RunSubmitted)
		m.enter(planning, e)
	case *pb.Event_PlanMade:
		s.Plan, m.Refused = body.PlanMade, nil
		for _, contract := range s.Plan.Tasks {
			s.Tasks = append(s.Tasks, &Task{Contract: contract, Seat: contract.Seat, Seats: []string{contract.Seat}, generation: s.generation})
		}
		switch {
		case len(s.Tasks) == 0:
			m.enter(reporting, e)
		case s.Rules().DiscussionTurns > 0:
			m.enter(discussing, e)
		default:
			m.enter(consulting, e)
		}
	case *pb.Event_SeatSpoke:
		if s.Discussion = append(s.Discussion, body.SeatSpoke); s.discussionOver() {
			m.enter(consulting, e)
		}
	case *pb.Event_BudgetSpent:
		s.Exhausted = body.BudgetSpent
		if m.phase == discussing {
			m.enter(consulting, e)
		} else if s.Plan == nil {
			m.enter(reporting, e)
		}
	case *pb.Event_StoreRestored:
		s.restored = true
		for _, t := range s.Tasks {
			if t.phase == working && len(t.Calls) > 0 {
				s.own(t.Key()).enter(working, e) // a worker that is still at these calls may no longer record them
			}
		}
	case *pb.Event_GateEvaluated:
		s.Gate = body.GateEvaluated
		if slices.ContainsFunc(s.Tasks, func(t *Task) bool { return t.Accepted != nil }) {
			m.enter(crossReviewing, e)
		} else {
			m.enter(reporting, e)
		}
	case *pb.Event_CrossReviewed:
		s.CrossReview, m.Refused = body.CrossReviewed, nil
		s.confirm(body.CrossReviewed.Granted)
		m.enter(reporting, e)
	case *pb.Event_ReportDrafted:
		s.Drafts, s.Draft, s.DraftReview = s.Drafts+1, body.ReportDrafted, nil
		m.Transcript, m.Refused = append(m.Transcript, e), nil
	case *pb.Event_ReportReviewed:
		s.DraftReview, m.Transcript = body.ReportReviewed, append(m.Transcript, e)
	case *pb.Event_RunCompleted, *pb.Event_RunFailed, *pb.Event_RunCancelled:
		s.End, m.Question, m.Calls = e, "", nil
		m.enter(ended, e)
		for _, t := range s.Tasks {
			if t.phase != ended {
				s.endTask(s.own(t.Key()), e)
			}
		}
	}
}

func (s *State) applyToTask(t *Task, e *pb.Event) {
	switch body := e.Body.(type) {
	case *pb.Event_TaskStarted:
		t.startedAt, t.handed = e.Seq, len(s.Facts)
		s.handOver(t, e)
	case *pb.Event_DeliverySubmitted:
		t.Submitted, t.Checked, t.Reviewed, t.Review, t.Refused = body.DeliverySubmitted, nil, 0, nil, nil
		t.Transcript = append(t.Transcript, e)
		t.enter(checking, e)
	case *pb.Event_DeliveryChecked:
		t.Checked, t.Transcript = body.DeliveryChecked, append(t.Transcript, e)
		t.enter(reviewing, e)
		if len(t.Checked.Failures) > 0 {
			t.reject()
		}
	case *pb.Event_ClaimsReviewed:
		t.Reviewed, t.Refused = int(body.ClaimsReviewed.Through), nil
	case *pb.Event_DeliveryReviewed:
		t.Review, t.Transcript = body.DeliveryReviewed.Review, append(t.Transcript, e)
		if !t.acceptable() {
			t.reject()
		}
	case *pb.Event_ReworkRequested:
		if body.ReworkRequested.Source != SourceUser {
			t.reworks++
		}
		t.Transcript = append(t.Transcript, e)
		t.attempt(e)
	case *pb.Event_TaskReassigned:
		t.Seat, t.Seats = body.TaskReassigned.Seat, append(t.Seats, body.TaskReassigned.Seat)
		t.reworks, t.Transcript, t.Shown, t.Submitted, t.Checked, t.Review = 0, nil, nil, nil, nil, nil
		t.Answers = slices.Clone(t.Answers)
		for i := range t.Answers {
			t.Answers[i].Question = withheldQuestion
		}
		s.handOver(t, e)
	case *pb.Event_TaskAccepted:
		t.Accepted = &pb.TaskKept{
			Seat: t.Seat, Conclusion: t.Submitted.GetDelivery().GetConclusion(),
			Salvaged: t.Submitted.GetSalvaged(), DroppedClaims: t.Submitted.GetDroppedClaims(),
		}
		s.Facts, s.LastFact = append(s.Facts, body.TaskAccepted.Facts...), s.LastFact+len(body.TaskAccepted.Facts)
		s.endTask(t, e)
	case *pb.Event_TaskKept:
		t.Accepted, t.Seat = body.TaskKept, body.TaskKept.Seat
		s.Manager.enter(consulting, e) // what was kept came after a discussion, if the team holds one
		s.endTask(t, e)
	case *pb.Event_GapRecorded:
		t.Gap = body.GapRecorded.Gap
		s.endTask(t, e)
	}
}

func (s *State) handOver(t *Task, e *pb.Event) {
	writes := slices.DeleteFunc(s.Actions(), func(a *pb.Action) bool { return a.RunId == s.ID && a.Task != t.Key() })
	t.Handover = Handover{FailureCodes: slices.Clip(t.FailureCodes), Writes: writes, Answers: len(t.Answers)}
	t.attempt(e)
}

func (t *Task) attempt(e *pb.Event) {
	t.Attempts, t.Turns, t.Refused = t.Attempts+1, 0, nil
	t.enter(working, e)
}

func (s *State) endTask(t *Task, e *pb.Event) {
	t.endedAt, t.Question, t.Calls, t.Unsummarized = e.Seq, "", nil, nil
	t.enter(ended, e)
	s.abandonWrites(t.Key())
}
