package cluster

import (
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	collected "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/internal/ports"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testproc"
)

// receiver takes OTLP over HTTP, as a collector does.
type receiver struct {
	mu sync.Mutex
	// spans holds each span under the name of the service that sent it, and bodies all that came, by path.
	spans  map[*otlp.Span]string
	bodies map[string]string
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.bodies[req.URL.Path] += string(body)
	var export collected.ExportTraceServiceRequest
	if req.URL.Path == "/v1/traces" && proto.Unmarshal(body, &export) != nil {
		w.WriteHeader(http.StatusBadRequest)
	}
	for _, resource := range export.ResourceSpans {
		for _, attribute := range resource.Resource.Attributes {
			for _, scope := range resource.ScopeSpans {
				for _, span := range scope.Spans {
					if attribute.Key == "service.name" {
						r.spans[span] = attribute.Value.GetStringValue()
					}
				}
			}
		}
	}
}

// tree draws the spans under a parent, sorted, and adds up their input tokens.
func (r *receiver) tree(traceID string, parent []byte, indent string) (lines string, tokens int64) {
	var branches []string
	for span, service := range r.spans {
		if hex.EncodeToString(span.TraceId) != traceID || !slices.Equal(span.ParentSpanId, parent) {
			continue
		}
		below, used := r.tree(traceID, span.SpanId, indent+"  ")
		for _, attribute := range span.Attributes {
			if attribute.Key == "gen_ai.usage.input_tokens" {
				used += attribute.Value.GetIntValue()
			}
		}
		branches, tokens = append(branches, fmt.Sprintf("%s%s (%s)\n%s", indent, span.Name, strings.TrimPrefix(service, "roundtable-"), below)), tokens+used
	}
	slices.Sort(branches)
	return strings.Join(branches, ""), tokens
}

const wantTree = `run (api)
  check (qualitygate)
  check (qualitygate)
  cross-review (reviewer)
    chat scripted (reviewer)
  invoke_agent alpha (seatworker)
    chat scripted (seatworker)
  invoke_agent alpha (seatworker)
    chat scripted (seatworker)
    chat scripted (seatworker)
    execute_tool read_document (seatworker)
  plan (dispatcher)
    chat scripted (dispatcher)
  report (finalizer)
    chat scripted (finalizer)
    chat scripted (finalizer)
  review (reviewer)
    chat scripted (reviewer)
`

// sloppy needs one rework.
func sloppy(c *script.Call) script.Reply {
	if c.Stage == script.Work && c.Turns() == 1 {
		return script.Deliver("This conclusion rests on words that nobody wrote.", script.Claim("It was sabotage.", "E1", "It was sabotage, they said."))
	}
	return script.Good(c)
}

func TestOneTraceSpansAllProcesses(t *testing.T) {
	t.Parallel()
	r := &receiver{spans: map[*otlp.Span]string{}, bodies: map[string]string{}}
	collector := httptest.NewServer(r)
	defer collector.Close()
	c := newCluster(t, testbed.TeamFile(script.New(t, sloppy), oneSeat))
	c.env = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.URL}
	var processes []*testproc.Server
	for _, service := range []string{"api", "dispatcher", "seatworker", "qualitygate", "reviewer", "finalizer"} {
		processes = append(processes, c.join(service, "--ack-wait", "1m"))
	}
	run := testbed.Remote(t, processes[0].URL).Ask(question)
	for _, process := range processes {
		process.Stop() // which flushes
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if tree, tokens := r.tree(run.TraceId, nil, ""); tree != wantTree || tokens != run.Usage.InputTokens {
		t.Errorf("the trace has %d input tokens, of the run's %d:\n%s", tokens, run.Usage.InputTokens, tree)
	}
	for _, metric := range []string{"roundtable.runs", "roundtable.step.duration", "roundtable.queue.age", "roundtable.check.failures", "roundtable.tokens", "roundtable.cost"} {
		if !strings.Contains(r.bodies["/v1/metrics"], metric) {
			t.Errorf("the metric %s was not exported", metric)
		}
	}
	sent := strings.Join(slices.Collect(maps.Values(r.bodies)), "")
	for _, content := range []string{"checkout", "sabotage", "incident.md", "Goal of", testproc.Token} {
		if strings.Contains(sent, content) {
			t.Errorf("%q is content, and was exported", content)
		}
	}
}

func TestContentIsTracedOnlyOnRequest(t *testing.T) {
	t.Parallel()
	process := testproc.Serve(t, testbed.TeamFile(script.New(t, script.Good), oneSeat),
		[]string{"OTEL_TRACES_EXPORTER=console", "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true"})
	testbed.Remote(t, process.URL).Ask(question)
	process.Stop()
	for _, part := range []string{"gen_ai.input.messages", "gen_ai.output.messages", question, "An expired certificate"} {
		if !strings.Contains(process.Log(), part) {
			t.Errorf("%q is not in the spans", part)
		}
	}
}

func TestPrometheusScrapesWhatTheDashboardAndAlertsUse(t *testing.T) {
	t.Parallel()
	port := fmt.Sprint(ports.Free())
	m := script.New(t, func(c *script.Call) script.Reply {
		if c.Stage == script.Review && c.N == 0 {
			return script.Reply{Hang: true}
		}
		return sloppy(c)
	})
	process := testproc.Serve(t, testbed.TeamFile(m, oneSeat),
		[]string{"OTEL_METRICS_EXPORTER=prometheus", "OTEL_EXPORTER_PROMETHEUS_HOST=127.0.0.1", "OTEL_EXPORTER_PROMETHEUS_PORT=" + port})
	s := testbed.Remote(t, process.URL)
	first := submit(t, s, question)
	testbed.Eventually(t, "a review is in flight", func() bool { return len(m.Calls(script.Review)) > 0 })
	process.Restart() // for a takeover to count
	s.Await(first, completed)
	s.Ask(question)

	var page string
	testbed.Eventually(t, "both runs are counted", func() bool {
		res := testbed.Must(http.Get("http://127.0.0.1:" + port + "/metrics"))(t) //nolint:bodyclose // on the next line
		defer res.Body.Close()
		page = string(testbed.Must(io.ReadAll(res.Body))(t))
		return regexp.MustCompile(`roundtable_runs_total\{[^}]*status="completed"[^}]*\} 2`).MatchString(page)
	})
	for _, path := range []string{"../../deploy/grafana/dashboard.json", "../../deploy/alerts.yml"} {
		used := regexp.MustCompile(`roundtable_[a-z_]+_(?:total|bucket)`).FindAllString(string(testbed.Must(os.ReadFile(path))(t)), -1)
		for _, name := range used {
			if !strings.Contains(page, name+"{") {
				t.Errorf("%s uses %s, which is not exported", path, name)
			}
		}
		if len(used) == 0 {
			t.Errorf("%s uses no metric", path)
		}
	}
}

func TestALogLineNamesItsRunAndTrace(t *testing.T) {
	t.Parallel()
	var refused atomic.Bool
	process := testproc.Serve(t, testbed.TeamFile(script.New(t, func(c *script.Call) script.Reply {
		if !refused.Swap(true) {
			return script.Reply{Status: http.StatusServiceUnavailable, Text: "Busy."}
		}
		return script.Good(c)
	}), oneSeat), nil)
	run := testbed.Remote(t, process.URL).Ask(question)
	if want := `"waiting for the model" run_id=` + run.Id + " trace_id=" + run.TraceId; run.TraceId == "" || !strings.Contains(process.Log(), want) {
		t.Errorf("%s is not in the log", want)
	}
}
