package client

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// Watch yields a run's events after a sequence number, with no gap or repeat, and its deltas, until the run has ended.
// It resumes across dropped connections and restarts as Persist does. An error is the last thing that it yields.
func (c *Client) Watch(ctx context.Context, runID string, after int64, lost func(error)) iter.Seq2[*pb.WatchRunResponse, error] {
	return func(yield func(*pb.WatchRunResponse, error) bool) {
		if !c.reached.Load() {
			if _, err := c.get(ctx, runID); err != nil {
				yield(nil, err)
				return
			}
		}
		for done := false; !done; {
			_, err := Persist(ctx, lost, func() (_ struct{}, err error) {
				opened, from := time.Now(), after
				err = c.watchOnce(ctx, runID, &after, yield)
				// A stream that has done some good earns the server its full patience again.
				if done = err == nil; !done && ctx.Err() == nil && dropped(err) && (after > from || time.Since(opened) > Patience/4) {
					err = nil
				}
				return struct{}{}, err
			})
			if err != nil {
				yield(nil, err)
				return
			}
		}
	}
}

// watchOnce returns nil once the run has ended or the caller has had enough.
func (c *Client) watchOnce(ctx context.Context, runID string, after *int64, yield func(*pb.WatchRunResponse, error) bool) error {
	stream, err := c.WatchRun(ctx, &pb.WatchRunRequest{RunId: runID, AfterSeq: *after})
	if err != nil {
		return err
	}
	defer stream.Close()
	for {
		item, err := stream.Receive()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if *after = max(*after, item.GetEvent().GetSeq()); !yield(item, nil) {
			return nil
		}
	}
}
