package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/run"
)

// withSkills is the built-in tools of a run that is offered skills.
var withSkills = append(slices.Clip(builtins), newBuiltin(model.MustTool("read_skill", []byte(`{
	"description": "Shows one of the team's skills: a method, which is not evidence.",
	"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}`)), (*Box).readSkill))

func (b *Box) builtins() []builtin {
	if len(b.Skills) == 0 {
		return builtins
	}
	return withSkills
}

// Skill returns the offered skill with that id, or nil.
func (b *Box) Skill(id string) *learning.Offered {
	if i := slices.IndexFunc(b.Skills, func(s learning.Offered) bool { return s.ID == id }); i >= 0 {
		return &b.Skills[i]
	}
	return nil
}

type skillArgs struct {
	Name string `json:"name"`
}

// readSkill records which version was read, and not its text: the whole tenant can read a run's events.
func (b *Box) readSkill(_ context.Context, args *skillArgs) (run.Result, error) {
	name := strings.ToLower(strings.TrimSpace(args.Name))
	if name == "" {
		return run.Result{}, badCall{errors.New("name is required")}
	}
	skill := b.Skill(name)
	if skill == nil {
		return run.Result{}, badCall{fmt.Errorf("there is no skill %.80q; your instructions list those that there are", args.Name)}
	}
	return run.Result{Skill: &pb.SkillRef{Id: skill.ID, Version: skill.Version}}, nil
}
