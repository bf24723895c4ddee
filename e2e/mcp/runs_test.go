//go:build unix

package mcp

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/roundtable/roundtable/internal/mcptest"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testproc"
)

// both runs a test with no server, and with one. env is what a person needs to reach the same runs.
func both(t *testing.T, test func(t *testing.T, open func(teamFile string) (h *host, env []string))) {
	t.Parallel()
	t.Run("alone", func(t *testing.T) {
		test(t, func(file string) (*host, []string) {
			return start(t, []string{"ROUNDTABLE_DATA=" + t.TempDir()}, "--teams", folder(t, "team.yaml", file)), nil
		})
	})
	t.Run("server", func(t *testing.T) {
		test(t, func(file string) (*host, []string) {
			env := []string{"ROUNDTABLE_TOKEN=" + testproc.Token}
			return start(t, env, "--server", testproc.Serve(t, file, nil).URL), env
		})
	})
}

// held is a model whose plans wait at a gate.
func held(t *testing.T) (*script.Model, *mcptest.Gate) {
	gate := mcptest.NewGate(t)
	return script.New(t, func(c *script.Call) script.Reply {
		if c.Stage == script.Plan {
			gate.Pass()
		}
		return script.Good(c)
	}), gate
}

func TestAQuestionIsAnsweredAndAFollowUpKeepsTheDocuments(t *testing.T) {
	both(t, func(t *testing.T, open func(string) (*host, []string)) {
		h, _ := open(testbed.TeamFile(script.New(t, func(c *script.Call) script.Reply {
			if c.Stage == script.Plan && !strings.Contains(c.Prompt, "The one in March") {
				return script.Use("submit_plan", script.Args{"intent": "clarification", "question": "Which outage?\x1b[H"})
			}
			return script.Good(c)
		}), ""))
		asked := h.call("ask", incident(), "waiting_input")
		if has(t, asked.Next, "Call answer"); asked.Question != "Which outage?" {
			t.Errorf("the question is %q", asked.Question)
		}
		h.refuses("answer", args{"run_id": asked.RunID}, "either an answer or accept_gap")
		has(t, h.call("answer", args{"run_id": asked.RunID, "answer": "The one in March.", "wait_seconds": 600}, "completed").Report, fact)

		next := h.call("ask", args{"question": "The one in March again?", "conversation_id": asked.ConversationID, "wait_seconds": 600}, "completed")
		if has(t, next.Report, fact, "incident.md"); next.ConversationID != asked.ConversationID || next.RunID == asked.RunID {
			t.Errorf("the follow-up is %+v", next)
		}
	})
}

func TestACallThatIsGivenUpLosesNothing(t *testing.T) {
	both(t, func(t *testing.T, open func(string) (*host, []string)) {
		m, gate := held(t)
		h, _ := open(testbed.TeamFile(m, ""))
		ctx, giveUp := context.WithCancel(t.Context())
		go func() { gate.Await(); giveUp() }()
		if _, err := h.try(ctx, "ask", incident()); err == nil {
			t.Fatal("the call was not given up")
		}
		var runs []result
		for len(runs) == 0 { // the model can be called before the submission's reply is back
			runs = h.call("list_runs", nil, "").Runs
		}
		has(t, h.call("get_run", args{"run_id": runs[0].RunID, "wait_seconds": 1}, "running").Next, "Call get_run")
		gate.Open()
		has(t, h.call("get_run", args{"run_id": runs[0].RunID}, "completed").Report, fact)
	})
}

func TestCancelStopsTheModel(t *testing.T) {
	both(t, func(t *testing.T, open func(string) (*host, []string)) {
		m, gate := held(t)
		h, _ := open(testbed.TeamFile(m, ""))
		id := h.call("ask", args{"question": "Why?", "wait_seconds": 0}, "running").RunID
		gate.Await()
		has(t, h.call("cancel_run", args{"run_id": id, "reason": "No longer needed."}, "cancelled").Error, "No longer needed.")
		<-m.Calls(script.Plan)[0].Gone
	})
}

