package api

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/roundtable/roundtable/internal/fill"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

func passes(r *pb.Run, f *pb.ListRunsRequest) bool {
	created := r.CreatedAt.AsTime()
	return (f.Status == 0 || f.Status == r.Status) && (f.Quality == 0 || f.Quality == r.Report.GetQuality()) &&
		(f.Team == "" || f.Team == r.Team) && (f.SubmittedBy == "" || f.SubmittedBy == r.SubmittedBy) &&
		(f.ConversationId == "" || f.ConversationId == r.ConversationId) &&
		(f.CreatedAfter == nil || !created.Before(f.CreatedAfter.AsTime())) && (f.CreatedBefore == nil || created.Before(f.CreatedBefore.AsTime()))
}

func TestEveryCombinationOfFiltersListsTheRunsThatPassThem(t *testing.T) {
	testdb.Both(t, func(t *testing.T, databaseURL string) {
		s, _ := testbed.Scripted(t, databaseURL, fill.Team(t), func(c *script.Call) script.Reply {
			if strings.Contains(c.Prompt, endless) {
				return obliging(c)
			}
			return fill.Model(c)
		})
		samples := fill.Sample(t, s)
		kinds := slices.Concat(samples.Ended, samples.Paused, samples.Asking)
		copies := fill.Copies{Count: 40, Span: time.Hour, Teams: []string{"test", "legal"}, Submitters: []string{"admin", "ci/nightly"}}
		fill.Copy(t, s, kinds, copies)
		copies.Count, copies.Span = 12, 0 // all in one instant
		fill.Copy(t, s, kinds, copies)
		running := submit(t, s, &pb.SubmitRunRequest{Request: endless})
		stranger, _ := as(t, s, "acme", admin)
		fill.Copy(t, s, []string{stranger.Ask(request).Id}, copies)

		all, c, random := allRuns(t, s), operator(t, s), rand.New(rand.NewPCG(1, 2))
		if len(all) != 63 || all[0].Id != running.Id {
			t.Fatalf("there are %d runs, and the newest is %v", len(all), all[0])
		}
		for set := range 1 << 7 {
			for _, like := range []*pb.Run{running, all[random.IntN(len(all))]} {
				filter := &pb.ListRunsRequest{
					Status: like.Status, Quality: like.Report.GetQuality(), Team: like.Team, SubmittedBy: like.SubmittedBy, ConversationId: like.ConversationId,
					CreatedAfter: like.CreatedAt, CreatedBefore: all[random.IntN(len(all))].CreatedAt,
				}
				keepFields(filter, set, "status", "quality", "team", "submitted_by", "conversation_id", "created_after", "created_before")
				var want []proto.Message
				for _, r := range all {
					if passes(r, filter) {
						want = append(want, r)
					}
				}
				got, _ := walk(t, c, filter, 7)
				same(t, fmt.Sprintf("the runs with {%v}", filter), got, want)
			}
		}
		for filter, want := range map[*pb.ListRunsRequest]int{
			{Status: pb.RunStatus_RUN_STATUS_FAILED, Quality: pb.Quality_QUALITY_ACCEPTED}: 0,
			{Team: "other"}: 0, {SubmittedBy: "tester"}: 0, {Team: "test", SubmittedBy: "tester"}: 0,
			{CreatedAfter: timestamppb.New(time.Time{}), CreatedBefore: timestamppb.New(time.Now().AddDate(5000, 0, 0))}: len(all),
		} {
			if got, _ := walk(t, c, filter, 0); len(got) != want {
				t.Errorf("{%v} lists %d runs, want %d", filter, len(got), want)
			}
		}
		c.refuses(t, &pb.ListRunsRequest{Quality: 9}, connect.CodeInvalidArgument, "quality")
		c.refuses(t, &pb.ListRunsRequest{Team: "a\x00"}, connect.CodeInvalidArgument, "team")
		c.refuses(t, &pb.ListRunsRequest{SubmittedBy: strings.Repeat("a", 101)}, connect.CodeInvalidArgument, "submitted_by")
		c.refuses(t, &pb.ListRunsRequest{CreatedAfter: &timestamppb.Timestamp{Nanos: -1}}, connect.CodeInvalidArgument, "created_after")
		cancel(t, s, running.Id)
	})
}

// keepFields clears each of the fields whose bit is not set.
func keepFields(m proto.Message, set int, names ...protoreflect.Name) {
	for bit, name := range names {
		if set>>bit&1 == 0 {
			m.ProtoReflect().Clear(m.ProtoReflect().Descriptor().Fields().ByName(name))
		}
	}
}

func TestApprovalsAreListedAsPendingDecidedOrAll(t *testing.T) {
	testdb.Both(t, func(t *testing.T, databaseURL string) {
		s, _ := testbed.Scripted(t, databaseURL, withTracker(t), obliging)
		var ids []string
		for i := range 5 {
			run := say(t, s, "", chore)
			if ids = append(ids, run.Id); i%2 == 0 {
				decide(t, s, run, i > 0)
			}
		}
		for req, want := range map[*pb.ListApprovalsRequest][]string{
			{}: {ids[1], ids[3]}, {All: true}: ids, {Decided: true}: {ids[4], ids[2], ids[0]},
			{Decided: true, RunId: ids[2]}: {ids[2]}, {Decided: true, RunId: ids[1]}: nil,
		} {
			items, _ := walk(t, operator(t, s), req, 2)
			if !slices.EqualFunc(items, want, func(a proto.Message, id string) bool { return a.(*pb.Approval).RunId == id }) {
				t.Errorf("{%v} lists %v", req, items)
			}
		}
		operator(t, s).refuses(t, &pb.ListApprovalsRequest{All: true, Decided: true}, connect.CodeInvalidArgument, "not both")
	})
}

func TestACallerLearnsWhoItIs(t *testing.T) {
	s, _ := testbed.Scripted(t, "", "", obliging)
	other, created := as(t, s, "acme", approver)
	who := func(s *testbed.Server) *pb.Token {
		return testbed.Must(s.GetCaller(t.Context(), &pb.GetCallerRequest{}))(t).Token
	}
	same(t, "the callers", []*pb.Token{who(other), who(s)}, []*pb.Token{created.Token, {Tenant: "default", Name: "admin", Roles: []pb.Role{admin}}})
}

func TestARunListsTheDocumentsThatItKept(t *testing.T) {
	s, _ := testbed.Scripted(t, "", oneSeat, obliging)
	first := s.Ask(request)
	second := submit(t, s, &pb.SubmitRunRequest{
		Request: request, ConversationId: first.ConversationId, Documents: s.Put(map[string]string{"a.md": "One line.", "z.md": "Another."}), Wait: true,
	})
	for id, want := range map[string][]string{first.Id: {"incident.md"}, second.Id: {"a.md", "incident.md", "z.md"}, say(t, s, "", greeting).Id: nil} {
		items, _ := walk(t, operator(t, s), &pb.ListRunDocumentsRequest{RunId: id}, 2)
		if !slices.EqualFunc(items, want, func(d proto.Message, path string) bool {
			return d.(*pb.Document).Path == path && d.(*pb.Document).Lines > 0
		}) {
			t.Errorf("got %v, want %v", items, want)
		}
	}
}
