package chat

import (
	"errors"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/model/wire"
)

func complete(t *testing.T, body string) (res model.Response, shown string) {
	t.Helper()
	req := question()
	req.OnText = func(text string) { shown += text }
	res, err := serve(t, answer(body)).Complete(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return res, shown
}

var texts = map[string]struct{ body, want string }{
	"pieces":            {say("It ", "was 数据") + stop, "It was 数据"},
	"no [DONE]":         {say("Yes") + finish("stop"), "Yes"},
	"no finish reason":  {say("Yes") + done, "Yes"},
	"no blank lines":    {strings.TrimSpace(strings.ReplaceAll(say("Y", "es")+stop, "\n\n", "\n")), "Yes"},
	"CRLF, no space":    {"\ufeff" + strings.NewReplacer("\n", "\r\n", "data: ", "data:").Replace(say("Yes")+stop), "Yes"},
	"other fields":      {": OPENROUTER PROCESSING\n\nevent: chunk\nid: 1\n" + say("Yes") + event(`{"choices":[],"error":null}`) + stop, "Yes"},
	"data over lines":   {"data: {\"choices\":[{\"delta\":\ndata: {\"content\":\"Yes\"}}]}\n\n" + stop, "Yes"},
	"plain JSON":        {"\n{\n \"choices\": [\n\n{\"message\": {\"content\": \"<think>x</think>Yes\"}}]}", "Yes"},
	"message repeated":  {say("Yes") + event(`{"choices":[{"message":{"content":"Yes"},"finish_reason":"stop"}]}`), "Yes"},
	"parts":             {piece(`{"content":[{"type":"thinking","thinking":[{"text":"hm"}]},{"type":"text","text":"Yes"}]}`) + stop, "Yes"},
	"refusal":           {piece(`{"content":null,"refusal":"No"}`) + stop, "No"},
	"bad bytes":         {piece(`{"content":"a`+"\xff"+`\u0000\ud83d"}`) + stop, "a\uFFFD\uFFFD"},
	"think":             {say("\n<th", `ink>{"decoy":1}</th`, "ink", ">\n", "\nYes") + stop, "Yes"},
	"think never ends":  {say(`<think>{"decoy":1}`) + stop, ""},
	"think is not lead": {say("Use ", "<think>x\n</think>\n") + stop, "Use <think>x\n</think>\n"},
	"almost think":      {say(" <thi") + stop, " <thi"},
	"long line":         {say(strings.Repeat("x", 60_000)) + stop, strings.Repeat("x", 60_000)},
}

func TestText(t *testing.T) {
	for name, c := range texts {
		t.Run(name, func(t *testing.T) {
			if res, shown := complete(t, c.body); res.Reply.Text != c.want || shown != c.want || res.Cut {
				t.Errorf("got %q, and %q was shown", res.Reply.Text, shown)
			}
		})
	}
}

func TestThinkingThatThePromptOpened(t *testing.T) {
	if res, _ := complete(t, say(`Maybe {"decoy":1}`, "\n</think>\n\nYes")+stop); res.Reply.Text != "Yes" {
		t.Errorf("got %q", res.Reply.Text)
	}
}

// calling makes a stream of call pieces, written with ' for the quotes inside arguments.
func calling(pieces ...string) (stream string) {
	for _, p := range pieces {
		stream += piece(`{"tool_calls":[` + strings.ReplaceAll(p, "'", `\"`) + `]}`)
	}
	return stream + stop
}

// In want, ? stands for an id that the provider made up.
var callCases = map[string]struct{ body, want string }{
	"interleaved": {calling(
		`{"index":0,"id":"a","function":{"name":"f","arguments":""}}`, `{"index":1,"id":"b","function":{"name":"g","arguments":"{'y'"}}`,
		`{"index":0,"function":{"arguments":"{'x':1}"}}`, `{"index":1,"id":null,"function":{"name":null,"arguments":":2}"}}`,
	), `a f{"x":1} b g{"y":2}`},
	"no index": {calling(
		`{"id":"a","function":{"name":"f","arguments":"{'x'"}}`, `{"function":{"arguments":":1}"}}`,
		`{"id":"b","function":{"name":"f","arguments":"{'x':2}"}}`,
	), `a f{"x":1} b f{"x":2}`},
	"index always 0": {calling(
		`{"index":0,"id":"a","function":{"name":"f"}}`, `{"index":0,"id":"b","function":{"name":"f","arguments":"{'x':2}"}}`,
	), `a f{} b f{"x":2}`},
	"no index and no id": {calling(
		`{"function":{"name":"f","arguments":"{'x':1}"}}`, `{"function":{"name":"f"}},{"function":{"name":"f"}}`,
	), `? f{"x":1} ? f{} ? f{}`},
	"one id and one index for all": {calling(
		`{"index":0,"id":"a","function":{"name":"f","arguments":"{'x':1}"}}`, `{"index":0,"id":"a","function":{"name":"f","arguments":"{'x':2}"}}`,
	), `a f{"x":1} ? f{"x":2}`},
	"head in every piece": {calling(
		`{"index":0,"id":"a","function":{"name":"f","arguments":"{'x':"}}`, `{"index":0,"id":"a","function":{"name":"f","arguments":"{}}"}}`,
		`{"index":0,"id":"a","function":{"name":"f","arguments":""}}`,
	), `a f{"x":{}}`},
	"name in pieces": {calling(
		`{"index":0,"id":"a","function":{"name":"read_"}}`, `{"index":0,"function":{"name":"file","arguments":"{}"}}`,
	), `a read_file{}`},
	"placeholder first": {calling(
		`{"index":0,"id":"a","function":{"name":"f","arguments":"{}"}}`, `{"index":0,"function":{"arguments":"{'x':1}"}}`,
	), `a f{"x":1}`},
	"object, number id": {calling(`{"index":0,"id":7,"function":{"name":"f","arguments":{"x":1.10}}}`, `{"index":1}`), `7 f{"x":1.10}`},
	"invalid is kept":   {calling(`{"index":0,"id":"a","function":{"name":"f","arguments":"{'p':'C:\\users'}"}}`), `a f{"p":"C:\users"}`},
	"plain JSON": {`{"choices":[{"message":{"content":null,"tool_calls":[
		{"index":0,"id":"a","function":{"name":"f","arguments":" "}},{"index":0,"id":"a","function":{"name":"f","arguments":null}}]}}]}`,
		`a f{} ? f{}`},
}

func TestCalls(t *testing.T) {
	for name, c := range callCases {
		t.Run(name, func(t *testing.T) {
			res, _ := complete(t, c.body)
			var got []string
			for _, call := range res.Reply.Calls {
				if len(call.ModelId) == 9 {
					call.ModelId = "?"
				}
				got = append(got, call.ModelId, call.Tool+call.Arguments)
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestLengthMarksTheReplyAsCut(t *testing.T) {
	body := piece(`{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{"}}]}`) + finish("length") + stop
	if res, _ := complete(t, body); !res.Cut {
		t.Errorf("got %v", res)
	}
}

var reasoningCases = map[string]struct{ body, want string }{
	"DeepSeek": {piece(`{"reasoning_content":"a"}`) + piece(`{"reasoning_content":"b"}`) + piece(`{"reasoning_content":null}`),
		`"reasoning_content":"ab"`},
	"DeepSeek, empty": {piece(`{"reasoning_content":""}`), `"reasoning_content":""`},
	"Ollama":          {piece(`{"reasoning":"a"}`) + piece(`{"reasoning":"b"}`), `"reasoning":"ab"`},
	"Gemini":          {piece(`{"extra_content":{"google":{"thought_signature":"s"}}}`), `"extra_content":{"google":{"thought_signature":"s"}}`},
	"OpenRouter": {
		piece(`{"reasoning_details":[{"type":"reasoning.text","text":"a","signature":"","index":0}]}`) +
			piece(`{"reasoning_details":[{"type":"reasoning.text","text":"b","index":0}]}`) +
			piece(`{"reasoning_details":[{"type":"reasoning.text","signature":"s","index":0}]}`) +
			piece(`{"reasoning_details":[{"type":"reasoning.encrypted","data":"x"},{"type":"reasoning.encrypted","data":"y"}]}`),
		`"reasoning_details":[{"type":"reasoning.text","text":"ab","signature":"s","index":0},
			{"type":"reasoning.encrypted","data":"x"},{"type":"reasoning.encrypted","data":"y"}]`},
}

func TestReasoningGoesBackUnderItsOwnName(t *testing.T) {
	const call = `{"id":"a","type":"function","function":{"name":"f","arguments":"{}"},"extra_content":{"google":{"thought_signature":"t"}}}`
	for name, c := range reasoningCases {
		t.Run(name, func(t *testing.T) {
			res, shown := complete(t, c.body+calling(call))
			body, err := unplugged(t).encoded(&model.Request{Messages: []model.Message{{Reply: res.Reply}}})
			if err != nil || shown != "" {
				t.Fatalf("got %v, and %q was shown", err, shown)
			}
			sameJSON(t, body, `{"model":"qwen3","stream":true,"stream_options":{"include_usage":true},
				"messages":[{"role":"assistant","content":null,"tool_calls":[`+call+`],`+c.want+`}]}`)
		})
	}
}

func TestUsage(t *testing.T) {
	in, out := int64(question().Tokens()), int64(model.Tokens("<think>long thought</think>Yes"))
	for usage, want := range map[string]struct {
		in, out   int64
		estimated bool
	}{
		`{"prompt_tokens":100,"completion_tokens":7,"total_tokens":107}`: {100, 7, false},
		`{"prompt_tokens":100,"completion_tokens":7,"total_tokens":150}`: {100, 50, false},
		`{"prompt_tokens":0,"completion_tokens":7,"total_tokens":7}`:     {in, 7, true},
		`{"prompt_tokens":-5,"completion_tokens":-5}`:                    {in, out, true},
		`null`: {in, out, true},
	} {
		res, _ := complete(t, say("<think>long thought</think>Yes")+finish("stop")+event(`{"choices":[],"usage":`+usage+`}`)+done)
		if u := res.Usage; u.InputTokens != want.in || u.OutputTokens != want.out || u.Estimated != want.estimated || u.Calls != 1 {
			t.Errorf("%s: got %v", usage, u)
		}
	}
}

func TestCachedTokens(t *testing.T) {
	for cached, want := range map[string][2]int64{
		`"prompt_tokens_details":{"cached_tokens":60,"cache_write_tokens":30}`:  {60, 30},
		`"prompt_cache_hit_tokens":60,"prompt_tokens_details":null`:             {60, 0},
		`"prompt_tokens_details":{"cached_tokens":600,"cache_write_tokens":30}`: {100, 0},
	} {
		res, _ := complete(t, say("Yes")+finish("stop")+event(`{"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":7,`+cached+`}}`)+done)
		if res.Usage.InputTokens != 100 || [2]int64{res.CacheRead, res.CacheWrite} != want {
			t.Errorf("%s: got %+v", cached, res)
		}
	}
}

func TestNoPrefixOfAStreamIsASuccess(t *testing.T) {
	body := say("It was") + piece(`{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{}"}}]}`) +
		strings.TrimSpace(finish("tool_calls"))
	p := unplugged(t)
	for n := range len(body) {
		_, err := p.decode(question(), strings.NewReader(body[:n]))
		if e, _ := errors.AsType[*model.Error](err); e == nil || e.Fault != model.Transient {
			t.Fatalf("%q: got %v", body[:n], err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, cases := range []map[string]struct{ body, want string }{texts, callCases, reasoningCases} {
		for _, c := range cases {
			f.Add(c.body[:min(len(c.body), 1000)] + stop)
		}
	}
	f.Add(event(`{"error":{"message":"` + testKey + `","code":429}}`))
	p := unplugged(f)
	p.MaxReplyBytes = 1 << 10
	f.Fuzz(func(t *testing.T, body string) {
		req := question()
		req.OnText = func(text string) {
			if !utf8.ValidString(text) {
				t.Fatalf("showed %q", text)
			}
		}
		res, err := p.decode(req, iotest.HalfReader(strings.NewReader(body)))
		if err != nil {
			if e, _ := errors.AsType[*model.Error](err); e.Fault == 0 || !utf8.ValidString(e.Message) || strings.Contains(e.Message, testKey) {
				t.Fatalf("got %v", e)
			}
			return
		}
		got, usage := res.Reply, res.Usage
		ids := map[string]bool{"": true}
		for _, call := range got.Calls {
			if ids[call.ModelId] || call.Arguments == "" {
				t.Fatalf("got %v", got)
			}
			ids[call.ModelId] = true
		}
		if _, err := proto.Marshal(got); err != nil || len(got.Text) > 1<<10 || usage.InputTokens <= 0 || usage.OutputTokens < 0 {
			t.Fatalf("got %v, %v, %v", got, usage, err)
		}
		if next, err := p.encoded(&model.Request{Messages: []model.Message{{Reply: got}}}); err != nil || wire.Object(next) == nil {
			t.Fatalf("the reply cannot be sent back: %v", err)
		}
	})
}
