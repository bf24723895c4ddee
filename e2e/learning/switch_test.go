package learning

import (
	"testing"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
)

func TestAReviewMakesNoCallOnceLearningIsOff(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		off, other := &pb.LearningSettings{Enabled: new(false)}, r.replica()
		r.enable()
		r.runs(1, question)

		// One reply would be followed by the assessment, and the other by a repair.
		for _, reply := range []answer{proposing(creating(skill, method)), always(script.Reply{Text: "No lesson."})} {
			r.on(script.Lesson, func(c *script.Call) script.Reply {
				if _, err := other.UpdateLearningSettings(t.Context(), &pb.UpdateLearningSettingsRequest{Settings: off}); err != nil {
					t.Error(err)
				}
				return reply(c)
			})
			r.pass(day)
			before := len(r.model.Calls(""))
			r.review(own)
			equal(t, "calls", len(r.model.Calls(""))-before, 1)
			ended(t, r.overview().Reviews[0], learning.Interrupted, "switched_off")
			r.enable()
		}

		// This is how things stand if the claim is committed just after the switch has looked for reviews to end.
		r.pass(day)
		claimed := r.claim(own)
		testbed.Must(other.learner.Notebook.UpdateTenant(t.Context(), own.Tenant, func(tenant *learning.Tenant) (*pb.LearningRecord, error) {
			return tenant.Configure(off, learning.Act{})
		}))(t)
		equal(t, "prompts", r.prompts(func() {
			ended(t, testbed.Must(claimed.Finish(t.Context()))(t), learning.Interrupted, "switched_off")
		}), "")
		equal(t, "counts", r.counts(), counts{pending: 1})
	})
}

// meters reads the metrics of the whole process, whose provider can be set only once.
var meters = func() *metric.ManualReader {
	reader := metric.NewManualReader()
	otel.SetMeterProvider(metric.NewMeterProvider(metric.WithReader(reader)))
	return reader
}()

func measured[N int64 | float64](t *testing.T, name string) (sum N) {
	var all metricdata.ResourceMetrics
	if err := meters.Collect(t.Context(), &all); err != nil {
		t.Fatal(err)
	}
	for _, scope := range all.ScopeMetrics {
		for _, m := range scope.Metrics {
			if m.Name == name {
				for _, point := range m.Data.(metricdata.Sum[N]).DataPoints {
					sum += point.Value
				}
			}
		}
	}
	return sum
}

// It is not parallel, so no other test adds to the metrics meanwhile.
func TestAReviewIsInTheMetrics(t *testing.T) {
	r := newRig(t, "")
	r.enable()
	r.runs(1, question)
	r.on(script.Lesson, proposing(creating(skill, method)))
	r.pass(day)
	tokens, cost := measured[int64](t, "roundtable.tokens"), measured[float64](t, "roundtable.cost")
	usage := r.review(own).Usage
	equal(t, "calls", usage.Calls, 2)
	equal(t, "tokens", measured[int64](t, "roundtable.tokens")-tokens, usage.InputTokens+usage.OutputTokens)
	if added := measured[float64](t, "roundtable.cost") - cost; usage.Cost == 0 || added < usage.Cost*0.999 || added > usage.Cost*1.001 {
		t.Errorf("the cost grew by %v, and the review's is %v", added, usage.Cost)
	}
}
