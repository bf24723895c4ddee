package api

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
)

const (
	viewer    = pb.Role_ROLE_VIEWER
	submitter = pb.Role_ROLE_SUBMITTER
	approver  = pb.Role_ROLE_APPROVER
	admin     = pb.Role_ROLE_ADMIN
)

// access has a row for each method: the role that it needs, and calls that succeed for the owner of the things that
// they name. Each thing is written as a key of the map that furnish returns.
var access = map[protoreflect.Name]struct {
	role  pb.Role
	calls []string
}{
	"SubmitRun": {submitter, []string{
		`{"request": "Again", "conversationId": "CONVERSATION", "wait": true}`,
		`{"request": "Again", "documents": [{"path": "a.md", "digest": "DIGEST"}]}`,
		`{"request": "Again", "team": "TEAM"}`,
	}},
	"GetRun":           {viewer, []string{`{"runId": "ENDED"}`}},
	"ListRuns":         {viewer, []string{`{}`, `{"status": "RUN_STATUS_COMPLETED"}`, `{"conversationId": "CONVERSATION"}`, `{"team": "TEAM"}`, `{"quality": "QUALITY_ACCEPTED"}`}},
	"WatchRun":         {viewer, []string{`{"runId": "ENDED"}`, `{"runId": "ENDED", "afterSeq": 3}`}},
	"ListEvents":       {viewer, []string{`{"runId": "ENDED"}`}},
	"GetLedger":        {viewer, []string{`{"runId": "ENDED"}`}},
	"GetEvidence":      {viewer, []string{`{"runId": "ENDED", "ref": "E1"}`}},
	"AnswerRun":        {submitter, []string{`{"runId": "ASKING", "answer": "That one."}`}},
	"CancelRun":        {submitter, []string{`{"runId": "ASKING"}`}},
	"RetryRun":         {submitter, []string{`{"runId": "ENDED"}`}},
	"ExportRun":        {viewer, []string{`{"runId": "ENDED"}`}},
	"GetStats":         {viewer, []string{`{}`, `{"firstDay": "2026-01-01", "lastDay": "2026-12-31"}`}},
	"ListRunDocuments": {viewer, []string{`{"runId": "ENDED"}`}},
	"DeleteRun":        {admin, []string{`{"runId": "ENDED"}`}},

	"ListApprovals":  {viewer, []string{`{}`, `{"all": true}`, `{"decided": true}`, `{"runId": "PAUSED"}`}},
	"DecideApproval": {approver, []string{`{"approvalId": "PAUSED.CALL", "approve": true}`}},

	"ListConversations": {viewer, []string{`{}`}},
	"ListMessages":      {viewer, []string{`{"conversationId": "CONVERSATION"}`}},

	"PutDocument":          {submitter, []string{`{"path": "a.md", "parts": ["DIGEST"]}`}},
	"FindMissingDocuments": {submitter, []string{`{"digests": ["DIGEST"]}`}},

	"CreateToken": {admin, []string{`{"name": "ci", "roles": ["ROLE_VIEWER"], "tenant": "TENANT"}`}},
	"ListTokens":  {admin, []string{`{}`, `{"tenant": "TENANT"}`}},
	"RevokeToken": {admin, []string{`{"tokenId": "TOKEN"}`}},
	"ListTeams":   {viewer, []string{`{}`}},
	"GetCaller":   {viewer, []string{`{}`}},

	"GetLearningOverview":    {admin, []string{`{}`}},
	"UpdateLearningSettings": {admin, []string{`{"settings": {"batchSize": 5}}`}},
	"ListLearningReviews":    {admin, []string{`{}`, `{"audience": "tenant"}`}},
	"RequeueExperiences":     {admin, []string{`{"audience": "tenant"}`}},
	"ListSkills":             {viewer, []string{`{}`, `{"audience": "tenant"}`}},
	"GetSkill":               {viewer, []string{`{"skillId": "SKILL"}`, `{"audience": "tenant", "skillId": "SKILL"}`}},
	"RetireSkill":            {admin, []string{`{"skillId": "SKILL", "expectedVersion": 1}`}},
	"RestoreSkill":           {admin, []string{`{"skillId": "SKILL", "expectedVersion": 1}`}},
	"ProtectSkill":           {admin, []string{`{"skillId": "SKILL", "expectedVersion": 1, "protected": true}`}},
	"RollBackSkill":          {admin, []string{`{"skillId": "SKILL", "expectedVersion": 1}`}},
	"GetPersona":             {viewer, []string{`{}`}},
	"UpdatePersona":          {admin, []string{`{"persona": {}}`}},
	"DecidePersonaChange":    {admin, []string{`{"changeId": 1}`}},
}

// things maps the words in the table's calls to ids.
type things map[string]string

// nothing holds ids that are well formed and belong to nobody.
var nothing = things{
	"ENDED": "run_01jaaaaaaaaaaaaaaaaaaaaaaa", "ASKING": "run_01jbbbbbbbbbbbbbbbbbbbbbbb", "PAUSED": "run_01jccccccccccccccccccccccc",
	"CONVERSATION": "conv_01jddddddddddddddddddddddd", "TOKEN": "tok_01jeeeeeeeeeeeeeeeeeeeeeee", "DIGEST": strings.Repeat("ab", 32),
	"TEAM": "unheard-of", "TENANT": "nobody", "SKILL": "no-such-method",
}

