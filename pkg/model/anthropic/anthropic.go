// Package anthropic is the provider for Anthropic's Messages API.
package anthropic

import (
	"context"
	"errors"
	"net/http"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"

	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/model/wire"
	"github.com/roundtable/roundtable/pkg/team"
)

type provider struct {
	*wire.Server
	messages sdk.MessageService
}

// New returns a provider for m, which must set MaxOutputTokens. It reads the key now, and only from the variable that
// m names. A reply whose text, reasoning and calls together pass maxReplyBytes is refused.
func New(m team.Model, maxReplyBytes int64) (model.Provider, error) {
	server, err := wire.NewServer(m, "/v1/messages", maxReplyBytes)
	if err != nil {
		return nil, err
	}
	// Unlike a client, a service takes no address, credential or header from the environment. The SDK's own spans
	// would count each call twice, and can be made to hold its content.
	return &provider{server, sdk.NewMessageService(
		option.WithBaseURL(m.BaseURL), option.WithHTTPClient(server), option.WithMaxRetries(0), option.WithoutOpenTelemetry(),
	)}, nil
}

// Complete implements model.Provider.
func (p *provider) Complete(ctx context.Context, req *model.Request) (model.Response, error) {
	params, prefix := p.request(req)
	r := reply{Answer: p.Expect(req), prefix: prefix}
	var res *http.Response
	stream := p.messages.NewStreaming(ctx, params, option.WithResponseInto(&res))
	defer stream.Close()
	if err := stream.Err(); err != nil {
		return r.End(ctx, errors.Join(wire.ErrBrokenOff, err))
	}
	events := ssestream.NewDecoder(res)
	for events.Next() {
		event := events.Event()
		if event.Type == "message_stop" {
			wire.Drain(res.Body)
			return r.End(ctx, r.finish())
		}
		if err := r.take(event.Type, event.Data); err != nil {
			return r.End(ctx, err)
		}
	}
	return r.End(ctx, errors.Join(wire.ErrBrokenOff, events.Err()))
}
