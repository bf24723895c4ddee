package console

import (
	"net/http"
	"strings"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
)

func audienceName(audience string) string {
	if audience == learning.Shared {
		return "everyone"
	}
	return strings.TrimPrefix(audience, learning.Own(""))
}

type skillsView struct {
	Enabled bool
	Skills  []*pb.Skill
	Pager   pager
	// Proposals counts the changes to the persona that wait for this admin.
	Proposals int32
}

// skillsPage shows an admin the skills of every audience, and anyone else their own.
func skillsPage(v *visit) error {
	var view skillsView
	if v.me.IsAdmin() {
		res, err := v.GetLearningOverview(v.ctx, &pb.GetLearningOverviewRequest{PageSize: rowsPerPage, PageToken: v.query("page")})
		if err != nil {
			return err
		}
		view = skillsView{Enabled: res.Settings.GetEnabled(), Pager: v.pager(res.NextPageToken), Proposals: res.PendingPersonaChanges}
		for _, audience := range res.Audiences {
			view.Skills = append(view.Skills, audience.Skills...)
		}
	} else {
		res, err := v.ListSkills(v.ctx, &pb.ListSkillsRequest{PageToken: v.query("page")})
		if err != nil {
			return err
		}
		view = skillsView{Enabled: res.Enabled, Skills: res.Skills, Pager: v.pager(res.NextPageToken)}
	}
	return v.show(page{name: "skills", Title: "Skills", Section: "/learning", Page: view})
}

func skillPage(v *visit) error {
	res, err := v.GetSkill(v.ctx, &pb.GetSkillRequest{Audience: v.query("audience"), SkillId: v.id(), PageSize: rowsPerPage, PageToken: v.query("page")})
	if err != nil {
		return err
	}
	return v.show(page{name: "skill", Title: res.Skill.Id, Section: "/learning", Page: struct {
		*pb.GetSkillResponse
		Pager pager
	}{res, v.pager(res.NextPageToken)}})
}

func changeSkill(v *visit) (err error) {
	audience, id, version := v.field("audience"), v.id(), v.number("version")
	switch change := v.field("change"); change {
	case "retire":
		_, err = v.RetireSkill(v.ctx, &pb.RetireSkillRequest{Audience: audience, SkillId: id, ExpectedVersion: version})
	case "restore":
		_, err = v.RestoreSkill(v.ctx, &pb.RestoreSkillRequest{Audience: audience, SkillId: id, ExpectedVersion: version})
	case "protect", "unprotect":
		_, err = v.ProtectSkill(v.ctx, &pb.ProtectSkillRequest{Audience: audience, SkillId: id, ExpectedVersion: version, Protected: change == "protect"})
	case "rollback":
		_, err = v.RollBackSkill(v.ctx, &pb.RollBackSkillRequest{Audience: audience, SkillId: id, ExpectedVersion: version, ToVersion: v.number("to")})
	default:
		err = refusal{http.StatusBadRequest, "Choose what to do with the skill."}
	}
	if err != nil {
		return err
	}
	return v.goBack("saved")
}

func switchLearning(v *visit) error {
	settings := &pb.LearningSettings{Enabled: new(v.field("learning") == "on")}
	if _, err := v.UpdateLearningSettings(v.ctx, &pb.UpdateLearningSettingsRequest{Settings: settings}); err != nil {
		return err
	}
	return v.goBack("saved")
}

func reviewsPage(v *visit) error {
	var overview *pb.GetLearningOverviewResponse
	audiences, err := everyPage(func(token string) (_ []*pb.AudienceOverview, _ string, err error) {
		overview, err = v.GetLearningOverview(v.ctx, &pb.GetLearningOverviewRequest{PageSize: widestPage, PageToken: token})
		return overview.GetAudiences(), overview.GetNextPageToken(), err
	})
	if err != nil {
		return err
	}
	overview.Audiences = audiences
	res, err := v.ListLearningReviews(v.ctx, &pb.ListLearningReviewsRequest{PageSize: rowsPerPage, PageToken: v.query("page")})
	if err != nil {
		return err
	}
	return v.show(page{name: "reviews", Title: "Reviews", Section: "/learning", Page: struct {
		Overview *pb.GetLearningOverviewResponse
		Reviews  []*pb.LearningReview
		Pager    pager
	}{overview, res.Reviews, v.pager(res.NextPageToken)}})
}

func requeue(v *visit) error {
	if _, err := v.RequeueExperiences(v.ctx, &pb.RequeueExperiencesRequest{Audience: v.field("audience")}); err != nil {
		return err
	}
	return v.goBack("saved")
}
