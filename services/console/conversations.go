package console

import (
	"slices"
	"strconv"

	"github.com/roundtable/roundtable/pkg/conversation"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

const (
	rowsPerPage     = 25
	messagesPerPage = 30
	maxTitleRunes   = 80
)

func conversationsPage(v *visit) error {
	res, err := v.ListConversations(v.ctx, &pb.ListConversationsRequest{PageSize: rowsPerPage, PageToken: v.query("page")})
	if err != nil {
		return err
	}
	return v.show(page{name: "conversations", Title: "Conversations", Section: "/conversations", Page: struct {
		Conversations []*pb.Conversation
		Pager         pager
	}{res.Conversations, v.pager(res.NextPageToken)}})
}

// message is one entry of a conversation. A reply comes with its report, taken apart.
type message struct {
	*pb.Message
	Reply *reply
}

type conversationView struct {
	Messages []message
	// Earlier is the address of the messages before these, and Later is true if more follow.
	Earlier string
	Later   bool
	Latest  *runView
}

func conversationPage(v *visit) error {
	runs, err := v.ListRuns(v.ctx, &pb.ListRunsRequest{ConversationId: v.id(), PageSize: 1})
	if err != nil {
		return err
	} else if len(runs.Runs) == 0 {
		return v.goTo("/conversations", "")
	}
	// The run is read before the messages, so that following it from there misses none.
	view := conversationView{}
	if view.Latest, err = v.load(runs.Runs[0].Id); err != nil {
		return err
	}
	all, err := everyPage(func(token string) ([]*pb.Message, string, error) {
		res, err := v.ListMessages(v.ctx, &pb.ListMessagesRequest{ConversationId: v.id(), PageSize: widestPage, PageToken: token})
		return res.GetMessages(), res.GetNextPageToken(), err
	})
	if err != nil {
		return err
	}
	// A question that still waits is shown with its form, below the messages.
	waiting := view.Latest.Questions()
	for n := len(all); n > 0 && all[n-1].Kind == pb.MessageKind_MESSAGE_KIND_QUESTION &&
		slices.ContainsFunc(waiting, func(q question) bool { return q.Text == all[n-1].Text }); n-- {
		all = all[:n-1]
	}
	end := len(all)
	if before := int(v.number("before")); before > 0 && before < end {
		end, view.Later = before, true
	}
	start := max(0, end-messagesPerPage)
	if start > 0 {
		view.Earlier = "?before=" + strconv.Itoa(start)
	}
	for _, m := range all[start:end] {
		shown := message{Message: m}
		if m.Kind == pb.MessageKind_MESSAGE_KIND_REPLY {
			res, err := v.GetRun(v.ctx, &pb.GetRunRequest{RunId: m.RunId})
			if err != nil {
				return err
			}
			shown.Reply = replyOf(res.Run)
		}
		view.Messages = append(view.Messages, shown)
	}
	title := view.Latest.Request
	if len(all) > 0 {
		title = all[0].Text
	}
	return v.show(page{name: "conversation", Title: conversation.Clip(title, maxTitleRunes), Section: "/conversations", Live: view.Latest.stream(), Page: view})
}
