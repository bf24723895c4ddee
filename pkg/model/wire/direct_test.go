//go:build unix

package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/team"
)

const ok = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"

// speaking returns a server that calls respond once it has the head of each request, and counts its connections.
func speaking(t *testing.T, respond func(net.Conn, *http.Request)) (*Server, *atomic.Int32) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	var accepted atomic.Int32
	go func() {
		for c, err := listener.Accept(); err == nil; c, err = listener.Accept() {
			accepted.Add(1)
			stop := context.AfterFunc(t.Context(), func() { c.Close() })
			go func() {
				defer stop()
				defer c.Close()
				in := bufio.NewReader(c)
				for req, err := http.ReadRequest(in); err == nil; req, err = http.ReadRequest(in) {
					respond(c, req)
				}
			}()
		}
	}()
	s, err := NewServer(team.Model{BaseURL: "http://" + listener.Addr().String()}, "/chat", 1<<20)
	if err != nil || s.direct == nil {
		t.Fatalf("got %v, %v", s, err)
	}
	return s, &accepted
}

func saying(answer string, hangUp bool) func(net.Conn, *http.Request) {
	return func(c net.Conn, req *http.Request) {
		_, _ = io.Copy(io.Discard, req.Body)
		if _, _ = io.WriteString(c, answer); hangUp {
			c.Close()
		}
	}
}

func post(ctx context.Context, s *Server, body string) (string, error) {
	res, err := s.Post(ctx, func(out *bytes.Buffer) error { out.WriteString(body); return nil })
	if err != nil {
		return "", s.explain(err)
	}
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	return string(answer), err
}

func TestADirectCallEndsAsOneThroughTheTransportDoes(t *testing.T) {
	for name, c := range map[string]struct {
		answer      string
		hangUp      bool
		connections int32
		fault       model.Fault
	}{
		"with a length":        {answer: ok, connections: 1},
		"in chunks":            {answer: "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\no\r\n1\r\nk\r\n0\r\nTrailing: x\r\n\r\n", connections: 1},
		"after early hints":    {answer: "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\n\r\n" + ok, connections: 1},
		"until it closes":      {answer: "HTTP/1.0 200 OK\r\n\r\nok", hangUp: true, connections: 3},
		"saying it will close": {answer: strings.Replace(ok, "\r\n", "\r\nConnection: close\r\n", 1), connections: 3},
		"with nothing":         {hangUp: true, connections: 3, fault: model.Transient},
		"in another protocol":  {answer: "SSH-2.0-OpenSSH_9.2\r\n", connections: 3, fault: model.Unreachable},
		"with an endless head": {answer: "HTTP/1.1 200 OK\r\nLong: " + strings.Repeat("x", 2<<20), connections: 3, fault: model.Transient},
		"with a refusal":       {answer: "HTTP/1.1 401 No\r\nContent-Length: 0\r\nConnection: close\r\n\r\n", connections: 3, fault: model.Rejected},
	} {
		t.Run(name, func(t *testing.T) {
			s, accepted := speaking(t, saying(c.answer, c.hangUp))
			call := func() {
				t.Helper()
				got, err := post(t.Context(), s, "{}")
				if failed, _ := errors.AsType[*model.Error](err); c.fault == 0 && (got != "ok" || err != nil) || c.fault != 0 && (failed == nil || failed.Fault != c.fault) {
					t.Errorf("direct %t: got %q, %v", s.direct != nil, got, err)
				}
			}
			for range 3 {
				call()
			}
			if accepted.Load() != c.connections {
				t.Errorf("three calls took %d connections", accepted.Load())
			}
			s.direct = nil
			call()
		})
	}
}

func TestADirectCallSendsWhatTheTransportDoes(t *testing.T) {
	s, _ := speaking(t, func(c net.Conn, req *http.Request) {
		var seen strings.Builder
		_ = req.Write(&seen)
		_ = (&http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(seen.String()))}).Write(c)
		c.Close()
	})
	body := strings.Repeat("long ", 1<<20)
	direct, err := post(t.Context(), s, body)
	s.direct = nil
	if usual, _ := post(t.Context(), s, body); err != nil || direct != usual || !strings.HasSuffix(direct, "\r\n\r\n"+body) {
		t.Errorf("got %.200q, %v, and not %.200q", direct, err, usual)
	}
}

