package learning

import (
	"cmp"
	"maps"
	"slices"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// Order is an admin's word on a skill, which must be at Version.
type Order struct {
	Act
	Skill   string
	Version int32
}

func changing(changes ...*pb.SkillChange) *pb.AudienceRecord {
	return &pb.AudienceRecord{Skills: changes}
}

// Retire stops offering a skill.
func (a *Audience) Retire(o Order) (*pb.AudienceRecord, error) {
	s, err := a.at(o.Skill, o.Version)
	if err != nil || s.Retired {
		return nil, err
	}
	return changing(s.retiring(true, o.provenance())), nil
}

// Restore offers a retired skill again.
func (a *Audience) Restore(o Order, settings *pb.LearningSettings) (*pb.AudienceRecord, error) {
	s, err := a.at(o.Skill, o.Version)
	if err != nil || !s.Retired {
		return nil, err
	}
	if err := a.roomForOneMore(settings); err != nil {
		return nil, err
	}
	return changing(s.retiring(false, o.provenance())), nil
}

// Protect keeps reviews from changing a skill, or lets them again.
func (a *Audience) Protect(o Order, protected bool) (*pb.AudienceRecord, error) {
	s, err := a.at(o.Skill, o.Version)
	if err != nil || s.Protected == protected {
		return nil, err
	}
	change := s.change(o.provenance())
	change.Protected = protected
	return changing(change), nil
}

// RollBack brings back the text of a version as a new one. Version zero stands for the text that the current one was
// revised from, so each rollback goes one step further. With none left, the skill goes, and what it replaced returns.
func (a *Audience) RollBack(o Order, to int32) (*pb.AudienceRecord, error) {
	s, err := a.at(o.Skill, o.Version)
	switch {
	case err != nil:
		return nil, err
	case s.Retired:
		return nil, run.Refuse(run.ErrState, "the skill %s is retired: restore it first", s.ID)
	case to < 0 || to >= o.Version:
		return nil, invalid("the skill %s has no version %d before its current one, %d", s.ID, to, o.Version)
	}
	if to = cmp.Or(to, s.origin(o.Version)-1); to == 0 {
		record := changing(s.retiring(true, o.provenance()))
		if replaced := a.skills[s.Replaces]; replaced != nil && replaced.Retired {
			record.Skills = append(record.Skills, replaced.retiring(false, o.provenance()))
		}
		return record, nil
	}
	change, earlier := s.change(o.provenance()), s.Versions[s.origin(to)-1]
	change.Version = &pb.SkillVersion{Version: o.Version + 1, Description: earlier.Description, Instruction: earlier.Instruction, Restores: earlier.Version}
	return changing(change), nil
}

// origin returns the version in which a version's text was written.
func (s *Skill) origin(version int32) int32 { return cmp.Or(s.Versions[version-1].Restores, version) }

// Requeue makes the experiences that were set aside pending again.
func (a *Audience) Requeue() *pb.AudienceRecord {
	if len(a.setAside) == 0 {
		return nil
	}
	return &pb.AudienceRecord{Requeued: slices.Sorted(maps.Keys(a.setAside))}
}
