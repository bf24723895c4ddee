package doctor

import (
	"context"
	"errors"
	"slices"
	"strings"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/model/chat"
	"github.com/roundtable/roundtable/pkg/model/providers"
	"github.com/roundtable/roundtable/pkg/team"
)

var probe = model.MustTool("report_ready", []byte(`{"description": "Reports that you are ready.",
	"type": "object", "required": ["ready"], "properties": {"ready": {"type": "boolean"}}}`))

// Model makes one small call, with a tool, to one of a team's models. It does not try again.
func Model(ctx context.Context, t *team.Team, name string) []Finding {
	m, subject := t.Models[name], t.Name+": model "+name
	if m.Provider == team.ProviderOffline {
		return []Finding{finding(subject, OK, "offline, which needs no server")}
	}
	provider, err := providers.New(m, t.Limits.MaxReplyBytes)
	if err != nil {
		return []Finding{finding(subject, Broken, "%v", err)}
	}
	ctx, cancel := context.WithTimeout(ctx, t.Limits.TurnTimeout)
	defer cancel()
	response, err := provider.Complete(ctx, &model.Request{
		System:   "This is a test of tool calling.",
		Messages: []model.Message{{Text: "Call report_ready with ready set to true."}}, Tools: []model.Tool{probe},
	})
	var found Finding
	switch failed, _ := errors.AsType[*model.Error](err); {
	case failed != nil && failed.Fault == model.Transient:
		return []Finding{finding(subject, Broken, "%v; a run would wait for this to pass, so try again", err)}
	case failed != nil:
		return []Finding{finding(subject, Broken, "%v", err)}
	case err != nil:
		return []Finding{finding(subject, Broken, "%s did not answer within %s; raise turn_timeout, or use a faster model", m.Model, t.Limits.TurnTimeout)}
	case response.Cut:
		found = finding(subject, Broken, "even a tiny reply of %s was cut off; raise max_output_tokens", m.Model)
	case slices.ContainsFunc(response.Reply.Calls, func(c *pb.ToolCall) bool { return c.Tool == probe.Name }):
		found = finding(subject, OK, "%s answers, and calls tools", m.Model)
	case strings.Contains(response.Reply.Text, `"`+probe.Name+`"`):
		found = finding(subject, Warning, "%s wrote a tool call, but its server passed that on as text, so seats cannot use tools; give "+
			"the server a template or parser for this model's calls (llama-server --chat-template-file, vllm --tool-call-parser)", m.Model)
	default:
		found = finding(subject, Warning, "%s answers, but did not call the tool that it was asked to; seats need a model "+
			"that calls tools, and a server with that turned on (vLLM: --enable-auto-tool-choice)", m.Model)
	}
	if m.Provider == team.ProviderCompatible {
		if length := chat.ContextLength(ctx, m); length > 0 && length < m.ContextWindow {
			return []Finding{found, finding(subject, Warning, "the server's context holds %d tokens, and context_window is %d; "+
				"lower that, or give the server more (llama-server -c, OLLAMA_CONTEXT_LENGTH, vllm --max-model-len)", length, m.ContextWindow)}
		}
	}
	return []Finding{found}
}
