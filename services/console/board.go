package console

import (
	"slices"
	"time"

	"github.com/roundtable/roundtable/internal/words"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// card is one task on the board.
type card struct {
	*run.Task
	RunID string
	// Doing is what it is busy with, if anything.
	Doing   string
	Refused []attempt
	Facts   []*pb.Fact
	Usage   *pb.Usage
}

// attempt is a delivery that was turned down.
type attempt struct {
	*pb.Rejection
	Number int
	Why    string
	Faults []fault
}

// fault is one thing that was wrong, with the claim that it was wrong with, if any.
type fault struct{ What, Claim, Detail, Nearest string }

func boardPage(v *visit, r *runView) error {
	return v.showTab(r, "tasks", struct {
		Cards    []card
		Timeline timeline
	}{cardsOf(r.State), timelineOf(r.State, time.Now())})
}

func cardsOf(s *run.State) []card {
	cards, byKey := make([]card, len(s.Tasks)), map[string]*card{}
	for i, t := range s.Tasks {
		cards[i] = card{Task: t, RunID: s.ID}
		byKey[t.Key()] = &cards[i]
		for n, rejection := range t.Rejected {
			cards[i].Refused = append(cards[i].Refused, attemptOf(n+1, rejection))
		}
	}
	for _, step := range s.Due(0) {
		if step.Position > 0 {
			cards[step.Position-1].Doing = words.Activity(s, step)
		}
	}
	for _, fact := range s.Facts {
		if c := byKey[fact.Task]; c != nil {
			c.Facts = append(c.Facts, fact)
		}
	}
	for _, e := range s.Log {
		if c := byKey[e.Task]; c != nil && e.Usage != nil {
			c.Usage = run.AddUsage(c.Usage, e.Usage)
		}
	}
	return cards
}

func attemptOf(number int, r *pb.Rejection) attempt {
	a := attempt{Rejection: r, Number: number, Why: words.WhyRejected(r.Failures, r.Review)}
	if blocked := r.Delivery.GetBlocked(); blocked != "" {
		a.Why = words.Check("blocked") + ": " + blocked
	}
	claim := func(index int32) string {
		if claims := r.Delivery.GetClaims(); index >= 0 && int(index) < len(claims) {
			return claims[index].Text
		}
		return ""
	}
	for _, f := range r.Failures {
		a.Faults = append(a.Faults, fault{words.Check(f.Code), claim(f.Claim - 1), f.Detail, f.Nearest})
	}
	for _, index := range r.Review.GetUnsupportedClaims() {
		a.Faults = append(a.Faults, fault{What: "the manager found a claim unsupported", Claim: claim(index)})
	}
	return a
}

// stage is one of the steps that every run takes. Its state is "done", "now" or empty.
type stage struct{ Name, State string }

// Stages says how far the run has come.
func (r *runView) Stages() []stage {
	s := r.State
	reached := slices.Index([]bool{s.Plan != nil, s.Gate != nil || s.Direct(), s.CrossReview != nil || s.Direct(), false}, false)
	stages := []stage{{Name: "Plan"}, {Name: "Work"}, {Name: "Cross-review"}, {Name: "Report"}}
	for i := range reached {
		stages[i].State = "done"
	}
	stages[reached].State = "now"
	return stages
}

// ManagerDoing is what the manager is busy with, if anything.
func (r *runView) ManagerDoing() string {
	for _, step := range r.State.Due(0) {
		if step.Position == 0 {
			return words.Activity(r.State, step)
		}
	}
	return ""
}
