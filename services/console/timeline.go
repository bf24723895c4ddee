package console

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/roundtable/roundtable/internal/words"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// The kinds of span, which are classes of the style sheets.
const (
	thinking  = "thinking"
	usingTool = "tool"
	judging   = "judging"
	rejected  = "rejected"
	waiting   = "waiting"
)

// spanKinds says what went on in the time before each type of event. Other events take none.
var spanKinds = map[string]string{
	"plan_made": thinking, "question_asked": thinking, "seat_spoke": thinking, "turn_taken": thinking, "reply_refused": thinking,
	"delivery_submitted": thinking, "action_summarized": thinking, "report_drafted": thinking,
	"tool_started": usingTool, "tool_finished": usingTool, "tool_failed": usingTool,
	"delivery_checked": judging, "claims_reviewed": judging, "delivery_reviewed": judging, "cross_reviewed": judging, "report_reviewed": judging,
	"approval_resolved": waiting, "question_answered": waiting, "gap_recorded": waiting,
}

// timeline has a lane for the manager and one for each task.
type timeline struct {
	Lanes []lane
	Ticks []string
	// Squeezed is true if some time in which nothing ran is drawn shorter than it was.
	Squeezed bool
}

type lane struct {
	Name  string
	Spans []span
}

// span is a turn, a tool call, a review or a wait. from and to are seconds since the start of the run.
type span struct {
	Kind, Title, X, Width string
	from, to              float64
}

func timelineOf(s *run.State, now time.Time) timeline {
	lanes, end := lanesOf(s, now)
	actual, drawn := squeeze(lanes, end)
	width := drawn[len(drawn)-1]
	t := timeline{Lanes: lanes, Squeezed: width < .99*end}
	for _, l := range lanes {
		// Short spans are drawn last, over the edges of their neighbours.
		slices.SortStableFunc(l.Spans, func(a, b span) int { return cmp.Compare(b.to-b.from, a.to-a.from) })
		for i, sp := range l.Spans {
			from, to := along(actual, drawn, sp.from), along(actual, drawn, sp.to)
			length := max(to-from, width/120) // so that the shortest can be seen
			l.Spans[i].X, l.Spans[i].Width = share(min(from, width-length), width), share(length, width)
		}
	}
	if !slices.ContainsFunc(lanes, func(l lane) bool { return len(l.Spans) > 0 }) {
		return timeline{}
	}
	for quarter := range 5 {
		t.Ticks = append(t.Ticks, seconds(along(drawn, actual, width*float64(quarter)/4)))
	}
	return t
}

func seconds(n float64) string { return duration(time.Duration(n * float64(time.Second))) }

func lanesOf(s *run.State, now time.Time) (lanes []lane, end float64) {
	lanes, positions := []lane{{Name: "Manager"}}, map[string]int{}
	for i, t := range s.Tasks {
		lanes, positions[t.Key()] = append(lanes, lane{Name: t.Contract.Seat}), i+1
	}
	start, since := s.Log[0].Time.AsTime(), make([]float64, len(lanes))
	add := func(position int, kind, title string) {
		if from := since[position]; end > from {
			lanes[position].Spans = append(lanes[position].Spans, span{Kind: kind, Title: title + " (" + seconds(end-from) + ")", from: from, to: end})
		}
		since[position] = end
	}
	blocked := make([]bool, len(lanes))
	for _, e := range s.Log {
		position, kind := positions[e.Task], spanKinds[e.Type]
		end = max(end, e.Time.AsTime().Sub(start).Seconds()) // replicas' clocks may differ
		if submitted := e.GetDeliverySubmitted(); submitted != nil {
			blocked[position] = submitted.Delivery.GetBlocked() != ""
		}
		if kind == judging && blocked[position] || len(e.GetDeliveryChecked().GetFailures()) > 0 || e.GetDeliveryReviewed() != nil && words.Event(e) != "" {
			kind = rejected
		}
		if kind != "" {
			add(position, kind, cmp.Or(words.Event(e), words.Spaced(e.Type)))
		} else if e.GetTaskStarted() != nil || e.GetGateEvaluated() != nil {
			since[position] = end
		}
	}
	if s.Ended() {
		return lanes, end
	}
	end = max(end, now.Sub(start).Seconds())
	for _, step := range s.Due(0) {
		kind := thinking
		if len(s.Thread(step.Position).Calls) > 0 {
			kind = usingTool
		} else if step.Service == run.QualityGate || step.Service == run.Reviewer {
			kind = judging
		}
		add(step.Position, kind, words.Activity(s, step))
	}
	for i, t := range s.Tasks {
		if status := t.Status(); status == pb.TaskStatus_TASK_STATUS_WAITING_INPUT || status == pb.TaskStatus_TASK_STATUS_WAITING_APPROVAL {
			add(i+1, waiting, "waiting for a person")
		}
	}
	if s.Asker() == 0 {
		add(0, waiting, "waiting for a person")
	}
	return lanes, end
}

// squeeze maps actual time to drawn time, as the corners of a line. A stretch in which nothing ran is drawn no longer than
// a fifth of all the work, or else a day's wait for an approval would leave no room for the rest.
func squeeze(lanes []lane, end float64) (actual, drawn []float64) {
	var work []span
	for _, l := range lanes {
		work = append(work, slices.DeleteFunc(slices.Clone(l.Spans), func(sp span) bool { return sp.Kind == waiting })...)
	}
	slices.SortFunc(work, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var idle []span
	busy, through := end, 0.0
	for _, sp := range append(work, span{from: end, to: end}) {
		if sp.from > through {
			idle, busy = append(idle, span{from: through, to: sp.from}), busy-(sp.from-through)
		}
		through = max(through, sp.to)
	}
	actual, drawn = []float64{0}, []float64{0}
	cut := 0.0
	for _, gap := range idle {
		if excess := gap.to - gap.from - busy/5; excess > 0 && busy > 0 {
			actual, drawn = append(actual, gap.from, gap.to), append(drawn, gap.from-cut, gap.to-cut-excess)
			cut += excess
		}
	}
	return append(actual, end), append(drawn, end-cut)
}

// along returns the y at x on the line through some corners.
func along(xs, ys []float64, x float64) float64 {
	i := min(sort.SearchFloat64s(xs, x), len(xs)-1)
	if i == 0 || xs[i] == xs[i-1] {
		return ys[i]
	}
	return ys[i-1] + (ys[i]-ys[i-1])*(x-xs[i-1])/(xs[i]-xs[i-1])
}
