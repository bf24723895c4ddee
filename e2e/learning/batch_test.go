package learning

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/team"
	"github.com/roundtable/roundtable/services/learner"
)

func TestAReviewWaitsForIdlenessAndItsInterval(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		dueIn := func(d time.Duration) {
			t.Helper()
			equal(t, "the next review", r.audience(own.Name).NextReviewAt.AsTime(), r.now().Add(d))
			r.pass(d - time.Microsecond)
			equal(t, "an early claim", r.claim(own), nil)
			r.pass(time.Microsecond)
			ended(t, r.review(own), learning.Completed, "")
		}
		r.enable()
		r.runs(1, question)
		waiting := r.Ask(vague)
		r.pass(day)
		equal(t, "a claim beside a waiting run", r.claim(own), nil)
		equal(t, "active runs", r.audience(own.Name).ActiveRuns, 1)
		testbed.Must(r.CancelRun(t.Context(), &pb.CancelRunRequest{RunId: waiting.Id}))(t)
		dueIn(5 * time.Minute)
		holds(t, "the batch", r.model.Calls(script.Lesson)[0].Prompt, `"outcome":"cancelled: cancelled"`, true)
		r.runs(1, question)
		dueIn(time.Hour - time.Second)
	})
}

func TestReviewedIDsAndABatchInFlightSurviveACrash(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.enable()
		r.learn(script.Args{"action": "keep"})
		later := r.runs(2, question)
		r.pass(time.Hour)
		r.claim(own) // and its learner is never heard of again
		r.restartWithLearner()
		equal(t, "counts", r.counts(), counts{inReview: 2, reviewed: 1})
		r.pass(3 * time.Minute)
		ended(t, r.latest(2), learning.Failed, "lost")
		equal(t, "counts", r.counts(), counts{pending: 2, reviewed: 1})
		r.pass(time.Hour)
		sameIDs(t, "the next batch", r.latest(3).ExperienceIds, later)
		equal(t, "counts", r.counts(), counts{reviewed: 3})
		r.restartWithLearner()
		r.pass(day)
		equal(t, "a claim", r.claim(own), nil)
		equal(t, "lessons", len(r.model.Calls(script.Lesson)), 2)
	})
}

func TestAStoppingLearnerPutsItsBatchBack(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.restartWithLearner()
		r.enable()
		r.on(script.Lesson, always(script.Reply{Hang: true}))
		r.runs(1, question)
		r.pass(time.Hour)
		testbed.Eventually(t, "the model is asked", func() bool { return len(r.model.Calls(script.Lesson)) == 1 })
		r.restartWithLearner()
		ended(t, r.overview().Reviews[0], learning.Interrupted, "stopped")
		equal(t, "counts", r.counts(), counts{pending: 1})
	})
}

func TestASecondClaimTakesNothingAndOverwritesNothing(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.configure(&pb.LearningSettings{Enabled: new(true), Interval: durationpb.New(0), BatchSize: new(int32(2))})
		r.on(script.Lesson, proposing(creating(skill, method)))
		ids, replicas := r.runs(4, question), []*rig{r, r.replica()}
		r.pass(time.Hour)
		var claims atomic.Int32
		var first atomic.Pointer[learner.Review]
		var racing sync.WaitGroup
		for i := range 8 {
			racing.Go(func() {
				if claimed, err := replicas[i%2].learner.Claim(t.Context(), own); err != nil {
					t.Error(err)
				} else if claimed != nil {
					claims.Add(1)
					first.Store(claimed)
				}
			})
		}
		racing.Wait()
		equal(t, "claims", claims.Load(), 1)
		equal(t, "a later claim", replicas[1].claim(own), nil)
		equal(t, "records", r.stored("records WHERE stream LIKE 'audience/%'"), 1)
		sameIDs(t, "the batch", r.overview().Reviews[0].ExperienceIds, ids[:2])

		// A holder that was given up for lost cannot decide on its successor's review either.
		r.pass(time.Hour)
		equal(t, "the claim that finds it lost", replicas[1].claim(own), nil)
		second := replicas[1].claim(own)
		equal(t, "the lost holder's review", testbed.Must(first.Load().Finish(t.Context()))(t), nil)
		equal(t, "counts", r.counts(), counts{pending: 2, inReview: 2})
		equal(t, "skills", len(r.audience(own.Name).Skills), 0)
		equal(t, "the successor's skill", testbed.Must(second.Finish(t.Context()))(t).SkillId, skill)
	})
}

