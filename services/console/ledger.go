package console

import (
	"net/http"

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

func disputed(s *run.State) map[string]bool {
	ids := map[string]bool{}
	for _, c := range s.Conflicts() {
		for _, id := range c.Facts {
			ids[id] = true
		}
	}
	return ids
}

func ledgerPage(v *visit, r *runView) error {
	facts, inConflict := make([]factView, len(r.State.Facts)), disputed(r.State)
	for i, fact := range r.State.Facts {
		facts[i] = factOf(r.State, fact)
		facts[i].Disputed = inConflict[fact.Id]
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
	view := factWithin(r.State, fact, shown)
	view.Disputed = disputed(r.State)[fact.Id]
	return v.show(page{name: "fact", Title: "Fact " + fact.Id, Section: "/runs", Page: view})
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
