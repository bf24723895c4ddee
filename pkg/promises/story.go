package promises

import (
	"cmp"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// story is a history with its log sorted by subject. Reading it judges nothing.
type story struct {
	History
	id   string
	spec *pb.RunSubmitted
	// end is the first event that ends the run; the others are the last of their type.
	end, plan, crossReview *pb.Event
	tasks                  []*task
	deliveries             []*delivery
	calls                  []*call
	callByID               map[string]*call
}

type task struct {
	*pb.Contract
	seat string
	// latest is the delivery that is being judged, or nil.
	latest *delivery
	// started and ended are nil until then.
	started, ended *pb.Event
}

// delivery is one delivery and the events that judged it.
type delivery struct {
	*pb.Delivery
	task, seat                   string
	submitted, checked, reviewed *pb.Event
	accepted                     *pb.Event
}

// call is one tool call and every event about it, in order.
type call struct {
	*pb.ToolCall
	task   string
	asked  int64
	events []*pb.Event
}

func read(h History) *story {
	s := &story{History: h, id: h.Events[0].RunId, spec: h.Events[0].GetRunSubmitted(), callByID: map[string]*call{}}
	for _, e := range h.Events {
		switch e.Type {
		case "plan_made":
			s.plan = e
			for _, contract := range e.GetPlanMade().GetTasks() {
				s.tasks = append(s.tasks, &task{Contract: contract, seat: contract.GetSeat()})
			}
		case "turn_taken":
			for _, asked := range e.GetTurnTaken().GetReply().GetCalls() {
				c := &call{ToolCall: asked, task: e.Task, asked: e.Seq}
				s.calls, s.callByID[asked.GetId()] = append(s.calls, c), c
			}
		case "cross_reviewed":
			s.crossReview = e
		case "run_completed", "run_failed", "run_cancelled":
			s.end = cmp.Or(s.end, e)
		}
		if c := s.callByID[callOf(e)]; c != nil && callOf(e) != "" {
			c.events = append(c.events, e)
		}
		if t := s.task(e.Task); t != nil {
			s.readTask(t, e)
		}
	}
	return s
}

func (s *story) readTask(t *task, e *pb.Event) {
	judged := cmp.Or(t.latest, &delivery{})
	switch e.Type {
	case "task_started":
		t.started = e
	case "delivery_submitted":
		t.latest = &delivery{Delivery: e.GetDeliverySubmitted().GetDelivery(), task: e.Task, seat: t.seat, submitted: e}
		s.deliveries = append(s.deliveries, t.latest)
	case "delivery_checked":
		judged.checked = cmp.Or(judged.checked, e)
	case "delivery_reviewed":
		judged.reviewed = cmp.Or(judged.reviewed, e)
	case "rework_requested":
		t.latest = nil
	case "task_reassigned":
		t.latest, t.seat = nil, e.GetTaskReassigned().GetSeat()
	case "task_accepted":
		judged.accepted = e
		fallthrough
	case "task_kept", "gap_recorded":
		t.latest, t.ended = nil, cmp.Or(t.ended, e)
	}
}

// callOf is the id of the call that an event is about, or empty.
func callOf(e *pb.Event) string {
	return cmp.Or(e.GetApprovalRequested().GetApproval().GetCall(), e.GetApprovalResolved().GetCall(),
		e.GetToolStarted().GetCall(), e.GetToolFinished().GetCall(), e.GetToolFailed().GetCall())
}

func (s *story) task(key string) *task {
	for _, t := range s.tasks {
		if key != "" && t.GetKey() == key {
			return t
		}
	}
	return nil
}

// last is the sequence number of the last event.
func (s *story) last() int64 { return int64(len(s.Events)) }

func (s *story) report() *pb.Report { return s.end.GetRunCompleted().GetReport() }

// parts cuts the report into what code wrote before the answer, the answer, and what code wrote after it.
func (s *story) parts() (head, answer, tail string, ok bool) {
	text, start, end := s.report().GetMarkdown(), int(s.report().GetAnswerStart()), int(s.report().GetAnswerEnd())
	if start < 0 || start > end || end > len(text) {
		return "", "", "", false
	}
	return text[:start], text[start:end], text[end:], true
}

// facts returns the inherited and the accepted facts by id.
func (s *story) facts() map[string]*pb.Fact {
	facts := map[string]*pb.Fact{}
	for _, fact := range s.spec.GetInheritance().GetFacts() {
		facts[fact.GetId()] = fact
	}
	for _, e := range s.Events {
		for _, fact := range e.GetTaskAccepted().GetFacts() {
			facts[fact.GetId()] = fact
		}
	}
	return facts
}

// lastDraft returns the manager's last draft and what was found in it. Either may be nil.
func (s *story) lastDraft() (draft *pb.ReportDrafted, review *pb.ReportReviewed) {
	for _, e := range s.Events {
		switch e.Type {
		case "report_drafted":
			draft, review = e.GetReportDrafted(), nil
		case "report_reviewed":
			review = e.GetReportReviewed()
		}
	}
	return draft, review
}
