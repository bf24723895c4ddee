package run

import (
	"slices"
	"strings"

	"github.com/roundtable/roundtable/pkg/evidence"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// Edition numbers all that `roundtable verify` works out again: the checks, the report's wording, the text that is
// extracted from a document, and View. Raise it with any change to those, or exports of earlier runs will look forged.
const Edition = 0

// Submit opens a run.
func (c *Change) Submit(spec *pb.RunSubmitted) {
	spec.Edition = Edition
	c.emit("", spec)
}

// Resume gives a retry the plan of the run that it retries. The tasks in kept are accepted as they were.
func (c *Change) Resume(plan *pb.PlanMade, kept map[string]*pb.TaskKept) {
	c.emit("", plan)
	for _, contract := range plan.Tasks {
		if task := kept[contract.Key]; task != nil {
			c.emit(contract.Key, task)
		}
	}
}

// open takes over the inheritance. E0 grows by the new request, so that what earlier facts quote from it stays put.
func (s *State) open(spec *pb.RunSubmitted) {
	from := spec.Inheritance
	s.Spec, s.LastEvidence, s.LastFact = spec, int(from.GetLastEvidence()), int(from.GetLastFact())
	s.Facts, s.restored = slices.Clone(from.GetFacts()), from.GetRestored()
	inherited, wrote := from.GetEvidence(), spec.Request
	if len(inherited) > 0 && inherited[0].Ref == evidence.UserRef {
		if earlier := inherited[0].Text; strings.Contains(earlier, wrote) {
			wrote = earlier
		} else {
			wrote = earlier + "\n\n" + wrote
		}
		inherited = inherited[1:]
	}
	if spec.RetryNote != "" {
		wrote += "\n\n" + spec.RetryNote
	}
	s.Evidence = append([]*pb.Evidence{userEvidence(evidence.UserRef, wrote)}, inherited...)
}
