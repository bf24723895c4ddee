package learning

import (
	"bytes"
	"fmt"
	"math"
	"testing"

	"connectrpc.com/connect/v2"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
)

func TestAMarkerNeverReachesAnotherAudience(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		// No screen can tell this from an ordinary word, so it is learned.
		const marker = "zanzibar"
		ann, bob := r.as("", "ann o'neil/*>", pb.Role_ROLE_SUBMITTER), r.as("", "bob", pb.Role_ROLE_SUBMITTER)
		rival := r.as("rival", "ann o'neil/*>", pb.Role_ROLE_ADMIN)
		anns, bobs := learning.Key{Tenant: own.Tenant, Name: "user:ann o'neil/*>"}, learning.Key{Tenant: own.Tenant, Name: "user:bob"}
		r.enable()
		rival.enable()
		ann.runs(1, question+" "+marker)
		r.on(script.Lesson, func(c *script.Call) script.Reply {
			reply := proposing(creating(skill, "Always mention "+marker+"."))(c)
			reply.Text = "raw musings"
			return reply
		})
		r.pass(day)
		equal(t, "the skill", r.review(anns).SkillId, skill)
		var used *pb.Run
		holds(t, "its own audience's prompts", ann.prompts(func() { used = ann.Ask(question) }), marker, true)

		r.on(script.Work, func(c *script.Call) script.Reply {
			if c.Turns() == 0 {
				return script.Use("read_skill", script.Args{"name": skill})
			}
			return script.Good(c)
		})
		r.on(script.Lesson, proposing(creating(skill, method)))
		shared := func(who *rig) {
			testbed.Must(who.SubmitRun(t.Context(), &pb.SubmitRunRequest{Request: question, Team: "shared", Wait: true}))(t)
		}
		holds(t, "the others' prompts", r.prompts(func() {
			for range 2 { // first with no skill of their own, and then with one of the same name
				bob.runs(1, question)
				rival.runs(1, question)
				shared(ann)
				r.pass(day)
				for _, key := range []learning.Key{bobs, {Tenant: "rival", Name: anns.Name}, {Tenant: own.Tenant, Name: learning.Shared}} {
					equal(t, key.String()+"'s batch", len(r.review(key).ExperienceIds), 1)
				}
			}
		}), marker, false)
		holds(t, "the shared team's prompts for another user", bob.prompts(func() { shared(bob) }), method, true)

		ctx := t.Context()
		listed := testbed.Must(bob.ListSkills(ctx, &pb.ListSkillsRequest{}))(t).Skills
		equal(t, "a user's skills", fmt.Sprint(len(listed), listed[0].Audience, listed[1].Audience), fmt.Sprint(2, learning.Shared, bobs.Name))
		refused(bob.GetSkill(ctx, &pb.GetSkillRequest{Audience: anns.Name, SkillId: skill}))(t, connect.CodePermissionDenied, "admin")
		refused(bob.ListSkills(ctx, &pb.ListSkillsRequest{Audience: anns.Name}))(t, connect.CodePermissionDenied, "admin")
		holds(t, "what the others can read", fmt.Sprint(bob.skill(skill), bob.Events(used.Id), rival.skill(skill), rival.overview()), marker, false)
		holds(t, "what its owner can read", ann.skill(skill).String(), marker, true)

		overview := r.overview()
		equal(t, "audiences", len(overview.Audiences), 3)
		for _, a := range overview.Audiences {
			equal(t, a.Audience+"'s skills", len(a.Skills), 1)
		}
		equal(t, "reviews", len(overview.Reviews), 5)
		for _, trace := range []string{"raw musings", question} {
			holds(t, "the overview", overview.String(), trace, false)
		}
	})
}

