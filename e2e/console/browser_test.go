// Package console tests the web console in headless Chromium, against the running product. Only the model is scripted.
package console

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
)

const actionTimeout = time.Minute

var closeBrowser = func() {}

// browser is started once. Each test has a profile of its own in it.
var browser = sync.OnceValues(func() (context.Context, error) {
	allocator, release := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"), chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("hide-scrollbars", true))...)
	ctx, stop := chromedp.NewContext(allocator)
	closeBrowser = func() { stop(); release() }
	return ctx, chromedp.Do(ctx)
})

func TestMain(m *testing.M) {
	code := m.Run()
	closeBrowser()
	testdb.Stop()
	os.Exit(code)
}

// tab is one person's browser. The test fails if a script throws, or a page goes against its own security policy.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu               sync.Mutex
	requests, faults []string
	// streams counts the live streams that the server has taken.
	streams int
}

func newTab(t *testing.T) *tab {
	t.Helper()
	if _, err := exec.LookPath("chromium"); err != nil {
		t.Skip("chromium is not on the PATH")
	}
	b := &tab{t: t}
	ctx, stop := chromedp.NewContext(testbed.Must(browser())(t), chromedp.WithNewBrowserContext(), chromedp.WithListener(b.hear))
	b.ctx = ctx
	t.Cleanup(func() {
		if t.Failed() {
			shown, _ := evaluate[string](b, `location.href + "\n" + document.body.innerText`)
			t.Log("the page shows:", shown)
		}
		stop()
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, fault := range b.faults {
			t.Error("the browser reports:", fault)
		}
	})
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(1280, 900)); err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *tab) hear(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		b.requests = append(b.requests, e.Request.URL)
	case *network.EventResponseReceived:
		if e.Response.MimeType == "text/event-stream" {
			b.streams++
		}
	case *runtime.EventExceptionThrown:
		b.faults = append(b.faults, fmt.Sprint(e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
	case *log.EventEntryAdded:
		if e.Entry.Source == "security" {
			b.faults = append(b.faults, e.Entry.Text)
		}
	}
}

// asked returns every address that the browser has asked for.
func (b *tab) asked() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.requests)
}

// streaming does something, and waits until the page has a new live stream. A draft from before that is not seen.
func (b *tab) streaming(after func()) {
	b.t.Helper()
	count := func() int {
		b.mu.Lock()
		defer b.mu.Unlock()
		return b.streams
	}
	before := count()
	after()
	testbed.Eventually(b.t, "the page follows the run", func() bool { return count() > before })
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, actionTimeout)
	defer cancel()
	if err := chromedp.Do(ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) open(url string) {
	b.t.Helper()
	b.do(chromedp.Navigate(url))
}

// evaluate runs an expression in the page. Each %s in it stands for an argument, as JSON.
func evaluate[T any](b *tab, expression string, args ...any) (T, error) {
	for i, arg := range args {
		args[i] = testbed.Must(json.Marshal(arg))(b.t)
	}
	ctx, cancel := context.WithTimeout(b.ctx, actionTimeout)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T](fmt.Sprintf(expression, args...)))
}

// until waits for an expression to be true of a page that has loaded and is sending no form, across any navigation.
func (b *tab) until(expression string, args ...any) {
	b.t.Helper()
	testbed.Eventually(b.t, fmt.Sprint(expression, args), func() bool {
		holds, err := evaluate[bool](b, `document.readyState === "complete" && !document.querySelector(".sending") && !!(`+expression+`)`, slices.Clone(args)...)
		return err == nil && holds
	})
}

// sees waits until some element that matches a selector is shown with all of the texts.
func (b *tab) sees(selector string, texts ...string) {
	b.t.Helper()
	b.until(`[...document.querySelectorAll(%s)].some(e => e.checkVisibility() && %s.every(text => e.innerText.includes(text)))`,
		selector, append([]string{}, texts...))
}

// lacks fails the test if the page shows a text.
func (b *tab) lacks(text string) {
	b.t.Helper()
	if strings.Contains(testbed.Must(evaluate[string](b, `document.body.innerText`))(b.t), text) {
		b.t.Errorf("the page shows %q", text)
	}
}
