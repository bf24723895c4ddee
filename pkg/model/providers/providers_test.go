package providers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/team"
)

// onEachSDK runs a test for both providers that have one. whole is a stream that holds text and calls.
func onEachSDK(t *testing.T, test func(t *testing.T, m team.Model, whole string)) {
	t.Run("anthropic", func(t *testing.T) { test(t, claude, claudeWorks) })
	t.Run("openai", func(t *testing.T) { test(t, gpt, gptWorks) })
}

func TestTheEnvironmentAddsNothingToACall(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a call went elsewhere") }))
	defer elsewhere.Close()
	for _, vendor := range []string{"OPENAI_", "ANTHROPIC_"} {
		t.Setenv(vendor+"BASE_URL", elsewhere.URL)
		t.Setenv(vendor+"CUSTOM_HEADERS", "X-Other: unnamed")
		for _, name := range []string{"API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID", "PROFILE", "WORKSPACE_ID"} {
			t.Setenv(vendor+name, "unnamed")
		}
	}
	onEachSDK(t, func(t *testing.T, m team.Model, whole string) {
		for variable, want := range map[string]string{"TEST_KEY": "Bearer " + testKey, "": ""} {
			m.APIKeyEnv = variable
			s := serve(t, m, whole)
			if s.succeeds(question()); s.seen.Header.Get("Authorization") != want || strings.Contains(fmt.Sprint(s.seen.Header), "unnamed") {
				t.Errorf("got %v", s.seen.Header)
			}
			s.status, s.header = http.StatusTemporaryRedirect, http.Header{"Location": {elsewhere.URL}}
			_, _ = s.fails(model.Rejected, "redirects are not followed")
		}
	})
}

func TestAStreamThatEndsEarlyIsNoSuccess(t *testing.T) {
	onEachSDK(t, func(t *testing.T, m team.Model, whole string) {
		s := serve(t, m, "")
		for event := range strings.SplitAfterSeq(strings.TrimSuffix(whole, "\n\n"), "\n\n") {
			for _, half := range []string{event[:len(event)/2], event[len(event)/2:]} {
				s.answer += half
				if res, _ := s.fails(model.Transient, "broke off"); res.Usage.GetInputTokens() == 0 {
					t.Fatalf("got usage %v", res.Usage)
				}
			}
		}
	})
}

func TestWhatIsNoStream(t *testing.T) {
	onEachSDK(t, func(t *testing.T, m team.Model, _ string) {
		s := serve(t, m, "<!DOCTYPE html>")
		s.header.Set("Content-Type", "text/html")
		_, _ = s.fails(model.Rejected, "check base_url")
		s.header.Set("Content-Type", "application/json")
		s.answer = `{"error":{"message":"Overloaded"}}`
		_, _ = s.fails(model.Transient, "Overloaded")
		s.status, s.header = http.StatusTooManyRequests, http.Header{"Retry-After": {"7"}}
		if _, e := s.fails(model.Transient, "429"); e.RetryAfter != 7*time.Second {
			t.Errorf("got %v", e.RetryAfter)
		}
	})
}

func TestAServerThatIsDownIsUnreachable(t *testing.T) {
	stopped := httptest.NewServer(http.NotFoundHandler())
	stopped.Close()
	onEachSDK(t, func(t *testing.T, m team.Model, _ string) {
		m.BaseURL, m.APIKeyEnv = stopped.URL, ""
		p, err := New(m, 1)
		if err != nil {
			t.Fatal(err)
		}
		res, err := p.Complete(t.Context(), question())
		if e, _ := errors.AsType[*model.Error](err); e == nil || e.Fault != model.Unreachable || res.Usage != nil {
			t.Errorf("got %v, %v", res, err)
		}
	})
}

func TestCancelClosesTheStream(t *testing.T) {
	onEachSDK(t, func(t *testing.T, m team.Model, whole string) {
		closed := make(chan struct{})
		p := at(t, m, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			_, _ = io.WriteString(w, whole[:strings.LastIndex(whole, "event: ")])
			w.(http.Flusher).Flush()
			<-r.Context().Done()
			close(closed)
		})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		req := question()
		req.OnText = func(string) { cancel() }
		res, err := p.Complete(ctx, req)
		if <-closed; !errors.Is(err, context.Canceled) || res.Reply != nil || res.Usage.GetOutputTokens() == 0 {
			t.Errorf("got %v, %v", res, err)
		}
	})
}

func TestAReplyIsBoundedAndClean(t *testing.T) {
	onEachSDK(t, func(t *testing.T, m team.Model, whole string) {
		for _, grown := range []string{"Looking", "a.md", "sealed"} {
			_, _ = serve(t, m, strings.ReplaceAll(whole, grown, strings.Repeat("x", 5<<10))).fails(model.Refused, "max_reply_bytes")
		}
		dirty := strings.NewReplacer("Looking", `<think>{}</think>a\u0000`+"\xff", "id_2", "id_1").Replace(whole)
		res, shown := serve(t, m, dirty).succeeds(question())
		if calls := res.Reply.Calls; res.Reply.Text != "a\uFFFD it up." || shown != res.Reply.Text || calls[0].ModelId == calls[1].ModelId {
			t.Errorf("got %v, and %q was shown", res.Reply, shown)
		}
	})
}

func TestAStreamLeftOpenAfterItsEndDoesNotBlock(t *testing.T) {
	onEachSDK(t, func(t *testing.T, m team.Model, whole string) {
		p := at(t, m, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			_, _ = io.WriteString(w, whole)
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		})
		if res, err := p.Complete(t.Context(), question()); err != nil || res.Reply.Text != "Looking it up." {
			t.Errorf("got %v, %v", res, err)
		}
	})
}

func TestConnectionsAreUsedAgain(t *testing.T) {
	onEachSDK(t, func(t *testing.T, m team.Model, whole string) {
		s, callers := serve(t, m, whole+strings.Repeat(": padding\n", 40_000)), map[string]bool{}
		for range 20 {
			s.succeeds(question())
			callers[s.seen.RemoteAddr] = true
		}
		// net/http may dial a spare while a connection is on its way back to the pool.
		if len(callers) > 5 {
			t.Errorf("20 calls took %d connections", len(callers))
		}
	})
}
