// Package client is the Go client of Roundtable's API: the generated clients of every service behind one token, and a
// few conveniences on top.
package client

import (
	"context"
	"net/http"
	"sync/atomic"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"

	rpc "github.com/roundtable/roundtable/pkg/gen/roundtable/v1/roundtablev1connect"
)

// Client has every method of the API. It is safe for concurrent use.
type Client struct {
	rpc.RunServiceClient
	rpc.ApprovalServiceClient
	rpc.ConversationServiceClient
	rpc.DocumentServiceClient
	rpc.AdminServiceClient
	rpc.LearningServiceClient

	// server names the server in errors. reached is set once it has answered a call.
	server  string
	reached *atomic.Bool
}

// Dial returns a client of the server at a URL such as http://127.0.0.1:7420. It connects on the first call.
func Dial(httpClient *http.Client, url, token string, options ...connecthttp.Option) *Client {
	// A report, or one event, can be larger than Connect's default limit of 4 MiB.
	options = append([]connecthttp.Option{connecthttp.WithReadMaxBytes(1 << 30)}, options...)
	c := New(connecthttp.NewTransport(httpClient, url, options...), token)
	c.server = "the server at " + url
	return c
}

// New returns a client that makes its calls over any transport.
func New(transport connect.Transport, token string) *Client {
	reached := new(atomic.Bool)
	c := connect.NewClient(transport, func(next connect.ClientFunc) connect.ClientFunc {
		return func(ctx context.Context, spec connect.Spec) (connect.ClientStream, error) {
			if info, ok := connect.CallInfoForClientContext(ctx); ok && token != "" {
				info.RequestHeader().Set("Authorization", "Bearer "+token)
			}
			stream, err := next(ctx, spec)
			if err != nil {
				return nil, err
			}
			return notingStream{stream, reached}, nil
		}
	})
	return &Client{
		rpc.NewRunServiceClient(c), rpc.NewApprovalServiceClient(c), rpc.NewConversationServiceClient(c),
		rpc.NewDocumentServiceClient(c), rpc.NewAdminServiceClient(c), rpc.NewLearningServiceClient(c),
		"the server", reached,
	}
}

// notingStream notes that the server has answered.
type notingStream struct {
	connect.ClientStream
	reached *atomic.Bool
}

func (s notingStream) Receive(msg any) error {
	err := s.ClientStream.Receive(msg)
	if err == nil {
		s.reached.Store(true)
	}
	return err
}
