// The stub is the model server of the reference run. It answers at once or after a set delay, makes sure that each
// call was given what the steps before it produced, and counts the calls by step, so that no work can be skipped.
package main

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	wl "github.com/roundtable/roundtable/bench/workload"
)

// inputSize is what each of a peer's steps must have been handed.
var inputSize = map[string]int{"plan": 200, "ask": 900, "deliver": 2048, "review": 900, "cross_review": 2700, "final": 900, "report_review": 900}

var (
	mu      sync.Mutex
	latency time.Duration
	counts  = map[string]int{}
	buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}
)

// answer appends a reply.
type answer func(out []byte) []byte

// message is checked as JSON like the rest of a request, and decoded only if it is the one that the reply depends on.
type message struct {
	Content jsontext.Value `json:"content"`
}

func (m message) text() string {
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(m.Content)), m.Content) // what is no string is no text
	return string(text)
}

func quote(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // all of it is ASCII
	return out
}

// serve reads a request in full, for any contender alike, and counts it under the step that decide names.
func serve[T any](contentType string, decide func(*T) (step string, reply answer)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var req T
		var reply answer
		var out []byte
		step, body := "bad", buffers.Get().(*bytes.Buffer)
		defer buffers.Put(body)
		body.Reset()
		if _, err := body.ReadFrom(r.Body); err == nil && json.Unmarshal(body.Bytes(), &req, jsontext.AllowDuplicateNames(true)) == nil {
			step, reply = decide(&req)
		}
		if body.Reset(); reply != nil {
			out = reply(body.AvailableBuffer())
		}
		mu.Lock()
		counts[step]++
		counts["bytes_in"] += int(r.ContentLength)
		counts["bytes_out"] += len(out)
		delay := latency
		mu.Unlock()
		time.Sleep(delay)
		w.Header().Set("Content-Type", contentType)
		_, _ = w.Write(out)
	}
}

type peerRequest struct {
	Model    string    `json:"model"`
	Messages []message `json:"messages"`
}

func answerPeer(req *peerRequest) (step string, reply answer) {
	if len(req.Messages) != 2 || len(req.Messages[1].text()) != inputSize[req.Model] {
		return "bad", nil
	}
	return req.Model, func(out []byte) []byte {
		out = quote(append(out, `{"id":"c1","choices":[{"message":{"role":"assistant","content":`...), wl.Text(900))
		return append(out, `},"finish_reason":"stop"}],`+usage+"}"...)
	}
}

const usage = `"usage":{"prompt_tokens":750,"completion_tokens":225}`

func main() {
	http.HandleFunc("POST /chat", serve("application/json", answerPeer))
	http.HandleFunc("POST /v1/chat/completions", serve("text/event-stream", answerRoundtable))
	// /reset?latency=200ms sets the delay, and returns the counts since the last reset.
	http.HandleFunc("/reset", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		latency, _ = time.ParseDuration(r.FormValue("latency"))
		_ = json.MarshalWrite(w, counts)
		clear(counts)
	})
	http.HandleFunc("/corpus", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, wl.Text(1000000)) })
	log.Fatal(http.ListenAndServe(wl.StubAddr, nil))
}
