package learning

import (
	"net/http"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/run"
)

// during makes a review that would create a skill, and does something while the assessment is being made.
func (r *rig) during(do func()) *pb.LearningReview {
	r.t.Helper()
	asked, done := make(chan struct{}), make(chan struct{})
	r.on(script.Lesson, proposing(creating(skill, method)))
	r.on(script.Assessment, func(c *script.Call) script.Reply {
		close(asked)
		<-done
		return script.Good(c)
	})
	r.pass(day)
	claimed, finished := r.claim(own), make(chan error, 1)
	go func() {
		_, err := claimed.Finish(r.t.Context())
		finished <- err
	}()
	<-asked
	func() {
		defer close(done)
		do()
	}()
	if err := <-finished; err != nil {
		r.t.Fatal(err)
	}
	return r.overview().Reviews[0]
}

func TestWhatHappensDuringAReviewStopsItsCommit(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.configure(&pb.LearningSettings{Enabled: new(true), MaxFailures: new(int32(1))})
		ids, other := r.runs(2, question), r.replica()
		stops := func(code string, pending int64, do func()) {
			t.Helper()
			ended(t, r.during(do), learning.Interrupted, code)
			equal(t, "counts after "+code, r.counts(), counts{pending: pending})
			equal(t, "skills after "+code, len(r.audience(own.Name).Skills), 0)
		}
		stops("run_started", 3, func() { other.runs(1, question) })
		stops("run_deleted", 2, func() { testbed.Must(other.DeleteRun(t.Context(), &pb.DeleteRunRequest{RunId: ids[0]}))(t) })
		stops("switched_off", 2, func() {
			other.configure(&pb.LearningSettings{Enabled: new(false)})
			other.enable()
		})
		// A submission that crashes between its commit and its word to the review leaves the run alone to tell.
		stops("run_started", 3, func() {
			started := other.Node.Journal.Open("run_01jaaaaaaaaaaaaaaaaaaaaaaa")
			defer started.Close()
			spec := r.Events(ids[1])[0].GetRunSubmitted()
			spec.ConversationId = "conv_01jaaaaaaaaaaaaaaaaaaaaaaa"
			testbed.Must(started.Create(t.Context(), func(c *run.Change) error { c.Submit(spec); return c.Cancel("admin", "") }, eventstore.Commit{}))(t)
		})
		equal(t, "the skill, with another audience's run", r.during(func() { r.as("", "bob", pb.Role_ROLE_SUBMITTER).runs(1, question) }).SkillId, skill)
	})
}

func TestANewRunAbortsTheReviewsCall(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.restartWithLearner()
		r.configure(&pb.LearningSettings{Enabled: new(true), Timeout: durationpb.New(day)})
		r.on(script.Lesson, always(script.Reply{Hang: true}))
		r.runs(1, question)
		r.pass(time.Hour)
		testbed.Eventually(t, "the model is asked", func() bool { return len(r.model.Calls(script.Lesson)) == 1 })
		r.runs(1, question)
		<-r.model.Calls(script.Lesson)[0].Gone
		ended(t, r.latest(1), learning.Interrupted, "run_started")
	})
}

