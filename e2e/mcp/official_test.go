//go:build unix

package mcp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/roundtable/roundtable/internal/mcptest"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testproc"
)

func TestTheOfficialTypeScriptClientGetsAReportWithProgress(t *testing.T) {
	t.Parallel()
	// The report is held back until the client has heard of the work, so the progress is known to come as it happens.
	heard := make(chan struct{})
	m := script.New(t, func(c *script.Call) script.Reply {
		if c.Stage == script.Report {
			select {
			case <-heard:
			case <-c.Gone:
			}
		}
		return script.Good(c)
	})
	argv := append(mcptest.Client(t), "ask", `{"question": "How long did the outage last?", "paths": ["."], "wait_seconds": 120}`,
		testproc.Tool(t, "roundtable"), "mcp", "--data", t.TempDir(), "--team", teamFile(t, m), "--allow-docs", folder(t, "incident.md", testbed.Incident))
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	var printed strings.Builder
	cmd.Stdout = &printed
	lines := bufio.NewScanner(testbed.Must(cmd.StderrPipe())(t))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for lines.Scan() {
		if t.Log(lines.Text()); strings.HasPrefix(lines.Text(), "run: cross-review") {
			close(heard)
		}
	}
	var got struct {
		Tools    []sdk.Tool
		Progress []sdk.ProgressNotificationParams
		Result   struct{ StructuredContent result }
		Faults   []string
	}
	if err := cmd.Wait(); err != nil || json.Unmarshal([]byte(printed.String()), &got) != nil || len(got.Faults) > 0 {
		t.Fatalf("%v: %s", err, &printed)
	}

	r := got.Result.StructuredContent
	has(t, r.Status+" "+r.Verdict+" "+r.Report, "completed accepted **Verdict: accepted.**", fact, "incident.md")
	var told string
	for i, step := range got.Progress {
		if told += step.Message + "\n"; i > 0 && step.Progress <= got.Progress[i-1].Progress {
			t.Errorf("the progress does not grow: %v", got.Progress)
		}
	}
	has(t, told, "reading documents: 1 of 1", "run: started "+r.RunID, "run: planned 3 tasks", "01:alpha: accepted, 1 fact")

	var tools []string
	for _, tool := range got.Tools {
		if tools = append(tools, fmt.Sprint(tool.Name, " ", tool.Annotations.ReadOnlyHint)); tool.Description == "" || tool.OutputSchema == nil {
			t.Errorf("%s has no description or no output schema", tool.Name)
		}
	}
	// None of these decides an approval.
	if want := []string{"answer false", "ask false", "cancel_run false", "get_run true", "list_runs true", "list_teams true"}; !slices.Equal(tools, want) {
		t.Errorf("the tools, and whether they only read, are %q", tools)
	}
}
