package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/roundtable/roundtable/internal/terminal"
	"github.com/roundtable/roundtable/internal/words"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

const (
	audienceHelp = "the `AUDIENCE`: tenant, or user:NAME (default: the caller's own two)"
	skillHeader  = "AUDIENCE SKILL VERSION STATE RUNS ACCEPTED DESCRIPTION"
)

// skillOrder is an admin's word on a skill, which is at the version given.
type skillOrder struct {
	audience, id, reason string
	version              int32
}

type skillResponse interface{ GetSkill() *pb.Skill }

func (a *app) skillCommands() []*cobra.Command {
	protect := func(on bool) func(context.Context, *session, skillOrder) (skillResponse, error) {
		return func(ctx context.Context, s *session, o skillOrder) (skillResponse, error) {
			return s.ProtectSkill(ctx, &pb.ProtectSkillRequest{Audience: o.audience, SkillId: o.id, ExpectedVersion: o.version, Reason: o.reason, Protected: on})
		}
	}
	var to int32
	rollback := a.skillChange("rollback", "Bring back a skill's earlier text, or retire it if it has none", func(ctx context.Context, s *session, o skillOrder) (skillResponse, error) {
		return s.RollBackSkill(ctx, &pb.RollBackSkillRequest{Audience: o.audience, SkillId: o.id, ExpectedVersion: o.version, Reason: o.reason, ToVersion: to})
	})
	rollback.Flags().Int32Var(&to, "to-version", 0, "bring back version `N` (default: the one before the current text)")
	return []*cobra.Command{
		a.skillsList(), a.skillShow(),
		a.skillChange("retire", "Stop offering a skill to new runs", func(ctx context.Context, s *session, o skillOrder) (skillResponse, error) {
			return s.RetireSkill(ctx, &pb.RetireSkillRequest{Audience: o.audience, SkillId: o.id, ExpectedVersion: o.version, Reason: o.reason})
		}),
		a.skillChange("restore", "Offer a retired skill again", func(ctx context.Context, s *session, o skillOrder) (skillResponse, error) {
			return s.RestoreSkill(ctx, &pb.RestoreSkillRequest{Audience: o.audience, SkillId: o.id, ExpectedVersion: o.version, Reason: o.reason})
		}),
		a.skillChange("protect", "Keep reviews from changing a skill", protect(true)),
		a.skillChange("unprotect", "Let reviews change a skill again", protect(false)),
		rollback,
	}
}

func acceptance(use *pb.SkillUse) string {
	if use.GetDeliveries() == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d (%.0f%%)", use.Accepted, use.Deliveries, 100*use.GetAcceptanceRate())
}

func skillState(s *pb.Skill) string {
	state := "active"
	if s.Retired {
		state = "retired"
	}
	if s.Protected {
		state += ", protected"
	}
	return state
}

func skillRow(s *pb.Skill) []string {
	return []string{s.Audience, s.Id, fmt.Sprint(s.Version), skillState(s), fmt.Sprint(s.Use.GetRuns()), acceptance(s.Use), s.Description}
}

func skillsOf(ctx context.Context, s *session, audience string) (*pb.ListSkillsResponse, error) {
	var last *pb.ListSkillsResponse
	skills, err := collect(0, func(token string) (_ []*pb.Skill, _ string, err error) {
		last, err = s.ListSkills(ctx, &pb.ListSkillsRequest{Audience: audience, PageSize: pageSize, PageToken: token})
		return last.GetSkills(), last.GetNextPageToken(), err
	})
	return &pb.ListSkillsResponse{Skills: skills, Enabled: last.GetEnabled()}, err
}

func (a *app) skillsList() *cobra.Command {
	var audience string
	cmd := &cobra.Command{
		Use: "skills", Short: "List an audience's skills, with their acceptance rates", Args: takes(0, 0),
		RunE: a.calling(func(ctx context.Context, s *session, _ []string) error {
			res, err := skillsOf(ctx, s, audience)
			if err != nil {
				return err
			}
			if !res.Enabled {
				a.err.Say("Learning is off, so no run is offered a skill.")
			}
			return list(a, res, res.Skills, "skills", skillHeader, skillRow)
		}),
	}
	cmd.Flags().StringVar(&audience, "audience", "", audienceHelp)
	return cmd
}

