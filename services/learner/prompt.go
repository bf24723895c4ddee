package learner

import (
	"cmp"
	"slices"

	"github.com/roundtable/roundtable/pkg/agent"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/model"
)

// fixedTokens is what a lesson's prompt takes with no skills and no experiences.
var fixedTokens = func() int {
	req := prompts.Request(lessonData{}, model.Material{Stage: model.StageLesson})
	req.Tools = []model.Tool{lessonForm.Tool}
	return req.Tokens()
}()

type lessonData struct {
	Active, MaxSkills int
	Skills            []*pb.Skill
	Baseline          *pb.SkillUse
	// LeftOut counts the skills, and the texts of skills, for which there was no room.
	LeftOut     int
	Experiences string
}

// lessonPrompt holds the whole batch. The room that is left goes to the skills' names, and then to their texts: first
// those that the batch's seats read, and retired ones last.
func (r *Review) lessonPrompt(uses learning.Uses) agent.Prompt {
	rank := map[string]int{}
	for _, e := range r.basis.Batch {
		for _, task := range e.Tasks {
			for _, id := range task.SkillsRead {
				rank[id] = -1
			}
		}
	}
	skills := r.audience.Skills()
	data := lessonData{MaxSkills: int(r.basis.Tenant.Settings.GetMaxSkills()), Baseline: uses.Baseline(), Experiences: r.basis.Batch.String()}
	for _, s := range skills {
		if s.Retired {
			rank[s.ID] = 1
		} else {
			data.Active++
		}
	}
	slices.SortStableFunc(skills, func(a, b *learning.Skill) int { return cmp.Compare(rank[a.ID], rank[b.ID]) })
	most := len(skills) + data.Active
	return func(budget int) *model.Request {
		return agent.Fit(budget, most, func(n int) *model.Request {
			data.Skills, data.LeftOut = nil, most-n
			for i, s := range skills[:min(n, len(skills))] {
				if data.Skills = append(data.Skills, r.audience.Summary(s, uses)); i < n-len(skills) {
					data.Skills[i].Instruction = s.Current().Instruction
				}
			}
			return prompts.Request(data, model.Material{Stage: model.StageLesson})
		})
	}
}

type assessmentData struct {
	Action, Before, After, Reason, Experiences string
}

// assessmentPrompt holds the change, whole, and the experiences that it names. It has none of the first call's transcript.
func (r *Review) assessmentPrompt(l learning.Lesson) agent.Prompt {
	var before, after string
	if s, err := r.audience.Skill(l.SkillID); err == nil && l.Action != learning.Create {
		before = s.ID + ": " + s.Current().Description + "\n" + s.Current().Instruction
	}
	switch l.Action {
	case learning.Create, learning.Replace:
		after = l.NewID() + ": " + l.Description + "\n" + l.Instruction
	case learning.Revise:
		after = l.SkillID + ": " + l.Description + "\n" + l.Instruction
	case learning.Persona:
		before, after = r.manager.Persona, learning.PersonaText(l.Persona)
	}
	experiences := r.basis.Batch.Only(l.ExperienceIDs).String()
	return func(budget int) *model.Request {
		return agent.Fit(budget, budget, func(tokens int) *model.Request {
			data := assessmentData{learning.ActionName(l.Action), agent.Clip(before, tokens), after, agent.Clip(l.Reason, budget/16), agent.Clip(experiences, tokens)}
			return prompts.Request(data, model.Material{Stage: model.StageAssessment})
		})
	}
}
