package chat

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/team"
)

const (
	testKey = "sk-test/0123456789"
	done    = "data: [DONE]\n\n"
)

var stop = finish("stop") + done

func event(data string) string { return "data: " + data + "\n\n" }
func piece(delta string) string {
	return event(`{"choices":[{"index":0,"delta":` + delta + `,"finish_reason":null}]}`)
}
func finish(reason string) string {
	return event(`{"choices":[{"index":0,"delta":{},"finish_reason":"` + reason + `"}]}`)
}

func say(pieces ...string) (stream string) {
	for _, text := range pieces {
		quoted, _ := json.Marshal(text)
		stream += piece(`{"content":` + string(quoted) + `}`)
	}
	return stream
}

func at(t testing.TB, m team.Model) model.Provider {
	t.Helper()
	t.Setenv("CHAT_TEST_KEY", testKey+"\n")
	m.Model = "qwen3"
	p, err := New(m, 64<<10)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// unplugged is a provider for tests that make no call.
func unplugged(t testing.TB) *provider {
	return at(t, team.Model{BaseURL: "http://localhost", APIKeyEnv: "CHAT_TEST_KEY"}).(*provider)
}

func (p *provider) encoded(req *model.Request) ([]byte, error) {
	var body bytes.Buffer
	err := p.encode(&body, req)
	return body.Bytes(), err
}

// decode is the half of Complete that follows the request.
func (p *provider) decode(req *model.Request, body io.Reader) (model.Response, error) {
	r := reply{Answer: p.Expect(req)}
	return r.End(context.Background(), r.read(body, p.MaxReplyBytes))
}

func listen(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func serve(t testing.TB, handler http.HandlerFunc) model.Provider {
	return at(t, team.Model{BaseURL: listen(t, handler) + "/v1", APIKeyEnv: "CHAT_TEST_KEY"})
}

func answer(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func question() *model.Request { return &model.Request{Messages: []model.Message{{Text: "Why?"}}} }

func sameJSON(t *testing.T, got []byte, want string) {
	t.Helper()
	var a, b any
	if err := errors.Join(json.Unmarshal(got, &a), json.Unmarshal([]byte(want), &b)); err != nil || !reflect.DeepEqual(a, b) {
		t.Errorf("%v\n got %s\nwant %s", err, got, want)
	}
}

// sent makes a call and returns the request as the server saw it.
func sent(t *testing.T, m team.Model, path string, req *model.Request) (seen *http.Request, body []byte) {
	t.Helper()
	m.BaseURL = listen(t, func(w http.ResponseWriter, r *http.Request) {
		seen = r
		body, _ = io.ReadAll(r.Body)
		answer(stop)(w, r)
	}) + path
	if _, err := at(t, m).Complete(t.Context(), req); err != nil {
		t.Fatal(err)
	}
	return seen, body
}

func TestABareRequestSendsNothingThatWasNotSet(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "not-for-this-host")
	t.Setenv("OPENAI_ORG_ID", "nor-this")
	for _, path := range []string{"/v1", "/v1/", "/v1/chat/completions"} {
		seen, body := sent(t, team.Model{}, path+"?api-version=2", question())
		sameJSON(t, body, `{"model":"qwen3","messages":[{"role":"user","content":"Why?"}],
			"stream":true,"stream_options":{"include_usage":true}}`)
		if seen.RequestURI != "/v1/chat/completions?api-version=2" || len(seen.Header) != 4 {
			t.Errorf("got %s, %v", seen.RequestURI, seen.Header)
		}
	}
}

func TestAWholeRequest(t *testing.T) {
	a := &pb.ToolCall{Id: "ours", ModelId: "a", Tool: "read", Arguments: `{"path": "x"}`, Extra: []byte(`{"google":{"thought_signature":"s"}}`)}
	b := &pb.ToolCall{ModelId: "b", Tool: "read", Arguments: `{"path":"C:\users"}`}
	req := &model.Request{
		System: "Be brief.",
		Messages: []model.Message{
			{Text: "One"}, {Text: "Two \xff"},
			{Reply: &pb.ModelReply{Calls: []*pb.ToolCall{a, b}, Reasoning: []byte(`{"reasoning_content":"hm"}`)}},
			{Call: a, Text: "result"}, {Call: b},
			{Reply: &pb.ModelReply{Reasoning: []byte("another provider's")}}, {Text: "Go on"},
		},
		Tools: []model.Tool{{Name: "read", Description: "Reads", Schema: []byte(`{"type": "object", "properties": {}}`)}, {Name: "list"}},
	}
	m := team.Model{APIKeyEnv: "CHAT_TEST_KEY", Temperature: new(0.0), MaxOutputTokens: 99, ReasoningEffort: "low"}
	seen, body := sent(t, m, "", req)
	sameJSON(t, body, `{"model":"qwen3","stream":true,"stream_options":{"include_usage":true},
		"temperature":0,"max_tokens":99,"reasoning_effort":"low",
		"messages":[
			{"role":"system","content":"Be brief."},
			{"role":"user","content":"One\n\nTwo \ufffd"},
			{"role":"assistant","content":null,"reasoning_content":"hm","tool_calls":[
				{"id":"a","type":"function","function":{"name":"read","arguments":"{\"path\": \"x\"}"},
					"extra_content":{"google":{"thought_signature":"s"}}},
				{"id":"b","type":"function","function":{"name":"read",
					"arguments":"{\"invalid_json\":\"{\\\"path\\\":\\\"C:\\\\users\\\"}\"}"}}]},
			{"role":"tool","tool_call_id":"a","content":"result"},
			{"role":"tool","tool_call_id":"b","content":"(no data)"},
			{"role":"assistant","content":"(no reply)"},
			{"role":"user","content":"Go on"}],
		"tools":[
			{"type":"function","function":{"name":"read","description":"Reads","parameters":{"type":"object","properties":{}}}},
			{"type":"function","function":{"name":"list","parameters":{"type":"object","properties":{}}}}]}`)
	if seen.Header.Get("Authorization") != "Bearer "+testKey || req.Messages[0].Text != "One" {
		t.Errorf("got %v, %q", seen.Header, req.Messages[0].Text)
	}
}

func TestARepairOffersItsToolUnlessTheTeamAsksForJSON(t *testing.T) {
	const form = `{"type":"object","properties":{"a":{}}}`
	req := &model.Request{
		Messages: []model.Message{{Text: "Mend it."}}, Repair: "submit",
		Tools: []model.Tool{{Name: "read"}, {Name: "submit", Schema: []byte(form)}},
	}
	if _, body := sent(t, team.Model{}, "", req); !strings.Contains(string(body), `"tools"`) || strings.Contains(string(body), "response_format") {
		t.Errorf("got %s", body)
	}
	_, body := sent(t, team.Model{JSONRepair: true}, "", req)
	shown, _ := json.Marshal("Mend it.\n\nReply with the arguments of submit alone, as one JSON object of this schema:\n" + form)
	sameJSON(t, body, `{"model":"qwen3","stream":true,"stream_options":{"include_usage":true},"messages":[{"role":"user","content":`+string(shown)+`}],
		"response_format":{"type":"json_schema","json_schema":{"name":"submit","schema":`+form+`}}}`)
	req.Repair = ""
	if _, body := sent(t, team.Model{JSONRepair: true}, "", req); !strings.Contains(string(body), `"tools"`) {
		t.Errorf("got %s", body)
	}
}

func TestReasoningThatWasLeftOutKeepsItsName(t *testing.T) {
	_, body := sent(t, team.Model{}, "", &model.Request{Messages: []model.Message{
		{Reply: &pb.ModelReply{Text: "old"}}, {Reply: &pb.ModelReply{Text: "new", Reasoning: []byte(`{"reasoning_content":"hm"}`)}},
	}})
	if !strings.Contains(string(body), `"content":"old","reasoning_content":""`) {
		t.Errorf("got %s", body)
	}
}

func TestOpenAIGetsMaxCompletionTokens(t *testing.T) {
	body, _ := at(t, team.Model{BaseURL: "https://api.openai.com/v1", MaxOutputTokens: 9}).(*provider).encoded(question())
	if !strings.HasSuffix(string(body), `},"max_completion_tokens":9}`) {
		t.Errorf("got %s", body)
	}
}

func TestAMissingKeyNamesItsVariable(t *testing.T) {
	for _, key := range []string{"", "two\nlines"} {
		t.Setenv("CHAT_TEST_KEY", key)
		_, err := New(team.Model{BaseURL: "http://localhost/v1", APIKeyEnv: "CHAT_TEST_KEY"}, 1)
		if err == nil || !strings.Contains(err.Error(), "CHAT_TEST_KEY") || strings.Contains(err.Error(), "two") {
			t.Errorf("got %v", err)
		}
	}
}

func TestTextArrivesAsItIsSentAndCancelClosesTheStream(t *testing.T) {
	closed := make(chan struct{})
	p := serve(t, func(w http.ResponseWriter, r *http.Request) {
		answer(say("Half"))(w, r)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
		close(closed)
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	req := question()
	req.OnText = func(string) { cancel() }
	res, err := p.Complete(ctx, req)
	<-closed
	if !errors.Is(err, context.Canceled) || res.Reply != nil || !res.Usage.GetEstimated() || res.Usage.OutputTokens == 0 {
		t.Errorf("got %v, %v", res, err)
	}
}

func TestAStreamLeftOpenAfterItsEndDoesNotBlock(t *testing.T) {
	p := serve(t, func(w http.ResponseWriter, r *http.Request) {
		answer(say("All")+stop)(w, r)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	if res, err := p.Complete(t.Context(), question()); err != nil || res.Reply.Text != "All" {
		t.Errorf("got %v, %v", res, err)
	}
}

func TestConnectionsAreUsedAgain(t *testing.T) {
	var calls, connections atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1)%2 == 0 {
			http.Error(w, "busy", http.StatusServiceUnavailable)
			return
		}
		answer(say("Yes")+stop+strings.Repeat(": padding\n", 4000))(w, r)
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	p := at(t, team.Model{BaseURL: server.URL})
	for range 20 {
		_, _ = p.Complete(t.Context(), question())
	}
	// net/http may dial a spare while a connection is on its way back to the pool.
	if calls.Load() != 20 || connections.Load() > 5 {
		t.Errorf("%d calls took %d connections", calls.Load(), connections.Load())
	}
}

func usualCall() (*model.Request, string) {
	prose := strings.Repeat("The service was down for 108 minutes, and the report says so in \"plain\" words.\n", 25)
	schema := `{"type":"object","properties":{` + strings.Repeat(`"p":{"type":"string","description":"What it is for."},`, 12) + `"q":{}}}`
	req := &model.Request{System: prose, Messages: []model.Message{{Text: prose}}, Tools: []model.Tool{{Name: "submit", Schema: []byte(schema)}}}
	arguments, _ := json.Marshal(`{"conclusion":"` + strings.Repeat("It was down. ", 75) + `"}`)
	return req, piece(`{"role":"assistant"}`) +
		piece(`{"tool_calls":[{"index":0,"id":"a","function":{"name":"submit","arguments":`+string(arguments)+`}}]}`) +
		finish("tool_calls") + event(`{"choices":[],"usage":{"prompt_tokens":1200,"completion_tokens":250}}`) + done
}

// BenchmarkComplete includes the server's share of a call.
func BenchmarkComplete(b *testing.B) {
	req, stream := usualCall()
	p := serve(b, answer(stream))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := p.Complete(b.Context(), req); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkCodec is a call without the network.
func BenchmarkCodec(b *testing.B) {
	req, stream := usualCall()
	p := unplugged(b)
	b.ReportAllocs()
	for b.Loop() {
		_, err := p.encoded(req)
		res, failed := p.decode(req, strings.NewReader(stream))
		if err := errors.Join(err, failed); err != nil || len(res.Reply.Calls) != 1 {
			b.Fatal(err)
		}
	}
}
