package seatworker

import (
	"github.com/roundtable/roundtable/pkg/agent"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/tools"
)

// maxFailures is how many failed checks a seat is told of at once.
const maxFailures = 20

// turns reads a seat's own transcript back out of its events.
func turns(state *run.State, task *run.Task, box *tools.Box) []agent.Turn {
	var all []agent.Turn
	var back rework
	answers := task.Answers[task.Handover.Answers:]
	for _, e := range task.Transcript {
		switch body := e.Body.(type) {
		case *pb.Event_ReplyRefused:
			all = append(all, agent.Repair(body.ReplyRefused, deliveryForm.Name))
		case *pb.Event_DeliverySubmitted:
			if !body.DeliverySubmitted.Salvaged {
				back = rework{submitted: body.DeliverySubmitted}
			}
			back.latest = body.DeliverySubmitted.Delivery
		case *pb.Event_DeliveryChecked:
			if failures := body.DeliveryChecked.Failures; back.latest == back.submitted.Delivery {
				back.Failures, back.More = failures[:min(len(failures), maxFailures)], max(0, len(failures)-maxFailures)
			}
		case *pb.Event_DeliveryReviewed:
			back.Review = body.DeliveryReviewed.Review
		case *pb.Event_ReworkRequested:
			if body.ReworkRequested.Source == run.SourceUser {
				back.Answer, answers = &answers[0], answers[1:]
			}
			var reply *pb.ModelReply
			if back.submitted.Delivery != nil {
				reply = withDelivery(back.submitted.Reply, back.submitted.Delivery)
			}
			all = append(all, agent.Answer(reply, prompts.Render("rework.md", back)))
		default:
			all = agent.AddToolEvent(all, state, e)
			if skill := e.GetToolFinished().GetSkill(); skill != nil {
				results := all[len(all)-1].Results
				results[len(results)-1] = agent.Result{
					Text: prompts.Render("skill.md", box.Skill(skill.Id)), Short: "Left out to fit the context window. read_skill shows it again.",
				}
			}
		}
	}
	return all
}

// rework is what a seat is told when its delivery comes back.
type rework struct {
	// submitted is the seat's own delivery. latest is that, or what code salvaged of it.
	submitted *pb.DeliverySubmitted
	latest    *pb.Delivery

	Failures []*pb.Failure
	More     int
	Review   *pb.Review
	Answer   *run.Clarification
}

// ClaimText returns the text of the seat's claim with that number, counted from 1.
func (r rework) ClaimText(n int32) string { return r.submitted.Delivery.Claims[n-1].Text }

// ReviewMissing reports whether the delivery came back for no fault of its own.
func (r rework) ReviewMissing() bool { return r.Review.GetSource() == run.SourceSystem }

// Unsupported returns the claims that the review listed.
func (r rework) Unsupported() (texts []string) {
	for _, i := range r.Review.UnsupportedClaims {
		if i >= 0 && int(i) < len(r.latest.Claims) {
			texts = append(texts, r.latest.Claims[i].Text)
		}
	}
	return texts
}
