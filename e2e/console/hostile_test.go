package console

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/pkg/report"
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
	b.until(`document.body.textContent.includes("<script>window.ran=true</script>")`)
	live := testbed.Must(evaluate[[]string](b, `[...document.querySelectorAll("*")].filter(e => window.ran ||
		e.matches("img, iframe, object, embed, script:not([src^='/static/']), a[href]:not([href^='/'], [href^='#'], [href^='?'], [href^='http'])") ||
		e.getAttributeNames().some(name => name.startsWith("on"))).map(e => e.cloneNode().outerHTML)`))(b.t)
	if len(live) > 0 {
		b.t.Errorf("%s has %q", testbed.Must(evaluate[string](b, `location.href`))(b.t), live)
	}
}

func TestExportedReportIsInert(t *testing.T) {
	attack := hostile(t)
	s, _ := testbed.Scripted(t, "", "", script.Good)
	file := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(file, testbed.Must(report.HTML(s.Ask(attack)))(t), 0o600); err != nil {
		t.Fatal(err)
	}
	b := newTab(t)
	b.open("file://" + file)
	b.sees(".sources", "F1")
	b.inert()
	b.lacks("Verdict: with gaps")
	if asked := b.asked(); len(asked) != 1 {
		t.Errorf("the browser asked for %q", asked)
	}
}
