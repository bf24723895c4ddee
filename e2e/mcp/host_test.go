//go:build unix

// Package mcp tests `roundtable mcp` as a host uses it: a real process, on standard input and output.
package mcp

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testproc"
)

type args = map[string]any

// result has the fields of every tool's result.
type result struct {
	RunID                                                string `json:"run_id"`
	ConversationID                                       string `json:"conversation_id"`
	Team, Status, Next, Verdict, Report, Question, Error string
	Approvals                                            []struct{ ID, Tool, Arguments string }
	Writes                                               []struct{ Tool, Status string }
	Unread, Folders                                      []string
	Runs                                                 []result
	Teams                                                []struct {
		Name    string
		Default bool
	}
}

// host is a client with its own `roundtable mcp`.
type host struct {
	*sdk.ClientSession
	t       *testing.T
	process *exec.Cmd
}

func roundtable(t *testing.T, env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(testproc.Tool(t, "roundtable"), args...)
	cmd.Env = append([]string{"HOME=" + t.TempDir()}, env...)
	return cmd
}

func start(t *testing.T, env []string, flags ...string) *host {
	t.Helper()
	cmd := roundtable(t, env, append([]string{"mcp"}, flags...)...)
	cmd.Stderr = t.Output()
	session := testbed.Must(sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: cmd}, nil))(t)
	t.Cleanup(func() { session.Close() })
	return &host{session, t, cmd}
}

func (h *host) try(ctx context.Context, tool string, arguments args) (*sdk.CallToolResult, error) {
	return h.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: arguments})
}

// call makes a call that must give a result with that status, which is empty for a list.
func (h *host) call(tool string, arguments args, status string) (r result) {
	h.t.Helper()
	res := testbed.Must(h.try(h.t.Context(), tool, arguments))(h.t)
	if err := json.Unmarshal(testbed.Must(json.Marshal(res.StructuredContent))(h.t), &r); err != nil || r.Status != status || res.IsError != (status == "failed") {
		h.t.Fatalf("%s %v: want the status %q, and got %v: %s", tool, arguments, status, err, textOf(res))
	}
	return r
}

// refuses makes a call that must be turned down with those words.
func (h *host) refuses(tool string, arguments args, words string) {
	h.t.Helper()
	if res := testbed.Must(h.try(h.t.Context(), tool, arguments))(h.t); !res.IsError || !strings.Contains(textOf(res), words) {
		h.t.Errorf("%s %v: want an error with %q, and got: %s", tool, arguments, words, textOf(res))
	}
}

func textOf(res *sdk.CallToolResult) string { return res.Content[0].(*sdk.TextContent).Text }

// folder makes a folder of files, from pairs of a name and a content.
func folder(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func teamFile(t *testing.T, m *script.Model) string {
	return filepath.Join(folder(t, "team.yaml", testbed.TeamFile(m, "")), "team.yaml")
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

const fact = "1 hour and 48 minutes"

// incident is a question with its document as text. The long wait keeps a slow machine from returning early.
func incident() args {
	return args{"question": "How long did it last?", "texts": []args{{"name": "incident.md", "content": testbed.Incident}}, "wait_seconds": 600}
}
