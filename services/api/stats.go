package api

import (
	"cmp"
	"context"
	"time"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

const (
	defaultStatsDays = 30
	maxStatsDays     = 366
)

func (s *service) GetStats(ctx context.Context, req *pb.GetStatsRequest) (*pb.GetStatsResponse, error) {
	last, err := time.Parse(time.DateOnly, cmp.Or(req.LastDay, s.Journal.Now().UTC().Format(time.DateOnly)))
	if err != nil {
		return nil, invalid("last_day is not a date such as 2026-03-01")
	}
	first := last.AddDate(0, 0, 1-defaultStatsDays)
	if req.FirstDay != "" {
		if first, err = time.Parse(time.DateOnly, req.FirstDay); err != nil {
			return nil, invalid("first_day is not a date such as 2026-03-01")
		}
	}
	switch days := int(last.Sub(first)/(24*time.Hour)) + 1; {
	case days < 1:
		return nil, invalid("first_day is after last_day")
	case days > maxStatsDays:
		return nil, invalid("a range has at most %d days", maxStatsDays)
	default:
		return s.Journal.Projections().Stats(ctx, caller(ctx).Tenant, first, days)
	}
}
