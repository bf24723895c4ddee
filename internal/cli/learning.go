package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/roundtable/roundtable/internal/terminal"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
)

func (a *app) learningCommand() *cobra.Command {
	commands := []*cobra.Command{
		a.learningOverview(), a.learningSettings("enable", "Switch learning on", new(true)), a.learningSettings("disable", "Switch learning off", new(false)),
		a.learningSettings("settings", "Show the settings, and change those that are given", nil), a.learningReviews(), a.learningRequeue(),
	}
	return group("learning", "See and control what the team learns", append(append(commands, a.skillCommands()...), a.personaCommand())...)
}

func (a *app) learningOverview() *cobra.Command {
	return &cobra.Command{
		Use: "overview", Short: "Show the settings, every audience's experiences and skills, and the latest reviews", Args: takes(0, 0),
		RunE: a.calling(func(ctx context.Context, s *session, _ []string) error {
			var overview *pb.GetLearningOverviewResponse
			audiences, err := collect(0, func(token string) (_ []*pb.AudienceOverview, _ string, err error) {
				overview, err = s.GetLearningOverview(ctx, &pb.GetLearningOverviewRequest{PageToken: token})
				return overview.GetAudiences(), overview.GetNextPageToken(), err
			})
			if err != nil {
				return err
			}
			if overview.Audiences = audiences; a.json {
				return printJSON(overview)
			}
			a.showSettings(overview.Settings)
			a.out.Field("persona", fmt.Sprintf("version %d; changes that wait for an admin: %d", overview.PersonaVersion, overview.PendingPersonaChanges))
			var skills []*pb.Skill
			for _, audience := range audiences {
				skills = append(skills, audience.Skills...)
			}
			section(a, audiences, "AUDIENCE PENDING IN-REVIEW REVIEWED SET-ASIDE DROPPED ATTEMPTS-TODAY ACCEPTED-WITHOUT-SKILLS NEXT-REVIEW", audienceRow)
			section(a, skills, skillHeader, skillRow)
			section(a, overview.Reviews, reviewHeader, reviewRow)
			return nil
		}),
	}
}

// section prints a table after an empty line, unless it would be empty.
func section[T any](a *app, items []T, header string, row func(T) []string) {
	if len(items) > 0 {
		a.out.Say("")
		_ = list(a, nil, items, "", header, row) // only JSON can fail
	}
}

func audienceRow(o *pb.AudienceOverview) []string {
	row := []string{o.Audience}
	for _, n := range []int64{o.Pending, o.InReview, o.Reviewed, o.SetAside, o.Dropped, int64(o.AttemptsToday)} {
		row = append(row, strconv.FormatInt(n, 10))
	}
	next := terminal.Time(o.NextReviewAt)
	if o.ActiveRuns > 0 {
		next = "after its active runs"
	}
	return append(row, acceptance(o.Baseline), next)
}

const reviewHeader = "AUDIENCE REVIEW STARTED STATUS RUNS ACTION WHY"

func reviewRow(r *pb.LearningReview) []string {
	var action string
	switch {
	case r.SkillId != "":
		action = fmt.Sprintf("%s %s v%d", learning.ActionName(r.Action), r.SkillId, r.SkillVersion)
	case r.PersonaChange > 0:
		action = fmt.Sprint("persona change ", r.PersonaChange)
	case len(r.SetAside) > 0:
		action = fmt.Sprint("set aside ", len(r.SetAside))
	case r.Action == pb.LessonAction_LESSON_ACTION_KEEP:
		action = "keep"
	}
	why := r.Reason
	if r.Code != "" {
		why = r.Code + ": " + r.Detail
	}
	return []string{r.Audience, fmt.Sprint(r.Number), terminal.Time(r.StartedAt), learning.ReviewStatusName(r.Status), fmt.Sprint(len(r.ExperienceIds)), action, why}
}

func (a *app) learningReviews() *cobra.Command {
	var audience string
	var limit uint
	cmd := &cobra.Command{
		Use: "reviews", Short: "List the reviews, newest first", Args: takes(0, 0),
		RunE: a.calling(func(ctx context.Context, s *session, _ []string) error {
			reviews, err := collect(limit, func(token string) ([]*pb.LearningReview, string, error) {
				page, err := s.ListLearningReviews(ctx, &pb.ListLearningReviewsRequest{Audience: audience, PageSize: pageFor(limit), PageToken: token})
				return page.GetReviews(), page.GetNextPageToken(), err
			})
			if err != nil {
				return err
			}
			return list(a, &pb.ListLearningReviewsResponse{Reviews: reviews}, reviews, "reviews", reviewHeader, reviewRow)
		}),
	}
	cmd.Flags().StringVar(&audience, "audience", "", "only those of this `AUDIENCE`: tenant, or user:NAME")
	addLimit(cmd, &limit)
	return cmd
}

func (a *app) learningRequeue() *cobra.Command {
	return &cobra.Command{
		Use: "requeue AUDIENCE", Short: "Make the experiences that were set aside pending again", Args: takes(1, 1),
		RunE: a.calling(func(ctx context.Context, s *session, args []string) error {
			res, err := s.RequeueExperiences(ctx, &pb.RequeueExperiencesRequest{Audience: args[0]})
			if err != nil {
				return err
			}
			return a.result(res, "Experiences that are pending again: %d.", len(res.ExperienceIds))
		}),
	}
}
