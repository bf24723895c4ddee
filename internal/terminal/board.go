package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/roundtable/roundtable/internal/words"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

const (
	frameTime = 100 * time.Millisecond
	// maxNameCells bounds the column of task keys.
	maxNameCells = 24
	// The most lines of a task's rejections, and of the report's draft.
	maxRejections, maxDraftLines = 3, 4
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// board is one picture of a run.
type board struct {
	state *run.State
	// drafts holds the end of what each task's model is writing; the manager's is under "".
	drafts  map[string]string
	elapsed time.Duration
}

// row is the manager or a task.
type row struct {
	mark, name, status string
	// details are lines that go first when the screen is low.
	details []string
}

// lines draws the board in at most width by height cells.
func (b board) lines(width, height int) []string {
	rows, nameCells := b.rows(width), 0
	for _, r := range rows {
		nameCells = min(max(nameCells, ansi.StringWidth(r.name)), maxNameCells)
	}
	var lines []string
	for kept := 1 + maxRejections + maxDraftLines; kept >= 0 && (lines == nil || len(lines) > height); kept-- {
		lines = []string{b.heading()}
		for _, r := range rows {
			name := ansi.Truncate(r.name, nameCells, "…")
			lines = append(lines, "  "+r.mark+" "+strong.Render(name)+strings.Repeat(" ", nameCells-ansi.StringWidth(name)+2)+r.status)
			for _, detail := range r.details[max(0, len(r.details)-kept):] {
				lines = append(lines, "    "+detail)
			}
		}
	}
	if hidden := len(lines) - height + 1; hidden > 1 {
		lines = append(lines[:max(height-1, 0)], faint.Render(fmt.Sprintf("  and %d more", hidden)))
	}
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, width, "…")
	}
	return lines
}

func (b board) spinner() string {
	return accent.Render(string(spinner[int(b.elapsed/frameTime)%len(spinner)]))
}

func (b board) heading() string {
	view, mark := b.state.View(), caution.Render("●")
	switch {
	case view.Status == pb.RunStatus_RUN_STATUS_RUNNING:
		mark = b.spinner()
	case view.Error != nil:
		mark = bad.Render("✗")
	case view.Report.GetQuality() == pb.Quality_QUALITY_ACCEPTED:
		mark = good.Render("✓")
	}
	standing := words.Standing(view)
	return mark + " " + strong.Render(strings.ToUpper(standing[:1])+standing[1:]) +
		faint.Render(" · "+words.Duration(b.elapsed)+" · "+words.Usage(view.Usage)+" · team "+Line(view.Team))
}

func (b board) rows(width int) (rows []row) {
	doing := map[int]string{}
	for _, step := range b.state.Due(0) {
		doing[step.Position] = Line(words.Activity(b.state, step))
	}
	for i, t := range b.state.Tasks {
		r := b.taskRow(t, doing[i+1])
		r.details = append(r.details, b.draft(t.Key(), 1, width)...)
		rows = append(rows, r)
	}
	if doing[0] != "" {
		rows = append(rows, row{b.spinner(), "manager", doing[0], b.draft("", maxDraftLines, width)})
	}
	return rows
}

func (b board) taskRow(t *run.Task, doing string) row {
	r := row{mark: markOf(t.Status()), name: Line(t.Key()), status: words.Phrase(t.Status())}
	switch {
	case doing != "":
		r.mark, r.status = b.spinner(), doing
	case t.Gap != nil:
		r.status = bad.Render("gap: " + Line(words.Spaced(t.Gap.Reason)))
	case t.Accepted != nil && t.Attempts == 0:
		r.status = "kept from the earlier run"
	case t.Accepted != nil:
		facts := slices.DeleteFunc(slices.Clone(b.state.Facts), func(f *pb.Fact) bool { return f.Task != t.Key() })
		r.status += ", " + words.Count(len(facts), "fact")
	}
	if t.Attempts > 1 {
		r.status = caution.Render(fmt.Sprintf("attempt %d", t.Attempts)) + " · " + r.status
	}
	if t.Seat != t.Contract.Seat {
		r.status = caution.Render("now "+Line(t.Seat)) + " · " + r.status
	}
	r.details = []string{faint.Render(Line(t.Contract.Objective))}
	for _, rejection := range t.Rejected[max(0, len(t.Rejected)-maxRejections):] {
		r.details = append(r.details, caution.Render("↺ rejected: ")+Line(words.WhyRejected(rejection.Failures, rejection.Review)))
	}
	return r
}

// draft returns the last lines of what a model is writing.
func (b board) draft(task string, most, width int) []string {
	text := Line(b.drafts[task])
	if text == "" {
		return nil
	}
	const label = "draft │ "
	lines := strings.Split(wrap(text, width-4-ansi.StringWidth(label)), "\n")
	lines = lines[max(0, len(lines)-most):]
	for i, line := range lines {
		lines[i] = faint.Render(label + line)
	}
	return lines
}

var marks = map[pb.TaskStatus]lipgloss.Style{
	pb.TaskStatus_TASK_STATUS_ACCEPTED:         good.SetString("✓"),
	pb.TaskStatus_TASK_STATUS_GAP:              bad.SetString("✗"),
	pb.TaskStatus_TASK_STATUS_RUNNING:          accent.SetString("●"),
	pb.TaskStatus_TASK_STATUS_WAITING_INPUT:    caution.SetString("?"),
	pb.TaskStatus_TASK_STATUS_WAITING_APPROVAL: caution.SetString("?"),
}

func markOf(status pb.TaskStatus) string { return cmp.Or(marks[status].String(), faint.Render("○")) }
