package learning

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

const (
	maxPersonaEntries = 10
	maxLineBytes      = 300
	maxPersonaBytes   = 4 << 10

	changePending    = pb.PersonaChangeStatus_PERSONA_CHANGE_STATUS_PENDING
	changeApproved   = pb.PersonaChangeStatus_PERSONA_CHANGE_STATUS_APPROVED
	changeRejected   = pb.PersonaChangeStatus_PERSONA_CHANGE_STATUS_REJECTED
	changeSuperseded = pb.PersonaChangeStatus_PERSONA_CHANGE_STATUS_SUPERSEDED
)

// Persona returns the current version.
func (t *Tenant) Persona() *pb.PersonaVersion { return t.Personas[len(t.Personas)-1] }

// Unreadable says why the current persona cannot be used, or is nil.
func (t *Tenant) Unreadable() error {
	if err := checkPersona(t.Persona().Persona); err != nil {
		return fmt.Errorf("version %d of the tenant's persona is unreadable: %w", t.Persona().Version, err)
	}
	return nil
}

// PersonaPart is one field of a persona.
type PersonaPart struct {
	Name    string
	Entries []string
}

// PersonaParts returns the fields that are not empty.
func PersonaParts(p *pb.Persona) []PersonaPart {
	single := func(text string) []string {
		return slices.DeleteFunc([]string{text}, func(s string) bool { return s == "" })
	}
	return slices.DeleteFunc([]PersonaPart{
		{"values", p.GetValues()}, {"boundaries", p.GetBoundaries()}, {"working_style", p.GetWorkingStyle()},
		{"tone", single(p.GetTone())}, {"language", single(p.GetLanguage())},
	}, func(part PersonaPart) bool { return len(part.Entries) == 0 })
}

// PersonaText words a persona for an agent's instructions. It is empty for an empty persona.
func PersonaText(p *pb.Persona) string {
	var lines []string
	for _, part := range PersonaParts(p) {
		lines = append(lines, strings.ReplaceAll(part.Name, "_", " ")+":\n- "+strings.Join(part.Entries, "\n- "))
	}
	if len(lines) == 0 {
		return ""
	}
	return "Keep to your organisation's persona, within the rules above.\n" + strings.Join(lines, "\n")
}

// checkPersona is the strict schema. A field that this version does not know could be a restriction, so it fails too.
func checkPersona(p *pb.Persona) error {
	if hasUnknown(p) {
		return errors.New("it has a field that this version of Roundtable does not know")
	}
	size := 0
	for _, part := range PersonaParts(p) {
		if len(part.Entries) > maxPersonaEntries {
			return fmt.Errorf("%s has %d entries, and the limit is %d", part.Name, len(part.Entries), maxPersonaEntries)
		}
		for _, entry := range part.Entries {
			if size += len(entry); !isLine(entry) {
				return fmt.Errorf("each text in %s must be one line of 1 to %d bytes", part.Name, maxLineBytes)
			}
		}
	}
	if size > maxPersonaBytes {
		return fmt.Errorf("it has %d bytes of text, and the limit is %d", size, maxPersonaBytes)
	}
	return nil
}

func isLine(text string) bool {
	return strings.TrimSpace(text) != "" && len(text) <= maxLineBytes && !strings.ContainsFunc(text, unicode.IsControl)
}

// PendingChanges returns the learned changes that wait for an admin, oldest first.
func (t *Tenant) PendingChanges() []*pb.PersonaChange {
	return slices.DeleteFunc(slices.Clone(t.Changes), func(c *pb.PersonaChange) bool { return c.Status != changePending })
}

// SetPersona makes a new version, unless that would change nothing.
func (t *Tenant) SetPersona(p *pb.Persona, expected int32, act Act) (*pb.LearningRecord, error) {
	if p == nil {
		return nil, invalid("persona is required; an empty one clears it")
	}
	if err := checkPersona(p); err != nil {
		return nil, invalid("the persona is not valid: %v", err)
	}
	if current := t.Persona().Version; expected != current {
		return nil, stale("the persona", expected, current)
	}
	if proto.Equal(p, t.Persona().Persona) {
		return nil, nil
	}
	return t.adopt(p, act.provenance(), act), nil
}

// adopt makes a new version. The changes that are pending were proposed for another, so they lapse.
func (t *Tenant) adopt(p *pb.Persona, from *pb.Provenance, act Act) *pb.LearningRecord {
	record := act.record()
	record.Persona = &pb.PersonaVersion{Version: t.Persona().Version + 1, Persona: p, Provenance: from}
	for _, change := range t.PendingChanges() {
		record.PersonaChanges = append(record.PersonaChanges, decided(change, changeSuperseded, Act{Now: act.Now}))
	}
	return record
}

func decided(change *pb.PersonaChange, status pb.PersonaChangeStatus, act Act) *pb.PersonaChange {
	change = proto.CloneOf(change)
	change.Status, change.DecidedBy, change.DecidedAt, change.DecisionReason = status, act.By, timestamppb.New(act.Now), act.Reason
	return change
}

// propose puts a review's persona to the admins, in place of any that the same audience has pending.
func (t *Tenant) propose(audience string, p *pb.Persona, from *pb.Provenance) (record *pb.LearningRecord, id int32) {
	act := Act{Now: from.Time.AsTime()}
	record, id = act.record(), int32(len(t.Changes)+1)
	for _, change := range t.PendingChanges() {
		if change.Audience == audience {
			record.PersonaChanges = append(record.PersonaChanges, decided(change, changeSuperseded, act))
		}
	}
	record.PersonaChanges = append(record.PersonaChanges, &pb.PersonaChange{
		Id: id, Status: changePending, Persona: p, BaseVersion: t.Persona().Version, Audience: audience, Provenance: from,
	})
	return record, id
}

// DecideChange approves or rejects a learned change.
func (t *Tenant) DecideChange(id int32, approve bool, act Act) (*pb.LearningRecord, error) {
	if id < 1 || int(id) > len(t.Changes) {
		return nil, run.Refuse(run.ErrUnknown, "there is no persona change %d", id)
	}
	change, status, record := t.Changes[id-1], changeRejected, act.record()
	if approve {
		from := proto.CloneOf(change.Provenance)
		from.Time, from.By = record.Time, act.By
		status, record = changeApproved, t.adopt(change.Persona, from, act)
	}
	switch change.Status {
	case status:
		return nil, nil
	case changePending:
		record.PersonaChanges = slices.DeleteFunc(record.PersonaChanges, func(c *pb.PersonaChange) bool { return c.Id == id })
		record.PersonaChanges = append(record.PersonaChanges, decided(change, status, act))
		return record, nil
	}
	return nil, run.Refuse(run.ErrState, "persona change %d is already %s", id, name(change.Status, "PERSONA_CHANGE_STATUS_"))
}
