package projection

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// Stats sums up a tenant's ended runs for a number of days, the first of which starts at a midnight in UTC.
func (r Reader) Stats(ctx context.Context, tenant string, first time.Time, days int) (*pb.GetStatsResponse, error) {
	from, each, total := first.Unix()/int64(day/time.Second), make([]tally, days), tally{}
	for i := range each {
		each[i] = tally{}
	}
	err := r.Store.Query(ctx, func(row eventstore.Scanner) error {
		var c cell
		var a amounts
		if err := row.Scan(c.fields(&a)...); err != nil {
			return err
		}
		kind := cell{outcome: c.outcome, rejection: c.rejection}
		each[c.day-from].add(kind, 1, a)
		total.add(kind, 1, a)
		return nil
	}, `SELECT `+statsColumns+` FROM stats WHERE tenant = $1 AND day >= $2 AND day < $3`, tenant, from, from+int64(days))
	if err != nil {
		return nil, err
	}
	res := &pb.GetStatsResponse{Total: total.stats("")}
	for i, t := range each {
		res.Days = append(res.Days, t.stats(first.AddDate(0, 0, i).Format(time.DateOnly)))
	}
	return res, nil
}

// stats words a tally that has one cell for each outcome and each reason.
func (t tally) stats(date string) *pb.Stats {
	s, spent := &pb.Stats{Day: date}, int64(0)
	for c, a := range t {
		if c.rejection != "" {
			s.Rejections = append(s.Rejections, &pb.RejectionCount{Code: c.rejection, Deliveries: a[times]})
			continue
		}
		s.Outcomes = append(s.Outcomes, &pb.OutcomeCount{Status: c.status, Quality: c.quality, Runs: a[times]})
		s.Runs, s.ModelCalls, spent = s.Runs+a[times], s.ModelCalls+a[calls], spent+a[cost]
		s.InputTokens, s.OutputTokens = s.InputTokens+a[inputTokens], s.OutputTokens+a[outputTokens]
	}
	s.Cost = float64(spent) / costUnits
	slices.SortFunc(s.Outcomes, func(a, b *pb.OutcomeCount) int {
		return cmp.Or(cmp.Compare(a.Status, b.Status), cmp.Compare(a.Quality, b.Quality))
	})
	slices.SortFunc(s.Rejections, func(a, b *pb.RejectionCount) int {
		return cmp.Or(cmp.Compare(b.Deliveries, a.Deliveries), cmp.Compare(a.Code, b.Code))
	})
	return s
}
