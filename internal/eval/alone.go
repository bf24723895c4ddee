package eval

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/roundtable/roundtable/internal/folder"
	"github.com/roundtable/roundtable/pkg/agent"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/team"
	"github.com/roundtable/roundtable/pkg/tools"
)

// maxListingBytes is what a seat starts with too.
const maxListingBytes = 2 << 10

var (
	//go:embed prompts
	files      embed.FS
	prompts    = agent.MustPrompts(files)
	answerForm = agent.NewForm[delivery](files, "submit_delivery")
)

type delivery struct {
	Conclusion string `json:"conclusion"`
	Claims     []struct {
		Text     string `json:"text"`
		Evidence []struct {
			Quote string `json:"quote"`
		} `json:"evidence"`
	} `json:"claims"`
	Blocked any `json:"blocked"`
}

// Alone is the side with one ungated agent. It has the model of the team's first seat, a seat's built-in tools and
// the turns of one attempt. Whatever it answers stands, in a call or in plain text.
type Alone struct {
	Agent  *agent.Agent
	Team   *team.Team
	Folder *folder.Folder
}

// Try fails if the model cannot be used at all.
func (s Alone) Try(ctx context.Context, question string) (a Attempt, err error) {
	seat := s.Team.Seats[0]
	// The tools want a run and a task. These hold only what they read, and are never stored.
	state := &run.State{
		Spec:     &pb.RunSubmitted{Tenant: team.DefaultTenant, DocumentsDigest: s.Folder.Digest},
		Evidence: []*pb.Evidence{{Ref: "E0", Text: question, Source: &pb.Source{Kind: pb.SourceKind_SOURCE_KIND_USER}}},
	}
	task := &run.Task{Seat: seat.ID}
	box, err := tools.Shelf{Library: s.Folder.Library}.Box(ctx, state, task, s.Team, agent.PageBytes(s.Team.Models[seat.Model]))
	if err != nil {
		return a, err
	}
	var turns []agent.Turn
	for left := s.Team.Limits.MaxTurns; left > 0; left-- {
		reply, usage, err := s.Agent.AskAlone(ctx, s.Team, seat.Model, s.prompt(question, box, task.Shown, turns, left == 1 && len(turns) > 0))
		a.Usage, a.Shown = run.AddUsage(a.Usage, usage), besideDocuments(task.Shown...)
		if missed, ok := errors.AsType[*agent.Missed](err); ok {
			turns = append(turns, agent.Answer(nil, "Your last turn gave nothing: "+missed.Error()))
			continue
		} else if err != nil {
			return a, err
		}
		if slices.ContainsFunc(reply.Calls, func(c *pb.ToolCall) bool { return c.Tool != answerForm.Name }) {
			turn, err := useTools(ctx, box, task, reply)
			if err != nil {
				return a, err
			}
			turns = append(turns, turn)
		} else if fault := a.take(reply); fault != nil {
			turns = append(turns, agent.Repair(&pb.ReplyRefused{Reply: reply, Errors: fault.Error()}, answerForm.Name))
		} else {
			return a, nil
		}
	}
	a.Gap = "it used all its turns without an answer"
	return a, nil
}

func (s Alone) prompt(question string, box *tools.Box, shown []*pb.Evidence, turns []agent.Turn, last bool) agent.Prompt {
	return func(budget int) *model.Request {
		listing, _ := tools.Listing(s.Folder.Set.Documents(), min(budget/8, maxListingBytes))
		req := prompts.Request(map[string]string{"Question": question, "Documents": listing},
			model.Material{Stage: model.StageWork, Request: question, Documents: true, Evidence: shown})
		req.Tools, req.Thread = append(box.Specs(), answerForm.Tool), question
		if req = agent.Continue(req, turns, budget); last {
			req.Messages = append(req.Messages, model.Message{Text: "This is your last turn. Answer now, with what you have."})
			agent.MustSubmit(req)
		} else if len(shown) > 0 && turns[len(turns)-1].Reply == nil {
			agent.MustSubmit(req)
		}
		return req
	}
}

// useTools runs a reply's calls, and numbers their evidence.
func useTools(ctx context.Context, box *tools.Box, task *run.Task, reply *pb.ModelReply) (agent.Turn, error) {
	turn := agent.Turn{Reply: reply}
	for _, call := range reply.Calls {
		result, err := box.Run(ctx, call)
		if err != nil {
			return turn, err
		}
		for _, e := range result.Evidence {
			e.Ref = fmt.Sprint("E", len(task.Shown)+1)
			task.Shown = append(task.Shown, e)
		}
		turn.Results = append(turn.Results, agent.Shown(result.Evidence, result.Note+result.Error))
	}
	return turn, nil
}

// take reads the answer out of a reply. The error is worded for the model.
func (a *Attempt) take(reply *pb.ModelReply) error {
	d, err := answerForm.Read(reply)
	if len(reply.Calls) == 0 && (err != nil || d.Conclusion == "") && strings.TrimSpace(reply.Text) != "" {
		a.Answer = reply.Text
		return nil
	} else if err != nil {
		return err
	}
	lines := []string{d.Conclusion}
	for _, claim := range d.Claims {
		lines = append(lines, claim.Text)
		for _, cited := range claim.Evidence {
			a.Quotes = append(a.Quotes, cited.Quote)
		}
	}
	a.Answer, a.Gap = strings.Join(lines, "\n"), agent.Blocked(d.Blocked)
	return nil
}
