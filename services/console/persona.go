package console

import (
	"slices"
	"strings"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// trait is one part of a persona.
type trait struct {
	Name, Field string
	Entries     []string
	// Single is true if it has one entry at most.
	Single bool
	// Added and Removed say how a proposal would change it.
	Added, Removed []string
}

func traitsOf(p *pb.Persona) []trait {
	return []trait{
		{Name: "Values", Field: "values", Entries: p.GetValues()},
		{Name: "Boundaries", Field: "boundaries", Entries: p.GetBoundaries()},
		{Name: "Working style", Field: "working_style", Entries: p.GetWorkingStyle()},
		{Name: "Tone", Field: "tone", Entries: entries(p.GetTone()), Single: true},
		{Name: "Language", Field: "language", Entries: entries(p.GetLanguage()), Single: true},
	}
}

// entries returns the lines of a text that say anything.
func entries(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// differences returns the traits in which two personas differ.
func differences(from, to *pb.Persona) (changed []trait) {
	without := func(these, those []string) []string {
		return slices.DeleteFunc(slices.Clone(these), func(entry string) bool { return slices.Contains(those, entry) })
	}
	before := traitsOf(from)
	for i, t := range traitsOf(to) {
		if t.Added, t.Removed = without(t.Entries, before[i].Entries), without(before[i].Entries, t.Entries); len(t.Added)+len(t.Removed) > 0 {
			changed = append(changed, t)
		}
	}
	return changed
}

type proposal struct {
	*pb.PersonaChange
	Differences []trait
}

type personaVersion struct {
	*pb.PersonaVersion
	Traits []trait
}

type personaView struct {
	Current          personaVersion
	Earlier          []personaVersion
	Pending, Decided []proposal
	Unreadable       string
}

func personaPage(v *visit) error {
	res, err := v.GetPersona(v.ctx, &pb.GetPersonaRequest{})
	if err != nil {
		return err
	}
	view := personaView{Current: personaVersion{res.Current, traitsOf(res.Current.Persona)}, Unreadable: res.Unreadable}
	for _, version := range res.Versions {
		if version.Version != res.Current.Version {
			view.Earlier = append(view.Earlier, personaVersion{version, traitsOf(version.Persona)})
		}
	}
	for _, change := range res.Changes {
		if change.Status == pb.PersonaChangeStatus_PERSONA_CHANGE_STATUS_PENDING {
			view.Pending = append(view.Pending, proposal{change, differences(res.Current.Persona, change.Persona)})
		} else {
			view.Decided = append(view.Decided, proposal{PersonaChange: change})
		}
	}
	return v.show(page{name: "persona", Title: "Persona", Section: "/learning", Page: view})
}

func updatePersona(v *visit) error {
	_, err := v.UpdatePersona(v.ctx, &pb.UpdatePersonaRequest{ExpectedVersion: v.number("version"), Reason: v.field("reason"), Persona: &pb.Persona{
		Values: entries(v.field("values")), Boundaries: entries(v.field("boundaries")), WorkingStyle: entries(v.field("working_style")),
		Tone: strings.TrimSpace(v.field("tone")), Language: strings.TrimSpace(v.field("language")),
	}})
	if err != nil {
		return err
	}
	return v.goBack("saved")
}

func decidePersona(v *visit) error {
	req := &pb.DecidePersonaChangeRequest{ChangeId: v.number("change"), Approve: v.field("decision") == "approve", Reason: v.field("reason")}
	if _, err := v.DecidePersonaChange(v.ctx, req); err != nil {
		return err
	}
	return v.goBack("saved")
}
