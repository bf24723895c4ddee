package console

import (
	"flag"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/roundtable/roundtable/internal/mcptest"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
)

var picture = flag.String("picture", "", "save the README's picture in this file")

// TestScreenshot holds the scene at a moment when two tasks are accepted, one of them at its second attempt, and
// the third is being written.
func TestScreenshot(t *testing.T) {
	const draft = "The plan lists three open risks. The most pressing is that five other certificates are renewed by the same job, so I will"
	writing := mcptest.NewGate(t)
	s := newScene(t, func(c *script.Call) script.Reply {
		if *picture != "" { // as long as a model might take, so that the timeline has something to show
			time.Sleep(time.Duration(len(c.Seat)+len(c.Stage)+3*c.Turns()) * 120 * time.Millisecond)
		}
		if c.Seat == "follow-up" && c.Turns() == 1 {
			writing.Pass()
			return script.Reply{Text: draft, Hang: true}
		}
		return play(c)
	})
	b := signIn(t, s.URL, testbed.Token)
	b.do(chromedp.EmulateViewport(1280, 912, chromedp.EmulateScale(1.5)))
	r := s.submit(false, nil)
	writing.Await()
	b.streaming(func() { b.open(s.URL + "/runs/" + r.Id) })
	writing.Open()
	b.sees(".task", "follow-up", draft)
	b.sees(".task", "impact", "Accepted", "$212,000")
	b.sees(".task", "timeline", "Accepted", "Attempt 1 was rejected", "2 attempts")
	if *picture != "" {
		b.picture(*picture, "light")
	}
}
