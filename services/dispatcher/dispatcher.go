// Package dispatcher is the service that turns a request into a plan, in one turn of the manager.
package dispatcher

import (
	"context"
	"embed"
	"slices"
	"strings"

	"github.com/roundtable/roundtable/pkg/agent"
	"github.com/roundtable/roundtable/pkg/documents"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/team"
	"github.com/roundtable/roundtable/pkg/tools"
	"github.com/roundtable/roundtable/pkg/worker"
)

// maxListingBytes bounds the list of documents, however large the window.
const maxListingBytes = 16 << 10

var (
	//go:embed prompts
	files    embed.FS
	prompts  = agent.MustPrompts(files)
	planForm = agent.NewForm[plan](files, "submit_plan")
)

type plan struct {
	Intent      string `json:"intent"`
	Assignments []struct {
		Seat         string   `json:"seat"`
		Goal         string   `json:"goal"`
		Deliverable  string   `json:"deliverable"`
		Requirements []string `json:"requirements"`
		Optional     bool     `json:"optional"`
	} `json:"assignments"`
	Convergence string `json:"convergence"`
	Reason      string `json:"reason"`
	Question    string `json:"question"`
}

func (p *plan) proposal() run.Proposal {
	made := &pb.PlanMade{Intent: run.Named[pb.Intent](pb.Intent_value, "INTENT_", p.Intent), Convergence: p.Convergence, Reason: p.Reason}
	for _, a := range p.Assignments {
		made.Tasks = append(made.Tasks, &pb.Contract{Seat: a.Seat, Objective: a.Goal, Deliverable: a.Deliverable, Criteria: a.Requirements, Optional: a.Optional})
	}
	return run.Proposal{Plan: made, Question: p.Question}
}

type planData struct {
	agent.Brief
	Offer
	History, Facts, Documents string
}

func (d planData) Standing() any { return d.Offer }

// Offer is what the manager can choose from.
type Offer struct {
	Team     *team.Team
	Attached bool
	// tools has a line for each seat with the names of its MCP tools: never a command, an address or a secret.
	tools string
}

// Tools returns the names of each seat's tools, in the order of the seats.
func (o Offer) Tools() []string { return strings.Split(o.tools, "\n") }

// Service plans runs.
type Service struct {
	Agent *agent.Agent
	Shelf tools.Shelf
}

// Advance makes the manager's turn, or its repair.
func (s Service) Advance(ctx context.Context, job *worker.Job) (worker.Outcome, error) {
	state := job.State
	set, err := s.Shelf.Library.Set(ctx, state.Spec.Tenant, state.Spec.DocumentsDigest)
	if err != nil {
		return nil, err
	}
	names, writers, err := s.toolNames(ctx, job)
	if err != nil {
		return nil, err
	}
	data := planData{Offer: Offer{job.Team, state.Spec.AttachesDocuments, strings.Join(names, "\n")}}
	return agent.Submit(ctx, s.Agent, job, agent.Stage[plan]{
		Form: planForm,
		Prompt: func(budget int) *model.Request {
			data.Brief, data.History = agent.NewBrief(job, budget), agent.History(state, budget/6)
			data.Facts = agent.NewLedger(state, state.Facts, budget/6).Text
			data.Documents, _ = tools.Listing(set.Documents(), min(budget/4, maxListingBytes))
			return prompts.Request(data, model.Material{
				Stage: model.StagePlan, Request: state.Spec.Request, Seats: job.Team.SeatInfos(),
				Documents: slices.ContainsFunc(set.Documents(), documents.Readable),
			})
		},
		Accept: func(p *plan) (worker.Outcome, error) {
			proposal := p.proposal()
			return func(h *run.Holder) { h.Dispatch(proposal) }, state.CheckProposal(proposal, writers)
		},
		Invalid: (*run.Holder).PlanInvalid,
		Missed: func(missed *agent.Missed) worker.Outcome {
			return func(h *run.Holder) { h.Fail(run.CodeModelFailed, "The manager gave no plan: "+missed.Error()) }
		},
	})
}

// toolNames also returns the seats that hold a write tool.
func (s Service) toolNames(ctx context.Context, job *worker.Job) (bySeat, writers []string, err error) {
	for i := range job.Team.Seats {
		seat := &job.Team.Seats[i]
		granted, err := s.Shelf.Granted(ctx, job.State.Spec.Tenant, job.Team, seat)
		if err != nil {
			return nil, nil, err
		}
		names, writes := make([]string, len(granted)), false
		for i, tool := range granted {
			if names[i] = tool.Name; tool.Risk > pb.Risk_RISK_R0 {
				names[i], writes = tool.Name+" (write)", true
			}
		}
		if bySeat = append(bySeat, strings.Join(names, ", ")); writes {
			writers = append(writers, seat.ID)
		}
	}
	return bySeat, writers, nil
}