func TestFailuresCountAndTheirBatchIsSetAside(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.configure(&pb.LearningSettings{Enabled: new(true), BatchSize: new(int32(2))})
		ids := r.runs(3, question)
		fails := func(code string) *pb.LearningReview {
			t.Helper()
			r.pass(time.Hour)
			review := r.review(own)
			ended(t, review, learning.Failed, code)
			sameIDs(t, "the batch", review.ExperienceIds, ids[:2])
			return review
		}
		r.on(script.Lesson, always(script.Reply{Status: http.StatusUnauthorized, Text: "wrong key"}))
		holds(t, "the detail", fails("model_failed").Detail, "wrong key", true)
		r.on(script.Lesson, proposing(creating(skill, method)))
		r.on(script.Assessment, always(script.Reply{Text: "Yes."}))
		equal(t, "calls, with one repair", fails("invalid_lesson").Usage.Calls, 3)
		equal(t, "counts", r.counts(), counts{pending: 3})
		r.configure(&pb.LearningSettings{Timeout: durationpb.New(time.Millisecond)})
		r.on(script.Lesson, always(script.Reply{Hang: true}))
		sameIDs(t, "set aside", fails("timed_out").SetAside, ids[:2])
		equal(t, "counts", r.counts(), counts{pending: 1, setAside: 2})

		r.configure(&pb.LearningSettings{Timeout: durationpb.New(2 * time.Minute)})
		r.on(script.Lesson, nil)
		midnight := morning.Truncate(day).Add(day)
		r.pass(midnight.Sub(r.now()) - time.Second)
		equal(t, "attempts", r.audience(own.Name).AttemptsToday, 3)
		equal(t, "a fourth claim", r.claim(own), nil)
		r.pass(time.Second)
		sameIDs(t, "the next day's batch", r.review(own).ExperienceIds, ids[2:])

		sameIDs(t, "requeued", testbed.Must(r.RequeueExperiences(t.Context(), &pb.RequeueExperiencesRequest{Audience: own.Name}))(t).ExperienceIds, ids[:2])
		r.pass(time.Hour)
		sameIDs(t, "the batch", r.review(own).ExperienceIds, ids[:2])
		equal(t, "counts", r.counts(), counts{reviewed: 3})
	})
}

func TestAnUnreadablePersonaLeavesTheBatchPending(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.configure(&pb.LearningSettings{Enabled: new(true), MaxFailures: new(int32(1))})
		r.runs(1, question)
		ended(t, r.during(func() {
			newer := &pb.Persona{Tone: "Dry."}
			newer.ProtoReflect().SetUnknown(protowire.AppendString(protowire.AppendTag(nil, 99, protowire.BytesType), "a later version's limit"))
			record := &pb.LearningRecord{Persona: &pb.PersonaVersion{Version: 1, Persona: newer}}
			if err := r.store().Commit(t.Context(), eventstore.Commit{Appends: []eventstore.Append{journal.Learning.Append(own.Tenant, 1, record)}}); err != nil {
				t.Error(err)
			}
		}), learning.Interrupted, "persona_unreadable")
		r.pass(time.Hour)
		equal(t, "prompts", r.prompts(func() { ended(t, r.review(own), learning.Interrupted, "persona_unreadable") }), "")
		equal(t, "counts", r.counts(), counts{pending: 1})
		equal(t, "attempts", r.audience(own.Name).AttemptsToday, 2)
		refused(r.SubmitRun(t.Context(), &pb.SubmitRunRequest{Request: question}))(t, connect.CodeFailedPrecondition, "persona is unreadable")
		holds(t, "the persona's fault", testbed.Must(r.GetPersona(t.Context(), &pb.GetPersonaRequest{}))(t).Unreadable, "does not know", true)

		testbed.Must(r.UpdatePersona(t.Context(), &pb.UpdatePersonaRequest{Persona: &pb.Persona{}, ExpectedVersion: 1}))(t)
		r.on(script.Assessment, nil)
		r.pass(time.Hour)
		equal(t, "the skill", r.review(own).SkillId, skill)
	})
}

func TestADamagedRunIsSetAsideAndTheRestGoOn(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.configure(&pb.LearningSettings{Enabled: new(true), MaxFailures: new(int32(1))})
		ids := r.runs(3, question)
		damage := eventstore.Statement{SQL: `UPDATE records SET payload = $2 WHERE stream = $1 AND seq = 1`, Args: []any{journal.Stream(ids[1]), eventstore.Pack([]byte("noise"))}}
		if err := r.store().Commit(t.Context(), eventstore.Commit{Statements: []eventstore.Statement{damage}}); err != nil {
			t.Fatal(err)
		}
		r.Unchecked = true
		r.restartWithLearner()
		r.Unchecked = true
		for i, code := range []string{"", "run_unreadable", ""} {
			r.pass(time.Hour)
			review := r.latest(int32(i + 1))
			equal(t, "the code", review.Code, code)
			sameIDs(t, "the batch", review.ExperienceIds, ids[i:i+1])
		}
		equal(t, "counts", r.counts(), counts{reviewed: 2, setAside: 1})
	})
}
