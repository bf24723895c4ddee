package learning

import (
	"errors"
	"slices"
	"time"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// Assessment is the second call's word on a change.
type Assessment struct {
	Supported bool
	Reason    string
}

// Proposal is all that a review's model calls came to.
type Proposal struct {
	Lesson Lesson
	// Assessment is nil if none was asked for.
	Assessment *Assessment
	Usage      *pb.Usage
}

// NeedsAssessment reports whether a valid lesson is a change that only the second call can still turn into keep.
func (b Basis) NeedsAssessment(l Lesson) bool {
	code, _ := b.objection(NewScreen(b.Batch), Proposal{Lesson: l, Assessment: &Assessment{Supported: true}})
	return l.Action != Keep && code == ""
}

// objection says why a proposal becomes keep, if it does.
func (b Basis) objection(screen *Screen, p Proposal) (code, detail string) {
	switch l := p.Lesson; {
	case l.Action == Keep:
		return "", ""
	case screen.Check(b.Tenant, l) != nil:
		return "not_general", "It held names, secrets, figures or sentences of one case."
	case !slices.ContainsFunc(b.Batch.Only(l.ExperienceIDs), func(e Experience) bool { return !e.Incomplete }):
		return "incomplete_evidence", "It rested only on experiences that were cut."
	case p.Assessment == nil:
		return "unsupported", "It had no second assessment."
	case !p.Assessment.Supported:
		return "unsupported", oneLine("The second assessment did not find it supported. " + screen.Redact(p.Assessment.Reason))
	}
	return "", ""
}

// ErrNotHeld means that a review has been ended by someone else.
var ErrNotHeld = errors.New("the review is no longer in flight")

// Decide applies a proposal and completes the review with that number, as one commit. entries is the audience's
// backlog as it is now. It fails with ErrNotHeld, or with the Setback to put the batch back for.
func (a *Audience) Decide(t *Tenant, number int32, basis Basis, entries []Entry, p Proposal, now time.Time) (Records, error) {
	if !a.Holds(number) {
		return Records{}, ErrNotHeld
	}
	if err := basis.Holds(t, entries); err != nil {
		return Records{}, err
	}
	l, screen := p.Lesson, NewScreen(basis.Batch)
	if err := a.Check(t, basis.Batch, l); err != nil {
		return Records{}, InvalidLesson.Because(screen.Redact(err.Error()))
	}
	review := a.ending(Completed, p.Usage, now)
	review.Proposed, review.Action, review.Reason = l.Action, Keep, screen.Redact(l.Reason)
	records := Records{Audience: &pb.AudienceRecord{Review: review}}
	if review.Code, review.Detail = basis.objection(screen, p); review.Code != "" || l.Action == Keep {
		return records, nil
	}
	review.Action = l.Action
	from := &pb.Provenance{Time: review.EndedAt, Review: number, Reason: review.Reason, ExperienceIds: basis.Batch.Only(l.ExperienceIDs).IDs()}
	if l.Action == Persona {
		records.Tenant, review.PersonaChange = t.propose(a.Name, l.Persona, from)
		return records, nil
	}
	changes, err := a.skillChanges(t.Settings, l, from)
	if err != nil {
		return Records{}, err
	}
	last := changes[len(changes)-1]
	review.SkillId, review.SkillVersion = last.Id, l.ExpectedVersion
	if last.Version != nil {
		review.SkillVersion = last.Version.Version
	}
	records.Audience.Skills = changes
	return records, nil
}
