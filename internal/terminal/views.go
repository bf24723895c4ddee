package terminal

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/roundtable/roundtable/internal/words"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// Time is a moment in the local zone, or empty if there is none.
func Time(t *timestamppb.Timestamp) string {
	if t == nil {
		return ""
	}
	return t.AsTime().Local().Format("2006-01-02 15:04")
}

// Table writes rows in columns under a header. On a live screen the last column is cut to fit.
func (s *Screen) Table(header []string, rows [][]string) {
	rows = append([][]string{header}, rows...)
	cells := make([]int, len(header))
	for _, row := range rows {
		for i := range row {
			row[i] = Line(row[i])
			cells[i] = max(cells[i], ansi.StringWidth(row[i]))
		}
	}
	width, _ := s.Size()
	for n, row := range rows {
		var line string
		for i, cell := range row[:len(row)-1] {
			line += cell + strings.Repeat(" ", cells[i]-ansi.StringWidth(cell)+2)
		}
		last := row[len(row)-1]
		if s.Live {
			last = ansi.Truncate(last, max(width-ansi.StringWidth(line), minWidth), "…")
		}
		if line = strings.TrimRight(line+last, " "); n == 0 {
			line = faint.Render(line)
		}
		s.print(line)
	}
}

// Title writes a line in bold, with an aside.
func (s *Screen) Title(title, aside string) {
	if aside != "" {
		aside = "  " + faint.Render(Line(aside))
	}
	s.print(strong.Render(Line(title)) + aside)
}

// Quote writes anyone's text, indented.
func (s *Screen) Quote(text string) {
	s.print(hang("  ", strings.TrimRight(Clean(text), "\n"), s.textWidth()))
}

// Field writes a labelled value, if there is one.
func (s *Screen) Field(label, value string) {
	if value = Line(value); value != "" {
		s.print(hang(faint.Render(fmt.Sprintf("  %-13s ", Line(label))), value, s.textWidth()))
	}
}

// Run writes all about a run but its report: each task with the work that was turned down, and each write.
func (s *Screen) Run(r *pb.Run) {
	s.Title(r.Id, "")
	s.Field("Status", words.Standing(r))
	s.Field("Request", r.Request)
	s.Field("Team", r.Team)
	s.Field("Conversation", r.ConversationId)
	s.Field("Retry of", r.RetryOf)
	s.Field("Submitted", Time(r.CreatedAt)+" by "+r.SubmittedBy)
	if r.EndedAt != nil {
		s.Field("Took", words.Duration(r.EndedAt.AsTime().Sub(r.CreatedAt.AsTime()).Round(time.Millisecond)))
	}
	s.Field("Used", words.Count(int(r.Usage.GetCalls()), "model call")+" · "+words.Usage(r.Usage))
	s.Field("Trace", r.TraceId)
	s.Field("Error", r.Error.GetMessage())
	for _, d := range r.Unread {
		s.Field("Unread", d.Path+": "+d.UnreadReason)
	}
	for _, a := range r.Actions {
		s.Field("Write", a.Tool+": "+words.Phrase(a.Status))
	}
	for _, t := range r.Tasks {
		s.print(fmt.Sprintf("\n%s %s  %s", markOf(t.Status), strong.Render(Line(t.Key)),
			Line(words.Phrase(t.Status)+" · seat "+t.Seat+" · "+words.Count(int(t.Attempts), "attempt"))))
		s.Field("Objective", t.Contract.GetObjective())
		for _, rejection := range t.Rejected {
			s.Field("Rejected", rejection.Seat+": "+words.WhyRejected(rejection.Failures, rejection.Review))
			for _, failure := range rejection.Failures {
				s.Field("", failure.Detail)
			}
		}
		s.Field("Conclusion", t.Conclusion)
	}
}

// Question writes what a run waits to be told.
func (s *Screen) Question(r *pb.Run) {
	s.print(caution.Render("? ") + strong.Render(Line(cmp.Or(r.QuestionTask, "The manager"))+" asks"))
	s.Quote(r.Question)
}

// Approval writes all that a person needs to decide on a call. The arguments are neither cut nor wrapped.
func (s *Screen) Approval(a *pb.Approval) {
	kind, style := "read", caution
	if a.Write {
		kind = "write"
	}
	if a.Risk == pb.Risk_RISK_R4 {
		style = bad
	}
	s.print(style.Render("? ") + strong.Render(words.Visible(Line(a.Tool))) + "  " +
		style.Render(Line(kind+" · "+a.Level+" ("+strings.ToUpper(words.Word(a.Risk))+")")))
	s.Quote(a.Prompt)
	s.Field("Approval", a.Id)
	s.Field("Seat", a.Seat)
	s.Field("Task", a.Task+": "+a.Objective)
	if a.Status == pb.ApprovalStatus_APPROVAL_STATUS_PENDING {
		s.Field("Lapses", Time(a.ExpiresAt))
	} else {
		s.Field("Status", words.Phrase(a.Status)+" "+Time(a.DecidedAt))
		s.Field("Decided by", a.DecidedBy)
		s.Field("Reason", a.Reason)
	}
	for _, w := range a.EarlierWrites {
		s.Field("Earlier write", words.Phrase(w.Status)+": "+words.Visible(w.Arguments))
	}
	s.arguments("Arguments", a.Arguments)
	if a.EditedArguments != "" {
		s.arguments("Edited to", a.EditedArguments)
	}
}

func (s *Screen) arguments(label, arguments string) {
	s.print(faint.Render("  " + label))
	s.print(indent("    ", "    ", words.Exact(arguments)))
}
