// Package learning holds the rules by which a tenant's teams learn from their runs, and does no I/O.
//
// A Tenant has the settings and the persona; an Audience has skills and reviews. Each is a fold of its own stream and
// never changes. A command returns the record to append, or none if there is nothing to do. An experience is a
// function of a finished run's events and is stored nowhere else, so it goes when the run does.
package learning

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// Tenant is a tenant's learning at one point of its stream.
type Tenant struct {
	Name     string
	Settings *pb.LearningSettings
	// Personas[n] is version n, and Changes[n] has the id n+1.
	Personas []*pb.PersonaVersion
	Changes  []*pb.PersonaChange
	// Stops counts the times that learning has been switched off.
	Stops int

	seq int64
}

// NewTenant returns a tenant that has no records yet. Its learning is off.
func NewTenant(name string) *Tenant {
	return &Tenant{Name: name, Settings: defaults, Personas: []*pb.PersonaVersion{{Persona: &pb.Persona{}}}}
}

// Seq is the length of the stream.
func (t *Tenant) Seq() int64 { return t.seq }

// Enabled reports whether learning is on.
func (t *Tenant) Enabled() bool { return t.Settings.GetEnabled() }

// Replay returns the tenant after some more of its records. It judges nothing.
func (t *Tenant) Replay(records []*pb.LearningRecord) (*Tenant, error) {
	next := *t
	next.Personas, next.Changes = slices.Clip(t.Personas), slices.Clone(t.Changes)
	for _, r := range records {
		if next.seq++; hasUnknown(r) {
			return nil, errNewer
		}
		if r.Settings != nil {
			if next.Enabled() && !r.Settings.GetEnabled() {
				next.Stops++
			}
			next.Settings = r.Settings
		}
		if r.Persona != nil {
			next.Personas = append(next.Personas, r.Persona)
		}
		for _, change := range r.PersonaChanges {
			if int(change.Id) > len(next.Changes) {
				next.Changes = append(next.Changes, change)
			} else {
				next.Changes[change.Id-1] = change
			}
		}
	}
	return &next, nil
}

var errNewer = run.Refuse(run.ErrNewer, "the tenant's learning was written by a newer version of Roundtable")

func hasUnknown(m proto.Message) bool { return len(m.ProtoReflect().GetUnknown()) > 0 }

// Freeze returns what a new run of an audience keeps. It refuses if the persona is unreadable, since the run would
// go ahead without the persona's boundaries.
func (t *Tenant) Freeze(a *Audience) (*pb.RunLearning, error) {
	if err := t.Unreadable(); err != nil {
		return nil, run.Refuse(run.ErrState, "%v; an admin must set the persona anew, or switch learning off", err)
	}
	frozen := &pb.RunLearning{Audience: a.Name, PersonaVersion: t.Persona().Version, Persona: PersonaText(t.Persona().Persona)}
	if a.active() > 0 {
		frozen.SkillsSeq = a.seq
	}
	return frozen, nil
}

// Act is an admin's word, and its time.
type Act struct {
	By, Reason string
	Now        time.Time
}

func (a Act) provenance() *pb.Provenance {
	return &pb.Provenance{Time: timestamppb.New(a.Now), By: a.By, Reason: a.Reason}
}

func (a Act) record() *pb.LearningRecord {
	return &pb.LearningRecord{Time: timestamppb.New(a.Now), By: a.By}
}

func stale(what string, expected, current int32) error {
	return run.Refuse(run.ErrState, "%s is at version %d, not %d: read it again before you change it", what, current, expected)
}

func invalid(format string, args ...any) error { return run.Refuse(run.ErrInvalid, format, args...) }