func TestAClaimTakesWhatFitsItsBytes(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.on(script.Work, script.Good)
		r.enable()
		lines := func(n int) []string {
			return slices.DeleteFunc(strings.Split(r.model.Calls(script.Lesson)[n].Prompt, "\n"), func(line string) bool { return !experienceID.MatchString(line) })
		}
		r.learn(script.Args{"action": "keep"})
		ids := r.runs(20, question+strings.Repeat("?", 24_000-len(lines(0)[0])))
		r.pass(day)
		sameIDs(t, "the batch", r.review(own).ExperienceIds, ids[:2])
		equal(t, "an experience's bytes", len(lines(1)[0]), 24_000)
		equal(t, "counts", r.counts(), counts{pending: 18, reviewed: 3})
	})
}

func TestAChangeThatRestsOnCutExperiencesBecomesKeep(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.enable()
		r.on(script.Lesson, proposing(creating(skill, method)))
		r.runs(1, question+strings.Repeat(" and why", 8000))
		r.pass(day)
		ended(t, r.review(own), learning.Completed, "incomplete_evidence")
		holds(t, "the batch", r.model.Calls(script.Lesson)[0].Prompt, `"incomplete":true`, true)
		equal(t, "assessments", len(r.model.Calls(script.Assessment)), 0)
		equal(t, "skills", len(r.audience(own.Name).Skills), 0)
	})
}

func TestASmallWindowGetsASmallerBatch(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		file := strings.Replace(testbed.TeamFile(r.model, "seats: [{id: alpha, role: Finds facts}]"), "price:", "context_window: 6000, price:", 1)
		r.Config.Teams = []*team.Team{testbed.Team(t, file)}
		r.restartWithLearner()
		r.enable()
		r.on(script.Lesson, proposing(creating(skill, strings.Repeat(method+" ", 100))))
		r.runs(3, question+strings.Repeat(" and why", 400))
		r.pass(day)
		equal(t, "the skill", r.latest(1).SkillId, skill)
		equal(t, "counts", r.counts(), counts{pending: 1, reviewed: 2})
		r.on(script.Lesson, nil)
		r.runs(1, question+strings.Repeat(" and why", 400))
		r.pass(day)
		ended(t, r.latest(2), learning.Completed, "")
		holds(t, "the prompt", r.model.Calls(script.Lesson)[1].Prompt, "1 names or texts of skills were left out", true)
	})
}

func TestTheOldestAreDroppedPastTheLimit(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.configure(&pb.LearningSettings{Enabled: new(true), MaxPending: new(int32(3)), BatchSize: new(int32(2))})
		ids := r.runs(5, question)
		equal(t, "counts", r.counts(), counts{pending: 3, dropped: 2})
		r.pass(day)
		sameIDs(t, "the batch", r.review(own).ExperienceIds, ids[2:4])
		equal(t, "counts", r.counts(), counts{pending: 1, reviewed: 2, dropped: 2})
	})
}

func TestRunsSubmittedTogetherShareNoStream(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.enable()
		r.runs(1, question)
		r.pass(day)
		r.claim(own)
		replicas := []*rig{r, r.replica()}
		var submitting sync.WaitGroup
		for i := range 40 {
			submitting.Go(func() {
				if _, err := replicas[i%2].SubmitRun(t.Context(), &pb.SubmitRunRequest{Request: question, Wait: true}); err != nil {
					t.Error(err)
				}
			})
		}
		submitting.Wait()
		equal(t, "counts", r.counts(), counts{pending: 41})
		equal(t, "records, of the claim and of its end", r.stored("records WHERE stream LIKE 'audience/%'"), 2)
	})
}
