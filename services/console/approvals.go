package console

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/roundtable/roundtable/internal/words"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// batch is the waiting calls of one model turn, which can be decided together.
type batch struct {
	Approvals []*pb.Approval
	// MayDecide shows the buttons, and InInbox a link to the run.
	MayDecide, InInbox bool
}

func batches(approvals []*pb.Approval, me person, inInbox bool) (all []batch) {
	places := map[string]int{}
	for _, a := range approvals {
		i, seen := places[a.Batch]
		if !seen {
			i, places[a.Batch], all = len(all), len(all), append(all, batch{MayDecide: me.Approves(), InInbox: inInbox})
		}
		all[i].Approvals = append(all[i].Approvals, a)
	}
	return all
}

func approvalsPage(v *visit) error {
	decided := v.query("show") == "decided"
	res, err := v.ListApprovals(v.ctx, &pb.ListApprovalsRequest{Decided: decided, PageSize: rowsPerPage, PageToken: v.query("page")})
	if err != nil {
		return err
	}
	// Only an empty inbox refreshes itself: a button must not slide under a pointer that is about to click.
	return v.show(page{name: "approvals", Title: "Approvals", Section: "/approvals", Polls: len(res.Approvals) == 0, Page: struct {
		Decided   bool
		Approvals []*pb.Approval
		Batches   []batch
		Pager     pager
	}{decided, res.Approvals, batches(res.Approvals, v.me, true), v.pager(res.NextPageToken)}})
}

func decide(v *visit) error {
	ids, decision := v.r.PostForm["approval"], v.field("decision")
	switch {
	case len(ids) == 0 || decision != "approved" && decision != "denied":
		return refusal{http.StatusBadRequest, "Choose a call, and approve or deny it."}
	case v.r.PostForm.Has("arguments") && strings.TrimSpace(v.field("arguments")) == "":
		// The API would take this for no edit, and run the seat's arguments.
		return refusal{http.StatusBadRequest, "The arguments are empty. For a call with none, write {}."}
	}
	_, err := v.DecideApproval(v.ctx, &pb.DecideApprovalRequest{
		ApprovalId: ids[0], MoreApprovalIds: ids[1:], Approve: decision == "approved", Arguments: v.field("arguments"), Reason: v.field("reason"),
	})
	if err != nil {
		return err
	}
	return v.goBack(decision)
}

type namedText struct{ Name, Text string }

// toolName parts SERVER__TOOL into the server's name and the tool in words.
func toolName(name string) namedText {
	server, tool, ok := strings.Cut(words.Visible(name), "__")
	if !ok {
		return namedText{Text: server}
	}
	return namedText{server, capital(words.Spaced(tool))}
}

// longTexts returns the arguments that are several lines of text, which are hard to read as JSON.
func longTexts(arguments string) (texts []namedText) {
	var fields map[string]any
	_ = json.Unmarshal([]byte(arguments), &fields) // the exact arguments are shown either way
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if text, _ := fields[name].(string); strings.Contains(strings.TrimSpace(text), "\n") {
			texts = append(texts, namedText{name, text})
		}
	}
	return texts
}
