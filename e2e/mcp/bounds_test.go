//go:build unix

package mcp

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
)

func TestFilesAreReadOnlyWhereTheOperatorAllows(t *testing.T) {
	t.Parallel()
	dir := folder(t, "docs/incident.md", testbed.Incident, "docs/scan.bin", "\x00\x01", "secret.md", "The password is swordfish.")
	docs := filepath.Join(dir, "docs")
	start(t, []string{"ROUNDTABLE_DOCS=" + docs}, "--model", "offline").refuses("ask", args{"question": "Why?", "paths": []string{docs}}, "--allow-docs")

	h := start(t, nil, "--model", "offline", "--allow-docs", docs, "--data", filepath.Join(docs, "data"))
	has(t, fmt.Sprint(h.call("list_teams", nil, "").Folders), docs)
	for _, path := range []string{"../secret.md", filepath.Join(dir, "secret.md"), dir, "data", "data/roundtable.db"} {
		h.refuses("ask", args{"question": "What is the password?", "paths": []string{path}}, "that may be read")
	}
	r := h.call("ask", args{"question": "How long was the checkout service down?", "paths": []string{docs}, "wait_seconds": 600}, "completed")
	if has(t, r.Report, fact); len(r.Unread) != 1 || !strings.HasPrefix(r.Unread[0], "scan.bin: ") {
		t.Errorf("the unread documents are %q", r.Unread)
	}
}

func TestTheCallerChoosesOnlyAmongTheTeamsOnOffer(t *testing.T) {
	t.Parallel()
	m := script.New(t, script.Good)
	file := testbed.TeamFile(m, "")
	teams, data := folder(t, "test.yaml", file, "other.yaml", strings.Replace(file, "name: test", "name: other", 1)), t.TempDir()

	h := start(t, nil, "--teams", teams, "--data", data)
	has(t, fmt.Sprint(h.call("list_teams", nil, "").Teams), "{test false}", "{other false}", "{offline false}")
	h.refuses("ask", args{"question": "Why?"}, "no default team")
	h.refuses("ask", args{"question": "Why?", "team": teamFile(t, m)}, "there is no team")
	other := h.call("ask", args{"question": "Why?", "team": "other", "wait_seconds": 600}, "completed")
	followUp := args{"question": "And then?", "conversation_id": other.ConversationID, "wait_seconds": 600}
	has(t, h.call("ask", followUp, "completed").Team, "other")

	h = start(t, nil, "--teams", teams, "--data", data, "--team", "test")
	if offered := fmt.Sprint(h.call("list_teams", nil, "").Teams); offered != "[{test true}]" {
		t.Errorf("with --team, the offer is %s", offered)
	}
	h.refuses("ask", args{"question": "Why?", "team": "other"}, "the only team is test")
	has(t, h.call("ask", followUp, "completed").Team, "test")
}

func TestABadCallSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	h := start(t, nil, "--model", "offline")
	h.refuses("ask", nil, "question")
	h.refuses("ask", args{"question": " "}, "the question is empty")
	h.refuses("ask", args{"question": "Why?", "wait_seconds": -1}, "wait_seconds")
	h.refuses("ask", args{"question": "Why?", "conversation_id": "nonesuch"}, "conversation")
	h.refuses("ask", args{"question": "Why?", "texts": []args{{"name": "../a.md", "content": "A."}}}, "../a.md")
	h.refuses("ask", args{"question": "Why?", "texts": []args{{"name": "a.md", "content": "A."}, {"name": "a.md", "content": "B."}}}, "a.md")
	h.refuses("get_run", args{"run_id": "../nonesuch"}, "run")
	if runs := h.call("list_runs", nil, "").Runs; len(runs) > 0 {
		t.Errorf("refused calls started %v", runs)
	}
}

func TestABadStartIsAUsageErrorThatKeepsOffStandardOutput(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ env, flags, words string }{
		{"", "", "--model"},
		{"", "--model offline --allow-docs nonesuch", "nonesuch"},
		{"", "--model offline --max-documents 0", "--max-documents must be above zero"},
		{"OTEL_TRACES_EXPORTER=console", "--model offline", "standard output"},
	} {
		cmd := roundtable(t, strings.Fields(c.env), strings.Fields("mcp "+c.flags)...)
		var said strings.Builder
		cmd.Stderr = &said
		if out, err := cmd.Output(); len(out) > 0 || cmd.ProcessState.ExitCode() != 2 {
			t.Errorf("%+v: %v, and printed %q", c, err, out)
		}
		has(t, said.String(), c.words)
	}
}
