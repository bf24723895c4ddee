package chat

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/model/wire"
	"github.com/roundtable/roundtable/pkg/team"
)

func fails(t *testing.T, p model.Provider, fault model.Fault, want string) (model.Response, *model.Error) {
	t.Helper()
	res, err := p.Complete(t.Context(), question())
	e, ok := errors.AsType[*model.Error](err)
	if !ok || e.Fault != fault || res.Reply != nil || !strings.Contains(e.Message, want) ||
		!strings.Contains(e.Message, "127.0.0.1") || strings.Contains(e.Message, "0123456789") || len(e.Message) > 1000 {
		t.Fatalf("got %#v, want fault %d with %q", err, fault, want)
	}
	return res, e
}

func TestRefusals(t *testing.T) {
	says := func(message string) string { return `{"error":{"message":"` + message + `"}}` }
	gemini := func(limit string) string {
		return `[{"error":{"code":429,"message":"You exceeded your current quota.","details":[
			{"violations":[{"quotaId":"GenerateRequests` + limit + `PerProjectPerModel"}]},{"retryDelay":"37s"}]}}]`
	}
	for _, c := range []struct {
		status int
		body   string
		fault  model.Fault
		want   string
	}{
		{401, says("Incorrect key: " + testKey), model.Rejected, "Incorrect key: [redacted]; check the key in CHAT_TEST_KEY"},
		{401, `{"got":"sk-test\/0123456789"}`, model.Rejected, "[redacted]"},
		{400, "[" + says("API key not valid. Please pass a valid API key.") + "]", model.Rejected, "check the key"},
		{403, "", model.Rejected, "check the key"},
		{403, says("Your input was flagged"), model.Refused, "flagged"},
		{404, says(`model \"qwen3\" not found, try pulling it first`), model.Rejected, "/v1/models"},
		{400, says("Model Not Exist"), model.Rejected, `the model's name, "qwen3"`},
		{404, "404 page not found", model.Rejected, "check base_url"},
		{404, "<!DOCTYPE html><p>Our models</p>", model.Rejected, "a web page; check base_url"},
		{400, says("gemma does not support tools"), model.Rejected, "needs tool calls"},
		{402, says("Insufficient Balance"), model.Rejected, "used up"},
		{429, `{"error":{"message":"No more","code":"insufficient_quota"}}`, model.Rejected, "used up"},
		{429, `{"error":{"message":"Capped","details":{"error_code":"enforced_spend_limit_reached"}}}`, model.Rejected, "used up"},
		{429, gemini("PerDay"), model.Rejected, "used up"},
		{429, gemini("PerMinute"), model.Transient, "exceeded your current quota"},
		{429, says("Too many tokens, please wait"), model.Transient, "429"},
		{500, strings.Repeat("long\x1b ", 50_000), model.Transient, "long long"},
		{503, `{"error":"Loading model"}`, model.Transient, "Loading model"},
		{400, `{"object":"error","message":"This model's maximum context length is 4096 tokens."}`, model.Overflow, "context_window"},
		{400, `{"error":{"message":"Too big","code":"context_length_exceeded"}}`, model.Overflow, "Too big"},
		{400, says("the request exceeds the available context size, try increasing it"), model.Overflow, "context_window"},
		{500, says("Context size has been exceeded."), model.Overflow, "context_window"},
		{400, says("The input token count (1196265) exceeds the maximum number of tokens allowed"), model.Overflow, "1196265"},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}`, model.Overflow, "too long"},
		{413, "", model.Overflow, "413"},
		{422, `{"detail":[{"msg":"Field required"}]}`, model.Refused, "Field required"},
		{200, says("Overloaded"), model.Transient, "Overloaded"},
		{200, `{"error":"Unexpected endpoint or method."}`, model.Rejected, "check base_url"},
		{200, "<!DOCTYPE html>\n<p>Welcome</p>\n", model.Rejected, "not in the provider's format"},
		{200, `{"status":"ok"}`, model.Rejected, "not in the provider's format"},
		{200, event(`{"error":{"message":"Slow down","code":429}}`), model.Transient, "Slow down"},
		{200, event(`{"error":{"message":"No credit","code":402}}`), model.Rejected, "used up"},
		{200, event(`{"object":"error","message":"Bad role","code":400}`) + done, model.Refused, "Bad role"},
		{200, `error: {"code":400,"message":"the request exceeds the available context size"}` + "\n\n" + done, model.Overflow, "size"},
	} {
		t.Run(c.want, func(t *testing.T) {
			var calls atomic.Int32
			res, _ := fails(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
				calls.Add(1)
				w.WriteHeader(c.status)
				answer(c.body)(w, r)
			}), c.fault, c.want)
			if res.Usage != nil || calls.Load() != 1 {
				t.Errorf("%d calls, with usage %v", calls.Load(), res.Usage)
			}
		})
	}
}

func TestFailuresAfterWorkBeganCarryUsage(t *testing.T) {
	var many []string
	for range wire.MaxCalls + 1 {
		many = append(many, `{"function":{"name":"f"}}`)
	}
	abort := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if body != "" {
				answer(body)(w, r)
				w.(http.Flusher).Flush()
			}
			panic(http.ErrAbortHandler)
		}
	}
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		fault   model.Fault
		want    string
	}{
		"no answer":       {abort(""), model.Transient, "dropped the connection"},
		"reset":           {abort(say("Half")), model.Transient, "broke off"},
		"clean end":       {answer(say("Half")), model.Transient, "broke off"},
		"only [DONE]":     {answer(done), model.Transient, "broke off"},
		"half a call":     {answer(piece(`{"tool_calls":[{"function":{"name":"f","arguments":"{"}}]}`) + done), model.Transient, "broke off"},
		"half a document": {answer(`{"choices":[{"message":{"content":"Ha`), model.Transient, "broke off"},
		"garbled":         {answer(say("Half") + event("{oops") + stop), model.Transient, "broke off"},
		"more after it":   {answer(say("Half") + event(`{} {"choices":`) + stop), model.Transient, "broke off"},
		"error event":     {answer(say("Half") + event(`{"error":{"message":"Upstream died"}}`) + stop), model.Transient, "Upstream died"},
		"error in choice": {answer(say("Half") + event(`{"choices":[{"error":{"code":502,"message":"Gone"}}]}`) + stop), model.Transient, ": Gone"},
		"out of capacity": {answer(say("Half") + finish("insufficient_system_resource") + done), model.Transient, "insufficient_system"},
		"filtered":        {answer(say("Half") + finish("content_filter") + done), model.Refused, "content filter"},
		"much text":       {answer(strings.Repeat(say(strings.Repeat("x", 1024)), 65) + stop), model.Refused, "64 KiB (limits.max_reply_bytes)"},
		"endless line":    {answer("data: " + strings.Repeat("x", 1<<20)), model.Refused, "max_reply_bytes"},
		"many calls":      {answer(calling(strings.Join(many, ","))), model.Refused, "1024 calls"},
	} {
		t.Run(name, func(t *testing.T) {
			if res, _ := fails(t, serve(t, c.handler), c.fault, c.want); !res.Usage.GetEstimated() || res.Usage.InputTokens == 0 {
				t.Errorf("got usage %v", res.Usage)
			}
		})
	}
}

func TestRetryAfter(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"7": 7 * time.Second, "0.5": 500 * time.Millisecond, "-1": 0, "soon": 0, "1e99": 24 * time.Hour, "": 37 * time.Second,
		"Mon, 29 Sep 2025 16:01:30 GMT": 90 * time.Second, "Mon, 29 Sep 2025 15:00:00 GMT": 0,
	} {
		_, e := fails(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Date", "Mon, 29 Sep 2025 16:00:00 GMT")
			w.Header().Set("Retry-After", header)
			http.Error(w, `{"error":{"details":[{"retryDelay": "37s"}]}}`, http.StatusTooManyRequests)
		}), model.Transient, "429")
		if e.RetryAfter != want {
			t.Errorf("%q: got %v", header, e.RetryAfter)
		}
	}
}

