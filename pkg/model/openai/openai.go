// Package openai is the provider for OpenAI's Responses API. It stores nothing there: each call carries its whole
// transcript, with the reasoning in encrypted form.
package openai

import (
	"context"
	"errors"
	"net/http"

	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/responses"

	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/model/wire"
	"github.com/roundtable/roundtable/pkg/team"
)

type provider struct {
	*wire.Server
	responses responses.ResponseService
}

// New returns a provider for m. It reads the key now, and only from the variable that m names. A reply whose text,
// reasoning and calls together pass maxReplyBytes is refused.
func New(m team.Model, maxReplyBytes int64) (model.Provider, error) {
	server, err := wire.NewServer(m, "/responses", maxReplyBytes)
	if err != nil {
		return nil, err
	}
	// Unlike a client, a service takes no address, credential or header from the environment.
	return &provider{server, responses.NewResponseService(option.WithBaseURL(m.BaseURL), option.WithHTTPClient(server), option.WithMaxRetries(0))}, nil
}

// Complete implements model.Provider.
func (p *provider) Complete(ctx context.Context, req *model.Request) (model.Response, error) {
	r := reply{Answer: p.Expect(req)}
	var res *http.Response
	stream := p.responses.NewStreaming(ctx, p.request(req), option.WithResponseInto(&res))
	defer stream.Close()
	if err := stream.Err(); err != nil {
		return r.End(ctx, errors.Join(wire.ErrBrokenOff, err))
	}
	events := ssestream.NewDecoder(res)
	for events.Next() {
		if last, err := r.take(events.Event().Data); err != nil {
			return r.End(ctx, err)
		} else if last {
			wire.Drain(res.Body)
			return r.End(ctx, nil)
		}
	}
	return r.End(ctx, errors.Join(wire.ErrBrokenOff, events.Err()))
}
