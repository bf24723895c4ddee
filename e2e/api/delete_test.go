package api

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"

	"github.com/roundtable/roundtable/internal/ports"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
	"github.com/roundtable/roundtable/pkg/bus"
	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
	"github.com/roundtable/roundtable/pkg/team"
)

// traces lists where a marker is: files of the data folder, PostgreSQL's tables, and a separate bus's stream.
func traces(t *testing.T, s *testbed.Server, marker string) (places []string) {
	err := fs.WalkDir(os.DirFS(s.Config.DataDir), ".", func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(filepath.Join(s.Config.DataDir, path)); bytes.Contains(data, []byte(marker)) {
			places = append(places, path)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if store := s.Node.Journal.Store(); s.Config.DatabaseURL != "" {
		for _, table := range testbed.Must(eventstore.Column[string](t.Context(), store, `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`))(t) {
			rows := fmt.Sprint(testbed.Must(eventstore.Column[string](t.Context(), store, `SELECT CAST(t AS text) FROM `+table+` t`))(t))
			if strings.Contains(rows, marker) || strings.Contains(rows, hex.EncodeToString([]byte(marker))) {
				places = append(places, "table "+table)
			}
		}
	}
	if url := s.Config.Bus.URL; url != "" && strings.Contains(fmt.Sprint(published(t, url)), marker) {
		places = append(places, "bus stream")
	}
	return places
}

// marking searches, so that there is an index, and then writes a marker into its conclusion and into the report.
func marking(c *script.Call) script.Reply {
	marked := strings.Contains(c.Prompt, "xqrequest")
	switch {
	case c.Stage == script.Work && c.Turns() == 0:
		return script.Use("search_documents", script.Args{"query": "checkout"})
	case c.Stage == script.Work && marked:
		e := c.Evidence()[0]
		return script.Deliver("The seat concludes xqmodel from the source.", script.Claim(e.Text, e.Ref, e.Text))
	case c.Stage == script.Report && marked:
		return script.Reply{Text: "The answer is xqmodel. [F1]"}
	}
	return script.Good(c)
}

func TestDeleteLeavesNoTrace(t *testing.T) {
	check := func(t *testing.T, a, b *testbed.Server) {
		kept := accepted(t, a.Ask(request))
		part := testbed.Must(a.PutDocument(t.Context(), &pb.PutDocumentRequest{Part: true, Content: []byte("The checkout password is xqdocument")}))(t).Digest
		secret := testbed.Must(a.PutDocument(t.Context(), &pb.PutDocumentRequest{Path: "xqpath.md", Parts: []string{part}, Content: []byte(" and no other.")}))(t).Digest
		docs := append(a.Put(map[string]string{"incident.md": testbed.Incident}), &pb.Document{Path: "xqpath.md", Digest: secret})
		run := accepted(t, submit(t, a, &pb.SubmitRunRequest{Request: "What is xqrequest?", Documents: docs, IdempotencyKey: "xqkey", Wait: true}))
		later := accepted(t, a.Ask(request))
		testbed.Eventually(t, "the markers are in the bus and the cache", func() bool {
			return strings.Contains(fmt.Sprint(traces(t, b, "The answer is xqmodel")), "bus") && strings.Contains(fmt.Sprint(traces(t, b, "xqdocument")), "cache")
		})
		if found := fmt.Sprint(traces(t, a, "xqmodel")); !strings.Contains(found, "roundtable.db") && !strings.Contains(found, "table records") {
			t.Fatalf("the search does not see the marker in the store, only in %s", found)
		}

		if res := remove(t, a, run.Id); res.DocumentsDeleted != 1 || len(res.DependentRunIds) > 0 {
			t.Errorf("got %v", res)
		}
		for _, marker := range []string{"xqrequest", "xqdocument", "xqpath", "xqmodel", "xqkey"} {
			if found := traces(t, a, marker); len(found) > 0 {
				t.Errorf("%s is still in %v", marker, found)
			}
		}
		testbed.Eventually(t, "the other replica has cleared its cache", func() bool { return t.Failed() || len(traces(t, b, "xqdocument")) == 0 })
		operator(t, b).refuses(t, &pb.GetRunRequest{RunId: run.Id}, connect.CodeNotFound)
		operator(t, b).refuses(t, &pb.DeleteRunRequest{RunId: run.Id}, connect.CodeNotFound)
		operator(t, b).refuses(t, &pb.ListMessagesRequest{ConversationId: run.ConversationId}, connect.CodeNotFound)
		operator(t, b).refuses(t, &pb.SubmitRunRequest{Request: request, Documents: docs}, connect.CodeNotFound, "xqpath.md")
		verified(t, b, kept, later, accepted(t, say(t, b, kept.ConversationId, request)))
	}
	testdb.Both(t, func(t *testing.T, databaseURL string) {
		s := testbed.Start(t, node.Config{
			DatabaseURL: databaseURL, Teams: []*team.Team{testbed.Team(t, testbed.TeamFile(script.New(t, marking), oneSeat))},
			Bus: bus.Config{Listen: fmt.Sprint("127.0.0.1:", ports.Free()), Token: "secret"}, // so that it keeps events in files
		})
		check(t, s, s)
	})
	t.Run("two replicas", func(t *testing.T) {
		config := replicas(t, script.New(t, marking), oneSeat)
		b := testbed.Start(t, config)
		config.Services = []string{"api"}
		check(t, testbed.Start(t, config), b)
	})
}

func TestDependantsStayWholeAndTheLastTakesTheDocuments(t *testing.T) {
	testdb.Both(t, func(t *testing.T, databaseURL string) {
		s, _ := testbed.Scripted(t, databaseURL, oneSeat, obliging)
		first := accepted(t, s.Ask(request))
		replaced := s.Put(map[string]string{"incident.md": "The corrected account names a faulty router as the cause."})
		followUp := submit(t, s, &pb.SubmitRunRequest{ConversationId: first.ConversationId, Request: "Why?", Documents: replaced, Wait: true})
		retried := retry(t, s, first.Id, "")
		facts := ledger(t, s, followUp.Id).Facts

		if res := remove(t, s, first.Id); res.DocumentsDeleted != 0 || !slices.Equal(res.DependentRunIds, []string{followUp.Id, retried.Id}) {
			t.Errorf("got %v", res)
		}
		verified(t, s, followUp, retried)
		if res := remove(t, s, retried.Id); res.DocumentsDeleted != 0 || len(res.DependentRunIds) > 0 {
			t.Errorf("got %v", res)
		}
		verified(t, s, followUp)
		same(t, "the follow-up's facts", ledger(t, s, followUp.Id).Facts, facts)
		conversationIs(t, s, followUp, "request reply")

		if res := remove(t, s, followUp.Id); res.DocumentsDeleted != 2 {
			t.Errorf("got %v", res)
		}
		if found := traces(t, s, "payment requests"); len(found) > 0 {
			t.Errorf("the document is still in %v", found)
		}
	})
}

func TestAReplicaThatHearsNothingOfADeleteDoesNotServeTheRunFromMemory(t *testing.T) {
	database := testdb.URL(t)
	s, _ := testbed.Scripted(t, database, "", script.Good)
	deaf := operator(t, testbed.Start(t, node.Config{DatabaseURL: database, Services: []string{"api"}})) // on a bus of its own
	get := &pb.GetRunRequest{RunId: s.Ask("Why?").Id}
	testbed.Must(deaf.call(get))(t)
	testbed.Must(s.DeleteRun(t.Context(), &pb.DeleteRunRequest{RunId: get.RunId}))(t)
	deaf.refuses(t, get, connect.CodeNotFound)
}
