package api

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
)

const (
	overviewReviews = 20
	// maxLearningReasonBytes is small because a process holds every reason of a stream that it has read.
	maxLearningReasonBytes = 2 << 10
)

// act is the caller's word, now.
func (s *service) act(ctx context.Context, reason string) (learning.Act, error) {
	if len(reason) > maxLearningReasonBytes {
		return learning.Act{}, invalid("the reason has %d bytes, and the limit is %d", len(reason), maxLearningReasonBytes)
	}
	return learning.Act{By: caller(ctx).Name, Reason: reason, Now: s.Journal.Now()}, nil
}

// audienceKey names an audience of the caller's tenant.
func audienceKey(ctx context.Context, name string) learning.Key {
	return learning.Key{Tenant: caller(ctx).Tenant, Name: name}
}

func (s *service) GetLearningOverview(ctx context.Context, req *pb.GetLearningOverviewRequest) (*pb.GetLearningOverviewResponse, error) {
	page, err := pageOf(req)
	if err != nil {
		return nil, err
	}
	notebook := s.Shelf.Notebook
	t, err := notebook.Tenant(ctx, caller(ctx).Tenant)
	if err != nil {
		return nil, err
	}
	res := &pb.GetLearningOverviewResponse{Settings: t.Settings, PersonaVersion: t.Persona().Version, PendingPersonaChanges: int32(len(t.PendingChanges()))}
	names, err := notebook.Audiences(ctx, t.Name, page.After, page.Size+1)
	if err != nil {
		return nil, err
	}
	if len(names) > page.Size {
		names, res.NextPageToken = names[:page.Size], pageToken(req, names[page.Size-1])
	}
	for _, name := range names {
		overview, err := s.overview(ctx, t, audienceKey(ctx, name))
		if err != nil {
			return nil, err
		}
		res.Audiences = append(res.Audiences, overview)
	}
	res.Reviews, _, err = notebook.Reviews(ctx, audienceKey(ctx, ""), "", overviewReviews)
	return res, err
}

func (s *service) overview(ctx context.Context, t *learning.Tenant, key learning.Key) (*pb.AudienceOverview, error) {
	a, uses, err := s.audience(ctx, key)
	if err != nil {
		return nil, err
	}
	counts, err := s.Shelf.Notebook.Counts(ctx, key)
	overview := &pb.AudienceOverview{
		Audience: a.Name, Skills: summaries(a, uses), Baseline: uses.Baseline(), AttemptsToday: a.AttemptsOn(s.Journal.Now()),
		ActiveRuns: counts.Active, Reviewed: counts.Reviewed, SetAside: counts.SetAside,
	}
	if a.Reviewing() {
		overview.InReview = min(int64(len(a.Review.ExperienceIds)), counts.Pending)
	}
	// Those beyond max_pending are as good as dropped: the next claim records it.
	over := max(0, counts.Pending-int64(t.Settings.GetMaxPending()))
	overview.Pending, overview.Dropped = max(0, counts.Pending-over-overview.InReview), counts.Dropped+over
	if next, ok := a.NextReview(t, counts.Backlog); ok {
		overview.NextReviewAt = timestamppb.New(next)
	}
	return overview, err
}

func (s *service) UpdateLearningSettings(ctx context.Context, req *pb.UpdateLearningSettingsRequest) (*pb.UpdateLearningSettingsResponse, error) {
	if req.Settings == nil {
		return nil, invalid("settings is required, with the fields to change")
	}
	ctx, cancel := bounded(ctx)
	defer cancel()
	t, err := s.Shelf.Notebook.Configure(ctx, caller(ctx).Tenant, req.Settings, learning.Act{By: caller(ctx).Name, Now: s.Journal.Now()})
	if err != nil {
		return nil, err
	}
	return &pb.UpdateLearningSettingsResponse{Settings: t.Settings}, nil
}

func (s *service) ListLearningReviews(ctx context.Context, req *pb.ListLearningReviewsRequest) (*pb.ListLearningReviewsResponse, error) {
	page, err := pageOf(req)
	if err == nil && req.Audience != "" {
		err = learning.CheckAudience(req.Audience)
	}
	if err != nil {
		return nil, err
	}
	reviews, next, err := s.Shelf.Notebook.Reviews(ctx, audienceKey(ctx, req.Audience), page.After, page.Size)
	return &pb.ListLearningReviewsResponse{Reviews: reviews, NextPageToken: pageToken(req, next)}, err
}

func (s *service) RequeueExperiences(ctx context.Context, req *pb.RequeueExperiencesRequest) (*pb.RequeueExperiencesResponse, error) {
	if err := learning.CheckAudience(req.Audience); err != nil {
		return nil, err
	}
	ctx, cancel := bounded(ctx)
	defer cancel()
	var record *pb.AudienceRecord
	_, err := s.Shelf.Notebook.Update(ctx, audienceKey(ctx, req.Audience), func(_ *learning.Tenant, a *learning.Audience) (learning.Records, error) {
		record = a.Requeue()
		return learning.Records{Audience: record}, nil
	})
	return &pb.RequeueExperiencesResponse{ExperienceIds: record.GetRequeued()}, err
}
