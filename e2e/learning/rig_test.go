// Package learning tests learning through the API, on a virtual clock and on both stores. Only the model is scripted.
package learning

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"connectrpc.com/connect/v2"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
	"github.com/roundtable/roundtable/pkg/agent"
	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/node"
	"github.com/roundtable/roundtable/pkg/notebook"
	"github.com/roundtable/roundtable/pkg/team"
	"github.com/roundtable/roundtable/pkg/worker"
	"github.com/roundtable/roundtable/services/learner"
)

func TestMain(m *testing.M) {
	code := m.Run()
	testdb.Stop()
	os.Exit(code)
}

const (
	question = "How long was checkout down?"
	// vague makes the manager ask back, so the run stays active.
	vague = "Tell me about that thing."
	skill = "quote-exactly"
	// method is the text of the skill that the scripted model learns.
	method = "Copy each quote from the tool result, and never from memory."
	day    = 24 * time.Hour
)

var (
	morning = time.Date(2030, 3, 4, 8, 0, 0, 0, time.UTC)
	// own is the operator's audience.
	own = learning.Key{Tenant: team.DefaultTenant, Name: "user:admin"}
)

type answer = func(*script.Call) script.Reply

// rig is a server on a clock that only the test moves. Unless it runs the learner, the test takes the learner's steps.
type rig struct {
	*testbed.Server
	t       *testing.T
	model   *script.Model
	elapsed *atomic.Int64
	answers *atomic.Pointer[map[string]answer]
	learner *learner.Service
}

// both runs a test on each store.
func both(t *testing.T, test func(*testing.T, *rig)) {
	t.Parallel()
	testdb.Both(t, func(t *testing.T, databaseURL string) { test(t, newRig(t, databaseURL)) })
}

// newRig starts a server with learning off, and the teams "test" and "shared".
func newRig(t *testing.T, databaseURL string) *rig {
	r := &rig{t: t, elapsed: new(atomic.Int64), answers: new(atomic.Pointer[map[string]answer])}
	r.answers.Store(&map[string]answer{})
	r.model = script.New(t, func(c *script.Call) script.Reply {
		if scripted := (*r.answers.Load())[c.Stage]; scripted != nil {
			return scripted(c)
		}
		return hasty(c)
	})
	file := testbed.TeamFile(r.model, "seats: [{id: alpha, role: Finds facts}]")
	shared := strings.Replace(file, "name: test", "name: shared", 1) + "learning: {audience: tenant}\n"
	r.start(node.Config{
		DatabaseURL: databaseURL, Teams: []*team.Team{testbed.Team(t, file), testbed.Team(t, shared)}, Now: r.now,
		Services: slices.DeleteFunc(slices.Clone(node.Services), func(s string) bool { return s == "learner" }),
	})
	return r
}

// hasty is a seat that misquotes at first, unless it has read the skill.
func hasty(c *script.Call) script.Reply {
	switch {
	case c.Stage == script.Plan && strings.Contains(c.Prompt, vague):
		return script.Use("submit_plan", script.Args{"intent": "clarification", "question": "Which thing?"})
	case c.Stage != script.Work:
	case c.Turns() == 0 && strings.Contains(c.Messages[0].Content, "- "+skill+": "):
		return script.Use("read_skill", script.Args{"name": skill})
	case c.Turns() == 1 && len(c.Evidence()) > 0:
		return script.Deliver("The source answers the task, as the claim shows.", script.Claim("It was down.", "E1", "words that the source does not have"))
	}
	return script.Good(c)
}

func (r *rig) start(config node.Config) {
	r.Server = testbed.Start(r.t, config)
	book := testbed.Must(notebook.Open(r.Node.Journal))(r.t)
	r.t.Cleanup(book.Close)
	r.learner = &learner.Service{Journal: r.Node.Journal, Notebook: book, Teams: worker.NewTeams(r.store()), Agent: agent.New(nil)}
}

// restartWithLearner starts a new process on the same store, which runs the learner too.
func (r *rig) restartWithLearner() {
	r.Node.Close()
	config := r.Config
	config.Services, config.SweepInterval = nil, 20*time.Millisecond
	r.start(config)
}

// replica returns another process on the same store, with a bus and caches of its own.
func (r *rig) replica() *rig {
	other, config := *r, r.Config
	config.Private = true
	other.start(config)
	return &other
}

func (r *rig) store() *eventstore.Store { return r.Node.Journal.Store() }

func (r *rig) now() time.Time { return morning.Add(time.Duration(r.elapsed.Load())) }

func (r *rig) pass(d time.Duration) { r.elapsed.Add(int64(d)) }

// on scripts the model's answers in one stage; nil brings back the usual ones.
func (r *rig) on(stage string, reply answer) {
	answers := map[string]answer{stage: reply}
	for other, reply := range *r.answers.Load() {
		if other != stage {
			answers[other] = reply
		}
	}
	r.answers.Store(&answers)
}

func always(reply script.Reply) answer { return func(*script.Call) script.Reply { return reply } }

var experienceID = regexp.MustCompile(`(?m)^\{"id":"(run_\w+)"`)

// shown returns the ids of the experiences in a prompt.
func shown(c *script.Call) (ids []string) {
	for _, m := range experienceID.FindAllStringSubmatch(c.Prompt, -1) {
		ids = append(ids, m[1])
	}
	return ids
}

