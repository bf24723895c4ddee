package console

import (
	"net/http"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
	"github.com/roundtable/roundtable/pkg/team"
)

func TestSkillsPersonaAndReviews(t *testing.T) {
	const first, second = "Copy each quote from the source. <script>window.ran=true</script>", "Copy whole sentences, and read each again before handing in."
	lessons := []script.Args{
		{"action": "create", "name": "quote-exactly", "description": "For any claim that quotes a document.", "instruction": first, "reason": "Quotes from memory were rejected."},
		{"action": "revise", "skill_id": "quote-exactly", "expected_version": 1, "instruction": second, "reason": "Short quotes left out the figures."},
		{"action": "persona", "persona": script.Args{"tone": "Plain and brief.\U000e0041", "values": []string{"Say what is not known."}}, "reason": "Readers asked for shorter answers."},
		{"action": "shrug"},
	}
	model := script.New(t, func(c *script.Call) script.Reply {
		if c.Stage == script.Lesson {
			lesson := lessons[min(c.N, len(lessons)-1)]
			lesson["experience_ids"] = regexp.MustCompile(`run_\w+`).FindAllString(c.Prompt, 1)
			return script.Use("submit_lesson", lesson)
		} else if c.Stage == script.Work && c.Turns() == 0 && slices.Contains(c.Tools, "read_skill") {
			return script.Use("read_skill", script.Args{"name": "quote-exactly"})
		}
		return script.Good(c)
	})
	s := testbed.Start(t, node.Config{SweepInterval: 50 * time.Millisecond, Teams: []*team.Team{testbed.Team(t, testbed.TeamFile(model, ""))}})
	b := signIn(t, s.URL+"/learning", testbed.Token)
	b.sees("main", "Learning is off", "No skills yet")
	b.press("Switch on")
	b.sees("main", "Learning is on")
	testbed.Must(s.UpdateLearningSettings(t.Context(), &pb.UpdateLearningSettingsRequest{Settings: &pb.LearningSettings{
		Idle: durationpb.New(0), Interval: durationpb.New(0), DailyAttempts: new(int32(len(lessons))), MaxFailures: new(int32(1)),
	}}))(t)
	for n := range lessons {
		s.Ask("How long was checkout down?")
		testbed.Eventually(t, "the run is reviewed", func() bool {
			reviews := testbed.Must(s.ListLearningReviews(t.Context(), &pb.ListLearningReviewsRequest{}))(t).Reviews
			return len(reviews) > n && reviews[0].EndedAt != nil
		})
	}

	b.open(s.URL + "/learning")
	b.sees(".skill", "quote-exactly", "Version 2", "Read in 3 runs", "100%")
	b.look("learned-skills")
	b.press("quote-exactly")
	b.sees("article", "Version 2", "Current", second, "Short quotes left out the figures.")
	b.inert()
	b.look("learned-skill")
	b.press("Roll back to version 1")
	b.sees("article", "Version 3, which brings back version 1", "Current", first)
	for _, step := range [][2]string{{"Protect from reviews", "Protected"}, {"Retire", "Retired"}} {
		b.press(step[0])
		b.sees(".heading .chips", step[1])
	}
	b.press("Restore")
	b.sees(".heading button", "Retire")

	b.open(s.URL + "/learning/reviews")
	b.sees(".reviews", "Learned quote-exactly", "Revised quote-exactly", "Proposed a change to the persona", "Failed", "1 set aside")
	b.look("learned-reviews")
	b.press("Try 1 run again")
	b.sees(".toast", "Saved")
	b.lacks("Try 1 run again")

	b.press("Persona")
	b.sees("ins", `Plain and brief.\udb40\udc41`)
	b.look("learned-proposal")
	b.press("Approve for every agent")
	b.sees("section", "The persona, version 1", "Say what is not known.")
	b.press("Edit…")
	b.write("Boundaries", "Name no customer.\nGuess at nothing.")
	b.write("Tone", "Warm."+kb.Enter)
	b.sees("section", "The persona, version 2", "Warm.", "Guess at nothing.")
	b.look("learned-persona")
	b.press("Version 1")
	b.press("Roll back to version 1")
	b.sees("section", "The persona, version 3", "Plain and brief.")
	if p := testbed.Must(s.GetPersona(t.Context(), &pb.GetPersonaRequest{}))(t).Current.Persona; len(p.Boundaries) != 0 || len(p.Values) != 1 {
		t.Errorf("the persona is %v", p)
	}

	reader := callAs(t, s.URL, newToken(t, s, "", "reader", pb.Role_ROLE_VIEWER).Secret)
	reader.expect(http.StatusOK, "GET /learning", "")
	reader.expect(http.StatusOK, "GET /learning/persona", "")
	reader.expect(http.StatusForbidden, "GET /learning/reviews", "")
	reader.expect(http.StatusForbidden, "GET /learning/skills/quote-exactly?audience=user:admin", "")
}
