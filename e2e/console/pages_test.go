package console

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/roundtable/roundtable/internal/fill"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

var pictures = flag.String("pictures", "", "save each page in this folder: light and dark, wide and narrow, empty and with 10,000 runs")

var lists = map[string]string{
	"ask": "/", "conversations": "/conversations", "runs": "/runs", "runs-filtered": "/runs?status=failed&by=admin", "insights": "/insights",
	"approvals": "/approvals", "decided": "/approvals?show=decided",
	"skills": "/learning", "persona": "/learning/persona", "reviews": "/learning/reviews",
}

// history is a server with runs that ended in each way.
type history struct {
	*scene
	reported, waiting, failed, asking *pb.Run
	samples                           []string
}

// varied plays the scene, and otherwise does what the request asks for.
func varied(c *script.Call) script.Reply {
	switch asks := func(word string) bool { return strings.Contains(c.Prompt, word) }; {
	case asks(request):
		return play(c)
	case asks("renewal terms"):
		return script.Reply{Status: 401, Text: "The API key has expired."}
	case asks("last one") && c.Stage == script.Plan:
		return script.Use("submit_plan", script.Args{"intent": "clarification", "question": "Which outage do you mean by the last one?"})
	case asks("root certificate") && c.Stage == script.Plan:
		return script.Assign("direct_answer")
	case asks("insurer") && c.Seat == "impact":
		return script.Use("submit_delivery", script.Args{"conclusion": "This cannot be done.", "blocked": "The policy is not among the documents."})
	}
	return script.Good(c)
}

func newHistory(t testing.TB) *history {
	h := &history{scene: newScene(t, varied)}
	h.reported = h.finish(h.submit(true, nil))
	h.waiting = h.submit(true, map[string]string{"signed-contract.pdf": "not a PDF"})
	h.failed, h.asking = h.Ask("Compare the renewal terms in the three vendor contracts"), h.Ask("How does this compare with the last one?")
	accepted := h.Ask("How long was checkout down on 4 March, and how many orders did that affect?").Id
	direct := testbed.Must(h.SubmitRun(t.Context(), &pb.SubmitRunRequest{Request: "What is a root certificate?", Wait: true}))(t).Run.Id
	h.samples = append(slices.Repeat([]string{accepted}, 9), h.reported.Id, h.reported.Id, h.reported.Id, h.failed.Id, direct, h.Ask("What will the insurer pay for the outage?").Id)
	return h
}

func (h *history) grow(runs int) {
	fill.Copy(h.t, h.Server, h.samples, fill.Copies{Count: runs, Span: 60 * 24 * time.Hour, Submitters: []string{"admin", "analyst", "nightly-job"}})
}

func (h *history) pages() map[string]string {
	run := "/runs/" + h.reported.Id
	pages := map[string]string{
		"report": run, "tasks": run + "/tasks", "ledger": run + "/ledger", "activity": run + "/activity", "fact": run + "/facts/F1",
		"evidence": run + "/evidence/E1", "retry": run + "/retry", "delete": run + "/delete", "conversation": "/conversations/" + h.reported.ConversationId,
		"waiting": "/runs/" + h.waiting.Id, "cancel": "/runs/" + h.waiting.Id + "/cancel", "failed": "/runs/" + h.failed.Id,
		"gaps": "/runs/" + h.samples[len(h.samples)-1], "gaps-tasks": "/runs/" + h.samples[len(h.samples)-1] + "/tasks",
		"question": "/conversations/" + h.asking.ConversationId,
	}
	for name, path := range lists {
		pages[name] = path
	}
	return pages
}

func TestEveryPageFitsAPhoneAndNamesItsControls(t *testing.T) {
	h, b := newHistory(t), newTab(t)
	b.open(h.URL)
	b.look("signin")
	b = signIn(t, h.URL, newToken(t, h.Server, "newcomers", "admin", pb.Role_ROLE_ADMIN).Secret)
	for name, path := range lists {
		b.open(h.URL + path)
		if b.has(".empty.bare") || !b.has(".empty") && name != "persona" && name != "ask" {
			t.Errorf("%s has no empty state", name)
		}
		b.look("empty-" + name)
	}
	b.open(h.URL + "/runs/" + h.reported.Id)
	b.sees("h1", "Not found")
	b.look("missing")

	if h.grow(40); *pictures != "" {
		h.grow(10_000)
	}
	b = signIn(t, h.URL, testbed.Token)
	for name, path := range h.pages() {
		b.open(h.URL + path)
		if b.has(".empty.bare") {
			t.Errorf("%s is an error", name)
		}
		b.look(name)
	}
	for name, text := range map[string]string{"failed": "The team's model refused the call", "ledger": "In a conflict"} {
		b.open(h.URL + h.pages()[name])
		b.sees("main", text)
	}
	if b.open(h.URL + h.pages()["gaps-tasks"]); !b.has(".timeline .rejected") {
		t.Error("the timeline draws a task that was not done as if it had passed")
	}
}

func (b *tab) has(selector string) bool {
	return testbed.Must(evaluate[bool](b, `document.querySelector(%s) !== null`, selector))(b.t)
}

var namedRoles = []string{"button", "link", "textbox", "combobox", "checkbox", "radio", "image", "heading"}

// outOfReach lists what looks as if it can be clicked, and is neither a stop of the Tab key nor a part or a label of one.
const outOfReach = `[...document.querySelectorAll("body *")].filter(e => {
	const control = e.closest("label")?.control ?? e.closest("a[href], button, summary, input, select, textarea");
	return e.checkVisibility() && (control ? control.tabIndex < 0 || !control.checkVisibility() : getComputedStyle(e).cursor === "pointer");
}).map(e => e.outerHTML.slice(0, 80))`

// look checks the page that is open, and saves pictures of it if those are wanted.
func (b *tab) look(name string) {
	b.t.Helper()
	for _, node := range testbed.Must(chromedp.Call(b.ctx, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{}))(b.t).Nodes {
		if !node.Ignored && slices.Contains(namedRoles, strings.Trim(string(node.Role.Value), `"`)) && (node.Name == nil || string(node.Name.Value) == `""`) {
			b.t.Errorf("%s has a %s with no name", name, node.Role.Value)
		}
	}
	if out := testbed.Must(evaluate[[]string](b, outOfReach))(b.t); len(out) > 0 {
		b.t.Errorf("on %s the keyboard does not reach %q", name, out)
	}
	for _, width := range []int64{360, 1280} {
		b.do(chromedp.EmulateViewport(width, 800))
		if over := testbed.Must(evaluate[int](b, `document.documentElement.scrollWidth - innerWidth`))(b.t); over > 0 {
			b.t.Errorf("%s is %d pixels too wide for %d", name, over, width)
		}
		for _, scheme := range []string{"dark", "light"} {
			if *pictures != "" {
				b.do(chromedp.EmulateViewport(width, min(testbed.Must(evaluate[int64](b, `document.documentElement.scrollHeight`))(b.t), 2000)))
				b.picture(filepath.Join(*pictures, fmt.Sprintf("%s-%d-%s.png", name, width, scheme)), scheme)
			}
		}
	}
}

func (b *tab) picture(path, scheme string) {
	b.t.Helper()
	testbed.Must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"}},
	}))(b.t)
	if err := os.WriteFile(path, testbed.Must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot()))(b.t), 0o600); err != nil {
		b.t.Fatal(err)
	}
}
