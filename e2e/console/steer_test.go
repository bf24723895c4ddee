package console

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

func TestConversationWithQuestionsAndAFollowUp(t *testing.T) {
	s, model := testbed.Scripted(t, "", "quality: {max_reworks: 0, fallback: ask_user}", func(c *script.Call) script.Reply {
		switch {
		case c.Stage == script.Plan && c.N == 0:
			return script.Use("submit_plan", script.Args{"intent": "clarification", "question": "Which outage?"})
		case c.Stage == script.Plan && c.N == 1:
			return script.Assign("parallel_consultation", "alpha", "beta")
		case c.Stage == script.Plan:
			return script.Assign("single_seat", "gamma")
		case c.Stage == script.Review && strings.Contains(c.Prompt, "Goal of beta"):
			return script.Use("submit_review", script.Args{"decision": "rework", "reason": "It names no owner.", "requirements": []string{"Say who owns it"}})
		}
		return script.Good(c)
	})
	r := s.Ask("What happened?")
	b := signIn(t, s.URL, testbed.Token)
	b.press("Conversations")
	b.sees("h1", "Conversations")
	b.press("What happened?")
	b.sees(".needed", "The manager has a question", "Which outage?")
	b.write("Your answer", "The one in March.")
	b.press("Send the answer")
	b.sees(".mine", "The one in March.")
	b.sees(".needed", "A question about the task of beta")
	b.press("Go on without this task")
	b.sees(".verdict", "With gaps", "Not done: Goal of beta", "The user accepted the gap.")

	b.write("Your follow-up", "And the contract?")
	b.attach(file(t, "contract.txt", "The contract runs until the end of the year."))
	b.reach("Your follow-up")
	b.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	b.sees(".thread > li:last-child", "Accepted", "The contract runs until the end of the year.")
	if plan := model.Calls(script.Plan)[2].Prompt; !strings.Contains(plan, "incident.md") || !strings.Contains(plan, "What happened?") {
		t.Errorf("the follow-up lacks the earlier turn:\n%s", plan)
	}

	b.press("See the task of beta")
	b.press("Attempt 1 was rejected: the manager says: It names no owner.")
	b.sees(".task", "Not done", "Say who owns it", "The rejected work of beta")
	b.until(`location.pathname === %s`, "/runs/"+r.Id+"/tasks")
}

func TestCancelRetryAndDelete(t *testing.T) {
	var mended atomic.Bool
	s, model := testbed.Scripted(t, "", "", func(c *script.Call) script.Reply {
		if c.Seat == "beta" && !mended.Load() {
			return script.Reply{Hang: true}
		}
		return script.Good(c)
	})
	first := testbed.Must(s.SubmitRun(t.Context(), &pb.SubmitRunRequest{Request: "Why?", Documents: s.Put(map[string]string{"a.md": testbed.Incident})}))(t).Run
	b := signIn(t, s.URL+"/runs/"+first.Id, testbed.Token)
	b.sees(".task", "alpha", "Accepted")
	b.sees(".task", "gamma", "Accepted")
	b.press("Cancel…")
	b.write("Why", "It is stuck."+kb.Enter)
	b.sees("#ending", "cancelled", "It is stuck.")

	mended.Store(true)
	b.press("Try again, keeping")
	b.reach("Goal of gamma")
	b.do(chromedp.KeyEvent(" "))
	b.write("What to do differently", "Be brief.")
	b.press("Start the new run")
	b.sees(".verdict", "Accepted")
	b.press("Tasks")
	b.sees(".task", "alpha", "kept from the earlier run")
	b.sees(".task", "gamma", "1 attempt")
	if calls := model.Calls(script.Work); !strings.Contains(calls[len(calls)-1].Prompt, "Be brief.") {
		t.Error("the seats did not get the note")
	}

	b.press("A retry of an earlier run")
	b.sees("#ending")
	b.press("More")
	b.press("Delete…")
	b.press("Delete for good")
	b.sees(".toast", "The run was deleted", "keep their own copy")
	b.until(`document.querySelectorAll("tbody tr").length === 1 && !document.getElementById(%s)`, first.Id)
}

func TestInboxDecidesABatchTogether(t *testing.T) {
	s := newScene(t, play)
	b := signIn(t, s.URL+"/approvals", newToken(t, s.Server, "", "on-call", pb.Role_ROLE_APPROVER).Secret)
	b.sees(".empty", "Nothing is waiting")
	denied := s.submit(true, nil)
	b.sees("nav .counter", "2")
	b.press("Deny all 2")
	b.write("Why not?", "Not this week."+kb.Enter)
	b.sees(".toast", "Nothing was run")
	if s.Await(denied.Id, pb.RunStatus_RUN_STATUS_COMPLETED); len(s.tracker.Writes()) > 0 {
		t.Errorf("the tracker got %v", s.tracker.Writes())
	}

	approved := s.submit(true, nil)
	b.open(s.URL + "/approvals")
	b.press("Edit first")
	b.write("The arguments to run", " ")
	b.press("Approve with these")
	b.sees(".problem", "The arguments are empty")
	b.open(s.URL + "/approvals")
	b.press("Approve all 2")
	b.sees(".toast", "Approved")
	if done := s.Await(approved.Id, pb.RunStatus_RUN_STATUS_COMPLETED); len(s.tracker.Writes()) != 2 || done.Actions[1].DecidedBy != "on-call" {
		t.Errorf("the tracker got %v, and the run has %v", s.tracker.Writes(), done.Actions)
	}
}

func TestListFiltersAndCharts(t *testing.T) {
	h := newHistory(t)
	b := signIn(t, h.URL+"/insights", testbed.Token)
	b.sees(".tiles", "Runs\n5", "20%")
	b.sees(".bars", "A quote is not in its source", "The seat said that it could not do it")
	b.until(`document.querySelector(".chart").querySelectorAll("rect").length === 5`)
	b.press("Failed 1")
	b.sees("tbody", "renewal terms")
	b.lacks("root certificate")
	b.write("Asked by", "nobody"+kb.Enter)
	b.sees(".empty", "No run matches")

	h.grow(30)
	b.press("Clear")
	b.until(`document.querySelectorAll("tbody tr").length === 25`)
	b.press("Next page")
	b.until(`document.querySelectorAll("tbody tr").length === 12`)
	b.press("Back to the start")
	b.until(`document.querySelectorAll("tbody tr").length === 25`)
}
