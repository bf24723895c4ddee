package learning

import (
	"cmp"
	"maps"
	"slices"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// Skill is a skill with its whole history.
type Skill struct {
	ID                 string
	Retired, Protected bool
	Replaces           string
	LastChange         *pb.Provenance
	// Versions[n] is version n+1.
	Versions []*pb.SkillVersion

	// offers says, for each of its changes, what runs were offered from then on.
	offers []offer
}

type offer struct {
	seq int64
	// version is nil while the skill is retired.
	version *pb.SkillVersion
}

// Current returns the latest version.
func (s *Skill) Current() *pb.SkillVersion { return s.Versions[len(s.Versions)-1] }

// after returns a skill, which is nil if new, as a change leaves it.
func (s *Skill) after(change *pb.SkillChange, seq int64) *Skill {
	next := &Skill{ID: change.Id, Retired: change.Retired, Protected: change.Protected, Replaces: change.Replaces, LastChange: change.Provenance}
	if s != nil {
		next.Versions, next.offers = slices.Clip(s.Versions), slices.Clip(s.offers)
	}
	if v := change.Version; v != nil {
		next.Versions = append(next.Versions, &pb.SkillVersion{
			Version: v.Version, Description: v.Description, Instruction: v.Instruction, Restores: v.Restores, Provenance: change.Provenance,
		})
	}
	offered := offer{seq: seq}
	if !next.Retired {
		offered.version = next.Current()
	}
	next.offers = append(next.offers, offered)
	return next
}

// change returns the skill as it stands, to be altered.
func (s *Skill) change(from *pb.Provenance) *pb.SkillChange {
	return &pb.SkillChange{Id: s.ID, Retired: s.Retired, Protected: s.Protected, Replaces: s.Replaces, Provenance: from}
}

func (s *Skill) retiring(retired bool, from *pb.Provenance) *pb.SkillChange {
	change := s.change(from)
	change.Retired = retired
	return change
}

// Skills returns them all, retired ones too, by id.
func (a *Audience) Skills() []*Skill {
	return slices.SortedFunc(maps.Values(a.skills), func(x, y *Skill) int { return cmp.Compare(x.ID, y.ID) })
}

// Skill returns the skill with that id.
func (a *Audience) Skill(id string) (*Skill, error) {
	if s := a.skills[id]; s != nil {
		return s, nil
	}
	return nil, NoSkill(id)
}

// NoSkill is the same for a skill that does not exist and for one of another audience.
func NoSkill(id string) error { return run.Refuse(run.ErrUnknown, "there is no skill %.80q", id) }

func (a *Audience) active() (n int32) {
	for _, s := range a.skills {
		if !s.Retired {
			n++
		}
	}
	return n
}

// Offered is a version of a skill that a run's seats may read.
type Offered struct {
	ID string
	*pb.SkillVersion
}

// OfferAt returns, by id, the skills that were active when the stream had a length.
func (a *Audience) OfferAt(seq int64) (offered []Offered) {
	for _, s := range a.Skills() {
		until, _ := slices.BinarySearchFunc(s.offers, seq+1, func(o offer, seq int64) int { return cmp.Compare(o.seq, seq) })
		if until > 0 && s.offers[until-1].version != nil {
			offered = append(offered, Offered{s.ID, s.offers[until-1].version})
		}
	}
	return offered
}

// at returns a skill that must be at a version.
func (a *Audience) at(id string, expected int32) (*Skill, error) {
	s, err := a.Skill(id)
	switch {
	case err != nil:
		return nil, err
	case expected == 0:
		return nil, invalid("expected_version is required; the skill %s is at version %d", id, s.Current().Version)
	case expected != s.Current().Version:
		return nil, stale("the skill "+id, expected, s.Current().Version)
	}
	return s, nil
}

func (a *Audience) roomForOneMore(settings *pb.LearningSettings) error {
	if limit := settings.GetMaxSkills(); a.active() >= limit {
		return run.Refuse(run.ErrState, "the audience has %d active skills, and the limit is %d (max_skills): retire or replace one", a.active(), limit)
	}
	return nil
}
