package console

import (
	"slices"
	"strconv"

	"github.com/roundtable/roundtable/internal/words"
	"github.com/roundtable/roundtable/pkg/conversation"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

const eventsPerPage = 200

// runView is a run as its pages share it. Its state is replayed from the events, as any client could.
type runView struct {
	*pb.Run
	State *run.State
	Me    person
	// Tab names the page that is open, and Body holds what that one shows.
	Tab  string
	Body any
}

func (v *visit) load(id string) (*runView, error) {
	events, err := everyPage(func(token string) ([]*pb.Event, string, error) {
		res, err := v.ListEvents(v.ctx, &pb.ListEventsRequest{RunId: id, PageSize: widestPage, PageToken: token})
		return res.GetEvents(), res.GetNextPageToken(), err
	})
	if err != nil {
		return nil, err
	}
	state, err := run.New(id).Replay(events)
	if err != nil {
		return nil, err
	}
	return &runView{Run: state.View(), State: state, Me: v.me}, nil
}

func withRun(handle func(*visit, *runView) error) handler {
	return func(v *visit) error {
		r, err := v.load(v.id())
		if err != nil {
			return err
		}
		return handle(v, r)
	}
}

// stream is the address of what happens from here on, or empty if the run has ended.
func (r *runView) stream() string {
	if r.State.Ended() {
		return ""
	}
	return "/runs/" + r.Id + "/live?after=" + strconv.FormatInt(r.Seq, 10)
}

func (v *visit) showTab(r *runView, tab string, body any) error {
	r.Tab, r.Body = tab, body
	return v.show(page{name: tab, Title: conversation.Clip(r.Request, maxTitleRunes), Section: "/runs", Live: r.stream(), Page: r})
}

// runPage is the board until there is a report.
func runPage(v *visit, r *runView) error {
	if r.Report == nil {
		return boardPage(v, r)
	}
	return reportPage(v, r)
}

// question waits for a person. Its task is empty for the manager's own.
type question struct {
	Task, Asker, Text string
	// Number tells it from the earlier questions of the same asker.
	Number int
}

// Questions returns all that wait, where the API's view has only the oldest.
func (r *runView) Questions() (waiting []question) {
	if r.Question != "" && r.QuestionTask == "" {
		waiting = append(waiting, question{Asker: "The manager has a question", Text: r.Question, Number: len(r.State.Clarifications)})
	}
	for _, t := range r.State.Tasks {
		if t.Status() == pb.TaskStatus_TASK_STATUS_WAITING_INPUT {
			waiting = append(waiting, question{t.Key(), "A question about the task of " + t.Seat, t.Question, len(t.Answers)})
		}
	}
	return waiting
}

// Batches returns the approvals that wait.
func (r *runView) Batches() []batch { return batches(r.Approvals, r.Me, false) }

// entry is an event in words.
type entry struct {
	*pb.Event
	After, Who, Text string
}

func activityPage(v *visit, r *runView) error {
	log := r.State.Log
	if before := int(v.number("page")); before > 0 {
		log = log[:min(before-1, len(log))]
	}
	var entries []entry
	for _, e := range slices.Backward(log) {
		if text := words.Event(e); text != "" {
			who := "Manager"
			if t := r.State.Task(e.Task); t != nil {
				who = t.Contract.Seat
			} else if e.GetRunSubmitted() != nil {
				who = r.SubmittedBy
			}
			entries = append(entries, entry{e, duration(e.Time.AsTime().Sub(r.CreatedAt.AsTime())), who, text})
		}
		if len(entries) > eventsPerPage {
			break
		}
	}
	next := ""
	if len(entries) > eventsPerPage {
		entries = entries[:eventsPerPage]
		next = strconv.FormatInt(entries[eventsPerPage-1].Seq, 10)
	}
	return v.showTab(r, "activity", struct {
		Entries []entry
		Pager   pager
	}{entries, v.pager(next)})
}
