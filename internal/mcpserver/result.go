package mcpserver

import (
	"strings"

	"github.com/roundtable/roundtable/internal/terminal"
	"github.com/roundtable/roundtable/internal/words"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// runResult is a run as its caller needs it. Like the report, it holds no work that was turned down.
type runResult struct {
	RunID          string     `json:"run_id"`
	ConversationID string     `json:"conversation_id" jsonschema:"Pass it to ask for a follow-up."`
	Team           string     `json:"team"`
	Status         string     `json:"status" jsonschema:"running, waiting_input, waiting_approval, completed, failed or cancelled."`
	Next           string     `json:"next" jsonschema:"What to do now."`
	Verdict        string     `json:"verdict,omitempty" jsonschema:"accepted, with_caveats, with_gaps (the work fell short) or unverified (no evidence stands behind it)."`
	Reasons        []string   `json:"reasons,omitempty" jsonschema:"Why the verdict is less than accepted."`
	Report         string     `json:"report,omitempty" jsonschema:"Markdown: the verdict, the answer with its citations, the gaps and the quoted sources."`
	Question       string     `json:"question,omitempty" jsonschema:"What the team needs to know."`
	QuestionTask   string     `json:"question_task,omitempty" jsonschema:"The task that asks, if it is not the manager."`
	Approvals      []approval `json:"approvals,omitempty" jsonschema:"Tool calls that wait for a person."`
	Writes         []write    `json:"writes,omitempty" jsonschema:"Each write that the team asked for, and what became of it."`
	Tasks          []task     `json:"tasks,omitempty"`
	Unread         []string   `json:"unread,omitempty" jsonschema:"Documents that could not be read, and why."`
	Error          string     `json:"error,omitempty" jsonschema:"Why the run ended with no report."`
	Tokens         int64      `json:"tokens" jsonschema:"Model tokens used so far, in and out."`
}

type approval struct {
	ID        string `json:"id"`
	Tool      string `json:"tool"`
	Level     string `json:"level" jsonschema:"safe, guarded or dangerous."`
	Arguments string `json:"arguments" jsonschema:"The exact arguments, as JSON."`
}

type write struct {
	Tool   string `json:"tool"`
	Status string `json:"status" jsonschema:"pending, done, failed, denied, lapsed, not_run, or unknown if it may or may not have happened."`
}

type task struct {
	Key       string `json:"key"`
	Objective string `json:"objective"`
	Status    string `json:"status"`
}

// result cleans text as the command line does, since a host may well print it on a terminal.
func (s *server) result(r *pb.Run) *runResult {
	out := &runResult{
		RunID: r.Id, ConversationID: r.ConversationId, Team: r.Team, Status: words.Word(r.Status), Next: s.next(r),
		Question: terminal.Clean(r.Question), QuestionTask: r.QuestionTask, Error: terminal.Clean(r.Error.GetMessage()),
		Tokens: r.Usage.GetInputTokens() + r.Usage.GetOutputTokens(),
	}
	if report := r.Report; report != nil {
		out.Verdict, out.Report = words.Word(report.Quality), terminal.Clean(report.Markdown)
		for _, reason := range report.Reasons {
			out.Reasons = append(out.Reasons, terminal.Line(reason))
		}
	}
	for _, a := range r.Approvals {
		out.Approvals = append(out.Approvals, approval{a.Id, terminal.Line(a.Tool), a.Level, words.Visible(a.Arguments)})
	}
	for _, a := range r.Actions {
		out.Writes = append(out.Writes, write{terminal.Line(a.Tool), words.Word(a.Status)})
	}
	for _, t := range r.Tasks {
		out.Tasks = append(out.Tasks, task{t.Key, terminal.Line(t.Contract.GetObjective()), words.Word(t.Status)})
	}
	for _, d := range r.Unread {
		out.Unread = append(out.Unread, terminal.Line(d.Path+": "+d.UnreadReason))
	}
	return out
}

func (s *server) next(r *pb.Run) string {
	switch {
	case r.Report != nil:
		return "Pass the verdict and any gaps on with the answer. To follow up, call ask with the conversation_id."
	case r.Status == pb.RunStatus_RUN_STATUS_FAILED:
		return "Tell your user the error. Once its cause is mended, call ask again."
	case r.EndedAt != nil:
		return "Nothing: the run has ended."
	}
	var steps []string
	if r.Question != "" {
		steps = append(steps, "Call answer with the answer to the question.")
	}
	if len(r.Approvals) > 0 {
		var ids []string
		for _, a := range r.Approvals {
			ids = append(ids, a.Id)
		}
		steps = append(steps, "A person must decide on the calls in approvals. You must not decide for them, by any means. "+
			"Show your user the calls, and these commands for them to run:\n  "+s.Command("approvals list", r.Id)+
			"\n  "+s.Command("approvals approve", strings.Join(ids, " "))+"\n  "+s.Command("approvals deny", strings.Join(ids, " "))+
			"\nThen call get_run with wait_for_approval.")
	} else if r.Status == pb.RunStatus_RUN_STATUS_RUNNING {
		steps = append(steps, "The team is still working. Call get_run to wait for it.")
	}
	return strings.Join(steps, "\n")
}
