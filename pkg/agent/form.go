package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/worker"
)

// Form is a submit_* tool whose arguments decode into T.
type Form[T any] struct {
	model.Tool
}

// NewForm reads a form's JSON Schema from the file prompts/NAME.json.
func NewForm[T any](files fs.FS, name string) Form[T] {
	schema, _ := fs.ReadFile(files, "prompts/"+name+".json") // MustTool refuses an empty one
	return Form[T]{model.MustTool(name, schema)}
}

// Call returns the reply's first call of the form, or nil.
func (f Form[T]) Call(reply *pb.ModelReply) *pb.ToolCall {
	if i := slices.IndexFunc(reply.Calls, func(c *pb.ToolCall) bool { return c.Tool == f.Name }); i >= 0 {
		return reply.Calls[i]
	}
	return nil
}

// Read decodes a reply's call of the form, or else a JSON object in its text. The error is worded for the model.
func (f Form[T]) Read(reply *pb.ModelReply) (*T, error) {
	if call := f.Call(reply); call != nil {
		return model.Decode[T](call.Arguments)
	}
	if len(reply.Calls) > 0 {
		return nil, fmt.Errorf("the reply has no call of %s", f.Name)
	}
	object, err := soleObject(reply.Text)
	if err != nil {
		return nil, fmt.Errorf("the reply has no call of %s, and its text %w", f.Name, err)
	}
	// Models that cannot call tools often write the whole call out. Llama's word for the arguments is parameters.
	var written struct {
		Name       string         `json:"name"`
		Arguments  jsontext.Value `json:"arguments"`
		Parameters jsontext.Value `json:"parameters"`
	}
	if json.Unmarshal(object, &written) == nil && written.Name == f.Name {
		return model.Decode[T](cmp.Or(string(written.Arguments), string(written.Parameters)))
	}
	return model.Decode[T](string(object))
}

var (
	objectStart = regexp.MustCompile(`\{\s*"`)
	emptyReply  = regexp.MustCompile("^\\s*(```(json)?)?\\s*\\{\\s*\\}\\s*(```)?\\s*$")
)

// soleObject returns the JSON object in a text. Empty braces amid prose are none. Of two that differ, either may be one
// that the model only quotes.
func soleObject(text string) (jsontext.Value, error) {
	if emptyReply.MatchString(text) {
		return jsontext.Value("{}"), nil
	}
	start := strings.IndexByte(text, '{')
	if start < 0 {
		return nil, errors.New("holds no JSON object")
	}
	object, err := jsontext.NewDecoder(strings.NewReader(text[start:])).ReadValue()
	switch {
	case err != nil:
		return nil, fmt.Errorf("is not valid JSON: %w", err)
	case !objectStart.Match(object):
		return nil, errors.New("holds no JSON object")
	case objectStart.MatchString(strings.ReplaceAll(text, string(object), "")):
		return nil, errors.New("holds more than one JSON object")
	}
	return object, nil
}

// offer adds the form to a prompt, and the repair turn if a reply has been refused.
func (f Form[T]) offer(prompt Prompt, refused *pb.ReplyRefused) Prompt {
	return func(budget int) *model.Request {
		tool := model.Request{Tools: []model.Tool{f.Tool}}
		room := budget - tool.Tokens()
		var repair []Turn
		if refused != nil {
			repair, room = []Turn{Repair(refused, f.Name)}, room*7/8
		}
		req := prompt(room)
		req.Tools = tool.Tools
		return Continue(req, repair, budget)
	}
}

// MustSubmit is for a last turn, which small models spend on one more read, and for the turn after one that gave
// nothing, which they repeat. Where the server can, it holds the reply to the form, which is the request's last tool.
func MustSubmit(req *model.Request) { req.Repair = req.Tools[len(req.Tools)-1].Name }

// Stage is a turn of the manager that needs structure.
type Stage[T any] struct {
	Form   Form[T]
	Prompt Prompt
	// Accept returns the outcome of a submission, or its faults, worded for the model.
	Accept func(*T) (worker.Outcome, error)
	// Invalid is the outcome if the reply is still invalid after its repair.
	Invalid worker.Outcome
	// Missed is the outcome if there is no reply.
	Missed func(*Missed) worker.Outcome
}

// Submit makes the stage's turn, or its repair turn if the last reply was refused.
func Submit[T any](ctx context.Context, a *Agent, job *worker.Job, stage Stage[T]) (worker.Outcome, error) {
	thread := job.Thread()
	reply, err := a.Ask(ctx, job, job.Team.Manager.Model, stage.Form.offer(stage.Prompt, thread.Refused))
	if missed, ok := errors.AsType[*Missed](err); ok {
		return stage.Missed(missed), nil
	} else if err != nil {
		return nil, err
	}
	var outcome worker.Outcome
	submitted, faults := stage.Form.Read(reply)
	if faults == nil {
		outcome, faults = stage.Accept(submitted)
	}
	switch {
	case faults == nil:
	case job.State.MayRepair(thread):
		outcome = func(h *run.Holder) { h.RefuseReply(reply, faults.Error()) }
	default:
		outcome = stage.Invalid
	}
	return outcome, nil
}
