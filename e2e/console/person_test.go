package console

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

const (
	// maxTabs is more presses of Tab than any page of these tests needs.
	maxTabs = 200
	// called is a function that tells whether a control is called something: by its label, or else by its text.
	called = `((e, name) => e.matches("a, button, summary, input, textarea, select") && e.checkVisibility() &&
		(e.ariaLabel ?? (e.labels?.[0] ?? e).innerText).trim().startsWith(name))`
)

// reach presses Tab until the control with a name has the focus. The tests work the console by
// keyboard alone.
func (b *tab) reach(name string) {
	b.t.Helper()
	b.until(`[...document.querySelectorAll("*")].some(e => `+called+`(e, %s))`, name)
	for range maxTabs {
		if testbed.Must(evaluate[bool](b, called+`(document.activeElement, %s)`, name))(b.t) {
			return
		}
		b.do(chromedp.KeyEvent(kb.Tab))
	}
	b.t.Fatalf("the keyboard does not reach %q", name)
}

// press works a link, a button or a fold.
func (b *tab) press(name string) {
	b.t.Helper()
	b.reach(name)
	b.do(chromedp.KeyEvent(kb.Enter))
}

// write puts text in place of what a field holds. If the text ends in Enter, that key is pressed.
func (b *tab) write(name, text string) {
	b.t.Helper()
	b.reach(name)
	testbed.Must(evaluate[bool](b, `(document.activeElement.select(), true)`))(b.t)
	text, enter := strings.CutSuffix(text, kb.Enter)
	testbed.Must(chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text}))(b.t)
	if enter {
		b.do(chromedp.KeyEvent(kb.Enter))
	}
}

// attach chooses files in the picker, which is the browser's own.
func (b *tab) attach(paths ...string) {
	b.t.Helper()
	b.reach("Add files")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file][multiple]"), paths))
}

// download follows a link, and returns the path of the file that it saves.
func (b *tab) download(name, suffix string) (path string) {
	b.t.Helper()
	dir := b.t.TempDir()
	testbed.Must(chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, DownloadPath: dir, BrowserContextID: chromedp.FromContext(b.ctx).BrowserContextID,
	}))(b.t)
	b.press(name)
	testbed.Eventually(b.t, "the file is saved", func() bool {
		saved, _ := filepath.Glob(filepath.Join(dir, "*"+suffix))
		if len(saved) > 0 && len(testbed.Must(os.ReadDir(dir))(b.t)) == 1 {
			path = saved[0]
		}
		return path != ""
	})
	return path
}

// signIn returns the browser of someone who has signed in at a server with a token.
func signIn(t *testing.T, url, token string) *tab {
	t.Helper()
	b := newTab(t)
	b.open(url)
	b.write("Token", token+kb.Enter)
	b.sees("nav", "Runs")
	return b
}

func newToken(t testing.TB, s *testbed.Server, tenant, name string, roles ...pb.Role) *pb.CreateTokenResponse {
	t.Helper()
	return testbed.Must(s.CreateToken(t.Context(), &pb.CreateTokenRequest{Tenant: tenant, Name: name, Roles: roles}))(t)
}

// file writes a file to upload.
func file(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
