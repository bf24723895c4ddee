package api

import (
	"context"
	"slices"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
)

// How much of the persona's history GetPersona returns.
const (
	shownVersions = 50
	shownPending  = 100
	shownDecided  = 20
)

func (s *service) GetPersona(ctx context.Context, _ *pb.GetPersonaRequest) (*pb.GetPersonaResponse, error) {
	t, err := s.Shelf.Notebook.Tenant(ctx, caller(ctx).Tenant)
	if err != nil {
		return nil, err
	}
	res := &pb.GetPersonaResponse{Current: t.Persona()}
	if err := t.Unreadable(); err != nil {
		res.Unreadable = err.Error()
	}
	if !isAdmin(ctx) {
		// The provenance may tell of another audience's runs.
		res.Current = &pb.PersonaVersion{Version: res.Current.Version, Persona: res.Current.Persona}
		return res, nil
	}
	pending := t.PendingChanges()
	decided := slices.DeleteFunc(slices.Clone(t.Changes), func(c *pb.PersonaChange) bool { return c.DecidedAt == nil })
	res.Versions, res.Changes = latest(t.Personas[1:], shownVersions), slices.Concat(pending[:min(len(pending), shownPending)], latest(decided, shownDecided))
	return res, nil
}

// latest returns the last n of some items, last first.
func latest[T any](items []T, n int) []T {
	items = slices.Clone(items[max(0, len(items)-n):])
	slices.Reverse(items)
	return items
}

// orderTenant commits an admin's word on the persona.
func (s *service) orderTenant(ctx context.Context, reason string, command func(*learning.Tenant, learning.Act) (*pb.LearningRecord, error)) (*learning.Tenant, error) {
	act, err := s.act(ctx, reason)
	if err != nil {
		return nil, err
	}
	ctx, cancel := bounded(ctx)
	defer cancel()
	return s.Shelf.Notebook.UpdateTenant(ctx, caller(ctx).Tenant, func(t *learning.Tenant) (*pb.LearningRecord, error) { return command(t, act) })
}

func (s *service) UpdatePersona(ctx context.Context, req *pb.UpdatePersonaRequest) (*pb.UpdatePersonaResponse, error) {
	t, err := s.orderTenant(ctx, req.Reason, func(t *learning.Tenant, act learning.Act) (*pb.LearningRecord, error) {
		return t.SetPersona(req.Persona, req.ExpectedVersion, act)
	})
	if err != nil {
		return nil, err
	}
	return &pb.UpdatePersonaResponse{Current: t.Persona()}, nil
}

func (s *service) DecidePersonaChange(ctx context.Context, req *pb.DecidePersonaChangeRequest) (*pb.DecidePersonaChangeResponse, error) {
	t, err := s.orderTenant(ctx, req.Reason, func(t *learning.Tenant, act learning.Act) (*pb.LearningRecord, error) {
		return t.DecideChange(req.ChangeId, req.Approve, act)
	})
	if err != nil {
		return nil, err
	}
	return &pb.DecidePersonaChangeResponse{Change: t.Changes[req.ChangeId-1], Current: t.Persona()}, nil
}
