package learning

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testproc"
)

func TestTheCommandLine(t *testing.T) {
	binary := testproc.Tool(t, "roundtable")
	both(t, func(t *testing.T, r *rig) {
		dir := t.TempDir()
		// says runs `roundtable learning`, and wants an exit code and a match for each pattern.
		says := func(code int, args string, patterns ...string) {
			t.Helper()
			cmd := exec.CommandContext(t.Context(), binary, append([]string{"learning"}, strings.Fields(args)...)...)
			cmd.Dir, cmd.Env = dir, []string{"ROUNDTABLE_SERVER=" + r.URL, "ROUNDTABLE_TOKEN=" + testbed.Token, "TZ=UTC"}
			out, _ := cmd.CombinedOutput()
			t.Logf("%s\n%s", args, out)
			equal(t, "the exit code of "+args, cmd.ProcessState.ExitCode(), code)
			for _, pattern := range patterns {
				equal(t, args+" matches "+pattern, regexp.MustCompile(pattern).Match(out), true)
			}
			holds(t, args, string(out), "\u202e", false)
		}
		says(0, "overview", "Learning is off", "idle=5m0s interval=1h0m0s daily-attempts=3 timeout=2m0s")
		says(0, "skills", "Learning is off", "There are no skills")
		says(2, "enable --idle soon", "--idle")
		says(2, "enable --batch-size 0", "batch_size must be from 1")
		says(0, "enable --idle 90s --interval 0s --max-failures 1", "Learning is on", "idle=1m30s interval=0s")
		says(0, "settings --idle 1s --json", `"enabled": true`, `"idle": "1s"`, `"maxFailures": 1`)

		r.learn(creating(skill, method+"\u202e"))
		r.learn(revising("revise", 1, "Copy whole sentences."))
		r.learn(script.Args{"action": "persona", "persona": script.Args{"tone": "Dry."}})
		r.learn(script.Args{"action": "shrug"})
		says(0, "overview", `wait for an admin: 1`, `user:admin +0 +0 +3 +1 +0 +1 +1/2 \(50%\)`, skill+` +2 +active +3 +3/3 \(100%\)`,
			`4 +2030-03-08 08:00 +failed +1 +set aside 1 +invalid_lesson`, `revise `+skill+` v2 +Quotes kept failing`)
		says(0, "reviews --audience user:admin --limit 1 --json", `"number": 4`)
		says(0, "requeue user:admin", "pending again: 1")
		says(0, "show "+skill, `(?s)Version 2.*review 2: Quotes kept failing.*rests on +run_.*2/2.*Version 1.*1/1.*`+method+`\\u202e`)
		says(1, "retire "+skill+" --expected-version 1", "at version 2, not 1")
		says(0, "protect "+skill, "version 2: active, protected")
		says(0, "unprotect "+skill+" --audience user:admin", `version 2: active\.`)
		says(0, "rollback "+skill+" --reason worse", `version 3: active`)
		says(0, "show "+skill, `brings back +version 1`, `by admin: worse`)
		says(0, "retire "+skill, "retired")
		says(0, "restore "+skill, "active")
		says(0, "skills --json", `"acceptanceRate": 1`)

		says(0, "persona show", `(?s)version 0.*Change 1 would make it.*tone +Dry\..*persona approve 1`)
		says(2, "persona approve first", "not the number of a change")
		says(0, "persona approve 1", "approved. The persona is at version 1")
		says(1, "persona reject 1", "already approved")
		for name, content := range map[string]string{"good.json": `{"working_style": ["Ask first."]}`, "bad.json": `{"mood": "fine"}`} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		says(2, "persona set bad.json", `unknown field "mood"`)
		says(0, "persona set good.json", "version 2")
		says(0, "persona show", `working_style +Ask first\.`)
		says(0, "persona rollback", "version 3")
		says(0, "persona show", `tone +Dry\.`)
		says(0, "disable", "Learning is off")
	})
}
