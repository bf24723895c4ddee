package learning

import (
	"fmt"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
)

// texts returns the skill as it is but for its use, which every run changes.
func (r *rig) texts() string {
	res := r.skill(skill)
	return fmt.Sprint(res.Skill.Version, res.Skill.Instruction, res.Skill.Retired, res.Skill.LastChange, len(res.Versions))
}

func TestAStaleVersionOrProtectionChangesNothing(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.configure(&pb.LearningSettings{Enabled: new(true), MaxFailures: new(int32(100))})
		r.learn(creating(skill, method))
		equal(t, "the version", r.learn(revising("revise", 1, "Copy whole sentences.")).SkillVersion, 2)
		leftAlone := func(version int, why string) {
			t.Helper()
			before := r.texts()
			for _, action := range []string{"revise", "retire", "replace"} {
				lesson := revising(action, version, "Do something else.")
				lesson["name"], lesson["description"] = "another", "For anything."
				review := r.learn(lesson)
				ended(t, review, learning.Failed, "invalid_lesson")
				holds(t, "the detail", review.Detail, why, true)
			}
			equal(t, "the skill", r.texts(), before)
			equal(t, "skills", len(r.audience(own.Name).Skills), 1)
		}
		before := r.texts()
		refused(r.RetireSkill(t.Context(), &pb.RetireSkillRequest{SkillId: skill, ExpectedVersion: 1}))(t, connect.CodeFailedPrecondition, "at version 2, not 1")
		refused(r.RollBackSkill(t.Context(), &pb.RollBackSkillRequest{SkillId: skill, ExpectedVersion: 1}))(t, connect.CodeFailedPrecondition, "at version 2, not 1")
		refused(r.RetireSkill(t.Context(), &pb.RetireSkillRequest{SkillId: skill}))(t, connect.CodeInvalidArgument, "expected_version is required")
		equal(t, "the skill", r.texts(), before)
		leftAlone(1, "at version 2, not 1")
		protect := func(on bool) {
			testbed.Must(r.ProtectSkill(t.Context(), &pb.ProtectSkillRequest{SkillId: skill, ExpectedVersion: 2, Protected: on}))(t)
		}
		protect(true)
		leftAlone(2, "protected")
		protect(false)

		// The version is held against the skill at the commit, and not only as the model saw it.
		r.on(script.Lesson, proposing(revising("revise", 2, "Do something else.")))
		r.pass(day)
		claimed := r.claim(own)
		testbed.Must(r.RollBackSkill(t.Context(), &pb.RollBackSkillRequest{SkillId: skill, ExpectedVersion: 2}))(t)
		ended(t, testbed.Must(claimed.Finish(t.Context()))(t), learning.Failed, "invalid_lesson")
		equal(t, "the text", r.skill(skill).Skill.Instruction, method)
	})
}

func TestReplaceIsOneCommitAndARollbackUndoesIt(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.configure(&pb.LearningSettings{Enabled: new(true), MaxSkills: new(int32(1))})
		r.learn(creating(skill, method))
		holds(t, "the detail", r.learn(creating("search-first", "Search before you read.")).Detail, "max_skills", true)
		lesson, records := revising("replace", 1, "Search before you read."), r.stored("records WHERE stream LIKE 'audience/%'")
		lesson["name"], lesson["description"] = "search-first", "For long documents."
		equal(t, "the new skill", r.learn(lesson).SkillId, "search-first")
		equal(t, "records, of the claim and the decision", r.stored("records WHERE stream LIKE 'audience/%'"), records+2)
		retired := func() [2]bool { return [2]bool{r.skill(skill).Skill.Retired, r.skill("search-first").Skill.Retired} }
		equal(t, "retired", retired(), [2]bool{true, false})
		refused(r.RestoreSkill(t.Context(), &pb.RestoreSkillRequest{SkillId: skill, ExpectedVersion: 1}))(t, connect.CodeFailedPrecondition, "max_skills")
		testbed.Must(r.RollBackSkill(t.Context(), &pb.RollBackSkillRequest{SkillId: "search-first", ExpectedVersion: 1, Reason: "It did harm."}))(t)
		equal(t, "retired", retired(), [2]bool{false, true})
		equal(t, "who", r.skill(skill).Skill.LastChange.By, "admin")
		equal(t, "the action", r.learn(revising("retire", 1, "")).Action, learning.Retire)
		equal(t, "restored", testbed.Must(r.RestoreSkill(t.Context(), &pb.RestoreSkillRequest{SkillId: skill, ExpectedVersion: 1}))(t).Skill.Retired, false)
	})
}

