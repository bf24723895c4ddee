package agent

import (
	"fmt"
	"slices"
	"strings"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/run"
)

// Turn is a reply of the model and what came back to it.
type Turn struct {
	// Reply is nil if there was none.
	Reply *pb.ModelReply
	// Results holds one for each call of the reply, in order, or else a single one from the user.
	Results []Result
	// repairs names the form, if the results ask for a repair.
	repairs string
}

// Result is an answer to the model. Short stands in for Text in an old turn when the window is full.
type Result struct {
	Text, Short string
}

// Answer is a turn in which one text answers all of a reply.
func Answer(reply *pb.ModelReply, text string) Turn {
	return Turn{Reply: reply, Results: slices.Repeat([]Result{{text, Clip(text, 60)}}, max(1, len(reply.GetCalls())))}
}

// Repair is a turn that tells the model what was wrong with its reply.
func Repair(refused *pb.ReplyRefused, form string) Turn {
	turn := Answer(refused.Reply, "That reply was not valid:\n"+refused.Errors+"\nCall "+form+" with this mended.")
	turn.repairs = form
	return turn
}

// AddToolEvent adds to a transcript a turn that asks for tools, or the outcome of one of its calls.
func AddToolEvent(turns []Turn, s *run.State, e *pb.Event) []Turn {
	if taken := e.GetTurnTaken(); taken != nil {
		return append(turns, Turn{Reply: taken.Reply})
	}
	turn := &turns[len(turns)-1]
	call := turn.Reply.Calls[len(turn.Results)]
	result := outcome(e)
	if arguments := s.Arguments(call); arguments != call.Arguments {
		turn.Reply = WithArguments(turn.Reply, call, arguments)
		result.Text = "The approver changed the arguments to " + arguments + "\n" + result.Text
	}
	turn.Results = append(turn.Results, result)
	return turns
}

func outcome(e *pb.Event) Result {
	if failed := e.GetToolFailed(); failed != nil {
		text := "The call failed, and is not evidence: " + failed.Error
		switch failed.Fault {
		case pb.ToolFault_TOOL_FAULT_DENIED:
			text = failed.Error + "\nDo not ask for it again. Go on without it, and say so."
		case pb.ToolFault_TOOL_FAULT_UNKNOWN:
			text = "The outcome is unknown: the write may or may not have happened. " + failed.Error + "\nDo not claim either. Check with a read if you can."
		}
		return Result{text, Clip(text, 60)}
	}
	return Shown(e.GetToolFinished().Evidence, e.GetToolFinished().Note)
}

// Shown is a tool's result as a model sees it: each piece of evidence under its reference, and then a note.
// Headings are a document's own words, so they too are marked as data.
func Shown(pieces []*pb.Evidence, note string) Result {
	var parts []string
	refs := make([]string, len(pieces))
	for i, evidence := range pieces {
		refs[i], parts = evidence.Ref, append(parts, "[", evidence.Ref, "] ", run.SourceName(evidence.Source))
		if headings := evidence.Source.GetHeadings(); len(headings) > 0 {
			parts = append(parts, ", under <data>", sealed(oneLine(strings.Join(headings, " > "))), "</data>")
		}
		parts = append(parts, "\n<data>\n", sealed(evidence.Text), "\n</data>\n")
	}
	return Result{strings.Join(append(parts, note), ""), strings.Join(refs, ", ") + ": left out to fit the context window. read_evidence shows one again."}
}

// WithArguments returns a copy of a reply in which one call has other arguments.
func WithArguments(reply *pb.ModelReply, call *pb.ToolCall, arguments string) *pb.ModelReply {
	calls := slices.Clone(reply.Calls)
	calls[slices.Index(calls, call)] = &pb.ToolCall{Id: call.Id, ModelId: call.ModelId, Tool: call.Tool, Arguments: arguments, Extra: call.Extra}
	return &pb.ModelReply{Text: reply.Text, Reasoning: reply.Reasoning, Calls: calls}
}

// Continue adds turns to a request, within a budget. As room runs short, the oldest turns first lose their results
// and reasoning, and then go altogether; the latest is cut last. The model is told of each.
func Continue(start *model.Request, turns []Turn, budget int) *model.Request {
	if len(turns) == 0 {
		return start
	}
	room := budget - start.Tokens()
	return Fit(budget, 2*len(turns), func(n int) *model.Request {
		req := *start
		req.Messages, req.Repair = slices.Clip(req.Messages), turns[len(turns)-1].repairs
		kept := turns[len(turns)-min(max(n, 1), len(turns)):]
		if dropped := len(turns) - len(kept); dropped > 0 {
			req.Messages = append(req.Messages, model.Message{Text: fmt.Sprintf("(%d earlier turns of yours were left out to fit the context window.)", dropped)})
		}
		for i, turn := range kept {
			if n == 0 {
				turn = turn.squeezed(room)
			} else if age := len(kept) - i; age > max(1, n-len(turns)) {
				turn = turn.shortened()
			}
			req.Messages = turn.appendTo(req.Messages)
		}
		return &req
	})
}

func (t Turn) shortened() Turn {
	short := Turn{Reply: &pb.ModelReply{Text: t.Reply.GetText(), Calls: t.Reply.GetCalls()}}
	for _, result := range t.Results {
		if len(result.Short) < len(result.Text) {
			result.Text = result.Short
		}
		short.Results = append(short.Results, result)
	}
	return short
}

// squeezed fits a single turn into some tokens.
func (t Turn) squeezed(tokens int) Turn {
	small := Turn{Reply: t.Reply}
	if (model.Message{Reply: t.Reply}).Tokens() > tokens/2 {
		small.Reply = nil
	}
	share := (tokens-model.Message{Reply: small.Reply}.Tokens())/len(t.Results) - 50
	for _, result := range t.Results {
		small.Results = append(small.Results, Result{Text: Clip(result.Text, share)})
	}
	return small
}

func (t Turn) appendTo(messages []model.Message) []model.Message {
	calls := t.Reply.GetCalls()
	if t.Reply.GetText() != "" || len(calls) > 0 {
		messages = append(messages, model.Message{Reply: t.Reply})
	}
	for i, result := range t.Results {
		message := model.Message{Text: result.Text}
		if i < len(calls) {
			message.Call = calls[i]
		}
		messages = append(messages, message)
	}
	return messages
}
