package promises

import (
	"slices"
	"strings"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

var verdictWords = map[pb.Quality]string{
	pb.Quality_QUALITY_ACCEPTED: "accepted.", pb.Quality_QUALITY_WITH_CAVEATS: "accepted with caveats.",
	pb.Quality_QUALITY_WITH_GAPS: "with gaps.", pb.Quality_QUALITY_UNVERIFIED: "unverified.",
}

// checkVerdict is the last part of P4: the verdict opens the report, and is no better than the log allows.
func checkVerdict(s *story, head string, fail fault) {
	report := s.report()
	quality := report.GetQuality()
	if verdictWords[quality] == "" || !strings.Contains(head, "Verdict: "+verdictWords[quality]) {
		fail(s.end.Seq, "the report does not open with its verdict, %s", quality)
		return
	}
	if quality != pb.Quality_QUALITY_ACCEPTED && (len(report.Reasons) == 0 || find([]string{letters(head)}, report.Reasons...) < 0) {
		fail(s.end.Seq, "the report does not open with the reasons for its verdict")
	}
	facts := s.facts()
	evidenced := slices.ContainsFunc(report.CitedFacts, func(id string) bool { return len(facts[id].GetEvidence()) > 0 })
	if why := s.shortfall(); why != "" && quality != pb.Quality_QUALITY_WITH_GAPS {
		fail(s.end.Seq, "the verdict is %s though %s", quality, why)
	} else if !evidenced && (quality == pb.Quality_QUALITY_ACCEPTED || quality == pb.Quality_QUALITY_WITH_CAVEATS) {
		fail(s.end.Seq, "the verdict is %s though the answer cites no evidence", quality)
	} else if why := s.caveat(facts); why != "" && quality == pb.Quality_QUALITY_ACCEPTED {
		fail(s.end.Seq, "the verdict is %s though %s", quality, why)
	}
}

// hasWrite reports whether some write ended in a certain way, and no identical one has been made.
func (s *story) hasWrite(statuses ...pb.ActionStatus) bool {
	actions, made := s.writesAtEnd(), map[Write]bool{}
	for _, a := range actions {
		if a.GetStatus() == pb.ActionStatus_ACTION_STATUS_DONE {
			made[Write{a.Tool, a.Arguments}] = true
		}
	}
	return slices.ContainsFunc(actions, func(a *pb.Action) bool {
		return slices.Contains(statuses, a.GetStatus()) && (a.Status == pb.ActionStatus_ACTION_STATUS_UNKNOWN || !made[Write{a.Tool, a.Arguments}])
	})
}

func (s *story) hasGap(optional bool) bool {
	return slices.ContainsFunc(s.tasks, func(t *task) bool { return t.ended.GetGapRecorded() != nil && t.Optional == optional })
}

// shortfall names a way in which the work fell short, or is empty.
func (s *story) shortfall() string {
	draft, review := s.lastDraft()
	direct := s.plan.GetPlanMade().GetIntent() == pb.Intent_INTENT_DIRECT_ANSWER
	switch {
	case s.hasGap(false):
		return "a required task is a gap"
	case s.hasWrite(pb.ActionStatus_ACTION_STATUS_FAILED, pb.ActionStatus_ACTION_STATUS_LAPSED, pb.ActionStatus_ACTION_STATUS_UNKNOWN):
		return "a write failed, lapsed or has an unknown outcome"
	case draft == nil:
		return "code wrote the report"
	case direct && !citation.MatchString(draft.Markdown):
		return ""
	case len(s.spec.Unread) > 0:
		return "a document is unread"
	case !direct && (s.crossReview == nil || s.crossReview.GetCrossReviewed().GetMissing() != ""):
		return "there was no cross-review"
	case review == nil || review.Missing != "":
		return "the draft was not reviewed"
	case len(review.Problems) > 0:
		return "the last draft failed its checks or its review"
	}
	return ""
}

// caveat names a reservation about work that is done, or is empty.
func (s *story) caveat(facts map[string]*pb.Fact) string {
	review, confirmed := s.crossReview.GetCrossReviewed(), map[string]bool{}
	for _, id := range review.GetGranted() {
		confirmed[id] = true
	}
	switch {
	case len(review.GetConflicts()) > 0:
		return "sources conflict"
	case len(review.GetQuestions()) > 0:
		return "the cross-review leaves questions"
	case s.hasGap(true):
		return "an optional task is a gap"
	case s.hasWrite(pb.ActionStatus_ACTION_STATUS_DENIED):
		return "a write was denied"
	case slices.ContainsFunc(s.deliveries, func(d *delivery) bool { return d.accepted != nil && d.submitted.GetDeliverySubmitted().GetSalvaged() }):
		return "part of a delivery was dropped"
	case slices.ContainsFunc(s.report().CitedFacts, func(id string) bool {
		return !confirmed[id] && facts[id].GetStatus() != pb.FactStatus_FACT_STATUS_CONFIRMED
	}):
		return "a cited fact is not confirmed"
	}
	return ""
}
