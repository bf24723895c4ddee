package learning

import (
	"maps"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// Shared is the audience of the runs whose team shares what it learns with the whole tenant.
const Shared = "tenant"

const (
	userPrefix = "user:"
	// maxAudienceBytes is well above the longest name of a token.
	maxAudienceBytes = 200
)

// Own is the audience of the submitter with that name.
func Own(submitter string) string { return userPrefix + submitter }

// CheckAudience refuses what cannot be an audience's name.
func CheckAudience(name string) error {
	user, own := strings.CutPrefix(name, userPrefix)
	if name == Shared || own && user != "" && len(name) <= maxAudienceBytes && utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl) {
		return nil
	}
	return invalid("an audience is %q, or %q with the name of a token", Shared, Own("NAME"))
}

// Key names an audience among those of all tenants.
type Key struct {
	Tenant, Name string
}

// KeyOf returns the audience of a run that has one.
func KeyOf(spec *pb.RunSubmitted) Key { return Key{spec.Tenant, spec.Learning.Audience} }

// String is the name of the audience's stream.
func (k Key) String() string { return k.Tenant + "/" + k.Name }

// ParseKey is the inverse of Key.String.
func ParseKey(stream string) Key {
	tenant, name, _ := strings.Cut(stream, "/")
	return Key{tenant, name}
}

// Audience is an audience's skills and reviews at one point of its stream.
type Audience struct {
	Key
	// Review is the latest, or nil.
	Review *pb.LearningReview

	seq    int64
	skills map[string]*Skill
	// deadline is when the latest review's learner counts as lost.
	deadline time.Time
	// attempts counts the reviews that began on the UTC day of the latest.
	attempts int32
	// reviewed and setAside hold run ids. failures counts the failed reviews of those that are in neither.
	reviewed, setAside map[string]bool
	failures           map[string]int32
}

// NewAudience returns an audience that has no records yet.
func NewAudience(key Key) *Audience {
	return &Audience{Key: key, skills: map[string]*Skill{}, reviewed: map[string]bool{}, setAside: map[string]bool{}, failures: map[string]int32{}}
}

// Seq is the length of the stream.
func (a *Audience) Seq() int64 { return a.seq }

// Replay returns the audience after some more of its records. It judges nothing.
func (a *Audience) Replay(records []*pb.AudienceRecord) (*Audience, error) {
	next := *a
	next.skills, next.failures = maps.Clone(a.skills), maps.Clone(a.failures)
	next.reviewed, next.setAside = maps.Clone(a.reviewed), maps.Clone(a.setAside)
	for _, r := range records {
		if next.seq++; hasUnknown(r) {
			return nil, errNewer
		}
		if r.Review != nil {
			next.applyReview(r)
		}
		for _, change := range r.Skills {
			next.skills[change.Id] = next.skills[change.Id].after(change, next.seq)
		}
		for _, id := range r.Requeued {
			delete(next.setAside, id)
		}
	}
	return &next, nil
}

func (a *Audience) applyReview(r *pb.AudienceRecord) {
	review := r.Review
	if review.Status == Running {
		a.attempts, a.deadline = a.AttemptsOn(review.StartedAt.AsTime())+1, r.Deadline.AsTime()
	}
	a.Review = review
	for _, id := range review.ExperienceIds {
		switch review.Status {
		case Completed:
			a.reviewed[id] = true
			delete(a.failures, id)
		case Failed:
			a.failures[id]++
		}
	}
	for _, id := range review.SetAside {
		a.setAside[id] = true
		delete(a.failures, id)
	}
}

// Reviewing reports whether a batch is in flight.
func (a *Audience) Reviewing() bool { return a.Review.GetStatus() == Running }

// Holds reports whether the review with that number is the one in flight.
func (a *Audience) Holds(number int32) bool { return a.Reviewing() && a.Review.Number == number }

// AttemptsOn counts the reviews that began on the UTC day of a time that is not before the latest.
func (a *Audience) AttemptsOn(now time.Time) int32 {
	if a.Review == nil || !now.Before(a.nextDay()) {
		return 0
	}
	return a.attempts
}

// nextDay is the UTC midnight after the start of the latest review.
func (a *Audience) nextDay() time.Time {
	const day = 24 * time.Hour
	return a.Review.StartedAt.AsTime().Truncate(day).Add(day)
}

// Records is what one commit appends to an audience's stream and to its tenant's. Either may be nil.
type Records struct {
	Audience *pb.AudienceRecord
	Tenant   *pb.LearningRecord
}