func TestAPromptThatOllamaCutIsAnOverflow(t *testing.T) {
	req := &model.Request{System: strings.Repeat("word - ", 1000), Messages: []model.Message{{Text: strings.Repeat("word\n", 2000)}}}
	for _, c := range []struct {
		fingerprint, counted string
		cut                  bool
	}{{"fp_ollama", "2050", true}, {"fp_ollama", "3000", false}, {"fp_ollama", "0", false}, {"fp_44709d6fcb", "2050", false}} {
		usage := event(`{"system_fingerprint":"` + c.fingerprint + `","choices":[],"usage":{"prompt_tokens":` + c.counted + `,"completion_tokens":1}}`)
		res, err := serve(t, answer(say("Yes")+finish("stop")+usage+done)).Complete(t.Context(), req)
		e, _ := errors.AsType[*model.Error](err)
		if (err != nil) != c.cut || c.cut && (e.Fault != model.Overflow || !strings.Contains(e.Message, "OLLAMA_CONTEXT_LENGTH") || res.Usage.InputTokens != 2050) {
			t.Errorf("%v: got %v, %v", c, res, err)
		}
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	elsewhere := listen(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	_, _ = fails(t, serve(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP), model.Rejected, "moved to "+elsewhere)
}

func TestWrongAddresses(t *testing.T) {
	plain, secure := listen(t, http.NotFound), httptest.NewTLSServer(http.NotFoundHandler())
	defer secure.Close()
	keyed := listen(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	stopped := httptest.NewServer(http.NotFoundHandler())
	stopped.Close()
	for _, c := range []struct {
		url   string
		fault model.Fault
		want  string
	}{
		{stopped.URL, model.Unreachable, "check that the model server is running"},
		{secure.URL, model.Unreachable, "private authority"},
		{strings.Replace(plain, "http", "https", 1), model.Unreachable, "start base_url with http://"},
		{plain, model.Rejected, "ends in /v1"},
		{keyed, model.Rejected, "no key was sent"},
	} {
		if res, _ := fails(t, at(t, team.Model{BaseURL: c.url}), c.fault, c.want); res.Usage != nil {
			t.Errorf("%s: got usage %v", c.want, res.Usage)
		}
	}
}
