// Package stored keeps what earlier versions have stored, and tests that this one opens all of it. A folder under
// testdata is never changed. When a stored format changes, add one: go test ./e2e/stored -record NAME
package stored

import (
	"bytes"
	"compress/gzip"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
	"github.com/roundtable/roundtable/pkg/archive"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
)

var record = flag.String("record", "", "write a new folder of this name under testdata")

func TestMain(m *testing.M) {
	code := m.Run()
	testdb.Stop()
	os.Exit(code)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func unzip(t *testing.T, path ...string) []byte {
	zipped := testbed.Must(os.ReadFile(filepath.Join(path...) + ".gz"))(t)
	return testbed.Must(io.ReadAll(testbed.Must(gzip.NewReader(bytes.NewReader(zipped)))(t)))(t)
}

func storeName(databaseURL string) string {
	if databaseURL == "" {
		return "sqlite"
	}
	return "postgres"
}

// answers returns what the methods that read say of every run, and of what was learned.
func answers(t *testing.T, s *testbed.Server) (all []proto.Message) {
	ctx := t.Context()
	runs := testbed.Must(s.ListRuns(ctx, &pb.ListRunsRequest{}))(t)
	all = append(all, runs, testbed.Must(s.ListConversations(ctx, &pb.ListConversationsRequest{}))(t),
		testbed.Must(s.ListApprovals(ctx, &pb.ListApprovalsRequest{All: true}))(t), testbed.Must(s.ListTokens(ctx, &pb.ListTokensRequest{}))(t))
	day := runs.Runs[0].CreatedAt.AsTime().Format(time.DateOnly)
	all = append(all, testbed.Must(s.GetStats(ctx, &pb.GetStatsRequest{LastDay: day}))(t))
	skills := testbed.Must(s.ListSkills(ctx, &pb.ListSkillsRequest{}))(t)
	all = append(all, skills, testbed.Must(s.GetSkill(ctx, &pb.GetSkillRequest{Audience: skills.Skills[0].Audience, SkillId: skills.Skills[0].Id}))(t),
		testbed.Must(s.GetPersona(ctx, &pb.GetPersonaRequest{}))(t), testbed.Must(s.ListLearningReviews(ctx, &pb.ListLearningReviewsRequest{}))(t))
	for _, run := range runs.Runs {
		all = append(all,
			testbed.Must(s.GetRun(ctx, &pb.GetRunRequest{RunId: run.Id}))(t),
			testbed.Must(s.ListEvents(ctx, &pb.ListEventsRequest{RunId: run.Id, PageSize: 500}))(t),
			testbed.Must(s.GetLedger(ctx, &pb.GetLedgerRequest{RunId: run.Id}))(t),
			testbed.Must(s.ListMessages(ctx, &pb.ListMessagesRequest{ConversationId: run.ConversationId}))(t))
	}
	return all
}

func wantAnswers(t *testing.T, s *testbed.Server, kept []byte) {
	t.Helper()
	lines, now := strings.Split(strings.TrimSpace(string(kept)), "\n"), answers(t, s)
	if len(lines) != len(now) {
		t.Fatalf("%d answers were kept, and there are now %d", len(lines), len(now))
	}
	for i, got := range now {
		want := got.ProtoReflect().New().Interface()
		if check(t, protojson.Unmarshal([]byte(lines[i]), want)); !proto.Equal(got, want) {
			t.Errorf("an answer has changed from\n%v\nto\n%v", want, got)
		}
	}
}

func TestWhatEarlierVersionsStoredOpensWhole(t *testing.T) {
	if *record != "" {
		testdb.Both(t, func(t *testing.T, url string) { recordStore(t, filepath.Join("testdata", *record), url) })
	}
	for _, entry := range testbed.Must(os.ReadDir("testdata"))(t) {
		dir := filepath.Join("testdata", entry.Name())
		t.Run(entry.Name(), func(t *testing.T) {
			if summary, err := archive.Verify(unzip(t, dir, "export.json")); err != nil || summary.Quotes == 0 {
				t.Errorf("the export: %+v, %v", summary, err)
			}
			testdb.Both(t, func(t *testing.T, url string) { reopen(t, dir, url) })
		})
	}
}

func reopen(t *testing.T, dir, url string) {
	config := node.Config{DataDir: t.TempDir(), DatabaseURL: url, Services: []string{"api"}}
	if store := unzip(t, dir, storeName(url)); url == "" {
		check(t, os.WriteFile(filepath.Join(config.DataDir, "roundtable.db"), store, 0o600))
	} else {
		conn := testbed.Must(pgx.Connect(t.Context(), url))(t)
		testbed.Must(conn.Exec(t.Context(), string(store)))(t)
		check(t, conn.Close(t.Context()))
	}
	kept := unzip(t, dir, storeName(url)+".answers.jsonl")
	s := testbed.Start(t, config)
	wantAnswers(t, s, kept)
	testbed.Must(s.Node.Journal.Rebuild(t.Context(), false))(t)
	wantAnswers(t, s, kept)
	unfinished := testbed.Must(s.ListRuns(t.Context(), &pb.ListRunsRequest{Status: pb.RunStatus_RUN_STATUS_RUNNING}))(t).Runs[0]
	s.Node.Close()

	// The run that was cut short goes on, with its frozen team and its documents.
	config.Services = nil
	if report := testbed.Start(t, config).Await(unfinished.Id, pb.RunStatus_RUN_STATUS_COMPLETED).Report; !strings.Contains(report.Markdown, "78%") {
		t.Errorf("the report is\n%s", report.Markdown)
	}
}