func TestAConnectionThatTheServerHasLeftCostsNoCall(t *testing.T) {
	for name, leave := range map[string]func(net.Conn){
		"silently":       func(c net.Conn) { c.Close() },
		"with a timeout": func(c net.Conn) { _, _ = io.WriteString(c, "HTTP/1.1 408 Timeout\r\nContent-Length: 0\r\n\r\n") },
	} {
		answered := make(chan net.Conn, 3)
		s, accepted := speaking(t, func(c net.Conn, req *http.Request) { saying(ok, false)(c, req); answered <- c })
		for n := range int32(3) {
			if got, err := post(t.Context(), s, "{}"); got != "ok" || accepted.Load() != n+1 {
				t.Fatalf("%s: got %q, %v on connection %d", name, got, err, accepted.Load())
			}
			leave(<-answered)
			awaitNews(t, s.direct.idle.conns[0])
		}
	}
}

// awaitNews waits until a connection has data or has ended, and takes nothing from it.
func awaitNews(t *testing.T, c *net.TCPConn) {
	raw, err := c.SyscallConn()
	if err == nil {
		err = raw.Read(func(fd uintptr) bool { return !silent(fd) })
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestARefusalCountsThoughTheRequestWasNotAllTaken(t *testing.T) {
	s, _ := speaking(t, func(c net.Conn, _ *http.Request) {
		_, _ = io.WriteString(c, "HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n")
		c.Close()
	})
	if _, err := post(t.Context(), s, strings.Repeat("x", 32<<20)); err == nil || !strings.Contains(err.Error(), "answered 413") {
		t.Errorf("got %v", err)
	}
}

func TestCancelEndsACallThatIsBeingSentOrAwaited(t *testing.T) {
	for _, size := range []int{2, 32 << 20} {
		ctx, cancel := context.WithCancel(t.Context())
		ended, closed := make(chan struct{}), make(chan struct{})
		s, _ := speaking(t, func(c net.Conn, _ *http.Request) {
			cancel()
			<-ended
			_, _ = io.Copy(io.Discard, c)
			c.Close()
			close(closed)
		})
		if got, err := post(ctx, s, strings.Repeat("x", size)); err == nil {
			t.Errorf("got %q", got)
		}
		close(ended)
		<-closed
	}
}

func TestASweepClosesTheConnectionsThatWentUnusedSinceTheLast(t *testing.T) {
	s, _ := speaking(t, saying(ok, false))
	var idle idleConns
	var all []*net.TCPConn
	for range 3 {
		dialed, err := net.Dial("tcp", s.post.URL.Host)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, dialed.(*net.TCPConn))
		idle.put(all[len(all)-1])
	}
	open := func() (n int) {
		for _, c := range all {
			if c.SetNoDelay(true) == nil {
				n++
			}
		}
		return n
	}
	idle.sweep()
	used, _ := idle.take()
	idle.put(used)
	if idle.sweep(); open() != 1 || idle.conns[0] != used {
		t.Errorf("%d are open", open())
	}
	if idle.sweep(); open() != 0 || idle.sweeping {
		t.Errorf("%d are open", open())
	}
}

func TestTLSProxiesAndEncodedNamesAreLeftToTheTransport(t *testing.T) {
	usual := transport.Proxy
	t.Cleanup(func() { transport.Proxy = usual })
	transport.Proxy = func(req *http.Request) (*url.URL, error) {
		if req.URL.Host == "proxied.test" {
			return url.Parse("http://proxy.test")
		}
		return nil, nil
	}
	for address, want := range map[string]bool{
		"http://near.test": true, "http://[::1]:8000/v1": true, "https://near.test": false, "http://proxied.test": false, "http://nähe.test": false,
	} {
		if s, err := NewServer(team.Model{BaseURL: address}, "/chat", 1); err != nil || (s.direct != nil) != want {
			t.Errorf("%s: got %v, %v", address, s, err)
		}
	}
}