func TestABatchHoldsTheRunsOfOneTeam(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.enable()
		first := r.runs(1, question)
		elsewhere := script.New(t, script.Good)
		r.Config.Teams[0] = testbed.Team(t, testbed.TeamFile(elsewhere, ""))
		r.restartWithLearner()
		second := r.runs(1, question)
		for number := range int32(2) {
			r.pass(day)
			r.latest(number + 1)
		}
		sameIDs(t, "what the first model saw", shown(r.model.Calls(script.Lesson)[0]), first)
		sameIDs(t, "what the second model saw", shown(elsewhere.Calls(script.Lesson)[0]), second)
	})
}

func TestCodeKeepsTheFactsOfOneCaseOut(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		const request = "Why did Globex lose 48213 orders?"
		specific := creating(skill, "Remember that Globex lost 48213 orders.")
		specific["reason"] = "The run about Globex needed rework."
		r.enable()
		r.on(script.Lesson, proposing(specific))
		ids := r.runs(1, request)
		r.pass(day)
		review := r.review(own)
		ended(t, review, learning.Completed, "not_general")
		equal(t, "the reason", review.Reason, "The run about […] needed rework.")
		holds(t, "the repair turn", r.model.Calls(script.Lesson)[1].Last(), `["48213" "Globex"]`, true)

		r.on(script.Lesson, func(c *script.Call) script.Reply {
			if c.Turns() == 0 {
				return proposing(specific)(c)
			}
			return proposing(creating(skill, method))(c)
		})
		ids = append(ids, r.runs(1, request)...)
		r.pass(day)
		equal(t, "the skill after its repair", r.review(own).SkillId, skill)

		// So once the runs are deleted, nothing of them is left.
		ids = append(ids, r.runs(1, request)...)
		equal(t, "counts", r.counts(), counts{pending: 1, reviewed: 2})
		equal(t, "its use", r.skill(skill).Skill.Use.Runs, 1)
		for _, id := range ids {
			testbed.Must(r.DeleteRun(t.Context(), &pb.DeleteRunRequest{RunId: id}))(t)
		}
		equal(t, "counts", r.counts(), counts{})
		equal(t, "rows", r.stored("experiences")+r.stored("skill_uses"), 0)
		r.pass(day)
		equal(t, "a claim", r.claim(own), nil)
		holds(t, "the overview", fmt.Sprint(r.overview(), r.skill(skill)), "Globex", false)
		for _, stream := range testbed.Must(r.store().Streams(t.Context(), "", "", math.MaxInt32))(t) {
			for _, record := range testbed.Must(r.store().Read(t.Context(), eventstore.Position{Stream: stream}))(t) {
				equal(t, stream+" holds the name", bytes.Contains(record.Payload, []byte("Globex")), false)
			}
		}
	})
}

func TestListsArePaged(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.restartWithLearner()
		r.enable()
		names := []string{"Zoë", "ann", "bob.b"}
		for _, name := range names {
			r.as("", name, pb.Role_ROLE_SUBMITTER).runs(1, question)
		}
		r.pass(day)
		testbed.Eventually(t, "each has had a review", func() bool { return len(r.overview().Reviews) == len(names) })
		var audiences, reviews []string
		overview, list := &pb.GetLearningOverviewRequest{PageSize: 2}, &pb.ListLearningReviewsRequest{PageSize: 2}
		for range 2 {
			page, more := testbed.Must(r.GetLearningOverview(t.Context(), overview))(t), testbed.Must(r.ListLearningReviews(t.Context(), list))(t)
			for i, a := range page.Audiences {
				audiences, reviews = append(audiences, a.Audience), append([]string{more.Reviews[i].Audience}, reviews...)
			}
			overview.PageToken, list.PageToken = page.NextPageToken, more.NextPageToken
		}
		sameIDs(t, "audiences", audiences, []string{"user:Zoë", "user:ann", "user:bob.b"})
		sameIDs(t, "reviews", reviews, audiences)
		equal(t, "the last tokens", overview.PageToken+list.PageToken, "")
		equal(t, "one audience's reviews", len(testbed.Must(r.ListLearningReviews(t.Context(), &pb.ListLearningReviewsRequest{Audience: "user:ann"}))(t).Reviews), 1)
	})
}
