package learning

import (
	"google.golang.org/protobuf/proto"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// Ref names a version of a skill. The zero Ref stands for work that was done with no skill.
type Ref struct {
	Skill   string
	Version int32
}

// Use counts runs, the deliveries that were judged in them, and those that were accepted.
type Use struct {
	Runs, Deliveries, Accepted int64
}

// Uses holds the use of each version, in one run or in all of an audience's.
type Uses map[Ref]Use

// UsesOf counts each delivery of a run for every skill that its seat had read by then. A delivery that code salvaged
// is not the seat's, and one whose review went missing was not judged.
func UsesOf(s *run.State) Uses {
	uses, read, salvaged := Uses{}, map[string]map[Ref]bool{}, map[string]bool{}
	count := func(task string, deliveries, accepted int64) {
		refs := read[task]
		if len(refs) == 0 {
			refs = map[Ref]bool{{}: true}
		}
		for ref := range refs {
			uses[ref] = Use{1, uses[ref].Deliveries + deliveries, uses[ref].Accepted + accepted}
		}
	}
	for _, e := range s.Log {
		review := e.GetDeliveryReviewed().GetReview()
		switch skill := e.GetToolFinished().GetSkill(); {
		case e.GetTaskStarted() != nil, e.GetTaskReassigned() != nil:
			read[e.Task] = map[Ref]bool{}
		case skill != nil:
			read[e.Task][Ref{skill.Id, skill.Version}] = true
			count(e.Task, 0, 0)
		case e.GetDeliverySubmitted() != nil:
			salvaged[e.Task] = e.GetDeliverySubmitted().Salvaged
		case salvaged[e.Task]:
		case len(e.GetDeliveryChecked().GetFailures()) > 0, review != nil && review.Source != run.SourceSystem:
			count(e.Task, 1, 0)
		case e.GetTaskAccepted() != nil:
			count(e.Task, 0, 1)
		}
	}
	return uses
}

func (u Use) view() *pb.SkillUse {
	view := &pb.SkillUse{Runs: u.Runs, Deliveries: u.Deliveries, Accepted: u.Accepted}
	if u.Deliveries > 0 {
		view.AcceptanceRate = new(float64(u.Accepted) / float64(u.Deliveries))
	}
	return view
}

// Baseline is the use of no skill.
func (u Uses) Baseline() *pb.SkillUse { return u[Ref{}].view() }

// Summary returns a skill as lists show it, without its instruction.
func (a *Audience) Summary(s *Skill, uses Uses) *pb.Skill {
	var all Use
	for _, v := range s.Versions {
		use := uses[Ref{s.ID, v.Version}]
		all = Use{all.Runs + use.Runs, all.Deliveries + use.Deliveries, all.Accepted + use.Accepted}
	}
	current := s.Current()
	return &pb.Skill{
		Audience: a.Name, Id: s.ID, Version: current.Version, Description: current.Description, Retired: s.Retired, Protected: s.Protected,
		Replaces: s.Replaces, CreatedAt: s.Versions[0].Provenance.GetTime(), LastChange: s.LastChange,
		Use: all.view(), CurrentUse: uses[Ref{s.ID, current.Version}].view(),
	}
}

// Version returns a version with its use.
func (s *Skill) Version(version int32, uses Uses) *pb.SkillVersion {
	view := proto.CloneOf(s.Versions[version-1])
	view.Use = uses[Ref{s.ID, version}].view()
	return view
}
