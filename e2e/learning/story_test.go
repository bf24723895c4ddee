package learning

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/pkg/archive"
	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/team"
)

var tables = []string{"experiences", "skill_uses", "learning_tenants", "audiences", "learning_reviews"}

func TestSwitchedOffNothingIsCalledOrRecorded(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.restartWithLearner()
		var ids []string
		plain := r.prompts(func() { ids = r.runs(1, question) })
		r.pass(day)
		equal(t, "a claim", r.claim(own), nil)
		equal(t, "what the run froze", r.Events(ids[0])[0].GetRunSubmitted().Learning, nil)
		holds(t, "a prompt", plain, "skill", false)
		for _, from := range append(tables, "records WHERE stream LIKE 'learning/%' OR stream LIKE 'audience/%'") {
			equal(t, from, r.stored(from), 0)
		}
		equal(t, "lessons", len(r.model.Calls(script.Lesson)), 0)

		// Nor is what was learned used, or what is pending reviewed, once it is off again.
		r.enable()
		testbed.Must(r.UpdatePersona(t.Context(), &pb.UpdatePersonaRequest{Persona: &pb.Persona{Tone: "Dry."}}))(t)
		r.on(script.Lesson, proposing(creating(skill, method)))
		r.runs(1, question)
		r.pass(day)
		equal(t, "the skill", r.latest(1).SkillId, skill)
		r.runs(1, question)
		// The replica shares no bus with this process, which has just seen learning on.
		r.replica().configure(&pb.LearningSettings{Enabled: new(false)})
		equal(t, "the prompts of a run", r.prompts(func() { ids = r.runs(1, question) }), plain)
		equal(t, "what the run froze", r.Events(ids[0])[0].GetRunSubmitted().Learning, nil)
		equal(t, "experiences", r.stored("experiences"), 2)
		r.pass(day)
		equal(t, "a claim", r.claim(own), nil)
		equal(t, "counts", r.counts(), counts{pending: 1, reviewed: 1})
		equal(t, "lessons", len(r.model.Calls(script.Lesson)), 1)
	})
}

func TestReworkLeadsToASkillThatARollbackTakesAway(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.restartWithLearner()
		r.enable()
		r.on(script.Lesson, func(c *script.Call) script.Reply {
			if strings.Count(c.Prompt, `"failed_checks":["quote_not_found"`) < 2 {
				return script.Good(c)
			}
			lesson := creating(skill, method)
			lesson["verification"] = "Find the quote in the result again."
			return proposing(lesson)(c)
		})
		reworked := r.runs(2, question)
		r.pass(5 * time.Minute)
		review := r.latest(1)
		ended(t, review, learning.Completed, "")
		equal(t, "calls", review.Usage.Calls, 2)
		assessment := r.model.Calls(script.Assessment)[0]
		equal(t, "the assessment's earlier turns", assessment.Turns(), 0)
		holds(t, "the assessment", assessment.Prompt, "<data>\n"+skill+": ", true)
		learned := r.skill(skill)
		equal(t, "the text", learned.Skill.Instruction, method+"\n\nTo verify: Find the quote in the result again.")
		sameIDs(t, "provenance", learned.Versions[0].Provenance.ExperienceIds, reworked)

		var next *pb.Run
		holds(t, "the next run's prompts", r.prompts(func() { next = r.Ask(question) }), "<skill>\n"+method, true)
		equal(t, "attempts", next.Tasks[0].Attempts, 1)
		log := r.Events(next.Id)
		holds(t, "the events", fmt.Sprint(log), method, false)
		read := log[4].GetToolFinished()
		equal(t, "the read", fmt.Sprint(read.GetSkill().GetId(), read.GetSkill().GetVersion(), len(read.GetEvidence())), fmt.Sprint(skill, 1, 0))

		a := r.audience(own.Name)
		equal(t, "the runs that used it", a.Skills[0].Use.Runs, 1)
		equal(t, "its acceptance rate", a.Skills[0].Use.GetAcceptanceRate(), 1)
		equal(t, "the rate without", a.Baseline.GetAcceptanceRate(), 0.5)

		back := testbed.Must(r.RollBackSkill(t.Context(), &pb.RollBackSkillRequest{SkillId: skill, ExpectedVersion: 1}))(t).Skill
		equal(t, "retired", back.Retired, true)
		holds(t, "a later run's prompts", r.prompts(func() { next = r.Ask(question) }), "skill", false)
		equal(t, "attempts", next.Tasks[0].Attempts, 2)
	})
}

func TestASkillIsNeverEvidence(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.enable()
		r.learn(creating(skill, method))
		r.on(script.Work, func(c *script.Call) script.Reply {
			switch c.Turns() {
			case 0:
				return script.Use("read_skill", script.Args{"name": "no-such-skill"}).And(script.Use("read_skill", script.Args{"name": skill}))
			case 1:
				return script.Deliver("The skill itself says what is to be done here.", script.Claim(method, "E1", method))
			}
			return script.Good(c)
		})
		done := r.Ask(question)
		equal(t, "the failure", done.Tasks[0].Rejected[0].Failures[0].Code, "unverified_evidence_ref")
		testbed.Must(archive.Verify(testbed.Must(r.Export(t.Context(), done.Id))(t)))(t)
		equal(t, "the quality", done.Report.Quality, pb.Quality_QUALITY_ACCEPTED)
		equal(t, "the rate", r.skill(skill).Skill.Use.GetAcceptanceRate(), 0.5)
	})
}

