package chaos

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/pkg/client"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/promises"
)

// check waits for every run to end, and holds each against what the world saw of it.
func (w *world) check(ctx context.Context) {
	t, started := w.t, int(w.started.Load())
	for last := -1; last < started; {
		before := last
		testbed.Eventually(t, "another run has ended", func() bool {
			w.mu.Lock()
			defer w.mu.Unlock()
			last = min(w.ended, len(w.runs))
			return last > before
		})
	}
	histories := map[string]*promises.History{}
	for job := range w.runs {
		histories[job] = &promises.History{Settled: true, Writes: []promises.Write{}}
	}
	for _, c := range w.model.Calls("") {
		if c.Stage == script.Lesson || c.Stage == script.Assessment {
			continue
		}
		h := histories[jobName.FindString(c.Prompt)]
		h.ModelCalls = append(h.ModelCalls, promises.ModelCall{Seat: c.Seat, Review: c.Stage == script.Review, Prompt: c.Prompt, Answered: true})
	}
	for _, c := range w.tracker.Writes() {
		h, write := histories[jobName.FindString(c.Arguments)], promises.Write{Tool: "tracker__" + c.Tool, Arguments: c.Arguments}
		if slices.Contains(h.Writes, write) {
			t.Errorf("a write was made twice: %v", c)
		}
		h.Writes = append(h.Writes, write)
	}

	counts, submitterOf := map[string]int{}, map[string]string{}
	for job, id := range w.runs {
		h := histories[job]
		h.View = testbed.Must(persist(ctx, w, (*client.Client).GetRun, &pb.GetRunRequest{RunId: id}))(t).Run
		h.Events = testbed.Must(persist(ctx, w, (*client.Client).ListEvents, &pb.ListEventsRequest{RunId: id, PageSize: 500}))(t).Events
		h.Messages = testbed.Must(persist(ctx, w, (*client.Client).ListMessages, &pb.ListMessagesRequest{ConversationId: h.View.ConversationId}))(t).Messages
		h.Facts = testbed.Must(persist(ctx, w, (*client.Client).GetLedger, &pb.GetLedgerRequest{RunId: id}))(t).Facts
		submitterOf[id] = h.View.SubmittedBy
		if err := promises.Check(*h); err != nil {
			t.Errorf("%s, %s: %v", job, id, err)
		}
		if h.View.Status != pb.RunStatus_RUN_STATUS_COMPLETED || len(h.View.Report.Gaps) > 0 {
			t.Errorf("%s, %s is %s: %v %v", job, id, h.View.Status, h.View.Error, h.View.Report.GetGaps())
		}
		testbed.Eventually(t, "the consumer has all the events of "+id, func() bool { return len(w.seen(id)) >= len(h.Events) })
		if !slices.EqualFunc(w.seen(id)[:len(h.Events)], h.Events, func(a, b *pb.Event) bool { return proto.Equal(a, b) }) {
			t.Errorf("%s, %s: the consumer did not see exactly the log", job, id)
		}
		for _, e := range h.Events {
			counts[e.Type]++
		}
		for _, a := range h.View.Actions {
			counts[a.Status.String()]++
		}
	}
	w.checkLearning(ctx, submitterOf)
	if len(w.consumed) != started {
		t.Errorf("%d jobs made %d runs", started, len(w.consumed))
	}
	t.Logf("%d runs, %d approvals, %d takeovers; the tracker got %d writes; %d are recorded as done, %d as unknown, %d as failed and %d as denied",
		started, counts["approval_resolved"], counts["step_taken_over"], len(w.tracker.Writes()),
		counts["ACTION_STATUS_DONE"], counts["ACTION_STATUS_UNKNOWN"], counts["ACTION_STATUS_FAILED"], counts["ACTION_STATUS_DENIED"])
}

func (w *world) seen(runID string) []*pb.Event {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.consumed[runID]
}
