package api

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/node"
)

// with returns a copy of a request with one field set.
func with(req proto.Message, field protoreflect.Name, value any) proto.Message {
	m := proto.Clone(req).ProtoReflect()
	m.Set(m.Descriptor().Fields().ByName(field), protoreflect.ValueOf(value))
	return m.Interface()
}

type page interface{ GetNextPageToken() string }

// walk follows a list to its end. It returns the items, which are the first list in each response, and the tokens.
func walk(t *testing.T, c caller, req proto.Message, size int32) (items []proto.Message, tokens []string) {
	t.Helper()
	for req = with(req, "page_size", size); ; req = with(req, "page_token", tokens[len(tokens)-1]) {
		res := testbed.Must(c.call(req))(t)[0]
		fields, first := res.ProtoReflect().Descriptor().Fields(), 0
		for !fields.Get(first).IsList() {
			first++
		}
		list := res.ProtoReflect().Get(fields.Get(first)).List()
		if size > 0 && list.Len() > int(size) || list.Len() == 0 && len(tokens) > 0 {
			t.Fatalf("%v gave a page of %d", req, list.Len())
		}
		for i := range list.Len() {
			items = append(items, list.Get(i).Message().Interface())
		}
		if res.(page).GetNextPageToken() == "" {
			return items, tokens
		}
		tokens = append(tokens, res.(page).GetNextPageToken())
	}
}

func TestEveryListIsPaged(t *testing.T) {
	testdb.Both(t, func(t *testing.T, databaseURL string) {
		m := script.New(t, obliging)
		config := node.Config{DatabaseURL: databaseURL, Teams: teams(t, m, withTracker(t))}
		for _, name := range []string{"b", "a"} {
			config.Teams = append(config.Teams, testbed.Team(t, strings.Replace(testbed.TeamFile(m, ""), "name: test", "name: "+name, 1)))
		}
		s := testbed.Start(t, config)
		long := s.Ask(request)
		for range 3 {
			say(t, s, "", chore)
			as(t, s, "", viewer)
		}
		for range 10 {
			long = say(t, s, long.ConversationId, request)
		}
		for _, audience := range []string{"user:admin", "user:admin", "user:admin", "user:bob", "tenant"} {
			teach(t, s, learning.Key{Tenant: "default", Name: audience}, "habit")
		}
		c, tested, foreign := operator(t, s), map[protoreflect.FullName]bool{}, ""
		for req, want := range map[proto.Message]int{
			&pb.ListRunsRequest{}: 14,
			&pb.ListRunsRequest{Status: pb.RunStatus_RUN_STATUS_WAITING_APPROVAL}:                               3,
			&pb.ListRunsRequest{ConversationId: long.ConversationId, Status: pb.RunStatus_RUN_STATUS_COMPLETED}: 11,
			&pb.ListEventsRequest{RunId: long.Id, AfterSeq: 2}:                                                  int(long.Seq) - 2,
			&pb.GetLedgerRequest{RunId: long.Id}:                                                                11,
			&pb.ListMessagesRequest{ConversationId: long.ConversationId}:                                        22,
			&pb.ListRunDocumentsRequest{RunId: long.Id}:                                                         1,
			&pb.ListConversationsRequest{}:                                                                      4,
			&pb.ListApprovalsRequest{}:                                                                          3,
			&pb.ListTokensRequest{}:                                                                             3,
			&pb.GetLearningOverviewRequest{}:                                                                    3,
			&pb.ListLearningReviewsRequest{}:                                                                    5,
			&pb.ListSkillsRequest{}:                                                                             2,
			&pb.GetSkillRequest{SkillId: "habit"}:                                                               3,
			&pb.ListTeamsRequest{}:                                                                              3,
		} {
			whole, _ := walk(t, c, req, 0)
			if len(whole) != want {
				t.Errorf("%T %v has %d items, want %d", req, req, len(whole), want)
			}
			for _, size := range []int32{int32(want), 2, 1} {
				paged, tokens := walk(t, c, req, size)
				same(t, fmt.Sprintf("%T by %d", req, size), paged, whole)
				if _, isTeams := req.(*pb.ListTeamsRequest); isTeams && size == 1 {
					foreign = tokens[0]
				}
			}
			c.refuses(t, with(req, "page_token", "nonsense"), connect.CodeInvalidArgument, "page token")
			c.refuses(t, with(req, "page_size", int32(-1)), connect.CodeInvalidArgument, "page_size")
			tested[proto.MessageName(req)] = true
		}
		c.refuses(t, &pb.ListRunsRequest{PageToken: foreign}, connect.CodeInvalidArgument, "page token")
		for name, method := range methods() {
			if (strings.HasPrefix(string(method.Name()), "List") || method.Input().Fields().ByName("page_token") != nil) && !tested[name] {
				t.Errorf("the paging of %s is not tested", method.Name())
			}
		}

		runs := testbed.Must(s.ListRuns(t.Context(), &pb.ListRunsRequest{}))(t).Runs
		if !slices.IsSortedFunc(runs, func(a, b *pb.Run) int { return b.CreatedAt.AsTime().Compare(a.CreatedAt.AsTime()) }) {
			t.Error("the runs are not listed newest first")
		}
		if first := testbed.Must(s.ListConversations(t.Context(), &pb.ListConversationsRequest{}))(t).Conversations[0]; first.LastRunId != long.Id {
			t.Errorf("the conversations open with %v, not the one with the latest turn", first)
		}
	})
}

func TestAPageEndsAtItsBytesAndAtFiveHundred(t *testing.T) {
	s, _ := testbed.Scripted(t, "", oneSeat, obliging)
	run := say(t, s, "", vague)
	for range 6 {
		reply(t, s, run.Id, strings.Repeat("Hm. ", 60_000))
	}
	for range 501 {
		as(t, s, "", viewer)
	}
	for _, req := range []proto.Message{&pb.ListMessagesRequest{ConversationId: run.ConversationId}, &pb.ListEventsRequest{RunId: run.Id}, &pb.ListTokensRequest{}} {
		items, tokens := walk(t, operator(t, s), req, 1000)
		singly, _ := walk(t, operator(t, s), req, 3)
		if same(t, "the items", items, singly); len(tokens) != 1 {
			t.Errorf("%T took %d pages", req, len(tokens)+1)
		}
	}
}
