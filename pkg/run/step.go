package run

import (
	"strconv"
	"strings"
)

// Service names those who take steps.
type Service string

// The services that a run's steps go to.
const (
	Dispatcher  Service = "dispatcher"
	SeatWorker  Service = "seatworker"
	QualityGate Service = "qualitygate"
	Reviewer    Service = "reviewer"
	Finalizer   Service = "finalizer"
)

// Learner takes steps too, which are an audience's and no run's.
const Learner Service = "learner"

// Services lists all that have a work queue.
var Services = []Service{Dispatcher, SeatWorker, QualityGate, Reviewer, Finalizer, Learner}

var serviceOf = [...]Service{
	planning: Dispatcher, discussing: SeatWorker, working: SeatWorker, checking: QualityGate,
	reviewing: Reviewer, crossReviewing: Reviewer, reporting: Finalizer,
}

// Step is a piece of work that is due. No step is ever due twice.
type Step struct {
	Service Service
	// Position is that of its task, counted from 1, or zero for the manager's work.
	Position int
	// Since is the sequence number of the event that made it due.
	Since int64
}

// ID is unique in the run, and is one token of a subject.
func (s Step) ID() string { return strconv.FormatInt(s.Since, 10) + "-" + strconv.Itoa(s.Position) }

// ParseStep is the inverse of Step.ID.
func ParseStep(service Service, id string) (step Step, err error) {
	since, position, _ := strings.Cut(id, "-")
	step.Service = service
	if step.Since, err = strconv.ParseInt(since, 10, 64); err == nil {
		step.Position, err = strconv.Atoi(position)
	}
	return step, err
}

// Due returns the steps that became due after a sequence number and still are.
func (s *State) Due(after int64) (steps []Step) {
	for position := range len(s.Tasks) + 1 {
		if t := s.Thread(position); serviceOf[t.phase] != "" && t.since > after {
			steps = append(steps, Step{serviceOf[t.phase], position, t.since})
		}
	}
	return steps
}

// IsDue reports whether the step still has to be finished.
func (s *State) IsDue(step Step) bool {
	if step.Position < 0 || step.Position > len(s.Tasks) {
		return false
	}
	t := s.Thread(step.Position)
	return t.since == step.Since && serviceOf[t.phase] == step.Service
}

// Thread returns the manager's thread for position zero, and otherwise that of a task.
func (s *State) Thread(position int) *Thread {
	if position == 0 {
		return &s.Manager
	}
	return &s.Tasks[position-1].Thread
}

func (s *State) keyAt(position int) string {
	if position == 0 {
		return ""
	}
	return s.Tasks[position-1].Key()
}
