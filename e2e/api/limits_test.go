package api

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
	"github.com/roundtable/roundtable/pkg/documents"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
	"github.com/roundtable/roundtable/pkg/team"
)

const exhausted = connect.CodeResourceExhausted

func limited(t *testing.T, databaseURL string, change func(*node.Limits)) *testbed.Server {
	limits := node.DefaultLimits
	change(&limits)
	return testbed.Start(t, node.Config{DatabaseURL: databaseURL, Limits: limits, Teams: teams(t, script.New(t, obliging), oneSeat)})
}

func TestTextIsLimited(t *testing.T) {
	s, _ := testbed.Scripted(t, "", oneSeat, obliging)
	most := vague + strings.Repeat(" ", 256<<10-len(vague))
	run, c := say(t, s, "", most), operator(t, s)
	c.refuses(t, &pb.SubmitRunRequest{Request: most + "!"}, exhausted, "262144", "max-request-bytes")
	c.refuses(t, &pb.AnswerRunRequest{RunId: run.Id, Answer: most + "!"}, exhausted, "max-request-bytes")
	c.refuses(t, &pb.CancelRunRequest{RunId: run.Id, Reason: most + "!"}, exhausted, "max-request-bytes")
	c.refuses(t, &pb.RetryRunRequest{RunId: run.Id, Note: most + "!"}, exhausted, "max-request-bytes")
	c.refuses(t, &pb.DecideApprovalRequest{ApprovalId: run.Id, Reason: most + "!"}, exhausted, "max-request-bytes")
	c.refuses(t, &pb.PutDocumentRequest{Path: "big.txt", Content: make([]byte, 9<<20)}, exhausted, "8 MiB", "in parts")
}

func TestADocumentComesInPartsUpToItsLimit(t *testing.T) {
	testdb.Both(t, func(t *testing.T, databaseURL string) {
		content := []byte(strings.Repeat("A line that repeats, as do the parts.\n", 8) + testbed.Incident)
		s := limited(t, databaseURL, func(l *node.Limits) { l.DocumentBytes = int64(len(content)) })
		var parts []string
		for part := range slices.Chunk(content, 38) {
			parts = append(parts, testbed.Must(s.PutDocument(t.Context(), &pb.PutDocumentRequest{Part: true, Content: part}))(t).Digest)
		}
		c := operator(t, s)
		c.refuses(t, &pb.PutDocumentRequest{Path: "a.md", Parts: parts, Content: []byte("!")}, exhausted, "a.md", "max-document-bytes")
		c.refuses(t, &pb.PutDocumentRequest{Path: "a.md", Content: append(content, '!')}, exhausted, "max-document-bytes")

		digest := testbed.Must(s.PutDocument(t.Context(), &pb.PutDocumentRequest{Path: "a.md", Parts: parts}))(t).Digest
		missing := testbed.Must(s.FindMissingDocuments(t.Context(), &pb.FindMissingDocumentsRequest{Digests: append(parts, digest)}))(t).Digests
		if digest != documents.Digest(content) || !slices.Equal(missing, parts) {
			t.Errorf("the digest is %s, and the server lacks %v", digest, missing)
		}
		run := submit(t, s, &pb.SubmitRunRequest{Request: request, Documents: []*pb.Document{{Path: "a.md", Digest: digest}}, Wait: true})
		contains(t, "the report", accepted(t, run).Report.Markdown, "78%")
	})
}

func TestARunTakesTwentyThousandDocuments(t *testing.T) {
	s, _ := testbed.Scripted(t, "", oneSeat, obliging)
	digest, docs := s.Put(map[string]string{"a.md": testbed.Incident})[0].Digest, make([]*pb.Document, 20_001)
	for i := range docs {
		docs[i] = &pb.Document{Path: fmt.Sprintf("copies/%05d.md", i), Digest: digest}
	}
	operator(t, s).refuses(t, &pb.SubmitRunRequest{Request: vague, Documents: docs}, exhausted, "20000", "max-documents")
	full := cancel(t, s, submit(t, s, &pb.SubmitRunRequest{Request: vague, Documents: docs[1:], Wait: true}).Id)
	operator(t, s).refuses(t, &pb.SubmitRunRequest{Request: vague, ConversationId: full.ConversationId, Documents: docs[:1]}, exhausted, "max-documents")
}

func TestARunTakesSixtyFourSeats(t *testing.T) {
	seats := "seats:\n"
	for i := range 64 {
		seats += fmt.Sprintf("- {id: seat%d, role: Finds facts}\n", i)
	}
	s, m := testbed.Scripted(t, "", seats, script.Good)
	if run := accepted(t, s.Ask(request)); len(run.Tasks) != 64 || len(m.Calls(script.Review)) != 64 {
		t.Errorf("there were %d tasks and %d reviews", len(run.Tasks), len(m.Calls(script.Review)))
	}
	oneMore := testbed.TeamFile(m, seats+"- {id: last, role: Finds more}")
	_, err := team.Parse("test.yaml", []byte(oneMore))
	contains(t, "the error", fmt.Sprint(err), "65 seats", "max_seats")
	testbed.Team(t, oneMore+"limits: {max_seats: 65}")
}

func TestATenantsRunningRunsAreLimitedAndOthersGoOn(t *testing.T) {
	testdb.Both(t, func(t *testing.T, databaseURL string) {
		s := limited(t, databaseURL, func(l *node.Limits) { l.RunningRuns = 3 })
		flood, _ := as(t, s, "flood", submitter)
		running, errs := race(flood, flood, submitting(t, &pb.SubmitRunRequest{Request: endless}))
		if len(running) != 3 {
			t.Fatalf("the race gave %v and %v", running, errs)
		}
		for _, err := range errs {
			refused(t, "a run too many", err, exhausted, "max-running-runs")
		}
		accepted(t, s.Ask(request))
		for id := range running {
			cancel(t, flood, id)
		}
		accepted(t, flood.Ask(request))
	})
}

func TestATenantsWaitingRunsAreLimited(t *testing.T) {
	testdb.Both(t, func(t *testing.T, databaseURL string) {
		s := limited(t, databaseURL, func(l *node.Limits) { l.WaitingRuns = 2 })
		first := say(t, s, "", vague)
		say(t, s, "", vague)
		operator(t, s).refuses(t, &pb.SubmitRunRequest{Request: vague}, exhausted, "max-waiting-runs")
		cancel(t, s, first.Id)
		accepted(t, s.Ask(request))
	})
}

func TestAnAttemptEndsAtItsTurnsAndAReplyAtItsBytes(t *testing.T) {
	for limit, work := range map[string]script.Reply{
		"All 3 turns":     script.Use("list_documents", script.Args{}),
		"max_reply_bytes": {Text: strings.Repeat("On and on. ", 1000)},
	} {
		t.Run(limit, func(t *testing.T) {
			s, m := testbed.Scripted(t, "", oneSeat+"quality: {max_reworks: 0}\nlimits: {max_turns: 3, max_reply_bytes: 4KiB}", func(c *script.Call) script.Reply {
				if c.Stage == script.Work {
					return work
				}
				return script.Good(c)
			})
			run := reported(t, s.Ask(request), pb.Quality_QUALITY_WITH_GAPS)
			contains(t, "the task's history", fmt.Sprint(run.Tasks[0].Rejected), "no_delivery", limit)
			if calls := len(m.Calls(script.Work)); calls > 3 {
				t.Errorf("the seat had %d turns", calls)
			}
		})
	}
}
