package api

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/notebook"
)

// teach leaves what a review can: its record, the next version of a skill, and a pending persona change.
func teach(t *testing.T, s *testbed.Server, key learning.Key, id string) {
	book := testbed.Must(notebook.Open(s.Node.Journal))(t)
	defer book.Close()
	testbed.Must(book.Update(t.Context(), key, func(at *learning.Tenant, a *learning.Audience) (learning.Records, error) {
		version := &pb.SkillVersion{Version: 1, Description: id, Instruction: id}
		if skill, err := a.Skill(id); err == nil {
			version.Version += skill.Current().Version
		}
		return learning.Records{
			Audience: &pb.AudienceRecord{
				Review: &pb.LearningReview{Audience: key.Name, Number: a.Review.GetNumber() + 1, Status: learning.Completed, SkillId: id},
				Skills: []*pb.SkillChange{{Id: id, Version: version}},
			},
			Tenant: &pb.LearningRecord{PersonaChanges: []*pb.PersonaChange{
				{Id: int32(len(at.Changes) + 1), Status: pb.PersonaChangeStatus_PERSONA_CHANGE_STATUS_PENDING, Persona: &pb.Persona{Tone: id}},
			}},
		}, nil
	}))(t)
}

// taught gives a tenant a new shared skill, and returns its id.
func taught(t *testing.T, s *testbed.Server, tenant string) string {
	id := strings.ToLower(rand.Text())
	teach(t, s, learning.Key{Tenant: tenant, Name: learning.Shared}, id)
	return id
}
