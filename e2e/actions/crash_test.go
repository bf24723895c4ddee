//go:build unix

package actions

import (
	"os"
	"strings"
	"testing"

	"github.com/roundtable/roundtable/internal/mcptest"
	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/pkg/node"
)

// crash brings an approved write to a point, and kills the server there.
type crash func(r *rig, databaseURL string, approve func())

func killAt(point mcptest.Point) crash {
	return func(r *rig, _ string, approve func()) {
		gate := r.tracker.Hold(point)
		approve()
		gate.Await()
		r.process.Kill()
	}
}

func killBeforeTheResultIsCommitted(r *rig, databaseURL string, approve func()) {
	answer := mcptest.NewGate(r.t)
	r.tracker.Answer("create_ticket", func(mcptest.Call) (string, error) { answer.Pass(); return "The ticket is filed.", nil })
	approve()
	answer.Await()
	if databaseURL == "" {
		defer lockSQLite(r.t, r.process.DataDir)()
		answer.Open()
	} else {
		commit := holdCommit(r.t, databaseURL)
		defer commit.lose()
		answer.Open()
		commit.arrived()
	}
	r.process.Kill()
}

func TestAKillAroundAWriteNeverGivesTwo(t *testing.T) {
	onBothStores(t, func(t *testing.T, store node.Config) {
		r := serve(t, setup{Config: store, model: turns(create("a"), list)})
		var ledger []string
		for i, c := range []struct {
			point   string
			crash   crash
			outcome string
			written bool
		}{
			{"before its start is committed", killAt(mcptest.Ping), "done", true},
			{"after its start is committed", killAt(mcptest.BeforeWrite), "unknown", false},
			{"during the call", killAt(mcptest.AfterWrite), "unknown", true},
			{"before its result is committed", killBeforeTheResultIsCommitted, "unknown", true},
		} {
			t.Log("a kill", c.point)
			id := r.submit()
			approvals := r.pending(id, 1)
			c.crash(r, store.DatabaseURL, func() { r.approve(approvals...) })
			r.process.Restart()
			if c.outcome == "done" {
				r.report(id, accepted, "done")
			} else {
				has(t, r.report(id, withGaps, "unknown").Report.Markdown, "may or may not have happened")
				has(t, r.told("alpha"), "The outcome is unknown")
			}
			if c.written {
				ledger = append(ledger, titled("a"))
			}
			r.wrote(ledger...)
			story := r.story(id)
			same(t, "approvals and starts", []int{strings.Count(story, "approval_requested"), strings.Count(story, "tool_started")}, 1, 1)
			same(t, "the seat's turns", []int{len(r.model.Calls(script.Work))}, 3*(i+1))
		}
	})
}

func TestAKillAfterTheResultIsCommittedKeepsIt(t *testing.T) {
	onBothStores(t, func(t *testing.T, store node.Config) {
		summary := mcptest.NewGate(t)
		r := serve(t, setup{Config: store, model: when(script.Summary, behind(summary, script.Good), turns(create("a")))})
		id := r.submit()
		r.approve(r.pending(id, 1)...)
		summary.Await()
		r.process.Kill()
		summary.Open()
		r.process.Restart()
		has(t, r.outcome(r.report(id, accepted, "done")), "as change 1.", "The call went through.")
		r.wrote(titled("a"))
	})
}

func TestAnIdempotentWriteIsSentAgainAfterAKill(t *testing.T) {
	t.Parallel()
	r := serve(t, setup{team: auto, tracker: "idempotent: [create_ticket], risk: {list_tickets: R0}", model: turns(create("a"), list)})
	var id string
	submit := func() { id = r.submit() }
	killAt(mcptest.AfterWrite)(r, "", submit)
	r.process.Restart()
	r.report(id, accepted, "done")
	r.wrote(titled("a"), titled("a"))

	// That a second try fails says nothing of the first.
	killAt(mcptest.AfterWrite)(r, "", submit)
	r.tracker.Answer("create_ticket", failing("The queue is locked."))
	r.process.Restart()
	has(t, r.report(id, withGaps, "unknown").Actions[0].Result, "The queue is locked.")
}

func TestAWaitingRunOutlastsAKillAndAChangeOfTeam(t *testing.T) {
	onBothStores(t, func(t *testing.T, store node.Config) {
		r := serve(t, setup{Config: store, team: twoSeats, model: when("alpha", turns(list), turns(create("b")))})
		id := r.submit()
		before := r.pending(id, 1)[0]
		calls := len(r.model.Calls(""))
		r.process.Kill()
		renamed := strings.NewReplacer("id: beta", "id: filer", r.tracker.URL, mcptest.NewTracker(t).URL).Replace(r.teamFile)
		if err := os.WriteFile(r.process.TeamPath, []byte(renamed), 0o600); err != nil {
			t.Fatal(err)
		}
		r.process.Restart()
		same(t, "the approval", []string{r.pending(id, 1)[0].Id}, before.Id)
		r.approve(before)
		run := r.report(id, accepted, "done")
		has(t, run.Report.Markdown, "0 changes so far. [F1]", "as change 1. [F2]", "Asked for by `beta`")
		r.wrote(titled("b"))
		same(t, "the reads", []int{len(r.tracker.Reads())}, 1)
		var since []string
		for _, c := range r.model.Calls("")[calls:] {
			since = append(since, c.Stage+c.Seat)
		}
		same(t, "the model calls after the restart", since, "summary", "workbeta", "review", "cross_review", "report", "report_review")
		same(t, "the seat of a new run", []string{r.pending(r.submit(), 1)[0].Seat}, "filer")
	})
}
