package offline

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/documents"
	"github.com/roundtable/roundtable/pkg/documents/disk"
	"github.com/roundtable/roundtable/pkg/evidence"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model"
)

var team = []*pb.SeatInfo{
	{Id: "researcher", Role: "Finds the facts and figures that answer the question directly"},
	{Id: "analyst", Role: "Explains causes, sequence and consequences"},
	{Id: "skeptic", Role: "Looks for risks, exceptions, contradictions and what is missing"},
}

// tester is what *testing.T and *rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Context() context.Context
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type blobs map[string][]byte

func (b blobs) Blob(_ context.Context, _, digest string) ([]byte, error) {
	if content, ok := b[digest]; ok {
		return content, nil
	}
	return nil, fs.ErrNotExist
}

func (b blobs) put(content []byte) string {
	b[documents.Digest(content)] = content
	return documents.Digest(content)
}

func setOf(t *testing.T, files map[string]string) *documents.Set {
	store, list := blobs{}, &pb.DocumentSet{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		list.Documents = append(list.Documents, &pb.Document{Path: path, Digest: store.put([]byte(files[path]))})
	}
	library := must(documents.OpenLibrary(t.TempDir(), store))
	t.Cleanup(func() { library.Close() })
	return must(library.Set(t.Context(), "acme", store.put(must(proto.Marshal(list)))))
}

func folder(t *testing.T, dir string) *documents.Set {
	files := map[string]string{}
	for _, f := range must(disk.Collect([]string{dir}, 1<<20, 100)) {
		files[f.Path] = string(must(os.ReadFile(f.Abs)))
	}
	return setOf(t, files)
}

func complete(t tester, req *model.Request) *pb.ModelReply {
	t.Helper()
	response, err := New().Complete(t.Context(), req)
	if err != nil {
		t.Fatalf("%s: %v", req.Material.Stage, err)
	}
	return response.Reply
}

// arguments decodes the one call of a reply, which must be of tool.
func arguments[T any](t tester, reply *pb.ModelReply, tool string) (decoded T) {
	t.Helper()
	if len(reply.Calls) != 1 || reply.Calls[0].Tool != tool || json.Unmarshal([]byte(reply.Calls[0].Arguments), &decoded) != nil {
		t.Fatalf("want one call of %s, got %v", tool, reply)
	}
	return decoded
}

func deliveryOf(t tester, reply *pb.ModelReply) *pb.Delivery {
	t.Helper()
	got := arguments[struct {
		Conclusion, Blocked string
		Claims              []struct {
			Text, Kind string
			Evidence   []*pb.Citation
		}
	}](t, reply, "submit_delivery")
	d := &pb.Delivery{Conclusion: got.Conclusion, Blocked: got.Blocked}
	for _, c := range got.Claims {
		kind := pb.ClaimKind(pb.ClaimKind_value["CLAIM_KIND_"+strings.ToUpper(c.Kind)])
		d.Claims = append(d.Claims, &pb.Claim{Text: c.Text, Kind: kind, Evidence: c.Evidence})
	}
	return d
}

// run takes a request through the stages as the services do, and fails the test at any check that does not pass.
type run struct {
	t        tester
	set      *documents.Set
	request  string
	evidence map[string]*pb.Evidence
	facts    []*pb.Fact
}

func newRun(t tester, set *documents.Set, request string) *run {
	user := &pb.Evidence{Ref: "E0", Text: request, Source: &pb.Source{Kind: pb.SourceKind_SOURCE_KIND_USER}}
	return &run{t: t, set: set, request: request, evidence: map[string]*pb.Evidence{"E0": user}}
}

func (r *run) lookUp(ref string) *pb.Evidence { return r.evidence[ref] }

