package consumer

import (
	"context"
	"maps"
	"slices"
	"time"

	"connectrpc.com/connect/v2"
	lru "github.com/hashicorp/golang-lru/v2"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

const (
	// maxEnded is how many ended runs are remembered, to drop their repeats.
	maxEnded = 100_000
	// clockSlack allows for the server's clock, and for events that were on their way.
	clockSlack = time.Minute
	pageSize   = 500
)

// progress holds the last sequence number passed on for each run.
type progress struct {
	open  map[string]int64
	ended *lru.Cache[string, int64]
	// since is when the consumer began. Runs that ended before are none of its concern.
	since time.Time
}

func newProgress() *progress {
	ended, _ := lru.New[string, int64](maxEnded) // fails only for a size below one
	return &progress{open: map[string]int64{}, ended: ended, since: time.Now()}
}

func (p *progress) of(runID string) int64 {
	if seq, ok := p.ended.Get(runID); ok {
		return seq
	}
	return p.open[runID]
}

func (p *progress) note(e *pb.Event) {
	if e.GetRunCompleted() != nil || e.GetRunFailed() != nil || e.GetRunCancelled() != nil || p.ended.Contains(e.RunId) {
		delete(p.open, e.RunId)
		p.ended.Add(e.RunId, e.Seq)
	} else {
		p.open[e.RunId] = e.Seq
	}
}

// catchUp passes on the rest of a run's log from the API.
func (c *Consumer) catchUp(ctx context.Context, runID string) error {
	for {
		page, err := c.API.ListEvents(ctx, &pb.ListEventsRequest{RunId: runID, AfterSeq: c.progress.of(runID), PageSize: pageSize})
		if connect.CodeOf(err) == connect.CodeNotFound { // deleted since
			delete(c.progress.open, runID)
			return nil
		}
		for _, e := range page.GetEvents() {
			if err == nil {
				err = c.pass(ctx, e)
			}
		}
		if err != nil || page.NextPageToken == "" {
			return err
		}
	}
}

// catchUpAll catches up with the runs that are open here, and with those begun after the time given.
func (c *Consumer) catchUpAll(ctx context.Context, after time.Time) error {
	behind := maps.Clone(c.progress.open)
	req := &pb.ListRunsRequest{PageSize: pageSize, CreatedAfter: timestamppb.New(after.Add(-clockSlack))}
	for more := true; more; {
		page, err := c.API.ListRuns(ctx, req)
		if err != nil {
			return err
		}
		req.PageToken, more = page.NextPageToken, page.NextPageToken != ""
		for _, run := range page.Runs {
			if !c.progress.ended.Contains(run.Id) && (run.EndedAt == nil || run.EndedAt.AsTime().After(c.progress.since)) {
				behind[run.Id] = 0
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(behind)) {
		if err := c.catchUp(ctx, id); err != nil {
			return err
		}
	}
	return nil
}