// proposing answers with a lesson that rests on the whole batch.
func proposing(lesson script.Args) answer {
	return func(c *script.Call) script.Reply {
		args := script.Args{"reason": "Quotes kept failing the checks.", "experience_ids": shown(c)}
		for key, value := range lesson {
			args[key] = value
		}
		return script.Use("submit_lesson", args)
	}
}

func creating(name, instruction string) script.Args {
	return script.Args{"action": "create", "name": name, "description": "For any claim that quotes.", "instruction": instruction}
}

func revising(action string, version int, instruction string) script.Args {
	return script.Args{"action": action, "skill_id": skill, "expected_version": version, "instruction": instruction}
}

func (r *rig) configure(settings *pb.LearningSettings) {
	r.t.Helper()
	testbed.Must(r.UpdateLearningSettings(r.t.Context(), &pb.UpdateLearningSettingsRequest{Settings: settings}))(r.t)
}

func (r *rig) enable() { r.configure(&pb.LearningSettings{Enabled: new(true)}) }

// as returns the rig as another person sees it.
func (r *rig) as(tenant, name string, role pb.Role) *rig {
	token := testbed.Must(r.CreateToken(r.t.Context(), &pb.CreateTokenRequest{Tenant: tenant, Name: name, Roles: []pb.Role{role}}))(r.t)
	other := *r
	other.Server = testbed.Remote(r.t, r.URL)
	other.Client = r.As(token.Secret)
	return &other
}

// runs makes finished runs, a second apart, and returns their ids.
func (r *rig) runs(n int, request string) (ids []string) {
	r.t.Helper()
	for range n {
		r.pass(time.Second)
		ids = append(ids, r.Await(r.Ask(request).Id, pb.RunStatus_RUN_STATUS_COMPLETED).Id)
	}
	return ids
}

func (r *rig) claim(key learning.Key) *learner.Review {
	r.t.Helper()
	return testbed.Must(r.learner.Claim(r.t.Context(), key))(r.t)
}

// review makes the review that must be due.
func (r *rig) review(key learning.Key) *pb.LearningReview {
	r.t.Helper()
	claimed := r.claim(key)
	if claimed == nil {
		r.t.Fatalf("no review is due at %s: %v", r.now(), r.overview())
	}
	return testbed.Must(claimed.Finish(r.t.Context()))(r.t)
}

// learn makes a run, and on the next day a review in which the model proposes a lesson.
func (r *rig) learn(lesson script.Args) *pb.LearningReview {
	r.t.Helper()
	r.on(script.Lesson, proposing(lesson))
	r.runs(1, question)
	r.pass(day)
	return r.review(own)
}

func (r *rig) overview() *pb.GetLearningOverviewResponse {
	r.t.Helper()
	return testbed.Must(r.GetLearningOverview(r.t.Context(), &pb.GetLearningOverviewRequest{}))(r.t)
}

func (r *rig) audience(name string) *pb.AudienceOverview {
	r.t.Helper()
	for _, a := range r.overview().Audiences {
		if a.Audience == name {
			return a
		}
	}
	return &pb.AudienceOverview{}
}

// counts is where the operator's experiences stand.
type counts struct{ pending, inReview, reviewed, setAside, dropped int64 }

func (r *rig) counts() counts {
	r.t.Helper()
	a := r.audience(own.Name)
	return counts{a.Pending, a.InReview, a.Reviewed, a.SetAside, a.Dropped}
}

func (r *rig) skill(id string) *pb.GetSkillResponse {
	r.t.Helper()
	return testbed.Must(r.GetSkill(r.t.Context(), &pb.GetSkillRequest{SkillId: id}))(r.t)
}

// latest returns the tenant's latest review, once that has the number given and has ended.
func (r *rig) latest(number int32) (review *pb.LearningReview) {
	r.t.Helper()
	testbed.Eventually(r.t, "the review has ended", func() bool {
		if reviews := r.overview().Reviews; len(reviews) > 0 {
			review = reviews[0]
		}
		return review.GetNumber() >= number && review.EndedAt != nil
	})
	equal(r.t, "the latest review", review.Number, number)
	return review
}

// stored counts the rows of a table that pass a test.
func (r *rig) stored(from string) int64 {
	r.t.Helper()
	return testbed.Must(eventstore.Column[int64](r.t.Context(), r.store(), "SELECT count(*) FROM "+from))(r.t)[0]
}

// prompts returns all that the model is sent while something is done.
func (r *rig) prompts(do func()) (text string) {
	before := len(r.model.Calls(""))
	do()
	for _, c := range r.model.Calls("")[before:] {
		text += c.Prompt + strings.Join(c.Tools, " ") + "\n"
	}
	return text
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func sameIDs(t *testing.T, what string, got, want []string) {
	t.Helper()
	equal(t, what, strings.Join(got, " "), strings.Join(want, " "))
}

func holds(t *testing.T, what, text, part string, want bool) {
	t.Helper()
	if strings.Contains(text, part) != want {
		t.Errorf("%s holds %q: got %t, want %t\n%.3000s", what, part, !want, want, text)
	}
}

func ended(t *testing.T, review *pb.LearningReview, status pb.LearningReviewStatus, code string) {
	t.Helper()
	if review.GetStatus() != status || review.GetCode() != code {
		t.Fatalf("got %v, want %s %s", review, status, code)
	}
}

// refused expects a call to fail: refused(f())(t, code, words).
func refused[T any](_ T, err error) func(*testing.T, connect.Code, string) {
	return func(t *testing.T, code connect.Code, words string) {
		t.Helper()
		if err == nil || connect.CodeOf(err) != code || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %s with %q", err, code, words)
		}
	}
}
