package console

import (
	"net/http"
	"slices"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// conflict has the facts on either side.
type conflict struct {
	*pb.Conflict
	Sides []factView
}

func conflictsOf(s *run.State) (conflicts []conflict) {
	for _, c := range s.Conflicts() {
		shown := conflict{Conflict: c}
		for _, id := range c.Facts {
			if fact := s.FindFact(id); fact != nil {
				shown.Sides = append(shown.Sides, factOf(s, fact))
			}
		}
		conflicts = append(conflicts, shown)
	}
	return conflicts
}

func ledgerPage(v *visit, r *runView) error {
	facts := make([]factView, len(r.State.Facts))
	for i, fact := range r.State.Facts {
		facts[i] = factOf(r.State, fact)
	}
	return v.showTab(r, "ledger", struct {
		Facts     []factView
		Conflicts []conflict
		Results   []*pb.ToolResult
	}{facts, conflictsOf(r.State), r.State.ToolResults()})
}

func factPage(v *visit, r *runView) error {
	fact := r.State.FindFact(v.r.PathValue("fact"))
	if fact == nil {
		return refusal{http.StatusNotFound, "This run has no such fact."}
	}
	shown := nearby
	if v.query("whole") != "" {
		shown = whole
	}
	disputed := slices.ContainsFunc(r.State.Conflicts(), func(c *pb.Conflict) bool { return slices.Contains(c.Facts, fact.Id) })
	return v.show(page{name: "fact", Title: "Fact " + fact.Id, Section: "/runs", Page: struct {
		factView
		Disputed bool
	}{factWithin(r.State, fact, shown), disputed}})
}

func evidencePage(v *visit) error {
	res, err := v.GetEvidence(v.ctx, &pb.GetEvidenceRequest{RunId: v.id(), Ref: v.r.PathValue("ref")})
	if err != nil {
		return err
	}
	return v.show(page{name: "evidence", Title: "Evidence " + res.Evidence.Ref, Section: "/runs", Page: struct {
		RunID   string
		Passage passage
	}{v.id(), passageOf(res.Evidence, 0, 0, whole)}})
}
