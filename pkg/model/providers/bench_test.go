package providers

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/team"
)

const token = " word"

// tokenByToken is each provider's answer, with the members that real servers put in every event.
func tokenByToken(tokens int) map[string]string {
	text := strings.Repeat(token, tokens)
	item := `{"type":"message","id":"msg_1","role":"assistant","status":"completed","content":[{"type":"output_text","text":"` + text + `","annotations":[]}]}`
	chunk := `data: {"id":"chatcmpl-0123456789abcdef","object":"chat.completion.chunk","created":1700000000,"model":"large","system_fingerprint":"fp_0123456789",` +
		`"choices":[{"index":0,"delta":%s,"logprobs":null,"finish_reason":%s}]}` + "\n\n"
	return map[string]string{
		team.ProviderCompatible: strings.Repeat(fmt.Sprintf(chunk, `{"content":"`+token+`"}`, "null"), tokens) + fmt.Sprintf(chunk, "{}", `"stop"`) + "data: [DONE]\n\n",
		team.ProviderAnthropic: claudeStart + events(`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`) +
			strings.Repeat(events(`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"`+token+`"}}`), tokens) + claudeStop(`"end_turn"`),
		team.ProviderOpenAI: strings.Repeat(events(`{"type":"response.output_text.delta","sequence_number":7,"item_id":"msg_0123456789abcdef","output_index":0,`+
			`"content_index":0,"delta":"`+token+`","logprobs":[],"obfuscation":"0123456789a"}`), tokens) +
			events(`{"type":"response.output_item.done","output_index":0,"item":`+item+`}`) + gptEnd("completed", `"output":[`+item+`]`),
	}
}

// transcript is a seat's request after some turns, each with a tool result of 8 KB.
func transcript(turns int) *model.Request {
	prose := strings.Repeat("A line of a \"document\", as plain as most of them are.\n", 150)
	req := &model.Request{System: prose[:1500], Messages: []model.Message{{Text: prose[:1000]}}}
	for i := range 6 {
		req.Tools = append(req.Tools, model.Tool{Name: fmt.Sprint("tool", i), Description: prose[:150], Schema: []byte(`{"type":"object","properties":{"path":{"type":"string"}}}`)})
	}
	for i := range turns {
		call := &pb.ToolCall{ModelId: fmt.Sprint("call_", i), Tool: "tool0", Arguments: `{"path":"notes.txt"}`}
		req.Messages = append(req.Messages, model.Message{Reply: &pb.ModelReply{Calls: []*pb.ToolCall{call}}}, model.Message{Call: call, Text: prose})
	}
	return req
}

// BenchmarkCall makes calls over loopback to a server that answers at once, with an event for each token.
func BenchmarkCall(b *testing.B) {
	for _, size := range []struct{ turns, tokens int }{{1, 300}, {40, 300}, {1, 10_000}} {
		for _, provider := range []string{team.ProviderCompatible, team.ProviderAnthropic, team.ProviderOpenAI} {
			b.Run(fmt.Sprintf("%d turns/%d tokens/%s", size.turns, size.tokens, provider), func(b *testing.B) {
				answer := tokenByToken(size.tokens)[provider]
				listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					_, _ = io.Copy(io.Discard, r.Body)
					w.Header().Set("Content-Type", "text/event-stream")
					_, _ = io.WriteString(w, answer)
				}))
				defer listener.Close()
				p, err := New(team.Model{Provider: provider, Model: "large", BaseURL: listener.URL, MaxOutputTokens: 99}, 16<<20)
				if err != nil {
					b.Fatal(err)
				}
				req := transcript(size.turns)
				b.ReportAllocs()
				for b.Loop() {
					if res, err := p.Complete(b.Context(), req); err != nil || len(res.Reply.Text) != size.tokens*len(token) {
						b.Fatal(res, err)
					}
				}
			})
		}
	}
}