func TestAnUnsupportedChangeBecomesKeep(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.enable()
		r.on(script.Assessment, always(script.Use("submit_assessment", script.Args{"supported": false, "reason": "One run shows no habit."})))
		review := r.learn(creating(skill, method))
		ended(t, review, learning.Completed, "unsupported")
		equal(t, "proposed and done", [2]pb.LessonAction{review.Proposed, review.Action}, [2]pb.LessonAction{learning.Create, learning.Keep})
		holds(t, "the detail", review.Detail, "One run shows no habit.", true)
		equal(t, "skills", len(r.audience(own.Name).Skills), 0)
		equal(t, "counts", r.counts(), counts{reviewed: 1})
	})
}

func TestALearnedPersonaWaitsForAnAdmin(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		const boundary, tone = "Never guess.", "Dry and short."
		bob := r.as("", "bob", pb.Role_ROLE_SUBMITTER)
		decide := func(r *rig, id int32, approve bool) (*pb.DecidePersonaChangeResponse, error) {
			return r.DecidePersonaChange(t.Context(), &pb.DecidePersonaChangeRequest{ChangeId: id, Approve: approve})
		}
		r.enable()
		testbed.Must(r.UpdatePersona(t.Context(), &pb.UpdatePersonaRequest{Persona: &pb.Persona{Boundaries: []string{boundary}}}))(t)
		rejected := r.learn(script.Args{"action": "persona", "persona": script.Args{"tone": "Gushing."}}).PersonaChange
		testbed.Must(decide(r, rejected, false))(t)
		id := r.learn(script.Args{"action": "persona", "persona": script.Args{"tone": tone, "boundaries": []string{}}}).PersonaChange
		equal(t, "pending changes", r.overview().PendingPersonaChanges, 1)
		holds(t, "prompts before the approval", r.prompts(func() { bob.runs(1, question) }), tone, false)
		holds(t, "what a submitter sees", testbed.Must(bob.GetPersona(t.Context(), &pb.GetPersonaRequest{}))(t).String(), tone, false)
		refused(decide(bob, id, true))(t, connect.CodePermissionDenied, "admin")
		refused(decide(r, rejected, true))(t, connect.CodeFailedPrecondition, "already rejected")

		for range 2 {
			equal(t, "the version", testbed.Must(decide(r, id, true))(t).Current.Version, 2)
		}
		before := len(r.model.Calls(""))
		bob.runs(1, question)
		stages := map[string]bool{}
		for _, c := range r.model.Calls("")[before:] {
			stages[c.Stage] = true
			holds(t, "the instructions for "+c.Stage, c.Messages[0].Content, boundary+"\ntone:\n- "+tone, true)
		}
		equal(t, "stages", len(stages), 6)
		holds(t, "the detail", r.learn(script.Args{"action": "persona", "persona": script.Args{"tools": "all"}}).Detail, "nothing else", true)
	})
}

func TestBadInputIsRefusedByName(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		ctx, bad := t.Context(), connect.CodeInvalidArgument
		for words, settings := range map[string]*pb.LearningSettings{
			"idle must be": {Enabled: new(true), Idle: durationpb.New(-1)}, "batch_size must be": {BatchSize: new(int32(0))}, "settings is required": nil,
		} {
			refused(r.UpdateLearningSettings(ctx, &pb.UpdateLearningSettingsRequest{Settings: settings}))(t, bad, words)
		}
		refused(r.ListSkills(ctx, &pb.ListSkillsRequest{Audience: "bob"}))(t, bad, "user:NAME")
		refused(r.ListLearningReviews(ctx, &pb.ListLearningReviewsRequest{Audience: "user:a\x00"}))(t, bad, "user:NAME")
		refused(r.RequeueExperiences(ctx, &pb.RequeueExperiencesRequest{}))(t, bad, "user:NAME")
		refused(r.GetSkill(ctx, &pb.GetSkillRequest{SkillId: "\x00"}))(t, connect.CodeNotFound, "no skill")
		refused(r.UpdatePersona(ctx, &pb.UpdatePersonaRequest{Persona: &pb.Persona{Tone: "two\nlines"}}))(t, bad, "tone must be one line")
		refused(r.UpdatePersona(ctx, &pb.UpdatePersonaRequest{Persona: &pb.Persona{}, ExpectedVersion: 3}))(t, connect.CodeFailedPrecondition, "version 0, not 3")
		refused(r.UpdatePersona(ctx, &pb.UpdatePersonaRequest{Persona: &pb.Persona{}, Reason: strings.Repeat("x", 3000)}))(t, bad, "reason")
		refused(r.DecidePersonaChange(ctx, &pb.DecidePersonaChangeRequest{ChangeId: -1}))(t, connect.CodeNotFound, "no persona change")
		equal(t, "records", r.stored("records WHERE stream LIKE 'learning/%'"), 0)
	})
}
