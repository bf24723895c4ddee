// Package wire is what the providers that speak HTTP share: the connection and the key, the reading of errors, the
// gathering of a reply, and the forms of tools and calls that every server takes.
package wire

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/team"
)

// transport serves every model that direct does not. It is used without an http.Client, so no redirect can carry a key elsewhere.
var transport = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
	TLSHandshakeTimeout: 15 * time.Second,
	ForceAttemptHTTP2:   true,
	// Without pings, a dead HTTP/2 connection would swallow every call until each timed out.
	HTTP2:                  &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	MaxIdleConns:           4096,
	MaxIdleConnsPerHost:    1024,
	IdleConnTimeout:        90 * time.Second,
	MaxResponseHeaderBytes: 1 << 20,
	DisableCompression:     true,
	// A usual prompt leaves in one write.
	WriteBufferSize: 8 << 10,
}

// Server is the one address that a model's calls go to. It alone holds the key.
type Server struct {
	Model team.Model
	// MaxReplyBytes bounds a reply's text, reasoning and calls together.
	MaxReplyBytes int64

	key string
	// post is the request that each call copies. Its header and URL are shared, and never changed.
	post *http.Request
	// direct, if set, sends those copies.
	direct *direct
	// address is the endpoint as errors name it. It ends in route.
	address, route string
	schemas        ToolCache
}

// NewServer returns the server at route under m's base_url, which may already end in the route or in its /v1. It reads
// the key now, and only from the variable that m names.
func NewServer(m team.Model, route string, maxReplyBytes int64) (*Server, error) {
	u, err := url.Parse(m.BaseURL)
	if err != nil || u.Host == "" {
		return nil, fmt.Errorf("model %s: base_url must be an address such as http://localhost:11434/v1", m.Model)
	}
	base := strings.TrimSuffix(strings.TrimRight(u.Path, "/"), route)
	if strings.HasPrefix(route, "/v1/") {
		base = strings.TrimSuffix(base, "/v1")
	}
	u.Path, u.RawPath = base+route, ""
	s := &Server{
		Model: m, MaxReplyBytes: maxReplyBytes, address: u.Scheme + "://" + u.Host + u.Path, route: route,
		post: &http.Request{Method: http.MethodPost, URL: u, Header: http.Header{
			"Content-Type": {"application/json"},
			"Accept":       {"text/event-stream, application/json"},
			"User-Agent":   {"roundtable"},
		}},
	}
	if m.APIKeyEnv != "" {
		s.key = strings.TrimSpace(os.Getenv(m.APIKeyEnv))
		if s.key == "" {
			return nil, fmt.Errorf("model %s: the variable %s is empty; set it to the key for %s", m.Model, m.APIKeyEnv, u.Host)
		}
		if strings.ContainsFunc(s.key, unicode.IsControl) {
			return nil, fmt.Errorf("model %s: the variable %s holds a line break or control character; set it to the key alone",
				m.Model, m.APIKeyEnv)
		}
		s.post.Header.Set("Authorization", "Bearer "+s.key)
	}
	s.direct = newDirect(s.post)
	return s, nil
}

// Host is the server's host name.
func (s *Server) Host() string { return s.post.URL.Hostname() }

// Post sends the JSON that encode writes, and returns an answer whose status is a success. Its error is for Answer.End.
func (s *Server) Post(ctx context.Context, encode func(*bytes.Buffer) error) (*http.Response, error) {
	out := &outgoing{buffers.Get().(*bytes.Buffer)}
	defer out.release()
	if err := encode(out.Buffer); err != nil {
		return nil, &model.Error{Fault: model.Refused, Message: "the request cannot be written as JSON: " + err.Error()}
	}
	if s.direct != nil {
		return s.success(s.direct.post(ctx, out))
	}
	body := bytes.Clone(out.Bytes()) // the transport may still be writing it when the answer comes
	out.release()
	post := *s.post
	post.ContentLength = int64(len(body))
	post.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	post.Body, _ = post.GetBody()
	return s.send(ctx, &post)
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// outgoing is a request's body, until it is released.
type outgoing struct{ *bytes.Buffer }

func (o *outgoing) release() {
	if o.Buffer != nil {
		o.Reset()
		buffers.Put(o.Buffer)
		o.Buffer = nil
	}
}

// Do makes the server an SDK's HTTP client. It sets the address and the key itself, and returns only what may be a
// stream of events, so an SDK never sees the key, a redirect or an error's body. Its error is for Answer.End.
func (s *Server) Do(req *http.Request) (*http.Response, error) {
	req.URL, req.Host = s.post.URL, ""
	req.Header["Authorization"] = s.post.Header["Authorization"]
	res, err := s.send(req.Context(), req)
	if err != nil {
		return nil, err
	}
	if kind, _, _ := mime.ParseMediaType(res.Header.Get("Content-Type")); kind != "text/html" && kind != "application/json" {
		return res, nil
	}
	if body := readErrorBody(res); holdsError(body) {
		return nil, Reported(body)
	}
	return nil, ErrForeign
}

// send makes one request. net/http repeats a POST only if none of it was written.
func (s *Server) send(ctx context.Context, req *http.Request) (*http.Response, error) {
	var connected atomic.Bool
	res, err := transport.RoundTrip(req.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})))
	if err != nil {
		err = &unanswered{err, connected.Load()}
	}
	return s.success(res, err)
}

func (s *Server) success(res *http.Response, err error) (*http.Response, error) {
	if err == nil && res.StatusCode/100 != 2 {
		return nil, s.refusal(res)
	}
	return res, err
}

// lingerLimit is how long a server may keep a stream open after its last event before its connection is given up.
const lingerLimit = 100 * time.Millisecond

// Drain reads a body to its end, without which an HTTP/1 connection is not used again.
func Drain(body io.ReadCloser) {
	timer := time.AfterFunc(lingerLimit, func() { body.Close() })
	defer timer.Stop()
	_, _ = io.Copy(io.Discard, body)
}
