package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/roundtable/roundtable/internal/terminal"
	"github.com/roundtable/roundtable/internal/words"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/report"
)

// outcome is the flags that say what to do with a run that has come to rest.
type outcome struct {
	file                string
	failOnGaps, noInput bool
}

// formats gives the content of --out by its extension.
var formats = map[string]func(*pb.Run) ([]byte, error){
	".md":   func(r *pb.Run) ([]byte, error) { return []byte(terminal.Clean(r.Report.Markdown)), nil },
	".html": report.HTML,
	".json": func(r *pb.Run) ([]byte, error) {
		text, err := encode(r, "  ")
		return []byte(text), err
	},
}

func (o *outcome) addFileFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.file, "out", "", "also write the report to `FILE`, which ends in .md, .html or .json")
}

func (o *outcome) addFlags(cmd *cobra.Command) {
	o.addFileFlag(cmd)
	cmd.Flags().BoolVar(&o.failOnGaps, "fail-on-gaps", false, "exit with 4 if the verdict is \"with gaps\"")
	cmd.Flags().BoolVar(&o.noInput, "no-input", false, "ask nothing on the terminal; exit with 3 if the run waits")
}

func (o *outcome) extension() string { return strings.ToLower(filepath.Ext(o.file)) }

// check finds out before the run that the report can be saved after it.
func (o *outcome) check() error {
	if o.file != "" && formats[o.extension()] == nil {
		return usagef("--out %s: the name must end in .md, .html or .json, which chooses the format", o.file)
	}
	return checkWritable(o.file)
}

// checkWritable leaves a file as it was, or absent. No path is no error.
func checkWritable(path string) error {
	if path == "" {
		return nil
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		defer os.Remove(path)
	} else if errors.Is(err, fs.ErrExist) {
		f, err = os.OpenFile(path, os.O_WRONLY, 0)
	}
	if err != nil {
		return usagef("--out %s cannot be written: %w; name a file in a folder that exists and that you may write to", path, errors.Unwrap(err))
	}
	return f.Close()
}

// carried returns the flags that a command which goes on with the run should repeat.
func (o *outcome) carried() (flags string) {
	if o.file != "" {
		flags += " --out " + shellWord(o.file)
	}
	if o.failOnGaps {
		flags += " --fail-on-gaps"
	}
	return flags
}

// save writes --out. Only JSON can hold a run that has no report.
func (a *app) save(r *pb.Run, o *outcome) error {
	if o.file == "" || r.Report == nil && o.extension() != ".json" {
		return nil
	}
	content, err := formats[o.extension()](r)
	if err = cmp.Or(err, os.WriteFile(o.file, content, 0o666)); err != nil {
		return fmt.Errorf("%w; the report is safe, so save it with\n  %s", err, a.command("runs show", r.Id, "--out FILE"))
	}
	a.err.Say("Wrote %s.", o.file)
	return nil
}

// conclude prints the report of a run at rest, or why there is none, and what the user can do next.
func (a *app) conclude(r *pb.Run, o *outcome) error {
	if a.json {
		if err := printJSON(r); err != nil {
			return err
		}
	} else if r.Report != nil {
		if a.out.Markdown(r.Report.Markdown); a.out.Live {
			a.out.Say("")
		}
	}
	if err := a.save(r, o); err != nil {
		return err
	}
	switch {
	case r.Status == pb.RunStatus_RUN_STATUS_CANCELLED:
		return exitError{exitFailed, fmt.Errorf("the run was cancelled. %s%s", r.Error.GetMessage(), writesOf(r))}
	case r.Error != nil:
		remedy := "Once that is mended:"
		if a.address == "" {
			remedy = "Once that is mended, retry; add --model and --base-url, or --team FILE, if you have changed them:"
		}
		return exitError{exitFailed, fmt.Errorf("the run failed: %s%s\n%s\n  %s", r.Error.Message, writesOf(r), remedy, a.command("runs retry", r.Id+o.carried()))}
	case r.Report == nil:
		a.showWaiting(a.err, r, o.carried())
		return exitError{code: exitWaiting}
	}
	if len(r.Report.Gaps) > 0 {
		a.err.Hint("Redo the gaps:", a.command("runs retry", r.Id))
	}
	a.err.Hint("Follow up:", a.command(`ask "..." --conversation`, r.ConversationId))
	if o.failOnGaps && r.Report.Quality == pb.Quality_QUALITY_WITH_GAPS {
		return exitError{exitGaps, fmt.Errorf("the report has gaps. %s", strings.Join(r.Report.Reasons, " "))}
	}
	return nil
}

// writesOf lists what became of each write of a run that has no report to say so.
func writesOf(r *pb.Run) (list string) {
	for _, action := range r.Actions {
		list += fmt.Sprintf("\n  write %s: %s", terminal.Line(action.Tool), words.Word(action.Status))
	}
	return list
}

// showWaiting prints what a run waits for, and the commands that make it go on.
func (a *app) showWaiting(on *terminal.Screen, r *pb.Run, flags string) {
	var ids []string
	for _, approval := range r.Approvals {
		on.Approval(approval)
		on.Say("")
		ids = append(ids, approval.Id)
	}
	if all := strings.Join(ids, " "); all != "" {
		on.Say("The run waits for a decision. To go on:\n  %s\n  %s",
			a.command("approvals approve", all+flags), a.command("approvals deny", all, `--reason "..."`+flags))
	}
	if r.Question == "" {
		return
	}
	on.Question(r)
	on.Say("\nThe run waits for an answer. To go on:\n  %s", a.command("runs answer", r.Id, `"..."`+flags))
	if r.QuestionTask != "" {
		on.Say("  %s", a.command("runs answer", r.Id, "--accept-gap"+flags))
	}
}
