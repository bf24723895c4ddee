package seatworker

import (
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

// maxListingBytes bounds the list of documents that a seat starts with. list_documents has the rest.
const maxListingBytes = 2 << 10

// workData is what a seat starts from. Of other tasks it holds accepted work and gaps alone; of an earlier seat on
// this task, codes and writes alone.
type workData struct {
	agent.Brief
	Seat          *team.Seat
	NeedsEvidence bool
	Contract      *pb.Contract

	Earlier, Documents, Accepted, Discussion, Skills string
	Gaps                                             []*pb.Gap
	FailureCodes, Writes                             []string
	Answers                                          []run.Clarification
}

func (d workData) Standing() any {
	return struct {
		Seat          *team.Seat
		NeedsEvidence bool
		Skills        string
	}{d.Seat, d.NeedsEvidence, d.Skills}
}

// workPrompt is the briefing, and then as much of the seat's own transcript as fits.
func workPrompt(job *worker.Job, box *tools.Box, docs []*pb.Document) agent.Prompt {
	state, task := job.State, job.Task()
	seat := job.Team.Seat(task.Seat)
	return func(budget int) *model.Request {
		data := workData{
			Brief: agent.NewBrief(job, budget), Seat: seat, NeedsEvidence: state.MinEvidence(task) > 0, Contract: task.Contract,
			Discussion: discussion(state, budget/8), Accepted: agent.Accepted(state, state.Before(task), state.Handed(task), budget/4),
			FailureCodes: task.Handover.FailureCodes, Answers: task.Answers[:task.Handover.Answers],
		}
		if earlier, _, found := strings.Cut(state.Evidence[0].Text, "\n\n"+state.Spec.Request); found {
			data.Earlier = agent.Clip(earlier, budget/8)
		}
		data.Skills = skillList(box, budget/8)
		data.Documents, _ = tools.Listing(docs, min(budget/8, maxListingBytes))
		for _, before := range state.Before(task) {
			if before.Gap != nil {
				data.Gaps = append(data.Gaps, before.Gap)
			}
		}
		for _, a := range task.Handover.Writes {
			data.Writes = append(data.Writes, a.Tool+" "+agent.Clip(a.Arguments, budget/4/len(task.Handover.Writes))+": "+run.Outcome(a))
		}
		req := prompts.Request(data, model.Material{
			Stage: model.StageWork, Request: state.Spec.Request, Seats: []*pb.SeatInfo{{Id: seat.ID, Role: seat.Role}},
			Evidence: slices.Concat(state.Evidence[:1], task.Shown), Delivery: task.Submitted.GetDelivery(), Facts: state.Handed(task),
			Documents: slices.ContainsFunc(docs, documents.Readable),
		})
		req.Tools = append(box.Specs(), deliveryForm.Tool)
		return steered(agent.Continue(req, turns(state, task, box), budget), state, task)
	}
}

// steered tells a seat to deliver, or not to yet, in the turns where small models go astray.
func steered(req *model.Request, state *run.State, task *run.Task) *model.Request {
	switch {
	case task.Turns > 0 && task.Turns == int(state.Rules().MaxTurns)-1:
		req.Messages = append(req.Messages, model.Message{Text: "This is your last turn. Call submit_delivery now, with what you have."})
		agent.MustSubmit(req)
	case task.Turns == 0 && len(task.Shown) > 0 && task.Submitted != nil && task.Submitted.Delivery == nil:
		agent.MustSubmit(req)
	case req.Repair != "" && state.MinEvidence(task) > 0 && len(state.Visible(task)) == 1:
		// Held to a delivery with only the request to cite, it would have to invent.
		req.Messages = append(req.Messages, model.Message{Text: "You have read nothing yet, so call a tool first if you need one. A call in plain text is not run."})
		req.Repair = ""
	}
	return req
}

// skillList gives each skill's name and, if they all fit, its description.
func skillList(box *tools.Box, tokens int) string {
	var described, bare string
	for _, skill := range box.Skills {
		described, bare = described+"\n- "+skill.ID+": "+skill.Description, bare+"\n- "+skill.ID
	}
	if described == "" || model.Tokens(described) <= tokens {
		return described
	}
	return agent.Clip(bare, tokens)
}
