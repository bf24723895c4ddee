package mcp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/roundtable/roundtable/pkg/team"
)

func reads(tools ...string) team.MCPServer {
	config := team.MCPServer{Risk: map[string]string{}}
	for _, tool := range tools {
		config.Risk[tool] = "R0"
	}
	return config
}

func TestResultsAndErrors(t *testing.T) {
	overBoth(t, team.MCPServer{}, func(f *fixture) {
		f.expect("ok", `{"a":1.10,"id":12345678901234567891}`)(f.call("echo", `{"id": 12345678901234567891, "a": 1.10}`))
		f.expect("ok", "TOKEN=[redacted MCP_TEST_TOKEN]")(f.call("leak", ""))
		f.expect("ok", "[audio: audio/wav, 4 bytes, not shown]\n"+`{"count":2,"key":"[redacted MCP_TEST_TOKEN]"}`)(f.call("odd.name", ""))
		f.expect("failed", "no such issue for [redacted")(f.call("fail", ""))
		f.expect("failed", "not with [redacted")(f.call("refuse", ""))
		f.expect("ok", "Uses [redacted")(f.tool("echo").Description, nil)
	})
}

func TestAChildGetsOnlyWhatTheTeamNames(t *testing.T) {
	t.Setenv("MCP_TEST_OTHER", "private")
	f := overStdio(t, team.MCPServer{})
	for line := range strings.Lines(f.expect("ok", "PATH="+os.Getenv("PATH"))(f.call("leak", ""))) {
		if name, _, _ := strings.Cut(line, "="); !strings.Contains(strings.Join(baseVariables, " ")+" TOKEN GORACE", name) {
			t.Errorf("it got %s", name)
		}
	}
}

func TestLargeResults(t *testing.T) {
	overBoth(t, reads("large"), func(f *fixture) {
		f.expect("ok", "xx")(f.tool("large").Call(f.Context(), `{"size":1024}`, 1024))
		f.expect("failed", "1025 bytes, over the limit of 1.0 KiB")(f.tool("large").Call(f.Context(), `{"size":1025}`, 1024))
	})
	test := func(f *fixture) {
		f.expect("ok", "The call succeeded")(f.tool("large").Call(f.Context(), `{"size":1025}`, 1024))
		f.expect("unknown", "limits.max_reply_bytes")(f.call("large", `{"size":5000000}`))
		f.expect("ok", "{}")(f.call("echo", ""))
	}
	overBoth(t, team.MCPServer{}, test)
	test(behind(t, team.MCPServer{}, &sdk.StreamableHTTPOptions{JSONResponse: true}, func(h http.Handler) http.Handler { return h }))
}

func TestDeathDuringAWriteIsUnknownAndNotRepeated(t *testing.T) {
	overBoth(t, team.MCPServer{}, func(f *fixture) {
		got := f.expect("unknown", "gave no answer")(f.call("die", ""))
		if f.team.MCPServers["s"].URL == "" && !strings.Contains(got, "exit status 3) after saying: A banner") {
			f.Errorf("got %s", got)
		}
		f.expect("ok", "{}")(f.call("echo", ""))
		f.expectCalls("die", 1)
	})
}

func TestReadsAndIdempotentWritesGetOneMoreTry(t *testing.T) {
	for _, config := range []team.MCPServer{reads("die", "die_once"), {Idempotent: []string{"die", "die_once"}}} {
		overBoth(t, config, func(f *fixture) {
			f.expect("ok", "survived")(f.call("die_once", ""))
			f.expect("unknown", "gave no answer")(f.call("die", ""))
			f.expectCalls("die", 2)
		})
	}
}

func TestEachTryAsksForItsPermit(t *testing.T) {
	overBoth(t, team.MCPServer{Idempotent: []string{"die"}}, func(f *fixture) {
		permits := 1
		ctx := WithPermit(f.Context(), func(context.Context) bool { permits--; return permits >= 0 })
		f.expect("unknown", "on a second try: the MCP server \"s\" was not called")(f.tool("die").Call(ctx, "{}", plenty))
		f.expect("not sent", "was not called")(f.tool("die").Call(ctx, "{}", plenty))
		f.expectCalls("die", 1)
	})
}

func TestACallThatEndsWithItsContext(t *testing.T) {
	overBoth(t, reads("hang"), func(f *fixture) {
		before, _ := f.call("whoami", "")
		tool := f.tool("hang")
		ctx, cancel := context.WithCancel(f.Context())
		ended := make(chan error)
		go func() { _, err := tool.Call(ctx, "{}", plenty); ended <- err }()
		f.waitUntil("it runs", func() bool { return f.calls("hang") == 1 })
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) || errors.Is(err, ErrNotSent) {
			f.Errorf("got %v", err)
		}
		f.expect("not sent", "canceled")(tool.Call(ctx, "{}", plenty))
		f.expect("ok", before)(f.call("whoami", ""))
		f.expectCalls("hang", 1)
	})
}

