package console

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
	"github.com/roundtable/roundtable/pkg/team"
)

// shows fetches a page, fails the test unless it holds each text, and returns it.
func (c *caller) shows(path string, texts ...string) string {
	c.t.Helper()
	_, page := c.expect(http.StatusOK, "GET "+path, "")
	for _, text := range texts {
		if !strings.Contains(page, text) {
			c.t.Errorf("%s lacks %q", path, text)
		}
	}
	return page
}

func TestDiscussionSalvageAndReassignmentShow(t *testing.T) {
	s, _ := testbed.Scripted(t, "", "mode: group_chat\nquality: {max_reworks: 0}", func(c *script.Call) script.Reply {
		switch {
		case c.Stage == script.Plan:
			return script.Assign("parallel_consultation", "alpha", "beta")
		case c.Stage == script.Discuss && c.N == 0:
			return script.Reply{Text: "Look at the gateway."}
		case c.Stage == script.Work && c.Seat == "beta":
			return script.Reply{Text: "No form at all."}
		case c.Stage == script.Work && c.Seat == "alpha" && c.Turns() == 1:
			ref := c.Evidence()[0].Ref
			return script.Deliver("A certificate caused it, and it was costly.",
				script.Claim("An expired certificate on the gateway caused the outage.", ref, "An expired certificate on the gateway"),
				script.Claim("It affected 9M orders.", ref, "The outage affected 4.2M orders"))
		}
		return script.Good(c)
	})
	c, run := callAs(t, s.URL, testbed.Token), "/runs/"+s.Ask("Why? "+strings.Repeat("Be thorough. ", 20)).Id
	c.shows(run+"/tasks", "Look at the gateway.", "Passes.", "took over from beta", "nothing was handed in", "a figure is not in the quotes", "Accepted in part", "The whole request")
	c.shows(run, "Gaps and risks", "was accepted in part")
}

func TestEarlierWritesShowBesideAnApproval(t *testing.T) {
	s := newScene(t, play)
	first := s.finish(s.submit(true, nil))
	testbed.Must(s.SubmitRun(t.Context(), &pb.SubmitRunRequest{Request: "Once more.", ConversationId: first.ConversationId, Wait: true}))(t)
	callAs(t, s.URL, testbed.Token).shows("/approvals", "has asked for this tool 2 times before", "Check all five certificates")
}

func TestOfflineReportSaysSoAndALongConversationIsPaged(t *testing.T) {
	offline := testbed.Team(t, "name: dry\nmodels: {main: {provider: offline}}\nseats: [{id: alpha, role: Finds causes}]")
	s := testbed.Start(t, node.Config{Teams: []*team.Team{offline}})
	c, r := callAs(t, s.URL, testbed.Token), s.Ask("What caused the outage?")
	c.shows("/runs/"+r.Id, "No language model was used.")
	for n := range 15 {
		testbed.Must(s.SubmitRun(t.Context(), &pb.SubmitRunRequest{Request: fmt.Sprint("The outage, part ", n), ConversationId: r.ConversationId, Wait: true}))(t)
	}
	if page := c.shows("/conversations/"+r.ConversationId, "part 14", `href="?before=2"`); strings.Contains(page, r.Id) {
		t.Error("the latest messages include the first turn")
	}
	c.shows("/conversations/"+r.ConversationId+"?before=2", r.Id, "Latest messages")
}

func TestLongActivityIsPaged(t *testing.T) {
	var seats []string
	for n := range 64 {
		seats = append(seats, fmt.Sprintf("{id: seat%d, role: Finds facts}", n))
	}
	s, _ := testbed.Scripted(t, "", "seats: ["+strings.Join(seats, ", ")+"]", script.Good)
	c, path := callAs(t, s.URL, testbed.Token), "/runs/"+s.Ask("Why?").Id+"/activity"
	newest := c.shows(path, "completed, accepted")
	_, next, _ := strings.Cut(newest, `href="?page=`)
	next, _, _ = strings.Cut(next, `"`)
	oldest := c.shows(path+"?page="+next, "planned 64 tasks")
	if n := strings.Count(newest+oldest, "handed in 1 claim"); n != 64 || strings.Contains(newest, "planned 64 tasks") {
		t.Errorf("the two pages have %d deliveries", n)
	}
}