// accessServer has a team for everyone, and one that only the tenant "acme" may use.
func accessServer(t *testing.T, databaseURL string) *testbed.Server {
	m := script.New(t, obliging)
	own := testbed.Team(t, strings.Replace(testbed.TeamFile(m, "tenants: [acme]"), "name: test", "name: merger", 1))
	return testbed.Start(t, node.Config{DatabaseURL: databaseURL, Teams: append(teams(t, m, withTracker(t)), own)})
}

// furnish gives the tenant "acme" one of each thing.
func furnish(t *testing.T, s *testbed.Server) things {
	owner, token := as(t, s, "acme", admin)
	ended, paused := accepted(t, owner.Ask(request)), say(t, owner, "", chore)
	return things{
		"ENDED": ended.Id, "ASKING": say(t, owner, "", vague).Id, "PAUSED": paused.Id, ".CALL": strings.TrimPrefix(paused.Approvals[0].Id, paused.Id),
		"CONVERSATION": ended.ConversationId, "TOKEN": token.Token.Id, "DIGEST": owner.Put(map[string]string{"a.md": testbed.Incident})[0].Digest,
		"TEAM": "merger", "TENANT": "acme", "SKILL": taught(t, s, "acme"),
	}
}

func (ids things) fill(t *testing.T, method protoreflect.MethodDescriptor, call string) proto.Message {
	for word, id := range ids {
		call = strings.ReplaceAll(call, word, id)
	}
	req := newMessage(method.Input())
	if err := protojson.Unmarshal([]byte(call), req); err != nil {
		t.Fatal(err)
	}
	return req
}

// eachMethod runs a test on every method of the API, and fails for one that the table lacks.
func eachMethod(t *testing.T, test func(t *testing.T, method protoreflect.MethodDescriptor)) {
	if len(methods()) != len(access) {
		t.Errorf("the API has %d methods, and the table %d", len(methods()), len(access))
	}
	for _, method := range methods() {
		t.Run(string(method.Name()), func(t *testing.T) {
			if len(access[method.Name()].calls) == 0 {
				t.Fatal("the method has no row in the table")
			}
			test(t, method)
		})
	}
}

func TestEveryMethodNeedsATokenWithItsRole(t *testing.T) {
	s := accessServer(t, "")
	_, revoked := as(t, s, "acme", admin)
	testbed.Must(dial(t, s.URL, revoked.Secret).call(&pb.ListRunsRequest{}))(t)
	testbed.Must(s.RevokeToken(t.Context(), &pb.RevokeTokenRequest{TokenId: revoked.Token.Id}))(t)

	eachMethod(t, func(t *testing.T, method protoreflect.MethodDescriptor) {
		row, ids := access[method.Name()], furnish(t, s)
		for _, secret := range []string{"", "rt_wrong", revoked.Secret, revoked.Token.Id} {
			dial(t, s.URL, secret).refuses(t, ids.fill(t, method, row.calls[0]), connect.CodeUnauthenticated)
		}
		for _, role := range []pb.Role{viewer, submitter, approver, admin} {
			_, token := as(t, s, "acme", role)
			allowed := row.role == viewer || role == row.role || role == admin
			for _, call := range row.calls {
				if req := ids.fill(t, method, call); !allowed {
					dial(t, s.URL, token.Secret).refuses(t, req, connect.CodePermissionDenied, strings.ToLower(row.role.String()[len("ROLE_"):]))
				} else if _, err := dial(t, s.URL, token.Secret).call(req); err != nil {
					t.Errorf("%s %s: %v", role, call, err)
				}
			}
			if allowed && row.role != viewer {
				ids = furnish(t, s)
			}
		}
	})
}

func TestAnotherTenantsThingsDoNotExist(t *testing.T) {
	testdb.Both(t, func(t *testing.T, databaseURL string) {
		s := accessServer(t, databaseURL)
		_, token := as(t, s, "rival", admin)
		_, owner := as(t, s, "acme", admin)
		ids := furnish(t, s)
		nothing := maps.Clone(nothing)
		nothing[".CALL"] = ids[".CALL"]
		before := everything(t, dial(t, s.URL, owner.Secret))

		eachMethod(t, func(t *testing.T, method protoreflect.MethodDescriptor) {
			// answerTo gives the reply with the ids that the call itself named turned back into words.
			answerTo := func(ids things, call string) string {
				responses, err := dial(t, s.URL, token.Secret).call(ids.fill(t, method, call))
				text := fmt.Sprint(responses, err)
				for word, id := range ids {
					if strings.Contains(call, word) {
						text = strings.ReplaceAll(text, id, word)
					}
				}
				return text
			}
			for _, call := range access[method.Name()].calls {
				foreign := answerTo(ids, call)
				if missing := answerTo(nothing, call); foreign != missing {
					t.Errorf("%s tells them apart:\n%s\n%s", call, foreign, missing)
				}
				for _, id := range ids {
					lacks(t, call, foreign, id)
				}
			}
		})
		same(t, "the owner's answers", everything(t, dial(t, s.URL, owner.Secret)), before)
	})
}
