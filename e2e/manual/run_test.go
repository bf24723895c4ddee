//go:build unix

package manual

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/roundtable/roundtable/internal/mcptest"
	"github.com/roundtable/roundtable/internal/ports"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/shareddata"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
	"github.com/roundtable/roundtable/internal/testnats"
	"github.com/roundtable/roundtable/internal/testproc"
)

//go:embed reader.sh
var reader string

// TestTheCommandsRun follows each page from top to bottom in one shell, as a new user. Every command must succeed.
func TestTheCommandsRun(t *testing.T) {
	t.Parallel()
	for _, p := range pages(t) {
		commands := slices.DeleteFunc(p.commands(t), func(command string) bool { return omitted(p, command) })
		if len(commands) == 0 {
			continue
		}
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			lines := []string{reader}
			for _, command := range commands {
				lines = append(lines, "echo '$ "+strings.ReplaceAll(command, "'", `'\''`)+"'", d.fill(p, command))
			}
			d.run(strings.Join(append(lines, "stop_server"), "\n"))
		})
	}
}

// desk is a reader's folder, and what stands for the services that pages expect to find.
type desk struct {
	t                 *testing.T
	dir, model, serve string
	env               []string
}

func newDesk(t *testing.T) *desk {
	for _, program := range []string{"curl", "jq", "make", "openssl"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	m := script.New(t, func(c *script.Call) script.Reply {
		switch {
		case slices.Contains(c.Tools, "report_ready"): // doctor's call
			return script.Use("report_ready", script.Args{"ready": true})
		case slices.Contains(c.Tools, "tracker__purge_tickets") && c.Turns() == 0:
			return script.Use("tracker__purge_tickets", script.Args{})
		}
		return script.Good(c)
	})
	d := &desk{t: t, dir: t.TempDir(), model: m.URL, serve: fmt.Sprint("127.0.0.1:", ports.Free())}
	writers := filepath.Join(t.TempDir(), "writers.yaml")
	d.check(os.WriteFile(writers, []byte(testbed.TeamFile(m,
		"seats: [{id: alpha, role: Writes, tools: [tracker]}]\nmcp_servers: {tracker: {url: '"+mcptest.NewTracker(t).URL+"'}}")), 0o600))
	d.env = []string{
		"HOME=" + t.TempDir(), "PATH=" + filepath.Dir(testproc.Tool(t, "roundtable")) + ":" + os.Getenv("PATH"),
		"ROUNDTABLE_LISTEN=" + d.serve, "MODEL=" + m.URL, "WRITERS=" + writers,
	}
	for _, name := range []string{"examples/documents", "reports", "incident"} {
		d.check(os.CopyFS(filepath.Join(d.dir, name), os.DirFS(root+"/examples/documents")))
	}
	for _, name := range []string{"Makefile", "clients"} {
		d.link(filepath.Join(root, name))
	}
	return d
}

func (d *desk) check(err error) {
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *desk) link(path string) {
	d.check(os.Symlink(testbed.Must(filepath.Abs(path))(d.t), filepath.Join(d.dir, filepath.Base(path))))
}

// fill puts real things where a command has placeholders, usual addresses, or files of the reader's own.
func (d *desk) fill(p page, command string) string {
	replace := func(pattern string, with func() string) {
		command = regexp.MustCompile(pattern).ReplaceAllStringFunc(command, func(string) string { return with() })
	}
	for pattern, with := range map[string]string{
		`--model ollama/qwen3`:      "--model ollama/qwen3 --base-url " + d.model,
		`http://localhost:11434/v1`: d.model,
		`127\.0\.0\.1:7420`:         d.serve,
		` RUN\b`:                    ` "$(latest id)"`,
		` CONVERSATION\b`:           ` "$(latest conversationId)"`,
		` APPROVAL\b(\.\.\.)?`:      ` "$(approval)"`,
	} {
		replace(pattern, func() string { return with })
	}
	replace(`127\.0\.0\.1:4222`, func() string { return fmt.Sprint("127.0.0.1:", ports.Free()) })
	replace(`--database-url URL`, func() string { return "--database-url '" + testdb.URL(d.t) + "'" })
	replace(`--nats-url URL`, func() string { return "--nats-url " + testnats.Start(d.t).URL })
	replace(`xquad\.en\.json`, func() string { return testbed.Must(filepath.Abs(shareddata.Path(d.t, "xquad", "xquad.en.json")))(d.t) })
	if strings.Contains(command, "questions.yaml") {
		d.check(os.WriteFile(filepath.Join(d.dir, "questions.yaml"), []byte(p.blocks("yaml")[0]), 0o600))
	}
	return command
}

func (d *desk) run(commands string) {
	ctx, cancel := context.WithTimeout(d.t.Context(), 5*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-c", commands)
	shell.Dir, shell.Env, shell.SysProcAttr = d.dir, d.env, &syscall.SysProcAttr{Setpgid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	if out, err := shell.CombinedOutput(); err != nil {
		d.t.Errorf("%v\n…%s", errors.Join(err, ctx.Err()), out[max(0, len(out)-4000):])
	}
}
