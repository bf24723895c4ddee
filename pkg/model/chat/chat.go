// Package chat is the openai-compatible provider. It speaks Chat Completions as Ollama, llama.cpp, vLLM, OpenRouter,
// DeepSeek, Gemini and their like do, each with its own departures from the format.
package chat

import (
	"bytes"
	"context"
	"strings"

	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/model/wire"
	"github.com/roundtable/roundtable/pkg/team"
)

const route = "/chat/completions"

type provider struct {
	*wire.Server
	// openAI says that the host is OpenAI's or Azure's, whose reasoning models refuse max_tokens.
	openAI bool
	// tools are most of a usual request, and the same in each.
	tools wire.ToolCache
}

// New returns a provider for m. It reads the key now, and only from the variable that m names. A reply whose text,
// reasoning and calls together pass maxReplyBytes is refused.
func New(m team.Model, maxReplyBytes int64) (model.Provider, error) {
	server, err := wire.NewServer(m, route, maxReplyBytes)
	if err != nil {
		return nil, err
	}
	return &provider{Server: server, openAI: strings.HasSuffix(server.Host(), ".openai.com") || strings.HasSuffix(server.Host(), ".openai.azure.com")}, nil
}

// Complete implements model.Provider.
func (p *provider) Complete(ctx context.Context, req *model.Request) (model.Response, error) {
	r := reply{Answer: p.Expect(req)}
	res, err := p.Post(ctx, func(body *bytes.Buffer) error { return p.encode(body, req) })
	if err != nil {
		return r.End(ctx, err)
	}
	defer res.Body.Close()
	if err = r.read(res.Body, p.MaxReplyBytes); err == nil && r.unread {
		wire.Drain(res.Body)
	}
	if err == nil && r.ollama {
		err = checkWhole(req, r.Counts.Input)
	}
	return r.End(ctx, err)
}
