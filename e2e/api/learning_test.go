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

// taught gives a tenant a shared skill and a pending persona change, as reviews would, and returns the skill's id.
func taught(t *testing.T, s *testbed.Server, tenant string) string {
	book, id := testbed.Must(notebook.Open(s.Node.Journal))(t), strings.ToLower(rand.Text())
	defer book.Close()
	testbed.Must(book.Update(t.Context(), learning.Key{Tenant: tenant, Name: learning.Shared}, func(at *learning.Tenant, _ *learning.Audience) (learning.Records, error) {
		return learning.Records{
			Audience: &pb.AudienceRecord{Skills: []*pb.SkillChange{{Id: id, Version: &pb.SkillVersion{Version: 1, Description: id, Instruction: id}}}},
			Tenant: &pb.LearningRecord{PersonaChanges: []*pb.PersonaChange{
				{Id: int32(len(at.Changes) + 1), Status: pb.PersonaChangeStatus_PERSONA_CHANGE_STATUS_PENDING, Persona: &pb.Persona{Tone: id}},
			}},
		}, nil
	}))(t)
	return id
}