// search has seat make its searches, and returns the request for its next turn.
func (r *run) search(seat *pb.SeatInfo) *model.Request {
	req := &model.Request{
		Tools: []model.Tool{{Name: "search_documents"}, {Name: "submit_delivery"}},
		Material: model.Material{
			Stage: model.StageWork, Documents: true, Request: r.request, Seats: []*pb.SeatInfo{seat}, Evidence: []*pb.Evidence{r.evidence["E0"]},
		},
	}
	reply := complete(r.t, req)
	req.Messages = append(req.Messages, model.Message{Reply: reply})
	for _, call := range reply.Calls {
		query := arguments[struct{ Query string }](r.t, &pb.ModelReply{Calls: []*pb.ToolCall{call}}, "search_documents").Query
		found := must(r.set.Search(r.t.Context(), query, 6))
		if len(found) == 0 {
			found = []documents.Passage{{Source: &pb.Source{Kind: pb.SourceKind_SOURCE_KIND_EMPTY_SEARCH}}}
		}
		for _, p := range found {
			p.Source.Tool, p.Source.Arguments = call.Tool, call.Arguments
			e := &pb.Evidence{Ref: fmt.Sprint("E", len(r.evidence)), Text: p.Text, Source: p.Source}
			r.evidence[e.Ref], req.Material.Evidence = e, append(req.Material.Evidence, e)
		}
		req.Messages = append(req.Messages, model.Message{Call: call})
	}
	return req
}

func (r *run) task(seat *pb.SeatInfo) {
	d := deliveryOf(r.t, complete(r.t, r.search(seat)))
	if checked := evidence.CheckDelivery(d, r.lookUp, evidence.Rules{MinChars: 40, MinEvidence: 1}); d.Blocked != "" || len(checked.Failures) > 0 {
		r.t.Fatalf("%q: %v fails: %v", r.request, d, checked.Failures)
	}
	reply := complete(r.t, &model.Request{Material: model.Material{Stage: model.StageReview, Request: r.request, Delivery: d}})
	if arguments[struct{ Decision string }](r.t, reply, "submit_review").Decision != "accept" {
		r.t.Fatalf("%q: %v was not accepted: %v", r.request, d, reply)
	}
	for _, c := range d.Claims {
		r.facts = append(r.facts, &pb.Fact{
			Id: fmt.Sprint("F", len(r.facts)+1), Task: "01:" + seat.Id, Seat: seat.Id, Text: c.Text, Kind: c.Kind, Evidence: c.Evidence,
		})
	}
}

// report runs a task for each seat and returns the checked report.
func (r *run) report(seats ...*pb.SeatInfo) string {
	for _, seat := range seats {
		r.task(seat)
	}
	stage := func(stage model.Stage, text string) *pb.ModelReply {
		return complete(r.t, &model.Request{Material: model.Material{Stage: stage, Request: r.request, Facts: r.facts, Text: text}})
	}
	if got := arguments[struct{ Confirmed []any }](r.t, stage(model.StageCrossReview, ""), "submit_cross_review"); len(got.Confirmed) != len(r.facts) {
		r.t.Fatalf("%q: %d of %d facts confirmed", r.request, len(got.Confirmed), len(r.facts))
	}
	markdown := stage(model.StageReport, "").Text
	problems := evidence.CheckReport(markdown, evidence.Ledger{Request: r.request, Evidence: r.lookUp, Fact: func(id string) *pb.Fact {
		if i := slices.IndexFunc(r.facts, func(f *pb.Fact) bool { return f.Id == id }); i >= 0 {
			return r.facts[i]
		}
		return nil
	}})
	got := arguments[struct{ Unsupported []string }](r.t, stage(model.StageReportReview, markdown), "submit_report_review")
	if len(problems) > 0 || len(got.Unsupported) > 0 {
		r.t.Fatalf("%q: the report fails: %v %q\n%s", r.request, problems, got.Unsupported, markdown)
	}
	return markdown
}

// lead returns what comes before a report's related facts.
func lead(report string) string {
	answers, _, _ := strings.Cut(report, "Related:")
	return answers
}
