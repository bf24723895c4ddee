// Package run holds the rules of a run, and does no I/O. A State is a fold of the run's events; a command turns a
// State into its successor by emitting events; and the steps that are due follow from the State alone.
package run

import (
	"slices"
	"time"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// phase is what the run as a whole, or one task, is doing or waiting for.
type phase int

const (
	pending phase = iota
	// asking waits for a person's answer.
	asking
	ended

	planning
	discussing
	consulting
	crossReviewing
	reporting

	working
	// paused waits for an approval.
	paused
	checking
	reviewing
)

// State is a run at one point of its log. It never changes, so it may be read without a lock. Successors share
// memory with it: make them one at a time, and drop a successor before making another from the same State.
type State struct {
	ID string
	// Log holds every event, so Log[n] has the sequence number n+1.
	Log  []*pb.Event
	Spec *pb.RunSubmitted
	// Manager is the run's own line of work: the plan, the discussion, the cross-review and the report.
	Manager Thread
	// Clarifications holds the questions that were put before the plan, with the references of their answers.
	Clarifications []Clarification
	Plan           *pb.PlanMade
	Discussion     []*pb.SeatSpoke
	Tasks          []*Task
	Gate           *pb.GateEvaluated
	CrossReview    *pb.CrossReviewed
	// Drafts counts the report's drafts. Draft is the latest, and DraftReview what was found in it, once known.
	Drafts      int
	Draft       *pb.ReportDrafted
	DraftReview *pb.ReportReviewed
	// End is the event that ended the run.
	End *pb.Event

	// Evidence and Facts are in order of their numbers, inherited ones first.
	Evidence               []*pb.Evidence
	Facts                  []*pb.Fact
	LastEvidence, LastFact int
	Approvals              []*pb.Approval
	writes                 []*write
	// restored is true once the store has come from a backup, and so may not know of every write.
	restored bool

	Spent     Spent
	Exhausted *pb.BudgetSpent

	// generation tells the tasks, and the list of writes, that this State may still change from those it shares with
	// its predecessor.
	generation, writesGeneration int
}

// Clarification is a question to the user and the evidence that holds the answer.
type Clarification struct {
	Question string
	Answer   *pb.Evidence
}

// Thread is one line of work that a single worker holds at a time: the manager's or a task's.
type Thread struct {
	phase phase
	// since is the event that began the phase. It is part of the step's id, so no step is ever due twice.
	since int64
	// epoch counts the step's takeovers, and crashes those since its last progress.
	epoch, crashes int
	// moved is the last event by which a holder took the step further.
	moved int64

	// Transcript holds the events that the model is shown again, in order.
	Transcript []*pb.Event
	// Calls holds the tool calls of the last turn that have no outcome yet, in order.
	Calls []*pb.ToolCall
	// Turns counts the model turns of this attempt.
	Turns int
	// Refused is the reply, if any, that has had this step's one repair.
	Refused *pb.ReplyRefused
	// Question is what a person is being asked.
	Question string
}

func (t *Thread) enter(p phase, e *pb.Event) {
	t.phase, t.since, t.epoch, t.crashes = p, e.Seq, 0, 0
}

// Task is one contract and the work on it so far.
type Task struct {
	Thread
	Contract *pb.Contract
	// Seat holds the task now; Seats lists all that ever have.
	Seat  string
	Seats []string
	// Attempts counts over all seats, and reworks for the present one.
	Attempts, reworks int
	// Handover is what the present seat was told when it got the task.
	Handover Handover
	// Shown lists the evidence that the present seat's own calls returned, and Answers what the user told the task.
	Shown   []*pb.Evidence
	Answers []Clarification
	// Unsummarized is the outcome of an approved call that still needs its summary.
	Unsummarized *pb.ToolFinished

	// Submitted is the latest delivery; Checked and Review are set once it has got that far.
	Submitted *pb.DeliverySubmitted
	Checked   *pb.DeliveryChecked
	Review    *pb.Review
	// Reviewed counts the claims accepted so far, where a delivery is too long for one review.
	Reviewed int
	Rejected []*pb.Rejection
	// FailureCodes lists each way in which an attempt has failed.
	FailureCodes []string
	// failedChecks and failedReview hold the digests of the deliveries that were rejected on their merits.
	failedChecks, failedReview []string

	// Accepted or Gap is set when the task ends, unless the run ends first.
	Accepted *pb.TaskKept
	Gap      *pb.Gap

	// startedAt and endedAt are sequence numbers; handed is how many facts the ledger held at the start.
	startedAt, endedAt int64
	handed             int
	generation         int
}

// Handover holds all that a seat learns of the work before it: no rejected text.
type Handover struct {
	FailureCodes []string
	// Writes lists those of this task and of the run that this one retries.
	Writes []*pb.Action
	// Answers is how many answers the task had by then.
	Answers int
}

// Key names the task.
func (t *Task) Key() string { return t.Contract.Key }

// Seq is the sequence number of the last event.
func (s *State) Seq() int64 { return int64(len(s.Log)) }

// Ended reports whether the run has completed, failed or been cancelled.
func (s *State) Ended() bool { return s.End != nil }

// Rules returns the rules that were frozen at submission.
func (s *State) Rules() *pb.Rules { return s.Spec.Rules }

// Task returns the task with that key, or nil.
func (s *State) Task(key string) *Task {
	if i := s.taskIndex(key); i >= 0 {
		return s.Tasks[i]
	}
	return nil
}

func (s *State) taskIndex(key string) int {
	return slices.IndexFunc(s.Tasks, func(t *Task) bool { return t.Contract.Key == key })
}

// successor returns a copy that events may be applied to.
func (s *State) successor() *State {
	next := *s
	next.Tasks = slices.Clone(s.Tasks)
	next.generation++
	return &next
}

// own returns the task with that key in a form that this State may change, or nil.
func (s *State) own(key string) *Task {
	i := s.taskIndex(key)
	if i < 0 {
		return nil
	}
	if s.Tasks[i].generation != s.generation {
		t := *s.Tasks[i]
		t.generation = s.generation
		s.Tasks[i] = &t
	}
	return s.Tasks[i]
}

// TimeOf returns when the event with that sequence number happened.
func (s *State) TimeOf(seq int64) time.Time { return s.Log[seq-1].Time.AsTime() }
