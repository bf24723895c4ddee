package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

var askTool = mcp.Tool{
	Name: "ask", Title: "Ask the roundtable", Annotations: setsTheTeamToWork,
	Description: "Put a question or a job to a team of agents, and get a report in which every quote and figure has been checked against " +
		"its source, and which states what could not be established. Use it when an answer must rest on documents. The team sees only " +
		"what you pass here, so make the question complete. Each call starts a new run, which may take minutes: if the status is " +
		"\"running\", call get_run. If this call times out, look for the run with list_runs before you ask again.",
}

type askInput struct {
	Question       string   `json:"question" jsonschema:"The question or job, with all the context that the team needs."`
	Paths          []string `json:"paths,omitempty" jsonschema:"Files or folders to read, under the folders that list_teams gives: absolute, or relative to one of those. Text, Markdown, code, CSV, JSON, HTML, PDF, DOCX, XLSX and PPTX."`
	Texts          []text   `json:"texts,omitempty" jsonschema:"Documents that you supply yourself."`
	Team           string   `json:"team,omitempty" jsonschema:"A name from list_teams. If left out: the conversation's team, or else the default."`
	ConversationID string   `json:"conversation_id,omitempty" jsonschema:"From an earlier result. Makes this a follow-up, which sees the earlier reports and keeps their documents."`
	Wait           *seconds `json:"wait_seconds,omitempty"`
}

type text struct {
	Name    string `json:"name" jsonschema:"What the report calls it, such as notes.md. The ending gives the format."`
	Content string `json:"content"`
}

func (s *server) ask(ctx context.Context, c *call, in askInput) (*runResult, error) {
	req := &pb.SubmitRunRequest{Request: in.Question, Team: in.Team, ConversationId: in.ConversationID}
	switch {
	case strings.TrimSpace(in.Question) == "":
		return nil, errors.New("the question is empty")
	case s.OnlyTeam && cmp.Or(in.Team, s.Team) != s.Team:
		return nil, fmt.Errorf("there is no team %.80q; the only team is %s", in.Team, s.Team)
	case s.OnlyTeam, in.ConversationID == "":
		req.Team = cmp.Or(in.Team, s.Team)
	}
	var err error
	if req.Documents, err = s.upload(ctx, c, in); err != nil {
		return nil, err
	}
	// A run that has started must get into list_runs, even if the caller gives up at this moment.
	res, err := s.Client.SubmitRun(context.WithoutCancel(ctx), req)
	if err != nil {
		return nil, err
	}
	s.remember(res.Run.Id)
	return s.await(ctx, c, res.Run.Id, waiting{limit: in.Wait})
}

func (s *server) upload(ctx context.Context, c *call, in askInput) ([]*pb.Document, error) {
	if len(in.Paths) > 0 && len(s.Fence.Folders()) == 0 {
		return nil, errors.New("no folder may be read. Pass the content in texts, or have the operator start `roundtable mcp` with --allow-docs DIR")
	}
	if len(in.Paths)+len(in.Texts) > s.Limits.Documents {
		return nil, fmt.Errorf("a run takes at most %d documents", s.Limits.Documents)
	}
	files, err := s.Fence.Collect(in.Paths, s.Limits.DocumentBytes, s.Limits.Documents)
	if err != nil {
		return nil, err
	}
	docs, err := s.Client.Upload(ctx, files, func(sent, total int) {
		if sent == total || sent%max(1, total/20) == 0 {
			c.say(fmt.Sprintf("reading documents: %d of %d", sent, total))
		}
	})
	if err != nil {
		return nil, err
	}
	for _, t := range in.Texts {
		put, err := s.Client.Put(ctx, t.Name, strings.NewReader(t.Content))
		if err != nil {
			return nil, err
		}
		docs = append(docs, &pb.Document{Path: t.Name, Digest: put.Digest})
	}
	return docs, nil
}
