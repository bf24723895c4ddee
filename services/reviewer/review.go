package reviewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/roundtable/roundtable/pkg/agent"
	"github.com/roundtable/roundtable/pkg/evidence"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/worker"
)

// contextChars is how much of the source the reviewer sees on each side of a quote.
const contextChars = 160

var reviewForm = agent.NewForm[review](files, "submit_review")

type review struct {
	Decision          string   `json:"decision"`
	Reason            string   `json:"reason"`
	Requirements      []string `json:"requirements"`
	UnsupportedClaims []int32  `json:"unsupported_claims"`
	Question          string   `json:"question"`
}

// reviewData is a fresh context: it holds nothing of earlier deliveries or of other tasks.
type reviewData struct {
	agent.Brief
	Contract                                *pb.Contract
	Read, Blocked, Conclusion, Part, Claims string
	Salvaged                                bool
	Writes                                  []string
}

func (d reviewData) Standing() any { return agent.Brief{Instructions: d.Instructions} }

// review has the manager judge the task's delivery, or the next part of one that is too long for the window.
func (s Service) review(ctx context.Context, job *worker.Job) (worker.Outcome, error) {
	state, task := job.State, job.Task()
	delivery, claims := task.Submitted.Delivery, claimTexts(state, task)
	var through int
	missing := func(why string) worker.Outcome { return func(h *run.Holder) { h.ReviewMissing(why) } }
	return agent.Submit(ctx, s.Agent, job, agent.Stage[review]{
		Form: reviewForm,
		Prompt: func(budget int) *model.Request {
			data := reviewData{
				Brief: agent.NewBrief(job, budget), Contract: task.Contract, Read: agent.Clip(reading(task), budget/16),
				Blocked: delivery.Blocked, Conclusion: delivery.Conclusion, Salvaged: task.Submitted.Salvaged, Writes: agent.Writes(state, task.Key()),
			}
			from := task.Reviewed
			return agent.Fit(budget, max(0, len(claims)-from-1), func(more int) *model.Request {
				through = min(from+1+more, len(claims))
				if data.Claims, data.Part = strings.Join(claims[from:through], "\n"), ""; through-from < len(claims) {
					data.Part = fmt.Sprintf("The delivery is too long to show at once. Of its %d claims, judge only these; the others are reviewed apart.", len(claims))
				}
				return prompts.Request(data, model.Material{Stage: model.StageReview, Request: state.Spec.Request, Delivery: delivery})
			})
		},
		Accept: func(r *review) (worker.Outcome, error) {
			made := &pb.Review{
				Decision: run.Named[pb.Decision](pb.Decision_value, "DECISION_", r.Decision),
				Reason:   r.Reason, Requirements: r.Requirements, UnsupportedClaims: r.UnsupportedClaims, Question: r.Question,
			}
			if made.Decision == pb.Decision_DECISION_UNSPECIFIED {
				return nil, errors.New("decision must be accept, rework, reassign, gap or ask_user")
			}
			return func(h *run.Holder) { h.RecordReview(made, through) }, nil
		},
		Invalid: missing("the review was not valid"),
		Missed:  func(missed *agent.Missed) worker.Outcome { return missing(missed.Error()) },
	})
}

// claimTexts words each claim with its quotes in their surroundings. A blocked delivery's claims were not checked,
// and are left out.
func claimTexts(state *run.State, task *run.Task) (texts []string) {
	if task.Submitted.Delivery.Blocked != "" {
		return nil
	}
	for i, claim := range task.Located() {
		var b strings.Builder
		b.WriteString("Claim " + strconv.Itoa(i) + " (" + run.KindName(claim.Kind) + "): " + claim.Text + "\n")
		for _, c := range claim.Evidence {
			e := state.FindEvidence(c.Ref)
			b.WriteString("  " + c.Ref + ", " + run.SourceName(e.Source))
			if len(e.Source.Headings) > 0 {
				b.WriteString(", under " + strings.Join(e.Source.Headings, " > "))
			}
			if c.Quote == "" {
				b.WriteString(", from " + e.Source.Tool + " " + e.Source.Arguments + ": " + agent.Clip(e.Text, contextChars) + "\n")
				continue
			}
			from, to := evidence.Around(e.Text, int(c.Start), int(c.End), contextChars)
			b.WriteString(": " + e.Text[from:c.Start] + "»" + e.Text[c.Start:c.End] + "«" + e.Text[c.End:to] + "\n")
		}
		texts = append(texts, b.String())
	}
	return texts
}

// reading lists what the seat has looked at.
func reading(task *run.Task) string {
	var names []string
	for _, e := range task.Shown {
		if e.Source.Path != "" {
			names = append(names, run.SourceName(e.Source))
		}
	}
	slices.Sort(names)
	return cmp.Or(strings.Join(slices.Compact(names), "; "), "no document")
}
