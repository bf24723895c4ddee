package reviewer

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/roundtable/roundtable/pkg/agent"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/report"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/worker"
)

var (
	crossForm = agent.NewForm[crossReview](files, "submit_cross_review")
	factID    = regexp.MustCompile(`\bF\d+\b`)
)

type crossReview struct {
	Summary    string `json:"summary"`
	EvidenceOK bool   `json:"evidence_ok"`
	Confirmed  []struct {
		Fact     string   `json:"fact"`
		Evidence []string `json:"evidence"`
	} `json:"confirmed"`
	Conflicts       []conflict `json:"conflicts"`
	Gaps            []string   `json:"gaps"`
	Recommendations []string   `json:"recommendations"`
}

// conflict is an object, or just a sentence that names the facts.
type conflict struct {
	Description string   `json:"description"`
	Facts       []string `json:"facts"`
}

func (c *conflict) UnmarshalJSON(data []byte) error {
	type object conflict
	if json.Unmarshal(data, &c.Description) == nil {
		return nil
	}
	return json.Unmarshal(data, (*object)(c))
}

func ids(letter string, written []string) (ids []string) {
	for _, id := range written {
		ids = append(ids, run.ID(letter, id))
	}
	return ids
}

func nonBlank(texts []string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return strings.TrimSpace(text) == "" })
}

func (r *crossReview) proposal() *pb.CrossReviewed {
	made := &pb.CrossReviewed{Summary: r.Summary, EvidenceOk: r.EvidenceOK, Questions: nonBlank(r.Gaps), Recommendations: nonBlank(r.Recommendations)}
	for _, c := range r.Confirmed {
		made.Requested = append(made.Requested, &pb.Confirmation{Fact: run.ID("F", c.Fact), Evidence: ids("E", c.Evidence)})
	}
	for _, c := range r.Conflicts {
		if sides := append(ids("F", c.Facts), factID.FindAllString(c.Description, -1)...); len(sides) > 0 || strings.TrimSpace(c.Description) != "" {
			made.Conflicts = append(made.Conflicts, &pb.Conflict{Description: c.Description, Facts: sides})
		}
	}
	return made
}

type crossData struct {
	agent.Brief
	Conclusions, Facts, Coverage string
	Found                        []*pb.Conflict
	Gaps                         []*pb.Gap
	FailedReads, Writes          []string
}

func (d crossData) Standing() any { return agent.Brief{Instructions: d.Instructions} }

// crossReview has the manager judge the accepted work as a whole.
func (s Service) crossReview(ctx context.Context, job *worker.Job) (worker.Outcome, error) {
	state := job.State
	set, err := s.Library.Set(ctx, state.Spec.Tenant, state.Spec.DocumentsDigest)
	if err != nil {
		return nil, err
	}
	found := state.CodeConflicts()
	var ledger agent.Ledger
	missing := func(why string) worker.Outcome { return func(h *run.Holder) { h.CrossReviewMissing(why) } }
	return agent.Submit(ctx, s.Agent, job, agent.Stage[crossReview]{
		Form: crossForm,
		Prompt: func(budget int) *model.Request {
			data := crossData{
				Brief: agent.NewBrief(job, budget), Conclusions: agent.Conclusions(state.Tasks, budget/6), Found: found[:min(len(found), budget/200)],
				Gaps: state.Gaps(), Coverage: report.Cover(state, set.Documents()).Counts(), FailedReads: state.FailedReads(), Writes: agent.Writes(state, ""),
			}
			return agent.WithLedger(state, state.OwnFacts(), budget, &ledger, func() *model.Request {
				data.Facts = ledger.Text
				return prompts.Request(data, model.Material{Stage: model.StageCrossReview, Request: state.Spec.Request, Facts: ledger.Facts})
			})
		},
		Accept: func(r *crossReview) (worker.Outcome, error) {
			if strings.TrimSpace(r.Summary) == "" {
				return nil, errors.New("summary is required")
			}
			proposal := r.proposal()
			proposal.FactsLeftOut = int32(ledger.LeftOut)
			return func(h *run.Holder) { h.RecordCrossReview(proposal, found) }, nil
		},
		Invalid: missing("the manager's reply was not valid"),
		Missed:  func(missed *agent.Missed) worker.Outcome { return missing(missed.Why) },
	})
}
