package console

import (
	"encoding/json"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

const (
	recentRuns = 5
	// widestPage is the most that the API puts on a page.
	widestPage = 500
)

func (v *visit) teams() ([]*pb.TeamInfo, error) {
	return everyPage(func(token string) ([]*pb.TeamInfo, string, error) {
		res, err := v.ListTeams(v.ctx, &pb.ListTeamsRequest{PageSize: widestPage, PageToken: token})
		return res.GetTeams(), res.GetNextPageToken(), err
	})
}

func askPage(v *visit) error {
	if !v.me.Submits() {
		return v.goTo("/runs", "")
	}
	teams, err := v.teams()
	if err != nil {
		return err
	}
	recent, err := v.ListRuns(v.ctx, &pb.ListRunsRequest{SubmittedBy: v.me.Name, PageSize: recentRuns})
	if err != nil {
		return err
	}
	return v.show(page{name: "ask", Title: "Ask", Section: "/", Page: struct {
		Teams  []*pb.TeamInfo
		Recent []*pb.Run
	}{teams, recent.Runs}})
}

func submit(v *visit) error {
	req := &pb.SubmitRunRequest{Request: v.field("request"), Team: v.field("team"), ConversationId: v.field("conversation"), IdempotencyKey: v.idempotencyKey()}
	if list := v.field("documents"); list != "" {
		var files []attachment
		if err := json.Unmarshal([]byte(list), &files); err != nil {
			return unreadable(err)
		}
		for _, file := range files {
			req.Documents = append(req.Documents, &pb.Document{Path: file.Path, Digest: file.Digest, UnreadReason: file.Unread})
		}
	}
	res, err := v.SubmitRun(v.ctx, req)
	if err != nil {
		return err
	}
	if req.ConversationId != "" {
		return v.goTo("/conversations/"+res.Run.ConversationId, "")
	}
	return v.goTo("/runs/"+res.Run.Id, "")
}
