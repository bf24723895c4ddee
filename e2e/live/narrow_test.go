// Package live tests small local models. The test with a real one has the tag "live", and `make test-live` sets it up.
package live

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
	"github.com/roundtable/roundtable/pkg/team"
)

const sentence = "An expired certificate on the gateway caused the outage."

// This test needs no real model: it shows what a local server is told to hold a small one to.
func TestALocalServerGetsNarrowSchemas(t *testing.T) {
	scripted := script.New(t, func(c *script.Call) script.Reply {
		switch {
		case c.Stage == script.Plan:
			return script.Assign("clarification", "researcher")
		case strings.Contains(c.Last(), "arguments of submit_plan alone"):
			return script.Reply{Text: script.Assign("single_seat", "researcher").Tools[0].Arguments}
		case strings.Contains(c.Last(), "arguments of submit_delivery alone"):
			return script.Reply{Text: script.Deliver("A certificate expired.", script.Claim(sentence, "E1", sentence)).Tools[0].Arguments}
		}
		return script.Good(c)
	})
	var mu sync.Mutex
	var bodies []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		bodies = append(bodies, string(body))
		mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		scripted.ServeHTTP(w, r)
	}))
	defer server.Close()
	file := testbed.Must(team.Load("team.yaml"))(t)
	model := file.Models["main"]
	model.BaseURL = server.URL + "/v1"
	r := testbed.Start(t, node.Config{Teams: []*team.Team{file.WithModel(model)}}).Ask("What caused the outage?")
	if !strings.Contains(r.GetReport().GetMarkdown(), sentence) {
		t.Fatalf("the run is %v", r)
	}

	mu.Lock()
	defer mu.Unlock()
	// The plan, its repair, the seat's first turn and its last.
	for i, want := range []struct {
		held   bool
		schema string
	}{
		{false, `"intent":{"enum":["clarification","single_seat"]}`}, {true, `"intent":{"enum":["single_seat"]}`},
		{false, `"required":["ref","quote"]`}, {true, `"maxItems":1`},
	} {
		var req struct {
			Format json.RawMessage `json:"response_format"`
		}
		if err := json.Unmarshal([]byte(bodies[i]), &req); err != nil || (req.Format != nil) != want.held || !strings.Contains(bodies[i], want.schema) {
			t.Errorf("call %d should have %+v: %s", i+1, want, bodies[i])
		}
	}
}

// strays runs a seat on a local server. Its replies are those of a good model, but for those that astray returns.
func strays(t *testing.T, astray func(*script.Call) *script.Reply) *pb.Task {
	scripted := script.New(t, func(c *script.Call) script.Reply {
		if strings.Contains(c.Last(), "arguments of submit_delivery alone") {
			return script.Reply{Text: script.Deliver("A certificate expired.", script.Claim(sentence, "E1", sentence)).Tools[0].Arguments}
		} else if reply := astray(c); c.Stage == script.Work && reply != nil {
			return *reply
		}
		return script.Good(c)
	})
	file := testbed.Must(team.Parse("small.yaml", fmt.Appendf(nil, `name: small
models: {main: {provider: llamacpp, model: local, base_url: %q}}
seats: [{id: researcher, role: Finds facts}]`, scripted.URL)))(t)
	r := testbed.Start(t, node.Config{Teams: []*team.Team{file}}).Ask("What caused the outage?")
	if r.GetReport().GetQuality() != pb.Quality_QUALITY_ACCEPTED {
		t.Fatalf("the run is %v", r)
	}
	return r.Tasks[0]
}

func TestASeatThatWasCutOffIsHeldToItsDelivery(t *testing.T) {
	task := strays(t, func(c *script.Call) *script.Reply {
		if strings.Contains(c.Prompt, sentence) {
			return &script.Reply{Text: strings.Repeat(sentence, 9), Cut: true}
		}
		return nil
	})
	if task.Attempts != 2 {
		t.Errorf("it took %d attempts", task.Attempts)
	}
}

func TestASeatThatHasReadNothingKeepsItsToolsInARepair(t *testing.T) {
	task := strays(t, func(c *script.Call) *script.Reply {
		if !strings.Contains(c.Prompt, "That reply was not valid") {
			return &script.Reply{Text: "I will search the documents."}
		}
		return nil
	})
	if task.Attempts != 1 {
		t.Errorf("it took %d attempts", task.Attempts)
	}
}
