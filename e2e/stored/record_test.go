package stored

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/roundtable/roundtable/internal/mcptest"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
	"github.com/roundtable/roundtable/pkg/team"
)

func zip(t *testing.T, content []byte, path ...string) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := w.Write(content)
	check(t, errors.Join(err, w.Close(), os.MkdirAll(path[0], 0o755), os.WriteFile(filepath.Join(path...)+".gz", zipped.Bytes(), 0o644)))
}

var runID = regexp.MustCompile(`run_\w{26}`)

// eventful asks back, files a ticket, has one seat invent a quote, and learns from that.
func eventful(c *script.Call) script.Reply {
	switch {
	case c.Stage == script.Plan && strings.Contains(c.Prompt, "vague"):
		return script.Use("submit_plan", script.Args{"intent": "clarification", "question": "Which outage?"})
	case c.Stage == script.Work && c.Seat == "writer" && c.Turns() == 0:
		return script.Use("tracker__create_ticket", script.Args{"title": "Renew the certificate"})
	case c.Stage == script.Work && c.Seat == "reader" && c.Turns() == 1:
		return script.Deliver("This conclusion rests on words that nobody wrote.", script.Claim("It was sabotage.", c.Evidence()[0].Ref, "It was sabotage, they said."))
	case c.Stage == script.Lesson:
		return script.Use("submit_lesson", script.Args{
			"action": "create", "name": "copy-quotes", "description": "For any claim that quotes.", "reason": "Quotes kept failing the checks.",
			"instruction": "Copy each quote from its result, then look for it there again.", "experience_ids": runID.FindAllString(c.Prompt, 1),
		})
	}
	return script.Good(c)
}

// recordStore leaves runs that completed, were followed up, cancelled and deleted, that wait, and that have not begun;
// and a skill, a persona and an experience that waits for its review.
func recordStore(t *testing.T, dir, url string) {
	ctx := t.Context()
	scripted := testbed.Team(t, testbed.TeamFile(script.New(t, eventful), fmt.Sprintf(`limits: {approval_timeout: 5000w, input_timeout: 5000w}
seats: [{id: reader, role: Reads}, {id: writer, role: Files tickets, tools: [tracker]}]
mcp_servers: {tracker: {url: %q}}`, mcptest.NewTracker(t).URL)))
	offline := team.Builtin("offline", testbed.Must(team.ParseModel("offline", ""))(t))
	config := node.Config{DataDir: t.TempDir(), DatabaseURL: url, Teams: []*team.Team{scripted, offline}, SweepInterval: time.Second}
	s := testbed.Start(t, config)

	learn := func(on bool) {
		testbed.Must(s.UpdateLearningSettings(ctx, &pb.UpdateLearningSettingsRequest{Settings: &pb.LearningSettings{Enabled: &on, Idle: durationpb.New(time.Second)}}))(t)
	}
	learn(true)
	testbed.Must(s.UpdatePersona(ctx, &pb.UpdatePersonaRequest{Persona: &pb.Persona{Tone: "Plain and short."}}))(t)
	first := s.Ask("File the follow-up.")
	testbed.Must(s.DecideApproval(ctx, &pb.DecideApprovalRequest{ApprovalId: first.Approvals[0].Id, Approve: true, Arguments: `{"title": "Renew it now"}`}))(t)
	s.Await(first.Id, pb.RunStatus_RUN_STATUS_COMPLETED)
	testbed.Eventually(t, "a skill", func() bool { return len(testbed.Must(s.ListSkills(ctx, &pb.ListSkillsRequest{}))(t).Skills) > 0 })
	testbed.Must(s.SubmitRun(ctx, &pb.SubmitRunRequest{Request: "And again?", ConversationId: first.ConversationId, IdempotencyKey: "key", Wait: true}))(t)
	learn(false)
	s.Ask("Something vague.")
	for _, erase := range []bool{false, true} {
		id := s.Ask("Something vague.").Id
		if testbed.Must(s.CancelRun(ctx, &pb.CancelRunRequest{RunId: id}))(t); erase {
			testbed.Must(s.DeleteRun(ctx, &pb.DeleteRunRequest{RunId: id}))(t)
		}
	}
	testbed.Must(s.CreateToken(ctx, &pb.CreateTokenRequest{Name: "reader", Roles: []pb.Role{pb.Role_ROLE_VIEWER}}))(t)
	var export []byte
	for stream := testbed.Must(s.ExportRun(ctx, &pb.ExportRunRequest{RunId: first.Id}))(t); ; {
		piece, err := stream.Receive()
		if errors.Is(err, io.EOF) {
			break
		}
		export = append(export, testbed.Must(piece, err)(t).Chunk...)
	}
	zip(t, export, dir, "export.json")
	s.Node.Close()

	config.Services = []string{"api"}
	s = testbed.Start(t, config)
	testbed.Must(s.SubmitRun(ctx, &pb.SubmitRunRequest{
		Request: "What share of payment requests failed?", Team: "offline", Documents: s.Put(map[string]string{"incident.md": testbed.Incident}),
	}))(t)
	var lines []byte
	for _, answer := range answers(t, s) {
		lines = append(append(lines, testbed.Must(protojson.Marshal(answer))(t)...), '\n')
	}
	zip(t, lines, dir, storeName(url)+".answers.jsonl")
	s.Node.Close()
	if url == "" {
		zip(t, testbed.Must(os.ReadFile(filepath.Join(config.DataDir, "roundtable.db")))(t), dir, "sqlite")
	} else {
		zip(t, []byte(testbed.Must(testdb.Dump(url))(t)), dir, "postgres")
	}
}
