package chat

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/model/wire"
)

// request is all but the tools. It has no tool_choice, which several servers refuse, and never a format beside tools:
// vLLM would drop the tool calls.
type request struct {
	Model         string    `json:"model"`
	Messages      []message `json:"messages"`
	Format        *format   `json:"response_format,omitzero"`
	Stream        bool      `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	MaxTokens           int      `json:"max_tokens,omitzero"`
	MaxCompletionTokens int      `json:"max_completion_tokens,omitzero"`
	Temperature         *float64 `json:"temperature,omitzero"`
	ReasoningEffort     string   `json:"reasoning_effort,omitzero"`
}

type message struct {
	Role string `json:"role"`
	// Content is null for a reply that has only calls.
	Content    *string `json:"content"`
	ToolCalls  []call  `json:"tool_calls,omitzero"`
	ToolCallID string  `json:"tool_call_id,omitzero"`
	// Reasoning is an object whose members join the message's.
	Reasoning jsontext.Value `json:",embed"`
}

type call struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra jsontext.Value `json:"extra_content,omitzero"`
}

type format struct {
	Type   string `json:"type"`
	Schema struct {
		Name   string         `json:"name"`
		Schema jsontext.Value `json:"schema"`
	} `json:"json_schema"`
}

func (p *provider) encode(buffer *bytes.Buffer, req *model.Request) error {
	m := &p.Model
	out := request{Model: m.Model, Stream: true, Temperature: m.Temperature, ReasoningEffort: m.ReasoningEffort}
	out.StreamOptions.IncludeUsage = true
	if p.openAI {
		out.MaxCompletionTokens = m.MaxOutputTokens
	} else {
		out.MaxTokens = m.MaxOutputTokens
	}
	transcript, tools := req.Messages, req.Tools
	if i := slices.IndexFunc(req.Tools, func(t model.Tool) bool { return t.Name == req.Repair }); i >= 0 && m.JSONRepair {
		out.Format = &format{Type: "json_schema"}
		out.Format.Schema.Name, out.Format.Schema.Schema, tools = req.Repair, p.Schema(p.narrowed(req, i)), nil
		// Servers hold the reply to the schema without showing it to the model.
		transcript = append(slices.Clip(transcript), model.Message{
			Text: "Reply with the arguments of " + req.Repair + " alone, as one JSON object of this schema:\n" + string(out.Format.Schema.Schema),
		})
	}
	out.Messages = messages(req.System, transcript)
	if err := json.MarshalWrite(buffer, &out, wire.Lenient); err != nil {
		return err
	}
	if len(tools) > 0 {
		buffer.Truncate(buffer.Len() - len("}"))
		before := `,"tools":[`
		for i := range tools {
			encoded, err := p.tools.Of(p.narrowed(req, i), p.encodeTool)
			if err != nil {
				return err
			}
			buffer.WriteString(before)
			buffer.Write(encoded)
			before = ","
		}
		buffer.WriteString("]}")
	}
	return nil
}

// narrowed returns the request's tool i, with the narrower schema if it has one and the server holds replies to it.
func (p *provider) narrowed(req *model.Request, i int) model.Tool {
	t := req.Tools[i]
	if p.Model.JSONRepair && req.Narrow != nil && i == len(req.Tools)-1 {
		t.Schema = req.Narrow(req.Repair != "", p.Model.MaxOutputTokens)
	}
	return t
}

func (p *provider) encodeTool(t model.Tool) ([]byte, error) {
	type function struct {
		Name        string         `json:"name"`
		Description string         `json:"description,omitzero"`
		Parameters  jsontext.Value `json:"parameters"`
	}
	return json.Marshal(struct {
		Type     string   `json:"type"`
		Function function `json:"function"`
	}{"function", function{t.Name, t.Description, p.Schema(t)}}, wire.Lenient)
}

// messages joins consecutive user messages, since many chat templates insist that roles alternate.
func messages(system string, transcript []model.Message) []message {
	out := make([]message, 0, len(transcript)+1)
	if system != "" {
		out = append(out, message{Role: "system", Content: &system})
	}
	dropped := droppedReasoning(transcript)
	for _, m := range transcript {
		switch last := len(out) - 1; {
		case m.Reply != nil:
			out = append(out, assistant(m.Reply, dropped))
		case m.Call != nil:
			out = append(out, message{Role: "tool", ToolCallID: wire.CallID(m.Call), Content: new(wire.Content(m))})
		case last >= 0 && out[last].Role == "user":
			*out[last].Content += "\n\n" + m.Text
		default:
			out = append(out, message{Role: "user", Content: new(wire.Content(m))})
		}
	}
	return out
}

// droppedReasoning returns what stands in for reasoning that was left out to fit the window. A server that sends
// reasoning_content may refuse a reply without it, as DeepSeek does.
func droppedReasoning(transcript []model.Message) jsontext.Value {
	if slices.ContainsFunc(transcript, func(m model.Message) bool {
		return bytes.Contains(m.Reply.GetReasoning(), []byte(`"reasoning_content":`))
	}) {
		return jsontext.Value(`{"reasoning_content":""}`)
	}
	return nil
}

func assistant(reply *pb.ModelReply, dropped jsontext.Value) message {
	out := message{Role: "assistant", Reasoning: dropped}
	if len(reply.Reasoning) > 0 {
		out.Reasoning = wire.Object(reply.Reasoning)
	}
	for _, block := range wire.Plain(reply) {
		if block.Call == nil {
			out.Content = new(block.Text)
			continue
		}
		c := call{Type: "function", Extra: wire.Object(block.Call.Extra)}
		c.ID, c.Function.Name, c.Function.Arguments = wire.Recall(block.Call)
		out.ToolCalls = append(out.ToolCalls, c)
	}
	return out
}
