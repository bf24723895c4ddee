//go:build unix && dist

package dist

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/roundtable/roundtable/internal/ports"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testproc"
	"github.com/roundtable/roundtable/pkg/documents/documentstest"
)

const question = "How long was the checkout service down, and which vendor ran the gateway?"

// use tries all that the program must carry in itself: its version, prompts, PDF reader, templates and console.
func use(t *testing.T, program string) {
	home := t.TempDir()
	docs, data := filepath.Join(home, "docs"), filepath.Join(home, "data")
	if err := errors.Join(
		os.Mkdir(docs, 0o700),
		os.WriteFile(filepath.Join(docs, "incident.md"), []byte(testbed.Incident), 0o600),
		os.WriteFile(filepath.Join(docs, "vendor.pdf"), documentstest.PDF(documentstest.At(72, 700, "The vendor Quillpay ran the gateway of the checkout service.")), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	run := func(args string) string {
		return sh(t, home, `env -i HOME="$PWD" "$PROGRAM" --data data `+args, "PROGRAM="+program)
	}
	has(t, run("version"), "roundtable "+tag+" (")
	has(t, run("ask '"+question+"' --docs docs --model offline"), "**Verdict: accepted.**", "1 hour and 48 minutes", "Quillpay")
	run("init --dir teams")

	address := fmt.Sprint("127.0.0.1:", ports.Free())
	server := testproc.Start(t, "bash", []string{"-c", `cd "$0" && exec "$@"`, home, program, "serve", "--listen", address, "--data", data, "--teams", "teams"},
		nil, "http://"+address+"/readyz")
	browser := &http.Client{Jar: testbed.Must(cookiejar.New(nil))(t)}
	get := func(url string) string {
		res := testbed.Must(browser.Get(url))(t) //nolint:bodyclose // it is closed below
		defer res.Body.Close()
		if res.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s", url, res.Status)
		}
		return string(testbed.Must(io.ReadAll(res.Body))(t))
	}
	find := func(pattern, text string) string {
		found := regexp.MustCompile(pattern).FindString(text)
		if found == "" {
			t.Fatalf("nothing matches %s in:\n%s", pattern, text)
		}
		return found
	}
	// The link is printed just after the server becomes ready.
	testbed.Eventually(t, "the link is printed", func() bool { return strings.Contains(server.Log(), "Admin token:") })
	front := get(find(`http://\S+/signin\S+`, server.Log()))
	has(t, get("http://"+address+find(`/static/[^"]+\.css`, front)), "{")
	has(t, get("http://"+address+find(`/runs/run_\w+`, get("http://"+address+"/runs"))), question, "1 hour and 48 minutes")
	if code := server.Stop(); code != 0 {
		t.Errorf("serve ended with %d", code)
	}
}