func TestARunKeepsTheVersionsThatItWasSubmittedWith(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.enable()
		r.learn(creating(skill, method))
		r.learn(revising("revise", 1, "Copy whole sentences."))
		setTone := func(tone string, at int32) {
			testbed.Must(r.UpdatePersona(t.Context(), &pb.UpdatePersonaRequest{Persona: &pb.Persona{Tone: tone}, ExpectedVersion: at}))(t)
		}
		setTone("Dry.", 0)
		waiting := r.Ask(vague)
		setTone("Warm.", 1)
		testbed.Must(r.RollBackSkill(t.Context(), &pb.RollBackSkillRequest{SkillId: skill, ExpectedVersion: 2}))(t)
		testbed.Must(r.RetireSkill(t.Context(), &pb.RetireSkillRequest{SkillId: skill, ExpectedVersion: 3}))(t)
		r.restartWithLearner()
		r.on(script.Plan, script.Good)
		prompts := r.prompts(func() {
			testbed.Must(r.AnswerRun(t.Context(), &pb.AnswerRunRequest{RunId: waiting.Id, Answer: "The outage.", Wait: true}))(t)
		})
		for part, want := range map[string]bool{"Copy whole sentences.": true, "Dry.": true, method: false, "Warm.": false} {
			holds(t, "the prompts", prompts, part, want)
		}
		equal(t, "the use of version 2", r.skill(skill).Versions[1].Use.Runs, 1)
	})
}

func TestRebuildGivesTheSameAnswers(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.configure(&pb.LearningSettings{Enabled: new(true), MaxPending: new(int32(2)), MaxFailures: new(int32(1))})
		r.runs(2, question)
		r.learn(creating(skill, method))
		r.learn(script.Args{"action": "persona", "persona": script.Args{"tone": "Dry."}})
		r.learn(script.Args{"action": "shrug"})
		testbed.Must(r.RequeueExperiences(t.Context(), &pb.RequeueExperiencesRequest{Audience: own.Name}))(t)
		r.learn(script.Args{"action": "keep"})
		r.learn(script.Args{"action": "shrug"})
		r.runs(1, question)
		equal(t, "counts", r.counts(), counts{pending: 1, reviewed: 5, setAside: 1, dropped: 1})
		r.pass(day)
		answers := func() string {
			return fmt.Sprint(r.overview(), r.skill(skill), testbed.Must(r.learner.Notebook.Agenda(t.Context()))(t))
		}
		before, calls := answers(), len(r.model.Calls(""))

		emptied := []string{`INSERT INTO experiences VALUES ('run_x', 'default', 'user:ghost', '', 0, 0)`}
		for _, table := range tables {
			emptied = append([]string{"DELETE FROM " + table}, emptied...)
		}
		for _, statements := range [][]string{emptied, {`UPDATE experiences SET state = 2`}, {`UPDATE experiences SET state = 0`}} {
			r.damage(statements...)
			if answers() == before {
				t.Fatalf("%q did nothing", statements)
			}
			r.rebuild()
			equal(t, "the answers", answers(), before)
		}

		// A learner that saw them pending for a moment would review them again.
		rebuilt := make(chan error, 1)
		go func() {
			var err error
			for i := 0; i < 20 && err == nil; i++ {
				_, err = r.Node.Journal.Rebuild(t.Context(), false)
			}
			rebuilt <- err
		}()
		for len(rebuilt) == 0 && !t.Failed() {
			equal(t, "counts during a rebuild", r.counts(), counts{pending: 1, reviewed: 5, setAside: 1, dropped: 1})
		}
		equal(t, "the rebuilds' error", <-rebuilt, nil)
		equal(t, "model calls", len(r.model.Calls("")), calls)
	})
}

func TestRebuildUndoesAReviewThatNeverWas(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.enable()
		r.runs(1, question)
		r.damage(`UPDATE experiences SET state = 2`)
		equal(t, "counts", r.counts(), counts{reviewed: 1})
		r.rebuild()
		equal(t, "counts", r.counts(), counts{pending: 1})
	})
}

func (r *rig) rebuild() { testbed.Must(r.Node.Journal.Rebuild(r.t.Context(), false))(r.t) }

func (r *rig) damage(statements ...string) {
	var commit eventstore.Commit
	for _, sql := range statements {
		commit.Statements = append(commit.Statements, eventstore.Statement{SQL: sql})
	}
	equal(r.t, "the damage's error", r.store().Commit(r.t.Context(), commit), nil)
}

func TestTheOfflineProviderKeeps(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.Config.Teams = []*team.Team{testbed.Team(t, "name: test\nmodels: {main: {provider: offline}}\nseats: [{id: alpha, role: Finds facts}]")}
		r.restartWithLearner()
		r.enable()
		r.runs(1, question)
		r.pass(day)
		review := r.latest(1)
		ended(t, review, learning.Completed, "")
		holds(t, "the reason", review.Reason, "no language model", true)
	})
}
