package chaos

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/roundtable/roundtable/internal/script"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/pkg/client"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
)

// submitters take turns with the jobs. The first has only those whose review a fault is to meet.
var submitters = []string{"solo", "ann", "bob", "cy"}

var (
	experienceID = regexp.MustCompile(`"id":"(run_\w+)"`)
	skillVersion = regexp.MustCompile(`- habit, version (\d+)`)
)

// hold keeps the review of a job in its model call until the call is given up, or done is closed.
type hold struct {
	job         string
	asked, done chan struct{}
}

// learn switches learning on, with reviews as soon as they can be, and gives each submitter a client of each replica.
func (w *world) learn(ctx context.Context) {
	testbed.Must(persist(ctx, w, (*client.Client).UpdateLearningSettings, &pb.UpdateLearningSettingsRequest{Settings: &pb.LearningSettings{
		Enabled: new(true), Idle: durationpb.New(0), Interval: durationpb.New(0), Timeout: durationpb.New(3 * ackWait),
		DailyAttempts: new(int32(10_000)), MaxFailures: new(int32(100)), MaxPending: new(int32(10_000)),
	}}))(w.t)
	w.as = map[string]map[*client.Client]*client.Client{}
	for _, name := range submitters {
		token := testbed.Must(persist(ctx, w, (*client.Client).CreateToken, &pb.CreateTokenRequest{Name: name, Roles: []pb.Role{pb.Role_ROLE_SUBMITTER}}))(w.t)
		w.as[name] = map[*client.Client]*client.Client{}
		for _, api := range w.apis {
			w.as[name][api.Client] = testbed.Remote(w.t, api.URL).As(token.Secret)
		}
	}
}

// lesson has each review write the next version of one skill, so that a decision made twice or lost would show.
func (w *world) lesson(c *script.Call) script.Reply {
	if h := w.held.Load(); h != nil && strings.Contains(c.Prompt, h.job+`"`) && w.held.CompareAndSwap(h, nil) {
		close(h.asked)
		select {
		case <-h.done:
		case <-c.Gone:
		}
	}
	var ids []string
	for _, m := range experienceID.FindAllStringSubmatch(c.Prompt, -1) {
		ids = append(ids, m[1])
	}
	lesson := script.Args{"action": "create", "name": "habit", "description": "For quotes.", "instruction": "Quote.", "reason": "Quotes fail.", "experience_ids": ids}
	if m := skillVersion.FindStringSubmatch(c.Prompt); m != nil {
		lesson["action"], lesson["skill_id"], lesson["expected_version"], lesson["instruction"] = "revise", "habit", m[1], "Quote, and check it x"+m[1]+"."
	}
	return script.Use("submit_lesson", lesson)
}

// duringReview makes a fault meet a review in flight.
func (w *world) duringReview(inject func()) func() {
	return func() {
		h := &hold{fmt.Sprint("job-", w.started.Load()+1), make(chan struct{}), make(chan struct{})}
		w.held.Store(h)
		defer close(h.done)
		w.submitAs(w.ctx, submitters[0])
		select {
		case <-h.asked:
			inject()
		case <-time.After(2 * time.Minute):
			w.t.Fatalf("%s got no review", h.job)
		}
	}
}

// checkLearning waits until nothing is pending. Each run must then be in exactly one completed review, of its own
// submitter, and each such review must have left exactly one version.
func (w *world) checkLearning(ctx context.Context, submitterOf map[string]string) {
	t := w.t
	var overview *pb.GetLearningOverviewResponse
	testbed.Eventually(t, "every run is reviewed", func() bool {
		overview = testbed.Must(persist(ctx, w, (*client.Client).GetLearningOverview, &pb.GetLearningOverviewRequest{}))(t)
		var reviewed int64
		for _, a := range overview.Audiences {
			reviewed += a.Reviewed
		}
		return reviewed == int64(len(submitterOf))
	})
	completed, codes := map[string]int32{}, map[string]int{}
	for req := (&pb.ListLearningReviewsRequest{}); ; {
		page := testbed.Must(persist(ctx, w, (*client.Client).ListLearningReviews, req))(t)
		for _, review := range page.Reviews {
			if codes[strings.TrimSpace(learning.ReviewStatusName(review.Status)+" "+review.Code)]++; review.Status != learning.Completed {
				continue
			}
			completed[review.Audience]++
			for _, id := range review.ExperienceIds {
				if learning.Own(submitterOf[id]) != review.Audience {
					t.Errorf("%s was reviewed twice, or for another audience: %v", id, review)
				}
				delete(submitterOf, id)
			}
		}
		if req.PageToken = page.NextPageToken; req.PageToken == "" {
			break
		}
	}
	for _, a := range overview.Audiences {
		if len(a.Skills) != 1 || a.Skills[0].Version != completed[a.Audience] {
			t.Errorf("%d completed reviews left %v", completed[a.Audience], a)
		}
	}
	if t.Logf("reviews: %v", codes); len(submitterOf) > 0 || codes["running"] > 0 || codes["failed lost"] == 0 {
		t.Errorf("%d runs are in no completed review, or a review is still in flight, or no learner was lost", len(submitterOf))
	}
}
