package api

import (
	"context"
	"slices"

	"connectrpc.com/connect/v2"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
)

func isAdmin(ctx context.Context) bool { return slices.Contains(caller(ctx).Roles, admin) }

// audiencesOf returns the audiences that a call is about: the one that it names, or else the caller's own two.
func audiencesOf(ctx context.Context, name string) ([]string, error) {
	own := []string{learning.Own(caller(ctx).Name), learning.Shared}
	switch {
	case name == "":
		return own, nil
	case !slices.Contains(own, name) && !isAdmin(ctx):
		return nil, connect.Errorf(connect.CodePermissionDenied, "another audience's skills need the admin role; yours are %q and %q", own[0], own[1])
	}
	return []string{name}, learning.CheckAudience(name)
}

func (s *service) audience(ctx context.Context, key learning.Key) (*learning.Audience, learning.Uses, error) {
	a, err := s.Shelf.Notebook.Audience(ctx, key)
	if err != nil {
		return nil, nil, err
	}
	uses, err := s.Shelf.Notebook.Uses(ctx, key)
	return a, uses, err
}

func summaries(a *learning.Audience, uses learning.Uses) (skills []*pb.Skill) {
	for _, skill := range a.Skills() {
		skills = append(skills, a.Summary(skill, uses))
	}
	return skills
}

// skillRequest is a call about one skill.
type skillRequest interface {
	GetAudience() string
	GetSkillId() string
}

// holder returns the audience that has the skill.
func (s *service) holder(ctx context.Context, req skillRequest) (learning.Key, error) {
	names, err := audiencesOf(ctx, req.GetAudience())
	if err != nil {
		return learning.Key{}, err
	}
	for _, name := range names {
		a, err := s.Shelf.Notebook.Audience(ctx, audienceKey(ctx, name))
		if err != nil {
			return learning.Key{}, err
		}
		if _, err := a.Skill(req.GetSkillId()); err == nil {
			return a.Key, nil
		}
	}
	return learning.Key{}, learning.NoSkill(req.GetSkillId())
}

// skill returns a skill with its text and its versions, newest first.
func (s *service) skill(ctx context.Context, key learning.Key, id string) (*pb.GetSkillResponse, error) {
	a, uses, err := s.audience(ctx, key)
	if err != nil {
		return nil, err
	}
	skill, err := a.Skill(id)
	if err != nil {
		return nil, err
	}
	res := &pb.GetSkillResponse{Skill: a.Summary(skill, uses), Baseline: uses.Baseline()}
	res.Skill.Instruction = skill.Current().Instruction
	for version := res.Skill.Version; version > 0; version-- {
		res.Versions = append(res.Versions, skill.Version(version, uses))
	}
	return res, nil
}

func (s *service) ListSkills(ctx context.Context, req *pb.ListSkillsRequest) (*pb.ListSkillsResponse, error) {
	names, err := audiencesOf(ctx, req.Audience)
	if err != nil {
		return nil, err
	}
	t, err := s.Shelf.Notebook.Tenant(ctx, caller(ctx).Tenant)
	if err != nil {
		return nil, err
	}
	res := &pb.ListSkillsResponse{Enabled: t.Enabled()}
	for _, name := range slices.Sorted(slices.Values(names)) {
		a, uses, err := s.audience(ctx, audienceKey(ctx, name))
		if err != nil {
			return nil, err
		}
		res.Skills = append(res.Skills, summaries(a, uses)...)
	}
	res.Skills, res.NextPageToken, err = pageFrom(req, res.Skills, 0)
	return res, err
}

func (s *service) GetSkill(ctx context.Context, req *pb.GetSkillRequest) (*pb.GetSkillResponse, error) {
	if _, err := pageOf(req); err != nil {
		return nil, err
	}
	key, err := s.holder(ctx, req)
	if err != nil {
		return nil, err
	}
	res, err := s.skill(ctx, key, req.SkillId)
	if err == nil {
		res.Versions, res.NextPageToken, err = pageFrom(req, res.Versions, 0)
	}
	return res, err
}

// order commits an admin's word on a skill, and returns the skill.
func (s *service) order(ctx context.Context, req interface {
	skillRequest
	GetExpectedVersion() int32
	GetReason() string
}, command func(*learning.Tenant, *learning.Audience, learning.Order) (*pb.AudienceRecord, error),
) (*pb.Skill, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	act, err := s.act(ctx, req.GetReason())
	if err != nil {
		return nil, err
	}
	key, err := s.holder(ctx, req)
	if err != nil {
		return nil, err
	}
	_, err = s.Shelf.Notebook.Update(ctx, key, func(t *learning.Tenant, a *learning.Audience) (learning.Records, error) {
		record, err := command(t, a, learning.Order{Act: act, Skill: req.GetSkillId(), Version: req.GetExpectedVersion()})
		return learning.Records{Audience: record}, err
	})
	if err != nil {
		return nil, err
	}
	res, err := s.skill(ctx, key, req.GetSkillId())
	return res.GetSkill(), err
}

func (s *service) RetireSkill(ctx context.Context, req *pb.RetireSkillRequest) (*pb.RetireSkillResponse, error) {
	skill, err := s.order(ctx, req, func(_ *learning.Tenant, a *learning.Audience, o learning.Order) (*pb.AudienceRecord, error) {
		return a.Retire(o)
	})
	return &pb.RetireSkillResponse{Skill: skill}, err
}

func (s *service) RestoreSkill(ctx context.Context, req *pb.RestoreSkillRequest) (*pb.RestoreSkillResponse, error) {
	skill, err := s.order(ctx, req, func(t *learning.Tenant, a *learning.Audience, o learning.Order) (*pb.AudienceRecord, error) {
		return a.Restore(o, t.Settings)
	})
	return &pb.RestoreSkillResponse{Skill: skill}, err
}

func (s *service) ProtectSkill(ctx context.Context, req *pb.ProtectSkillRequest) (*pb.ProtectSkillResponse, error) {
	skill, err := s.order(ctx, req, func(_ *learning.Tenant, a *learning.Audience, o learning.Order) (*pb.AudienceRecord, error) {
		return a.Protect(o, req.Protected)
	})
	return &pb.ProtectSkillResponse{Skill: skill}, err
}

func (s *service) RollBackSkill(ctx context.Context, req *pb.RollBackSkillRequest) (*pb.RollBackSkillResponse, error) {
	skill, err := s.order(ctx, req, func(_ *learning.Tenant, a *learning.Audience, o learning.Order) (*pb.AudienceRecord, error) {
		return a.RollBack(o, req.ToVersion)
	})
	return &pb.RollBackSkillResponse{Skill: skill}, err
}
