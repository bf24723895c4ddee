package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/dustin/go-humanize"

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

// attachment is an uploaded file, as the script gets it and as the form sends it back.
type attachment struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
	Unread string `json:"unread,omitempty"`
}

// upload takes one file as soon as it is chosen, so that the person learns whether it can be read before the run starts.
func (c *Console) upload(v *visit) error {
	file, limit := attachment{Path: v.query("path")}, c.config.DocumentBytes
	tooLarge := refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("It is larger than the limit of %s.", humanize.IBytes(uint64(limit)))}
	if v.r.ContentLength > limit {
		return tooLarge
	}
	put, err := v.Put(v.ctx, file.Path, http.MaxBytesReader(v.w, v.r.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge
	} else if err != nil {
		return err
	}
	file.Digest, file.Unread = put.Digest, put.UnreadReason
	v.w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(v.w).Encode(file)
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
