package console

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/roundtable/roundtable/internal/mcptest"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// hostile returns text that tries each way to run a script or load an image. The images are on a server that fails
// the test if it is called.
func hostile(t *testing.T) string {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the browser loaded %s", r.URL) }))
	t.Cleanup(elsewhere.Close)
	return strings.ReplaceAll(`</textarea></title>"'><script>window.ran=true</script> <img src=ELSEWHERE/tag onerror="window.ran=true"> `+
		`<a href="javascript:window.ran=true">tag</a> [link](javascript:window.ran=true) ![image](ELSEWHERE/markdown)`, "ELSEWHERE", elsewhere.URL)
}

// inert fails the test unless the page holds hostile text, all of it as text. It looks at the elements, so it does
// not lean on the security policy.
func (b *tab) inert() {
	b.t.Helper()
	b.until(`[...document.querySelectorAll("main, main input")].some(e => (e.value ?? e.textContent).includes("<script>window.ran=true"))`)
	live := testbed.Must(evaluate[[]string](b, `[...document.querySelectorAll("*")].filter(e => window.ran ||
		e.matches("img, iframe, object, embed, script:not([src^='/static/']), a[href]:not([href^='/'], [href^='#'], [href^='?'], [href^='http'])") ||
		e.getAttributeNames().some(name => name.startsWith("on"))).map(e => e.cloneNode().outerHTML)`))(b.t)
	if len(live) > 0 {
		b.t.Errorf("%s has %q", testbed.Must(evaluate[string](b, `location.href`))(b.t), live)
	}
}

func TestHostileTextStaysText(t *testing.T) {
	attack, drafting := hostile(t), mcptest.NewGate(t)
	const name = `<img src=x onerror="window.ran=true"><script>window.ran=true.md`
	var hang atomic.Bool
	s := newScene(t, func(c *script.Call) script.Reply {
		claims := func(quote string) (all []script.Args) {
			for _, e := range c.Evidence() {
				all = append(all, script.Claim(attack, e.Ref, quote))
			}
			return all
		}
		switch {
		case hang.Load():
			drafting.Pass()
			return script.Reply{Text: attack, Hang: true}
		case c.Stage == script.Plan && c.N == 0:
			return script.Use("submit_plan", script.Args{"intent": "clarification", "question": attack})
		case c.Stage == script.Plan:
			return script.Use("submit_plan", script.Args{"intent": "tool_write", "assignments": []script.Args{
				{"seat": "follow-up", "goal": attack, "deliverable": attack, "requirements": []string{attack}}, {"seat": "impact", "goal": attack},
			}})
		case c.Seat == "impact":
			return script.Use("submit_delivery", script.Args{"conclusion": attack, "blocked": attack})
		case c.Stage == script.Work && c.Turns() == 0:
			return script.Use("read_document", script.Args{"path": name}).And(script.Use(ticket, script.Args{"title": "<script>alert(1)</script>\n<img src=y onerror=alert(1)>"}))
		case c.Stage == script.Work && c.Turns() == 1:
			return script.Deliver(attack, claims("Not there: "+attack)...)
		case c.Stage == script.Work:
			return script.Deliver(attack, claims(attack)...)
		case c.Stage == script.CrossReview:
			return script.Use("submit_cross_review", script.Args{"summary": attack, "gaps": []string{attack},
				"conflicts": []script.Args{{"description": attack, "facts": []string{"F1", "F2"}}}})
		case c.Stage == script.Report:
			return script.Reply{Text: attack + " [F1][F2]"}
		case c.Stage == script.Summary:
			return script.Reply{Text: attack}
		}
		return script.Good(c)
	})
	s.tracker.Answer("create_ticket", func(mcptest.Call) (string, error) { return attack, nil })
	b := signIn(t, s.URL, newToken(t, s.Server, "", "<script>window.ran=true</script>", pb.Role_ROLE_ADMIN).Secret)

	b.write("Your question", attack)
	b.attach(file(t, name, attack), file(t, name+".pdf", attack))
	b.sees(".files li", name, "Ready")
	b.sees(".files li", name+".pdf", "Cannot be read")
	b.inert()
	b.press("Start")
	b.sees(".needed", attack)
	b.inert()
	b.write("Your answer", attack)
	b.press("Send the answer")
	b.sees(".approval", "<script>")
	b.inert()
	r := testbed.Must(s.ListRuns(t.Context(), &pb.ListRunsRequest{}))(t).Runs[0]
	b.open(s.URL + "/approvals")
	b.inert()
	b.press("Approve")
	b.sees(".toast", "Approved")
	s.Await(r.Id, pb.RunStatus_RUN_STATUS_COMPLETED)

	run := "/runs/" + r.Id
	for _, path := range []string{
		"/", "/runs", "/runs?by=" + url.QueryEscape(`"><script>window.ran=true</script>`), "/conversations", "/conversations/" + r.ConversationId, "/approvals?show=decided",
		run + "/tasks", run + "/ledger", run + "/activity", run + "/evidence/E2", run + "/retry", run + "/delete",
		"/runs/" + url.PathEscape("<script>window.ran=true</script>"), run,
	} {
		b.open(s.URL + path)
		b.inert()
	}
	b.sees(".answer", "<script>")
	b.sees(".coverage", name)
	for fact, source := range map[string]string{"F1": name, "F2": ticket} {
		b.press(fact)
		b.sees("#panel .passage", source, attack)
		b.inert()
		b.press("Close")
	}

	b.press("More")
	exported := b.download("Report as a web page", ".html")
	hang.Store(true)
	b.press("Follow up")
	b.write("Your follow-up", "And then?")
	b.streaming(func() { b.press("Send") })
	drafting.Open()
	b.sees(".draft", attack)
	b.inert()

	b.open("file://" + exported)
	b.sees(".sources", name, "<script>")
	b.inert()
	for _, asked := range b.asked() {
		if !strings.HasPrefix(asked, s.URL+"/") && !strings.HasPrefix(asked, "file://"+filepath.Dir(exported)) && !strings.HasPrefix(asked, "data:") {
			t.Errorf("the browser asked for %s", asked)
		}
	}
}
