//go:build unix

package clients

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/roundtable/roundtable/internal/mcptest"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testproc"
	"github.com/roundtable/roundtable/pkg/documents/documentstest"
)

// world is a server with its model and its tracker, and the folder in which a client runs.
type world struct {
	*testproc.Server
	tracker *mcptest.Tracker
	dir     string
	// stalled is set once the model has stopped in the middle of a report.
	stalled atomic.Bool
}

func newWorld(t testing.TB, flags ...string) *world {
	w := &world{tracker: mcptest.NewTracker(t), dir: t.TempDir()}
	team := fmt.Sprintf("seats: [{id: alpha, role: Finds facts, tools: [tracker]}]\nmcp_servers: {tracker: {url: %q}}", w.tracker.URL)
	w.Server = testproc.Serve(t, testbed.TeamFile(script.New(t, w.answer), team), nil, append(flags, "--ack-wait", "1s")...)
	return w
}

// answer is the model. Words in the request steer it, as the top of cases.yaml says.
func (w *world) answer(c *script.Call) script.Reply {
	says := func(word string) bool { return strings.Contains(c.Prompt, word) }
	switch {
	case says("BROKEN"):
		return script.Reply{Status: http.StatusUnauthorized, Text: "The key is wrong."}
	case says("VAGUE") && c.Stage == script.Plan && !says("The checkout one."):
		return script.Use("submit_plan", script.Args{"intent": "clarification", "question": "Which outage?"})
	case says("TICKET") && c.Stage == script.Work && c.Turns() == 0:
		reply := script.Use("tracker__create_ticket", script.Args{"title": "First"})
		if says("TICKETS") {
			reply = reply.And(script.Use("tracker__create_ticket", script.Args{"title": "Second"}))
		}
		return reply
	case says("BUSY") && c.Stage == script.Work && c.Turns() < 30:
		var reply script.Reply
		for i := range 100 {
			reply = reply.And(script.Use("calculate", script.Args{"expression": fmt.Sprint(c.Turns(), " + ", i)}))
		}
		return reply
	case says("STALL") && c.Stage == script.Report && !w.stalled.Swap(true):
		return script.Reply{Text: "The checkout service ", Hang: true}
	}
	return script.Good(c)
}

// environment is all that a client's process gets.
func (w *world) environment(server string) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "ROUNDTABLE_SERVER=" + server, "ROUNDTABLE_TOKEN=" + testproc.Token}
}

// write makes files, in the notation of cases.yaml, and returns the content of the regular ones.
func (w *world) write(t testing.TB, files map[string]string) map[string][]byte {
	written := map[string][]byte{}
	for name, text := range files {
		name, text = testbed.Must(url.PathUnescape(name))(t), testbed.Must(url.PathUnescape(text))(t)
		path := filepath.Join(w.dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		var err error
		switch kind, rest, _ := strings.Cut(text, ":"); kind {
		case "link":
			err = os.Symlink(rest, path)
		case "pipe":
			err = syscall.Mkfifo(path, 0o600)
		default:
			written[name] = content(t, name, text)
			err = os.WriteFile(path, written[name], 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return written
}

func content(t testing.TB, name, text string) []byte {
	switch kind, rest, _ := strings.Cut(text, ":"); kind {
	case "":
		return []byte("This is " + strconv.QuoteToASCII(name))
	case "empty":
		return nil
	case "incident":
		return []byte(testbed.Incident)
	case "docx":
		return documentstest.Word(documentstest.Paragraph(rest)).Zip()
	case "utf-16":
		return testbed.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(rest)))(t)
	case "mib":
		size, end, _ := strings.Cut(rest, ":")
		var log []byte
		for n, want := 0, testbed.Must(strconv.Atoi(size))(t)<<20; len(log) < want; n++ {
			log = fmt.Appendf(log, "%09d The gateway took a request, and answered it in time.\n\n", n)
		}
		return append(log, end...)
	}
	return []byte(text)
}