// onCalls lets a test answer in the server's place, once status is set.
func onCalls(status *atomic.Int32, seen *atomic.Int32, body string) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			request, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(request))
			if code := int(status.Load()); code != 0 && bytes.Contains(request, []byte("tools/call")) {
				seen.Add(1)
				w.Header().Set("Location", "/elsewhere")
				http.Error(w, body, code)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

func TestWhatAnHTTPStatusSaysOfAWrite(t *testing.T) {
	for _, body := range []string{"no", `{"jsonrpc":"2.0","id":1,"error":{"code":-32603,"message":"no"}}`} {
		var status, seen atomic.Int32
		f := behind(t, team.MCPServer{}, nil, onCalls(&status, &seen, body))
		for code, way := range map[int32]string{
			307: "unknown", 400: "not sent", 401: "failed", 404: "not sent", 408: "unknown", 429: "failed", 500: "unknown", 504: "unknown",
		} {
			status.Store(code)
			f.expect(way, "")(f.call("echo", ""))
			if n := seen.Swap(0); n != 1 {
				t.Errorf("%d: sent %d times", code, n)
			}
		}
	}
}

func TestARefusalToResumeIsNotTheToolsAnswer(t *testing.T) {
	f := behind(t, team.MCPServer{}, nil, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			request, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(request))
			switch {
			case r.Method == http.MethodGet:
				http.Error(w, `{"jsonrpc":"2.0","id":1,"error":{"code":-32000,"message":"No valid session"}}`, http.StatusBadRequest)
			case bytes.Contains(request, []byte("tools/call")):
				w.Header().Set("Content-Type", "text/event-stream")
				_, _ = io.WriteString(w, "id: 1\nretry: 1\ndata: \n\n")
			default:
				next.ServeHTTP(w, r)
			}
		})
	})
	f.expect("unknown", "No valid session")(f.call("echo", ""))
}

func TestAServerWithoutTheHandshake(t *testing.T) {
	f := behind(t, team.MCPServer{}, &sdk.StreamableHTTPOptions{Stateless: true}, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Mcp-Protocol-Version") <= handshakeVersion {
				http.Error(w, `{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"no such method"}}`, http.StatusNotFound)
				return
			}
			next.ServeHTTP(w, r)
		})
	})
	f.expect("ok", "")("", f.tool("echo").Connect(t.Context()))
	f.expect("ok", `{"a":1}`)(f.call("echo", `{"a":1}`))
	f.expect("failed", "not with")(f.call("refuse", ""))
	f.expect("failed", "asked for more input")(f.call("ask", ""))
	f.expectCalls("ask", 1)
}

func TestSessionsAreSharedWithinATenantOnly(t *testing.T) {
	overBoth(t, team.MCPServer{}, func(f *fixture) {
		var mu sync.Mutex
		var wg sync.WaitGroup
		tenants := map[string]string{}
		for _, tenant := range strings.Split(strings.Repeat("ab", 8), "") {
			wg.Go(func() {
				who := f.expect("ok", "")(f.toolOf(tenant, "whoami").Call(f.Context(), "{}", plenty))
				mu.Lock()
				defer mu.Unlock()
				if other, seen := tenants[who]; seen && other != tenant {
					f.Error("two tenants share a session")
				}
				tenants[who] = tenant
			})
		}
		wg.Wait()
		if _, err := f.tools("c"); len(tenants) != 2 || err == nil {
			f.Errorf("got sessions %v, and %v for a stranger", tenants, err)
		}
	})
}

func TestAnIdleSessionClosesAndItsToolsStillWork(t *testing.T) {
	overBoth(t, team.MCPServer{}, func(f *fixture) {
		f.pool.idleLimit = time.Millisecond
		tool := f.tool("whoami")
		first := f.expect("ok", "")(tool.Call(f.Context(), "{}", plenty))
		f.waitUntil("the session closes", func() bool {
			f.pool.mu.Lock()
			defer f.pool.mu.Unlock()
			return len(f.pool.sessions) == 0
		})
		if f.expect("ok", "")(tool.Call(f.Context(), "{}", plenty)) == first {
			f.Error("it is the same session")
		}
	})
}

func TestCloseEndsCallsInFlight(t *testing.T) {
	f := overStdio(t, team.MCPServer{})
	tool := f.tool("hang")
	var wg sync.WaitGroup
	wg.Go(func() { f.expect("unknown", "")(tool.Call(t.Context(), "{}", plenty)) })
	f.waitUntil("it runs", func() bool { return f.calls("hang") == 1 })
	f.pool.Close()
	wg.Wait()
	f.expect("not sent", "is closed")(tool.Call(t.Context(), "{}", plenty))
}
