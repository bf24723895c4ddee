package learner

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/agent"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/run"
)

var (
	//go:embed prompts
	files          embed.FS
	prompts        = agent.MustPrompts(files)
	lessonForm     = agent.NewForm[lesson](files, "submit_lesson")
	assessmentForm = agent.NewForm[assessment](files, "submit_assessment")
)

type lesson struct {
	Action          string                    `json:"action"`
	Reason          string                    `json:"reason"`
	ExperienceIDs   []string                  `json:"experience_ids"`
	SkillID         string                    `json:"skill_id"`
	ExpectedVersion int32                     `json:"expected_version"`
	Name            string                    `json:"name"`
	Description     string                    `json:"description"`
	Instruction     string                    `json:"instruction"`
	Verification    string                    `json:"verification"`
	Persona         map[string]jsontext.Value `json:"persona"`
}

type assessment struct {
	Supported *bool  `json:"supported"`
	Reason    string `json:"reason"`
}

// read returns the lesson that the model wrote, given the persona that it was shown.
func (l *lesson) read(current *pb.PersonaVersion) (learning.Lesson, error) {
	read := learning.Lesson{
		Action: run.Named[pb.LessonAction](pb.LessonAction_value, "LESSON_ACTION_", l.Action), Reason: l.Reason, ExperienceIDs: l.ExperienceIDs,
		SkillID: strings.TrimSpace(l.SkillID), ExpectedVersion: l.ExpectedVersion, Name: l.Name, Description: l.Description, Instruction: l.Instruction,
	}
	if check := strings.TrimSpace(l.Verification); check != "" && strings.TrimSpace(l.Instruction) != "" {
		read.Instruction = strings.TrimSpace(l.Instruction) + "\n\nTo verify: " + check
	}
	if read.Action != learning.Persona {
		return read, nil
	}
	written, _ := json.Marshal(l.Persona) // it was JSON a moment ago
	changed := &pb.Persona{}
	if protojson.Unmarshal(written, changed) != nil {
		return read, errors.New("persona has the lists values, boundaries and working_style, the texts tone and language, and nothing else")
	}
	// A field that is left out or empty stays, so no slip of the model's can clear the boundaries.
	p := proto.CloneOf(current.Persona)
	p.Values, p.Boundaries, p.WorkingStyle = or(changed.Values, p.Values), or(changed.Boundaries, p.Boundaries), or(changed.WorkingStyle, p.WorkingStyle)
	p.Tone, p.Language = cmp.Or(changed.Tone, p.Tone), cmp.Or(changed.Language, p.Language)
	read.Persona, read.PersonaVersion = p, current.Version
	return read, nil
}

func or(given, present []string) []string {
	if len(given) > 0 {
		return given
	}
	return present
}

// propose asks for a lesson and then, for a change that code has nothing against, for its assessment in a fresh context.
// check is called before each call, repairs too, and ends ctx if the review must stop.
func (r *Review) propose(ctx context.Context, check func()) (p learning.Proposal, err error) {
	defer func() { p.Usage = r.manager.Usage }()
	checked := func(prompt agent.Prompt) agent.Prompt {
		return func(budget int) *model.Request {
			check()
			return prompt(budget)
		}
	}
	uses, err := r.service.Notebook.Uses(ctx, r.audience.Key)
	if err != nil {
		return p, err
	}
	t, screen := r.basis.Tenant, learning.NewScreen(r.basis.Batch)
	err = agent.SubmitAlone(ctx, &r.manager, lessonForm, checked(r.lessonPrompt(uses)), func(written *lesson) (faults error) {
		if p.Lesson, faults = written.read(t.Persona()); faults == nil {
			faults = r.audience.Check(t, r.basis.Batch, p.Lesson)
		}
		return cmp.Or(faults, screen.Check(t, p.Lesson))
	})
	if _, specific := errors.AsType[learning.NotGeneral](err); specific {
		return p, nil // the rules make it keep
	}
	if err != nil || !r.basis.NeedsAssessment(p.Lesson) {
		return p, err
	}
	err = agent.SubmitAlone(ctx, &r.manager, assessmentForm, checked(r.assessmentPrompt(p.Lesson)), func(written *assessment) error {
		if written.Supported == nil {
			return errors.New("supported is required")
		}
		p.Assessment = &learning.Assessment{Supported: *written.Supported, Reason: written.Reason}
		return nil
	})
	return p, err
}
