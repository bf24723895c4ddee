//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	wl "github.com/roundtable/roundtable/bench/workload"
	"github.com/roundtable/roundtable/pkg/client"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

const (
	// idleTime covers two sweeps.
	idleTime = 20 * time.Second
	// idleSpells is how often it is measured. PostgreSQL vacuums for a while after the fill.
	idleSpells = 6
	// readSamples is how often each read is timed.
	readSamples = 100
)

// measureFull measures Roundtable on an empty store, then on one with many finished runs, and then with many waiting.
func measureFull(ctx context.Context, field []contender) error {
	for _, c := range field {
		if !c.ours {
			continue
		}
		err := onRig(ctx, c, func(r *rig, one runner) error {
			return errors.Join(measureFinished(ctx, c, r, one), measureWaiting(ctx, c, r))
		})
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	return nil
}

func measureFinished(ctx context.Context, c contender, r *rig, one runner) error {
	busy := load{atOnce: 256}
	empty, err := medianLoad(ctx, c, r, one, busy)
	if err != nil {
		return err
	}
	early, err := r.api.ListRuns(ctx, &pb.ListRunsRequest{PageSize: readSamples})
	if err == nil {
		_, err = drive(ctx, one, busy.atOnce, time.Hour, *fill)
	}
	if err != nil {
		return err
	}
	full, err := medianLoad(ctx, c, r, one, busy)
	fmt.Printf("%s, empty: %s\n%s, %d finished: %s\n", c.title, empty, c.title, *fill, full)
	for name, read := range reads(r.api) {
		next := 0
		latencies, readErr := drive(ctx, func(ctx context.Context, _ string) error {
			next++
			return read(ctx, early.Runs[next%len(early.Runs)].Id)
		}, 1, time.Minute, readSamples)
		if err = errors.Join(err, readErr); readErr == nil {
			fmt.Printf("  %s: p50 %s, slowest %s\n", name, latencies[len(latencies)/2], latencies[len(latencies)-1])
		}
	}
	return err
}

// medianLoad measures a case once a round, and returns the round of median speed.
func medianLoad(ctx context.Context, c contender, r *rig, one runner, l load) (f figures, err error) {
	all := make([]figures, *rounds)
	for i := range all {
		if all[i], err = measureLoad(ctx, c, r, one, l); err != nil {
			return f, err
		}
	}
	slices.SortFunc(all, func(a, b figures) int { return cmp.Compare(a.perSecond, b.perSecond) })
	return all[len(all)/2], nil
}

func reads(api *client.Client) map[string]runner {
	return map[string]runner{
		"get": func(ctx context.Context, id string) error {
			_, err := api.GetRun(ctx, &pb.GetRunRequest{RunId: id})
			return err
		},
		"list": func(ctx context.Context, _ string) error {
			_, err := api.ListRuns(ctx, &pb.ListRunsRequest{})
			return err
		},
		"inbox": func(ctx context.Context, _ string) error {
			_, err := api.ListApprovals(ctx, &pb.ListApprovalsRequest{})
			return err
		},
		"watch, to the end of the log": func(ctx context.Context, id string) error {
			stream, err := api.WatchRun(ctx, &pb.WatchRunRequest{RunId: id})
			for err == nil {
				_, err = stream.Receive()
			}
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		},
	}
}

func measureWaiting(ctx context.Context, c contender, r *rig) error {
	_, err := drive(ctx, func(ctx context.Context, _ string) error {
		res, err := r.api.SubmitRun(ctx, &pb.SubmitRunRequest{Request: wl.Vague, Wait: true})
		if err == nil && res.Run.Status != pb.RunStatus_RUN_STATUS_WAITING_INPUT {
			err = fmt.Errorf("run %s is %s", res.Run.Id, res.Run.Status)
		}
		return err
	}, 256, time.Hour, *fill)
	if err != nil {
		return err
	}
	time.Sleep(idleTime / 4) // for the last commits and collections
	own := r.pids()[:len(r.programs)]
	for range idleSpells {
		all, server := cpuMillis(withChildren(r.pids())), cpuMillis(own)
		time.Sleep(idleTime)
		share := func(millis float64) float64 { return millis / idleTime.Seconds() / 10 }
		fmt.Printf("%s, %d waiting: %.1f%% of a core while idle, of which Roundtable itself %.1f%%\n", c.title, *fill,
			share(cpuMillis(withChildren(r.pids()))-all), share(cpuMillis(own)-server))
	}
	return nil
}
