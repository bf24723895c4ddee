//go:build unix

package actions

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/roundtable/roundtable/internal/mcptest"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
)

func TestWatchersSeeAnActionInOrderWithItsStreamedSummary(t *testing.T) {
	onBothStores(t, func(t *testing.T, store node.Config) {
		summary, nextTurn := mcptest.NewGate(t), mcptest.NewGate(t)
		r := start(t, setup{Config: store, model: when(script.Summary, behind(summary, script.Good), func(c *script.Call) script.Reply {
			if c.Turns() > 0 {
				nextTurn.Pass()
			}
			return turns(create("a").And(script.Use("tracker__purge_tickets", script.Args{})))(c)
		})})
		r.tracker.Answer("purge_tickets", failing("The queue is locked."))
		id := r.submit()
		approvals := r.pending(id, 2)
		watch := testbed.Must(r.WatchRun(t.Context(), &pb.WatchRunRequest{RunId: id}))(t)
		defer watch.Close()
		item := testbed.Must(watch.Receive())(t)
		r.approve(approvals[0])

		summary.Await()
		if m := r.outcome(r.get(id)); m.Text != "The tracker recorded this as change 1." || m.Summary != "" {
			t.Errorf("before the summary, the outcome is %v", m)
		}
		summary.Open()
		r.approve(r.pending(id, 1)...)
		var seen []string
		for err := error(nil); !errors.Is(err, io.EOF); item, err = watch.Receive() {
			switch kind := item.GetEvent().GetType(); {
			case err != nil:
				t.Fatal(err)
			case item.GetDelta().GetStage() == script.Summary:
				has(t, item.GetDelta().Text, "The call went through.")
				nextTurn.Open() // the run cannot end before the draft has come
			case strings.HasPrefix(kind, "approval_"), strings.HasPrefix(kind, "tool_"), kind == "action_summarized":
				seen = append(seen, kind)
			}
		}
		same(t, "the events", seen, "approval_requested", "approval_requested", "approval_resolved", "tool_started", "tool_finished",
			"action_summarized", "approval_resolved", "tool_started", "tool_failed")
		var posted []string
		for _, m := range r.posted(r.report(id, withGaps, "done", "failed"), pb.MessageKind_MESSAGE_KIND_ACTION) {
			posted = append(posted, m.Title+" | "+m.Text+" | "+m.Summary)
		}
		same(t, "the outcomes", posted,
			"Result of "+createTicket+" | The tracker recorded this as change 1. | The call went through.",
			"Failed: tracker__purge_tickets | The queue is locked. | ")
		same(t, "the summaries", []int{len(r.model.Calls(script.Summary))}, 1)
	})
}

func TestAnOutcomeIsPostedReadably(t *testing.T) {
	t.Parallel()
	r := start(t, setup{model: turns(create("a"), list)})
	for result, want := range map[string]string{
		`{"id":"T-1","size":12345678901234567890}`: "{\n  \"id\": \"T-1\",\n  \"size\": 12345678901234567890\n}",
		"Filed.\n  {not JSON}":                     "Filed.\n  {not JSON}",
		" \n":                                      "no data",
	} {
		r.tracker.Answer("create_ticket", answering(result))
		id := r.submit()
		r.approve(r.pending(id, 1)...)
		same(t, "the outcome", []string{r.outcome(r.report(id, accepted, "done")).Text}, want)
	}
}

func TestNothingIsLostWithASummary(t *testing.T) {
	t.Parallel()
	for name, reply := range map[string]script.Reply{
		"an outage": {Status: 503}, "a refusal": {Status: 400}, "a rejection": {Status: 401},
		"an empty reply": {}, "a cut reply": {Text: "The call", Cut: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, setup{model: when(script.Summary, always(reply), turns(create("a")))})
			id := r.submit()
			r.approve(r.pending(id, 1)...)
			if m := r.outcome(r.report(id, accepted, "done")); m.Text != "The tracker recorded this as change 1." || m.Summary != "" {
				t.Errorf("the outcome is %v", m)
			}
		})
	}
}

func TestADeniedReadIsACaveatAndNoAction(t *testing.T) {
	t.Parallel()
	r := start(t, setup{team: "write_policy: confirm_all", model: turns(list, list)})
	id := r.submit()
	r.approve(r.pending(id, 1)...)
	r.deny(r.pending(id, 1)[0], "Once is enough.")
	run := r.report(id, withCaveats)
	lacks(t, run.Report.Markdown, "## Actions")
	has(t, r.posted(run, pb.MessageKind_MESSAGE_KIND_ACTION), "Result of tracker__list_tickets", "Denied: tracker__list_tickets", "Nothing was run")
	same(t, "the reads", []int{len(r.tracker.Reads())}, 1)
}

const lastLine = "The last ticket in the queue is about the expired gateway certificate."

func longResult() string {
	var text strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&text, "Ticket %d is open (工单未关闭).\n", i)
	}
	return text.String() + lastLine
}

// paging is a seat that takes some turns, follows the hint of its last result to the end, and quotes that.
func paging(first ...script.Reply) answer {
	return func(c *script.Call) script.Reply {
		if c.Stage != script.Work || c.Turns() < len(first) {
			return turns(first...)(c)
		}
		latest := c.Evidence()[len(c.Evidence())-1]
		var part int
		_, hint, _ := strings.Cut(c.Last(), "with this reference and ")
		if _, err := fmt.Sscanf(hint, "part=%d", &part); err == nil {
			return script.Use("read_evidence", script.Args{"ref": latest.Ref, "part": part})
		}
		return script.Deliver("The queue ends with the certificate.", script.Claim(lastLine, latest.Ref, lastLine))
	}
}

func TestALongResultIsPagedAndCitedFromItsLastPage(t *testing.T) {
	onBothStores(t, func(t *testing.T, store node.Config) {
		r := start(t, setup{Config: store, model: paging(list)})
		r.tracker.Answer("list_tickets", answering(longResult()))
		id := r.submit()
		has(t, r.report(id, accepted).Report.Markdown, lastLine+" [F1]", "tickets, part ")
		var pages []string
		for _, e := range r.Events(id) {
			for _, page := range e.GetToolFinished().GetEvidence() {
				pages = append(pages, page.Text)
			}
		}
		if len(pages) < 3 || strings.Join(pages, "") != longResult() || len(r.tracker.Reads()) != 1 {
			t.Errorf("%d pages from %d reads do not add up to the result", len(pages), len(r.tracker.Reads()))
		}
	})
}

func TestTheLongResultOfAWriteIsWholeWhenItIsReused(t *testing.T) {
	t.Parallel()
	r := start(t, setup{team: auto, model: paging(create("a"), create("a"))})
	r.tracker.Answer("create_ticket", answering(longResult()))
	run := r.report(r.submit(), accepted, "done")
	has(t, run.Report.Markdown, lastLine+" [F1]")
	has(t, strings.ToLower(r.posted(run, pb.MessageKind_MESSAGE_KIND_ACTION)[0].Text), "part 1 of")
	r.wrote(titled("a"))
}

func TestACancelAbortsAReadInFlight(t *testing.T) {
	t.Parallel()
	r := start(t, setup{model: turns(list), Config: node.Config{Drain: time.Hour}})
	read := mcptest.NewGate(t)
	r.tracker.Answer("list_tickets", func(mcptest.Call) (string, error) { read.Pass(); return "Too late.", nil })
	id := r.submit()
	read.Await()
	r.cancel(id)
	var closed atomic.Bool
	go func() { r.Node.Close(); closed.Store(true) }()
	testbed.Eventually(t, "the server has no call left to wait for, though the read is never answered", closed.Load)
}
