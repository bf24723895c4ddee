package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/roundtable/roundtable/internal/testbed"
)

// methods returns every method of the API, by the name of its request.
func methods() map[protoreflect.FullName]protoreflect.MethodDescriptor {
	all := map[protoreflect.FullName]protoreflect.MethodDescriptor{}
	protoregistry.GlobalFiles.RangeFilesByPackage("roundtable.v1", func(file protoreflect.FileDescriptor) bool {
		for s := range file.Services().Len() {
			for list, m := file.Services().Get(s).Methods(), 0; m < list.Len(); m++ {
				all[list.Get(m).Input().FullName()] = list.Get(m)
			}
		}
		return true
	})
	return all
}

func procedure(method protoreflect.MethodDescriptor) string {
	return fmt.Sprintf("/%s/%s", method.Parent().FullName(), method.Name())
}

func newMessage(of protoreflect.MessageDescriptor) proto.Message {
	messageType, _ := protoregistry.GlobalTypes.FindMessageByName(of.FullName()) // it is registered with its service
	return messageType.New().Interface()
}

// caller calls whichever method takes the request that it is given.
type caller struct {
	*connect.Client
	ctx context.Context
}

// dial returns a caller that speaks HTTP/2 with no TLS.
func dial(t testing.TB, url, token string, options ...connecthttp.Option) caller {
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	return dialOver(t, transport, url, token, options...)
}

func dialOver(t testing.TB, transport *http.Transport, url, token string, options ...connecthttp.Option) caller {
	t.Cleanup(transport.CloseIdleConnections)
	authorize := func(next connect.ClientFunc) connect.ClientFunc {
		return func(ctx context.Context, spec connect.Spec) (connect.ClientStream, error) {
			if info, ok := connect.CallInfoForClientContext(ctx); ok && token != "" {
				info.RequestHeader().Set("Authorization", "Bearer "+token)
			}
			return next(ctx, spec)
		}
	}
	return caller{connect.NewClient(connecthttp.NewTransport(&http.Client{Transport: transport}, url, options...), authorize), t.Context()}
}

func operator(t testing.TB, s *testbed.Server) caller { return dial(t, s.URL, testbed.Token) }

// call returns the response, or all those of a stream.
func (c caller) call(req proto.Message) (responses []proto.Message, err error) {
	method := methods()[proto.MessageName(req)]
	spec := connect.Spec{Procedure: procedure(method), Schema: method}
	if !method.IsStreamingServer() {
		res := newMessage(method.Output())
		return []proto.Message{res}, c.CallUnary(c.ctx, spec, req, res)
	}
	spec.StreamType = connect.StreamTypeServer
	stream, err := c.CallServerStream(c.ctx, spec, req)
	for err == nil {
		res := newMessage(method.Output())
		if err = stream.Receive(res); err == nil {
			responses = append(responses, res)
		} else if errors.Is(err, io.EOF) {
			return responses, nil
		}
	}
	return responses, err
}

// refuses expects a call to fail with a code, and a message that holds each of the words.
func (c caller) refuses(t *testing.T, req proto.Message, code connect.Code, words ...string) {
	t.Helper()
	_, err := c.call(req)
	refused(t, fmt.Sprintf("%s {%.200v}", proto.MessageName(req).Name(), req), err, code, words...)
}

func refused(t *testing.T, what string, err error, code connect.Code, words ...string) {
	t.Helper()
	if err == nil || connect.CodeOf(err) != code {
		t.Errorf("%s: got %.300v, want %s", what, err, code)
		return
	}
	contains(t, what, err.Error(), words...)
}

func contains(t *testing.T, what, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%s lacks %q:\n%.3000s", what, word, text)
		}
	}
}

func lacks(t *testing.T, what, text, word string) {
	t.Helper()
	if strings.Contains(text, word) {
		t.Errorf("%s holds %q:\n%.3000s", what, word, text)
	}
}
