package learning

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// What a review can make of a batch.
const (
	Keep    = pb.LessonAction_LESSON_ACTION_KEEP
	Create  = pb.LessonAction_LESSON_ACTION_CREATE
	Revise  = pb.LessonAction_LESSON_ACTION_REVISE
	Replace = pb.LessonAction_LESSON_ACTION_REPLACE
	Retire  = pb.LessonAction_LESSON_ACTION_RETIRE
	Persona = pb.LessonAction_LESSON_ACTION_PERSONA
)

const (
	maxNameBytes = 64
	// nameWords is how many words of its description name a skill that the model has left without a name.
	nameWords = 5
)

// Lesson is what the model proposes.
type Lesson struct {
	Action pb.LessonAction
	// SkillID names the skill to revise, replace or retire, which must be at ExpectedVersion.
	SkillID         string
	ExpectedVersion int32
	// Name is that of a new skill.
	Name, Description, Instruction string
	// Persona is the whole persona as it would be after a change to PersonaVersion.
	Persona        *pb.Persona
	PersonaVersion int32
	ExperienceIDs  []string
	Reason         string
}

var (
	nameWord = regexp.MustCompile(`[a-z0-9]+`)
	// promptTag matches the tags that skills and data stand in.
	promptTag = regexp.MustCompile(`(?i)</?\s*(?:skill|data)\s*>`)
)

// NewID returns the id of the skill that the lesson would create, from whatever the model gave.
func (l Lesson) NewID() string {
	given, most := l.Name, -1
	if given == "" && l.Action == Create {
		given = l.SkillID
	}
	if given == "" {
		given, most = l.Description, nameWords
	}
	return strings.Join(nameWord.FindAllString(strings.ToLower(given), most), "-")
}

// Check returns a lesson's faults, worded for the model: what the rules do not allow, as things stand.
func (a *Audience) Check(t *Tenant, batch Batch, l Lesson) error {
	switch l.Action {
	case Keep:
		return nil
	case pb.LessonAction_LESSON_ACTION_UNSPECIFIED:
		return errors.New("action must be keep, create, revise, replace, retire or persona")
	}
	var faults []error
	if strings.TrimSpace(l.Reason) == "" {
		faults = append(faults, errors.New("a change needs its reason"))
	}
	if known := batch.IDs(); len(l.ExperienceIDs) == 0 || slices.ContainsFunc(l.ExperienceIDs, func(id string) bool { return !slices.Contains(known, id) }) {
		faults = append(faults, errors.New("experience_ids must hold the ids of the experiences that the change rests on, and no others"))
	}
	if l.Action == Persona {
		return errors.Join(append(faults, t.checkChange(l))...)
	}
	_, err := a.skillChanges(t.Settings, l, nil)
	return errors.Join(append(faults, err)...)
}

func (t *Tenant) checkChange(l Lesson) error {
	switch current := t.Persona(); {
	case l.PersonaVersion != current.Version:
		return stale("the persona", l.PersonaVersion, current.Version)
	case l.Persona == nil || proto.Equal(l.Persona, current.Persona):
		return errors.New("persona must hold the fields to change")
	}
	return checkPersona(l.Persona)
}

// skillChanges returns what a lesson does to the skills.
func (a *Audience) skillChanges(settings *pb.LearningSettings, l Lesson, from *pb.Provenance) (changes []*pb.SkillChange, err error) {
	written := &pb.SkillChange{Id: l.NewID(), Provenance: from, Version: &pb.SkillVersion{
		Version: 1, Description: oneLine(l.Description), Instruction: strings.TrimSpace(strings.ReplaceAll(l.Instruction, "\r\n", "\n")),
	}}
	if l.Action == Create {
		return []*pb.SkillChange{written}, errors.Join(a.roomForOneMore(settings), a.checkID(written.Id), a.checkText(settings, written.Version))
	}
	s, err := a.at(l.SkillID, l.ExpectedVersion)
	switch {
	case err != nil:
		return nil, err
	case s.Protected:
		return nil, fmt.Errorf("the skill %s is protected: leave it alone", s.ID)
	case s.Retired:
		return nil, fmt.Errorf("the skill %s is retired: leave it alone", s.ID)
	case l.Action == Retire:
		return []*pb.SkillChange{s.retiring(true, from)}, nil
	case l.Action == Replace:
		written.Replaces = s.ID
		return []*pb.SkillChange{s.retiring(true, from), written}, errors.Join(a.checkID(written.Id), a.checkText(settings, written.Version))
	}
	revised, v := s.change(from), written.Version
	revised.Version = &pb.SkillVersion{
		Version: l.ExpectedVersion + 1, Description: cmp.Or(v.Description, s.Current().Description), Instruction: cmp.Or(v.Instruction, s.Current().Instruction),
	}
	return []*pb.SkillChange{revised}, a.checkText(settings, revised.Version)
}

func (a *Audience) checkID(id string) error {
	switch {
	case id == "" || len(id) > maxNameBytes:
		return fmt.Errorf("name must be a few English words with hyphens, of at most %d characters", maxNameBytes)
	case a.skills[id] != nil:
		return fmt.Errorf("the name %s is taken", id)
	}
	return nil
}

// checkText also keeps a review from bringing back, word for word, what an admin has taken away.
func (a *Audience) checkText(settings *pb.LearningSettings, v *pb.SkillVersion) error {
	text := v.Description + v.Instruction
	switch limit := int(settings.GetSkillBytes()); {
	case !isLine(v.Description):
		return fmt.Errorf("description must be one line of 1 to %d bytes", maxLineBytes)
	case v.Instruction == "":
		return errors.New("instruction is required")
	case len(text) > limit:
		return fmt.Errorf("the skill has %d bytes, and the limit is %d (skill_bytes)", len(text), limit)
	case promptTag.MatchString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }):
		return errors.New("a skill is plain text, with no control characters and no skill or data tags")
	}
	for _, s := range a.Skills() {
		for _, old := range s.Versions {
			redescribed := !s.Retired && old.Instruction == s.Current().Instruction && v.Version > 1 && v.Description != s.Current().Description
			if old.Instruction == v.Instruction && !redescribed {
				return fmt.Errorf("version %d of the skill %s has this instruction already", old.Version, s.ID)
			}
		}
	}
	return nil
}

// NotGeneral holds the parts of a lesson that tie it to one case.
type NotGeneral []string

func (n NotGeneral) Error() string {
	return fmt.Sprintf("a lesson holds no names, secrets, figures or sentences of one case. Write it without: %.80q", []string(n[:min(len(n), 20)]))
}

// Check fails with NotGeneral if a text that the lesson would keep does. What the persona holds already is not judged.
func (s *Screen) Check(t *Tenant, l Lesson) error {
	var texts []string
	switch l.Action {
	case Create, Replace:
		texts = []string{l.NewID(), l.Description, l.Instruction}
	case Revise:
		texts = []string{l.Description, l.Instruction}
	case Persona:
		current := PersonaText(t.Persona().Persona) + "\n"
		for _, part := range PersonaParts(l.Persona) {
			for _, entry := range part.Entries {
				// A language has a name, which a user who asks for it is bound to write.
				if language := part.Name == "language" && len(wordsOf(entry)) <= 2; !language && !strings.Contains(current, "- "+entry+"\n") {
					texts = append(texts, entry)
				}
			}
		}
	}
	var found NotGeneral
	for _, text := range texts {
		found = append(found, s.Find(text)...)
	}
	if slices.Sort(found); len(found) > 0 {
		return slices.Compact(found)
	}
	return nil
}
