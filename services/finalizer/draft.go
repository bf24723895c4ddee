package finalizer

import (
	"context"
	"slices"
	"strings"

	"github.com/roundtable/roundtable/pkg/agent"
	"github.com/roundtable/roundtable/pkg/evidence"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/tools"
	"github.com/roundtable/roundtable/pkg/worker"
)

// maxProblems is how many of a draft's problems the manager is told of.
const maxProblems = 30

type reportData struct {
	agent.Brief
	Direct                                                bool
	History, Convergence, Conclusions, Facts, CrossReview string
	Gaps                                                  []*pb.Gap
	Unread                                                int
	Writes                                                []string
}

func (d reportData) Standing() any {
	return struct {
		Direct, Facts bool
		Instructions  string
	}{d.Direct, d.Facts != "", d.Instructions}
}

// draft makes one turn of the manager, or one of its calculations.
func (s Service) draft(ctx context.Context, job *worker.Job) (worker.Outcome, error) {
	state := job.State
	if calls := state.Manager.Calls; len(calls) > 0 {
		result := calculate(state, calls[0])
		return func(h *run.Holder) { h.RecordResult(result) }, nil
	}
	if state.Manager.Turns >= int(state.Rules().MaxTurns) {
		return nil, &agent.Missed{Why: "the manager used up its turns"}
	}
	var ledger agent.Ledger
	reply, err := s.Agent.Ask(ctx, job, job.Team.Manager.Model, func(budget int) *model.Request {
		data := reportData{
			Brief: agent.NewBrief(job, budget), Direct: state.Direct(), History: agent.History(state, budget/6),
			Convergence: agent.Clip(state.Plan.Convergence, budget/16), Conclusions: agent.Conclusions(state.Tasks, budget/8),
			Gaps: state.Gaps(), Unread: len(state.Spec.Unread), Writes: agent.Writes(state, ""),
		}
		if state.CrossReview != nil {
			data.CrossReview = agent.Clip(prompts.Render("cross_review_notes.md", state.CrossReview), budget/8)
		}
		// A quarter is kept for calculations and the repair, so that every turn sees the same facts.
		return agent.Continue(agent.WithLedger(state, state.Facts, budget*3/4, &ledger, func() *model.Request {
			data.Facts = ledger.Text
			req := prompts.Request(data, model.Material{Stage: model.StageReport, Request: state.Spec.Request, Facts: ledger.Facts})
			if len(state.Facts) > 0 {
				req.Tools = []model.Tool{tools.CalculateTool}
			}
			return req
		}), turns(state), budget)
	})
	if err != nil {
		return nil, err
	}
	if len(reply.Calls) > 0 {
		return func(h *run.Holder) { h.TakeTurn(reply) }, nil
	}
	drafted := &pb.ReportDrafted{Markdown: evidence.SealReport(reply.Text), FactsLeftOut: int32(ledger.LeftOut)}
	if strings.TrimSpace(drafted.Markdown) == "" {
		return nil, &agent.Missed{Why: "the manager's reply was empty"}
	}
	return func(h *run.Holder) { h.RecordDraft(drafted) }, nil
}

// calculate takes its operands from the request, the ledger and earlier results.
func calculate(state *run.State, call *pb.ToolCall) run.Result {
	if call.Tool != tools.CalculateTool.Name {
		return tools.Invalid("Your only tool is calculate. Write the report as a plain reply.")
	}
	ledger := state.Ledger()
	known := slices.Concat([]string{ledger.Request}, ledger.Calculations)
	for _, fact := range state.Facts {
		known = append(known, fact.Text)
		for _, citation := range fact.Evidence {
			known = append(known, citation.Quote)
		}
	}
	return tools.Calculate(call.Arguments, known)
}

func turns(state *run.State) (all []agent.Turn) {
	var draft string
	for _, e := range state.Manager.Transcript {
		switch body := e.Body.(type) {
		case *pb.Event_ReportDrafted:
			draft = body.ReportDrafted.Markdown
		case *pb.Event_ReportReviewed:
			problems := body.ReportReviewed.Problems
			all = append(all, agent.Answer(&pb.ModelReply{Text: draft}, prompts.Render("repair.md", problems[:min(len(problems), maxProblems)])))
		default:
			all = agent.AddToolEvent(all, state, e)
		}
	}
	return all
}
