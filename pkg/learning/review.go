package learning

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// Where a review stands.
const (
	Running     = pb.LearningReviewStatus_LEARNING_REVIEW_STATUS_RUNNING
	Completed   = pb.LearningReviewStatus_LEARNING_REVIEW_STATUS_COMPLETED
	Interrupted = pb.LearningReviewStatus_LEARNING_REVIEW_STATUS_INTERRUPTED
	Failed      = pb.LearningReviewStatus_LEARNING_REVIEW_STATUS_FAILED
)

const (
	// lostGrace is how long after its timeout a learner may still record what came of a review.
	lostGrace = 5 * time.Second
	// trimSlack is how far past max_pending the backlog of an audience that is never idle grows before a record trims it.
	trimSlack = 1000
)

// Setback is why a review ends with no decision. Only one that is Failed counts against the batch.
type Setback struct {
	Status       pb.LearningReviewStatus
	Code, Detail string
}

func (s Setback) Error() string { return s.Detail }

// Because returns the setback with a cause added.
func (s Setback) Because(cause string) Setback {
	s.Detail += " " + cause
	return s
}

// The setbacks.
var (
	RunStarted        = Setback{Interrupted, "run_started", "A run of the audience began."}
	RunDeleted        = Setback{Interrupted, "run_deleted", "A run in the batch was deleted."}
	SwitchedOff       = Setback{Interrupted, "switched_off", "Learning was switched off."}
	Stopped           = Setback{Interrupted, "stopped", "The learner was stopped."}
	PersonaUnreadable = Setback{Interrupted, "persona_unreadable", "The persona cannot be read."}
	ModelFailed       = Setback{Failed, "model_failed", "The model gave no reply."}
	InvalidLesson     = Setback{Failed, "invalid_lesson", "The model's reply could not be applied."}
	TimedOut          = Setback{Failed, "timed_out", "The review took longer than its timeout."}
	RunUnreadable     = Setback{Failed, "run_unreadable", "The run's events cannot be read. The server's log has the details."}
	Lost              = Setback{Failed, "lost", "The learner did not report back in time."}
)

// Entry is a run of an audience that is active, or whose experience is pending.
type Entry struct {
	RunID string
	// Team is the digest of its frozen team.
	Team string
	// EndedAt is zero while it is active.
	EndedAt time.Time
}

// Backlog sums up an audience's entries.
type Backlog struct {
	Active, Pending int64
	LastEnd         time.Time
}

// BacklogOf sums up entries.
func BacklogOf(entries []Entry) (b Backlog) {
	for _, e := range entries {
		if e.EndedAt.IsZero() {
			b.Active++
		} else if b.Pending++; e.EndedAt.After(b.LastEnd) {
			b.LastEnd = e.EndedAt
		}
	}
	return b
}

// NextReview returns the earliest time for a review, or false if something other than time stands in its way.
func (a *Audience) NextReview(t *Tenant, b Backlog) (time.Time, bool) {
	if !t.Enabled() || a.Reviewing() || b.Active > 0 || b.Pending == 0 {
		return time.Time{}, false
	}
	times := []time.Time{b.LastEnd.Add(t.Settings.Idle.AsDuration())}
	if a.Review != nil {
		times = append(times, a.Review.StartedAt.AsTime().Add(t.Settings.Interval.AsDuration()))
	}
	if a.attempts >= t.Settings.GetDailyAttempts() {
		times = append(times, a.nextDay())
	}
	return slices.MaxFunc(times, time.Time.Compare), true
}

// MayReview reports whether a review may start.
func (a *Audience) MayReview(t *Tenant, b Backlog, now time.Time) bool {
	next, ok := a.NextReview(t, b)
	return ok && !now.Before(next)
}

// Due reports whether the learner has a step to take for the audience: Tidy, or else Claim.
func (a *Audience) Due(t *Tenant, b Backlog, now time.Time) bool {
	return a.lost(now) || a.overfull(t, b) || a.MayReview(t, b, now)
}

func (a *Audience) lost(now time.Time) bool { return a.Reviewing() && !now.Before(a.deadline) }

func (a *Audience) overfull(t *Tenant, b Backlog) bool {
	return !a.Reviewing() && b.Pending > int64(t.Settings.GetMaxPending())+trimSlack
}

