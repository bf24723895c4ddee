package doctor

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/pkg/team"
)

func TestModel(t *testing.T) {
	t.Setenv("ROUNDTABLE_API_KEY", "sk-hunter2-hunter2")
	calls := script.Use("report_ready", script.Args{"ready": true})
	for name, c := range map[string]struct {
		reply      script.Reply
		path, body string
		status     Status
		says       string
	}{
		"llama.cpp":      {calls, "/v1/models", `{"data":[{"id":"a.gguf","meta":{"n_ctx":4096}}]}`, Warning, "holds 4096 tokens"},
		"vLLM":           {calls, "/v1/models", `{"data":[{"id":"b","max_model_len":1},{"id":"m","max_model_len":8192}]}`, Warning, "holds 8192 tokens"},
		"Ollama":         {calls, "/api/ps", `{"models":[{"name":"m:latest","context_length":2048}]}`, Warning, "holds 2048 tokens"},
		"room enough":    {calls, "/v1/models", `{"data":[{"id":"m","max_model_len":32768}]}`, OK, "calls tools"},
		"calls no tool":  {script.Reply{Text: "Ready."}, "/none", "", Warning, "did not call the tool"},
		"a call as text": {script.Reply{Text: `<tool_call>{"name": "report_ready", "arguments": {}}</tool_call>`}, "/none", "", Warning, "passed that on as text"},
		"a wrong key":    {script.Reply{Status: 401, Text: "sk-hunter2-hunter2 is revoked"}, "/none", "", Broken, "is revoked"},
	} {
		t.Run(name, func(t *testing.T) {
			mux := http.NewServeMux()
			mux.Handle("POST /v1/chat/completions", script.New(t, func(*script.Call) script.Reply { return c.reply }))
			mux.HandleFunc("GET "+c.path, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, c.body) })
			server := httptest.NewServer(mux)
			defer server.Close()
			m := testbed.Must(team.ParseModel("openai-compatible/m", server.URL+"/v1"))(t)
			findings := Model(t.Context(), team.Builtin("general", m), "main")
			last := findings[len(findings)-1]
			if last.Status != c.status || !strings.Contains(last.Message, c.says) || strings.Contains(last.Message, "hunter2") {
				t.Errorf("got %v, want %s with %q", findings, c.status, c.says)
			}
		})
	}
}
