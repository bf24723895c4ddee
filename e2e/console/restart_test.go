//go:build unix

package console

import (
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/roundtable/roundtable/internal/mcptest"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testproc"
)

func TestLinkSignsInAndTheBoardOutlivesTheServer(t *testing.T) {
	var restarted atomic.Bool
	drafting, afterRestart := mcptest.NewGate(t), mcptest.NewGate(t)
	model := script.New(t, func(c *script.Call) script.Reply {
		if c.Seat == "beta" && !restarted.Load() {
			drafting.Pass()
			return script.Reply{Text: "So far it seems that", Hang: true}
		} else if c.Seat == "beta" {
			afterRestart.Pass()
		}
		return script.Good(c)
	})
	s := testproc.Serve(t, testbed.TeamFile(model, ""), nil, "--ack-wait", "1s", "--sweep-interval", "500ms")
	var link string
	testbed.Eventually(t, "serve prints a link", func() bool {
		link = regexp.MustCompile(`http://\S+/signin\S+`).FindString(s.Log())
		return link != ""
	})
	b, late := newTab(t), newTab(t)
	b.open(link)
	b.until(`location.href === %s`, s.URL+"/")
	late.open(link)
	late.sees(".signin", "That link has been used")
	if strings.Contains(s.Log(), testproc.Token) {
		t.Error("the log holds the token")
	}

	b.write("Your question", "Why was checkout down?")
	b.attach(file(t, "incident.md", testbed.Incident))
	b.streaming(func() { b.press("Start") })
	b.sees(".task", "alpha", "Accepted")
	here := testbed.Must(evaluate[string](b, `location.href`))(t)
	b.streaming(func() { b.open(here) })
	b.sees(".task", "alpha", "Accepted")
	drafting.Open()
	b.sees(".task", "beta", "Draft, not checked yet", "So far it seems that")
	testbed.Must(evaluate[bool](b, `window.neverReloaded = true`))(t)

	s.Kill()
	b.sees("#away", "The server is not answering")
	restarted.Store(true)
	b.streaming(s.Restart)
	b.until(`document.querySelector("#away").hidden && !document.body.innerText.includes("So far it seems")`)
	afterRestart.Open()
	b.sees(".verdict", "Accepted")
	b.until(`window.neverReloaded && !document.querySelector("[data-live]")`)
}