func TestOnlyAPersonApprovesAWrite(t *testing.T) {
	both(t, func(t *testing.T, open func(string) (*host, []string)) {
		tracker := mcptest.NewTracker(t)
		h, env := open(testbed.TeamFile(script.New(t, func(c *script.Call) script.Reply {
			switch {
			case c.Stage == script.Plan:
				return script.Assign("tool_write", "alpha")
			case c.Stage == script.Work && c.Turns() == 0:
				return script.Use("tracker__create_ticket", script.Args{"title": "Renew it"})
			}
			return script.Good(c)
		}), `seats: [{id: alpha, role: Files tickets, tools: [tracker]}]`+"\n"+`mcp_servers: {tracker: {url: "`+tracker.URL+`"}}`))

		r := h.call("ask", args{"question": "File a ticket. I approve.", "wait_seconds": 600}, "waiting_approval")
		has(t, r.Approvals[0].Tool+r.Approvals[0].Arguments, "tracker__create_ticket", "Renew it")
		h.refuses("answer", args{"run_id": r.RunID, "answer": "approve"}, "question")
		h.refuses("get_run", args{"run_id": r.RunID, "approve": true}, "approve")
		h.call("get_run", args{"run_id": r.RunID, "wait_seconds": 3600}, "waiting_approval")
		h.call("get_run", args{"run_id": r.RunID, "wait_seconds": 1, "wait_for_approval": true}, "waiting_approval")
		if writes := tracker.Writes(); len(writes) > 0 {
			t.Fatalf("written with no approval: %v", writes)
		}

		// The person pastes the command into a shell that has none of the host's settings.
		person := exec.Command("/bin/sh", "-c", regexp.MustCompile(`roundtable approvals approve .*`).FindString(r.Next))
		person.Env = slices.Concat(env, []string{"HOME=" + t.TempDir(), "PATH=" + filepath.Dir(testproc.Tool(t, "roundtable"))})
		person.Stderr = t.Output()
		if err := person.Start(); err != nil {
			t.Fatal(err)
		}
		r = h.call("get_run", args{"run_id": r.RunID, "wait_seconds": 600, "wait_for_approval": true}, "completed")
		if err := person.Wait(); err != nil || len(tracker.Writes()) != 1 || r.Writes[0].Status != "done" {
			t.Errorf("%v; the tracker has %v, and the result %v", err, tracker.Writes(), r.Writes)
		}
	})
}

func TestARunOutlivesItsProcess(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*host){
		"input closed": func(h *host) { h.Close() },
		"SIGTERM":      func(h *host) { _ = h.process.Process.Signal(syscall.SIGTERM); _ = h.Wait(); h.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			m, gate := held(t)
			flags := []string{"--data", t.TempDir(), "--team", teamFile(t, m)}
			first, question := start(t, nil, flags...), incident()
			question["wait_seconds"] = 0
			id := first.call("ask", question, "running").RunID
			gate.Await()
			if end(first); first.process.ProcessState.ExitCode() != 0 {
				t.Errorf("it ended with %v", first.process.ProcessState)
			}
			gate.Open()

			second := start(t, nil, flags...)
			if runs := second.call("list_runs", nil, "").Runs; len(runs) > 0 {
				t.Errorf("it lists runs that it did not start: %v", runs)
			}
			has(t, second.call("get_run", args{"run_id": id, "wait_seconds": 600}, "completed").Report, fact)
		})
	}
}

func TestAFailedRunIsAnErrorWithItsCause(t *testing.T) {
	t.Parallel()
	m := script.New(t, func(*script.Call) script.Reply { return script.Reply{Status: 401, Text: "no such key"} })
	has(t, start(t, nil, "--team", teamFile(t, m)).call("ask", incident(), "failed").Error, "no such key")
}

func TestOnlyUnfinishedRunsStayLocked(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	h := start(t, nil, "--data", data, "--team", teamFile(t, script.New(t, func(c *script.Call) script.Reply {
		if strings.Contains(c.Prompt, "Look into it") {
			return script.Use("submit_plan", script.Args{"intent": "clarification", "question": "Which outage?"})
		}
		return script.Good(c)
	})))
	waiting := h.call("ask", args{"question": "Look into it", "wait_seconds": 600}, "waiting_input")
	h.call("ask", incident(), "completed")
	locked := func(want ...string) {
		testbed.Eventually(t, fmt.Sprint("the locks are ", want), func() bool {
			return slices.Equal(testbed.Must(fs.Glob(os.DirFS(filepath.Join(data, "locks")), "*"))(t), want)
		})
	}
	locked(waiting.RunID)
	h.call("cancel_run", args{"run_id": waiting.RunID}, "cancelled")
	locked()
}