// Tidy puts back the batch of a learner that is lost, or trims a backlog that no claim comes to trim.
func (a *Audience) Tidy(t *Tenant, entries []Entry, now time.Time) *pb.AudienceRecord {
	if a.lost(now) {
		return a.PutBack(t, Lost, nil, now)
	}
	if _, dropped := a.pending(t, entries); dropped != nil && a.overfull(t, BacklogOf(entries)) {
		return &pb.AudienceRecord{DroppedThrough: dropped}
	}
	return nil
}

// pending returns the newest max_pending experiences, oldest first, and the last of those that they leave no room for.
// It goes by the stream where an entry disagrees, as it may during a rebuild.
func (a *Audience) pending(t *Tenant, entries []Entry) (kept []Entry, dropped *pb.ExperienceRef) {
	kept = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.EndedAt.IsZero() || a.reviewed[e.RunID] || a.setAside[e.RunID] })
	slices.SortFunc(kept, func(x, y Entry) int { return cmp.Or(x.EndedAt.Compare(y.EndedAt), cmp.Compare(x.RunID, y.RunID)) })
	if over := len(kept) - int(t.Settings.GetMaxPending()); over > 0 {
		return kept[over:], &pb.ExperienceRef{RunId: kept[over-1].RunID, EndedAt: timestamppb.New(kept[over-1].EndedAt)}
	}
	return kept, nil
}

// Candidates returns the experiences that the next batch is filled from: the oldest, of the team that ran the very
// oldest. That team's manager reviews them, so no run's text goes to a model that the run did not use.
func (a *Audience) Candidates(t *Tenant, entries []Entry) (candidates []Entry) {
	pending, _ := a.pending(t, entries)
	for _, e := range pending {
		if e.Team == pending[0].Team && len(candidates) < int(t.Settings.GetBatchSize()) {
			candidates = append(candidates, e)
		}
	}
	return candidates
}

// Claim starts a review of a batch of the candidates, if one may start. From here on it counts as an attempt.
func (a *Audience) Claim(t *Tenant, entries []Entry, batch Batch, now time.Time) *pb.AudienceRecord {
	if len(batch) == 0 || !a.MayReview(t, BacklogOf(entries), now) {
		return nil
	}
	_, dropped := a.pending(t, entries)
	return &pb.AudienceRecord{
		Review: &pb.LearningReview{
			Audience: a.Name, Number: a.Review.GetNumber() + 1, Status: Running, StartedAt: timestamppb.New(now), ExperienceIds: batch.IDs(),
		},
		Deadline: timestamppb.New(now.Add(t.Settings.Timeout.AsDuration() + lostGrace)), DroppedThrough: dropped,
	}
}

// PutBack ends the review in flight, if any, with nothing lost. What has now failed too often is set aside.
func (a *Audience) PutBack(t *Tenant, why Setback, usage *pb.Usage, now time.Time) *pb.AudienceRecord {
	if !a.Reviewing() {
		return nil
	}
	review := a.ending(why.Status, usage, now)
	review.Code, review.Detail = why.Code, why.Detail
	for _, id := range review.ExperienceIds {
		if why.Status == Failed && a.failures[id]+1 >= t.Settings.GetMaxFailures() {
			review.SetAside = append(review.SetAside, id)
		}
	}
	return &pb.AudienceRecord{Review: review}
}

func (a *Audience) ending(status pb.LearningReviewStatus, usage *pb.Usage, now time.Time) *pb.LearningReview {
	review := proto.CloneOf(a.Review)
	review.Status, review.EndedAt, review.Usage = status, timestamppb.New(now), usage
	return review
}

// Basis is what a review was claimed on.
type Basis struct {
	Tenant  *Tenant
	Entries []Entry
	Batch   Batch
}

// Holds fails with a Setback if a decision may no longer be committed, given how things stand now.
func (b Basis) Holds(t *Tenant, entries []Entry) error {
	before, now := map[string]bool{}, map[string]bool{}
	for _, e := range b.Entries {
		before[e.RunID] = true
	}
	for _, e := range entries {
		if now[e.RunID] = true; !before[e.RunID] {
			return RunStarted
		}
	}
	switch {
	case t.Stops != b.Tenant.Stops:
		return SwitchedOff
	case slices.ContainsFunc(b.Batch, func(e Experience) bool { return !now[e.ID] }):
		return RunDeleted
	case t.Unreadable() != nil:
		return PersonaUnreadable
	}
	return nil
}
