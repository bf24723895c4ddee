//go:build unix

package clients

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/roundtable/roundtable/internal/testbed"
)

func TestTheExamplesCompleteARunWithAnApproval(t *testing.T) {
	t.Parallel()
	for _, l := range languages {
		if l.example == "" {
			continue
		}
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			cmd, w := l.command(t, l.example, "VAGUE TICKET", "docs"), newWorld(t)
			w.write(t, map[string]string{"docs/incident.md": "incident"})
			cmd.Dir, cmd.Env, cmd.Stderr = w.dir, w.environment(w.URL), os.Stderr
			in, out := testbed.Must(cmd.StdinPipe())(t), bufio.NewReader(testbed.Must(cmd.StdoutPipe())(t))
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithTimeout(t.Context(), hung)
			defer cancel()
			context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })

			for _, turn := range [][2]string{{"Which outage?", "The checkout one."}, {`tracker__create_ticket with {"title":"First"}? [y/N]`, "y"}} {
				for shown := ""; !strings.Contains(shown, turn[0]); {
					shown += testbed.Must(out.ReadString(' '))(t)
				}
				fmt.Fprintln(in, turn[1])
			}
			in.Close()
			report := string(testbed.Must(io.ReadAll(out))(t))
			if err := cmd.Wait(); err != nil || !strings.Contains(report, "recorded this as change 1") || len(w.tracker.Writes()) != 1 {
				t.Errorf("it ended with %v, after the writes %v:\n%s", err, w.tracker.Writes(), report)
			}
		})
	}
}