// aboutSkill makes a command whose argument is a skill of an audience.
func (a *app) aboutSkill(name, short string, audience *string, do action) *cobra.Command {
	cmd := &cobra.Command{
		Use: name + " SKILL", Short: short, Args: takes(1, 1), RunE: a.calling(do),
		ValidArgsFunction: a.completing(func(ctx context.Context, s *session, add func(id, about string)) error {
			res, err := skillsOf(ctx, s, *audience)
			for _, skill := range res.Skills {
				add(skill.Id, skill.Description)
			}
			return err
		}),
	}
	cmd.Flags().StringVar(audience, "audience", "", audienceHelp)
	return cmd
}

func (a *app) skillShow() *cobra.Command {
	var audience string
	return a.aboutSkill("show", "Show a skill's versions, with where each came from and how it has done", &audience, func(ctx context.Context, s *session, args []string) error {
		var res *pb.GetSkillResponse
		versions, err := collect(0, func(token string) (_ []*pb.SkillVersion, _ string, err error) {
			res, err = s.GetSkill(ctx, &pb.GetSkillRequest{Audience: audience, SkillId: args[0], PageToken: token})
			return res.GetVersions(), res.GetNextPageToken(), err
		})
		if err != nil {
			return err
		}
		if res.Versions = versions; a.json {
			return printJSON(res)
		}
		a.out.Title(res.Skill.Id, res.Skill.Audience+", "+skillState(res.Skill))
		a.out.Field("replaces", res.Skill.Replaces)
		a.out.Field("last change", origin(res.Skill.LastChange))
		a.out.Field("accepted", acceptance(res.Skill.Use)+"; with no skill "+acceptance(res.Baseline))
		for _, v := range versions {
			a.out.Say("")
			a.out.Title(fmt.Sprint("Version ", v.Version), words.Visible(v.Description))
			if v.Restores > 0 {
				a.out.Field("brings back", fmt.Sprint("version ", v.Restores))
			}
			a.showProvenance(v.Provenance)
			a.out.Field("accepted", acceptance(v.Use))
			a.out.Quote(words.Visible(v.Instruction))
		}
		return nil
	})
}

func origin(p *pb.Provenance) string {
	parts := []string{terminal.Time(p.GetTime())}
	if p.GetReview() > 0 {
		parts = append(parts, fmt.Sprint("review ", p.Review))
	}
	if p.GetBy() != "" {
		parts = append(parts, "by "+p.By)
	}
	if p.GetReason() != "" {
		return strings.Join(parts, ", ") + ": " + p.Reason
	}
	return strings.Join(parts, ", ")
}

func (a *app) showProvenance(p *pb.Provenance) {
	a.out.Field("made", origin(p))
	a.out.Field("rests on", strings.Join(p.GetExperienceIds(), " "))
}

func (a *app) skillChange(name, short string, call func(context.Context, *session, skillOrder) (skillResponse, error)) *cobra.Command {
	var order skillOrder
	cmd := a.aboutSkill(name, short, &order.audience, func(ctx context.Context, s *session, args []string) error {
		if order.id = args[0]; order.version == 0 {
			current, err := s.GetSkill(ctx, &pb.GetSkillRequest{Audience: order.audience, SkillId: order.id, PageSize: 1})
			if err != nil {
				return err
			}
			order.audience, order.version = current.Skill.Audience, current.Skill.Version
		}
		res, err := call(ctx, s, order)
		if err != nil {
			return err
		}
		skill := res.GetSkill()
		return a.result(skill, "%s of %s is at version %d: %s.", skill.Id, skill.Audience, skill.Version, skillState(skill))
	})
	cmd.Flags().Int32Var(&order.version, "expected-version", 0, "fail unless the skill is still at version `N`")
	cmd.Flags().StringVar(&order.reason, "reason", "", "record this `TEXT` with the change")
	return cmd
}
