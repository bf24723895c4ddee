package finalizer

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/roundtable/roundtable/pkg/agent"
	"github.com/roundtable/roundtable/pkg/evidence"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/worker"
)

var reviewForm = agent.NewForm[reportReview](files, "submit_report_review")

type reportReview struct {
	Unsupported []string `json:"unsupported"`
	// Other holds any other members. A review that has only those has not said that all is supported.
	Other jsontext.Value `json:",embed"`
}

type reviewData struct {
	agent.Brief
	Facts, Draft         string
	Calculations, Writes []string
	Gaps                 []*pb.Gap
}

func (reviewData) Standing() any { return nil }

// review checks the latest draft by code, and then has it compared with the ledger in a fresh context.
func (s Service) review(ctx context.Context, job *worker.Job) (worker.Outcome, error) {
	state := job.State
	draft, checks := state.Draft.Markdown, state.Ledger()
	problems := evidence.CheckReport(draft, checks)
	reviewed := func(unsupported []string, missing string) worker.Outcome {
		review := state.ReviewOfDraft(problems, unsupported, missing)
		return func(h *run.Holder) { h.RecordDraftReview(review) }
	}
	cited := evidence.Citations(draft)
	facts := slices.DeleteFunc(slices.Clone(state.Facts), func(f *pb.Fact) bool { return !slices.Contains(cited, f.Id) })
	if len(facts) == 0 {
		return reviewed(nil, ""), nil // nothing of this draft can stand, whatever a review would say
	}
	outcome, err := agent.Submit(ctx, s.Agent, job, agent.Stage[reportReview]{
		Form: reviewForm,
		Prompt: func(budget int) *model.Request {
			data := reviewData{Brief: agent.NewBrief(job, budget), Draft: draft, Calculations: checks.Calculations, Writes: agent.Writes(state, ""), Gaps: state.Gaps()}
			var ledger agent.Ledger
			return agent.WithLedger(state, facts, budget, &ledger, func() *model.Request {
				data.Facts = ledger.Text
				return prompts.Request(data, model.Material{Stage: model.StageReportReview, Request: state.Spec.Request, Facts: ledger.Facts, Text: draft})
			})
		},
		Accept: func(r *reportReview) (worker.Outcome, error) {
			if r.Unsupported == nil && len(r.Other) > 0 {
				return nil, errors.New("list the statements under unsupported, or give it an empty list")
			}
			return reviewed(slices.DeleteFunc(r.Unsupported, func(s string) bool { return strings.TrimSpace(s) == "" }), ""), nil
		},
		Invalid: reviewed(nil, "the reply was not valid"),
		Missed:  func(missed *agent.Missed) worker.Outcome { return reviewed(nil, missed.Why) },
	})
	if failure, ok := errors.AsType[*worker.Failure](err); ok {
		job.Log().Warn("the report goes without its review", "error", failure)
		return reviewed(nil, "the model could not be used"), nil
	}
	return outcome, err
}
