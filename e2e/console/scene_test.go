package console

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/roundtable/roundtable/internal/mcptest"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
	"github.com/roundtable/roundtable/pkg/team"
)

// The scene is a review of the incident in examples/documents, in which each thing that a run page shows happens once.
const (
	request   = "What caused the checkout outage, what did it cost us, and what is still open?"
	sceneTeam = `description: Reconstructs an incident, finds what it cost and files the follow-up work.
seats:
  - {id: timeline, role: Reconstructs what happened and when}
  - {id: impact, role: Establishes what it cost}
  - {id: follow-up, role: Files follow-up work, tools: [tracker]}
mcp_servers:
  tracker: {url: %q, risk: {list_tickets: R0}}
`
	causeQuote = "The outage was caused by an expired client certificate on our connection to Quillpay"
	ticket     = "tracker__create_ticket"
	answerText = `An expired client certificate stopped most card payments for 1 hour and 34 minutes [{lasted}][{expired}]. The job that should
have renewed it had been failing since 9 February [{renewal}].

## What it cost

- Lost revenue is estimated at **$212,000** [{revenue}].
- A response credit of $960 can be claimed from Quillpay [{credit}].

## What is still open

Five other certificates depend on the same job, and nobody has checked when they expire [{Five}].

Quillpay says that it warned us on 26 February [{warning}], but no such message has been found [{record}].`
)

type scene struct {
	*testbed.Server
	t       testing.TB
	tracker *mcptest.Tracker
}

// newScene starts a server whose team has a tracker. Its model answers with a function, such as play.
func newScene(t testing.TB, answer func(*script.Call) script.Reply) *scene {
	s := &scene{t: t, tracker: mcptest.NewTracker(t)}
	file := testbed.TeamFile(script.New(t, answer), fmt.Sprintf(sceneTeam, s.tracker.URL))
	s.Server = testbed.Start(t, node.Config{Teams: []*team.Team{testbed.Team(t, strings.Replace(file, "name: test", "name: incident-review", 1))}})
	return s
}

func examples(t testing.TB) []string {
	return testbed.Must(filepath.Glob(filepath.Join(testbed.Must(filepath.Abs("../../examples/documents"))(t), "*")))(t)
}

// submit asks the scene's question over the examples, and any more documents.
func (s *scene) submit(wait bool, more map[string]string) *pb.Run {
	files := map[string]string{}
	for _, path := range examples(s.t) {
		files[filepath.Base(path)] = string(testbed.Must(os.ReadFile(path))(s.t))
	}
	docs := append(s.Put(files), s.Put(more)...)
	return testbed.Must(s.SubmitRun(s.t.Context(), &pb.SubmitRunRequest{Request: request, Documents: docs, Wait: wait}))(s.t).Run
}

// finish approves the first of a run's calls with an edit, denies the rest, and waits for the report.
func (s *scene) finish(r *pb.Run) *pb.Run {
	for i, a := range r.Approvals {
		req := &pb.DecideApprovalRequest{ApprovalId: a.Id, Reason: "The plan has this already."}
		if i == 0 {
			req = &pb.DecideApprovalRequest{ApprovalId: a.Id, Approve: true, Arguments: `{"title": "Check all five certificates this week"}`}
		}
		testbed.Must(s.DecideApproval(s.t.Context(), req))(s.t)
	}
	return s.Await(r.Id, pb.RunStatus_RUN_STATUS_COMPLETED)
}

func play(c *script.Call) script.Reply {
	fact := func(word string) string {
		for _, f := range c.Facts() {
			if strings.Contains(f.Text, word) {
				return f.ID
			}
		}
		return ""
	}
	switch c.Stage {
	case script.Plan:
		return script.Use("submit_plan", script.Args{"intent": "parallel_consultation", "assignments": []script.Args{
			{"seat": "timeline", "goal": "Establish how long checkout was down, and why", "deliverable": "The duration and the cause", "requirements": []string{"Each time has its source"}},
			{"seat": "impact", "goal": "Work out what the outage cost, and what we can claim back", "deliverable": "Each sum, measured or estimated"},
			{"seat": "follow-up", "goal": "Find the risks that are still open, and file a ticket for each"},
		}})
	case script.Work:
		return work(c)
	case script.CrossReview:
		confirmed := []script.Args{}
		for _, f := range c.Facts() {
			confirmed = append(confirmed, script.Args{"fact": f.ID, "evidence": f.Refs})
		}
		return script.Use("submit_cross_review", script.Args{"summary": "The work agrees, but for one point.", "evidence_ok": true, "confirmed": confirmed,
			"conflicts": []script.Args{{"description": "It is not clear whether a warning was sent.", "facts": []string{fact("warning"), fact("record")}}}})
	case script.Report:
		text := answerText
		for _, word := range []string{"lasted", "expired", "renewal", "revenue", "credit", "Five", "warning", "record"} {
			text = strings.ReplaceAll(text, "{"+word+"}", fact(word))
		}
		return script.Reply{Text: text}
	}
	return script.Good(c)
}

func work(c *script.Call) script.Reply {
	read := func(path string) script.Reply { return script.Use("read_document", script.Args{"path": path}) }
	claim := func(text string, source int, quote string) script.Args {
		return script.Claim(text, c.Evidence()[source].Ref, quote)
	}
	switch turn := fmt.Sprint(c.Seat, " ", c.Turns()); turn {
	case "timeline 0", "impact 0":
		return read("incident-report.md")
	case "timeline 1":
		return script.Deliver("Checkout was down for two hours, because a certificate had expired.",
			claim("The outage lasted 2 hours.", 0, "the checkout outage lasted 2 hours, from 14:07"))
	case "timeline 2":
		return script.Deliver("Checkout was down for 1 hour and 34 minutes, because a certificate expired after its renewal job had failed unnoticed.",
			claim("The outage lasted 1 hour and 34 minutes.", 0, "the checkout outage lasted 1 hour and 34 minutes"),
			claim("An expired client certificate caused the outage.", 0, causeQuote),
			claim("The renewal job had failed every night since 9 February.", 0, "renews it had failed every night since 9 February"))
	case "impact 1":
		return read("vendor-sla.md")
	case "impact 2":
		return script.Deliver("The outage cost an estimated $212,000, of which $960 can be claimed back.",
			claim("Lost revenue is estimated at $212,000.", 0, "Estimated lost revenue | $212,000"),
			claim("A response credit of $960 can be claimed.", 1, "we can claim the response credit of $960"),
			claim("Quillpay says that it sent an expiry warning on 26 February.", 1, "it sent an expiry warning on 26 February"),
			claim("We have no record of that message.", 1, "We have found no record of that message"))
	case "follow-up 0":
		return read("follow-up-plan.md")
	case "follow-up 1":
		return script.Use(ticket, script.Args{"title": "Check the other certificates"}).And(script.Use(ticket, script.Args{"title": "Set up the backup processor"}))
	}
	return script.Deliver("The other certificates that the same job renews are still a risk.",
		claim("Five other certificates have not been checked.", 0, "Five other certificates are renewed by the same job, and nobody has checked"))
}
