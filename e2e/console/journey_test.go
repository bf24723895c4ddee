package console

import (
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/roundtable/roundtable/internal/mcptest"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/pkg/archive"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

func TestFromSignInToCitation(t *testing.T) {
	planning, review := mcptest.NewGate(t), mcptest.NewGate(t)
	s := newScene(t, func(c *script.Call) script.Reply {
		switch c.Stage {
		case script.Plan:
			planning.Pass()
		case script.Review:
			review.Pass()
		}
		return play(c)
	})
	b := signIn(t, s.URL, newToken(t, s.Server, "", "analyst", pb.Role_ROLE_SUBMITTER, pb.Role_ROLE_APPROVER).Secret)

	b.write("Your question", request)
	b.attach(append(examples(t), file(t, "scan.pdf", "not a PDF"), file(t, "wrong.txt", "Chosen by mistake."))...)
	b.sees(".files li", "scan.pdf", "Cannot be read")
	b.sees(".files li", "incident-report.md", "Ready")
	b.press("Remove wrong.txt")
	b.look("attached")
	b.reach("incident-review")
	b.press("Start")

	b.sees("#progress", "The manager is planning")
	b.sees("#unread", "scan.pdf")
	testbed.Must(evaluate[bool](b, `window.neverReloaded = true`))(t)
	planning.Open()
	b.sees(".task", "timeline", "Attempt 1 was rejected: a quote is not in its source", "In review")
	b.press("Attempt 1 was rejected")
	b.sees(".attempt", "The outage lasted 2 hours.", "What the source says", "1 hour and 34 minutes")
	b.press("Contract")
	b.sees(".task", "The duration and the cause", "Each time has its source")

	// What is open, typed and focused outlives the updates.
	b.sees(".approval", ticket, `"title": "Check the other certificates"`)
	b.press("Edit first")
	b.lacks("Approve all")
	b.write("The arguments to run", `{"title": 7}`)
	review.Open()
	b.sees("[data-announce]", "Needs approval")
	b.sees(".attempt", "What the source says")
	b.until(`window.neverReloaded && document.activeElement.value === '{"title": 7}'`)
	b.sees("#timeline", "Manager", "follow-up")
	b.until(`["thinking", "tool", "judging", "rejected", "waiting"].every(kind => document.querySelector(".timeline ." + kind))`)

	b.press("Approve with these")
	b.sees(".problem", "The edited arguments are not valid")
	b.look("editing")
	b.write("The arguments to run", `{"title": "Check all five"}`)
	b.press("Approve with these")
	b.sees(".toast", "Approved")
	b.press("Deny…")
	b.write("Why not?", "The plan has this already."+kb.Enter)

	b.sees(".verdict", "With gaps", "1 document could not be read.", "1 conflict was found", "1 write was denied.")
	if writes := s.tracker.Writes(); len(writes) != 1 || writes[0].Arguments != `{"title":"Check all five"}` {
		t.Errorf("the tracker got %v", writes)
	}
	b.sees(".coverage", "Read whole", "Never opened", "on-call-log.txt", "Could not be read", "scan.pdf")
	b.lacks("wrong.txt")
	b.sees(".conflict", "Quillpay says that it sent", "We have no record")
	b.sees("#actions", "Approved by analyst", "Denied by analyst")

	cited := testbed.Must(evaluate[string](b, `document.querySelectorAll(".answer .cite")[1].innerText`))(t)
	b.press(cited)
	b.sees("#panel", "An expired client certificate caused the outage.", "incident-report.md", "line 12", "the card processor")
	b.until(`document.querySelector("#panel mark").innerText === %s`, causeQuote)
	b.look("citation")
	b.lacks("No customer was charged twice")
	b.press("Show all that the seat saw")
	b.sees("#panel", "No customer was charged twice")
	b.do(chromedp.KeyEvent(kb.Escape))
	b.until(`!document.querySelector("#panel").open && document.activeElement.innerText === %s`, cited)

	b.press("More")
	b.look("menu")
	if _, err := archive.Verify(testbed.Must(os.ReadFile(b.download("Whole run", ".json")))(t)); err != nil {
		t.Error(err)
	}
	b.press("Approvals")
	b.press("Decided")
	b.sees("article", "Approved by analyst", "Edited to", "Check all five")
	b.sees("article", "Denied by analyst", "The plan has this already.")
	for _, url := range b.asked() {
		if !strings.HasPrefix(url, s.URL+"/") {
			t.Errorf("the browser asked for %s", url)
		}
	}
}
