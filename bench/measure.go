//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	wl "github.com/roundtable/roundtable/bench/workload"
)

const (
	warmUp = 1500 * time.Millisecond
	// maxRuns ends a case early, whatever its duration.
	maxRuns = 200_000
)

var web = &http.Client{Timeout: 5 * time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 8192}}

// figures is what one case measured. All is divided over the whole case, with the last runs' tail, so counts are exact.
type figures struct {
	perSecond, p50, cpu, peakMB float64
	// harness is the CPU that the stub and the driver took for a run, from the same cores.
	harness float64
	// promptKB and replyKB are the mean sizes of a model call.
	promptKB, replyKB float64
}

func (f figures) String() string {
	return fmt.Sprintf("%.0f runs/s, p50 %.1f ms, %.2f CPU-ms a run and %.2f for the stub and driver, %.0f MB; a call is %.1f KB out and %.1f KB back",
		f.perSecond, f.p50, f.cpu, f.harness, f.peakMB, f.promptKB, f.replyKB)
}

// sitting is what one contender did from one empty start.
type sitting struct {
	byLoad         map[load]figures
	storeKB, busKB float64
}

// onRig starts the stub and a contender from empty storage, and stops them when do returns.
func onRig(ctx context.Context, c contender, do func(*rig, runner) error) (err error) {
	stub, r := &rig{}, &rig{}
	for _, each := range []*rig{stub, r} {
		if each.dir, err = os.MkdirTemp("", "roundtable-bench-"); err != nil {
			return err
		}
		defer each.close()
	}
	defer web.CloseIdleConnections()
	err = errors.Join(stub.start([]string{"GOGC=1600"}, program("stub")), stub.await(ctx, http.MethodGet, "http://"+wl.StubAddr+"/reset", "", 300))
	r.harness = append(stub.pids(), os.Getpid())
	if err == nil && c.postgres {
		err = r.startPostgres()
	}
	if err != nil {
		return err
	}
	one, err := c.start(ctx, r)
	if err != nil {
		return err
	}
	return do(r, one)
}

func measure(ctx context.Context, c contender, r *rig, one runner, loads []load) (s sitting, err error) {
	var runs atomic.Int64
	counted := func(ctx context.Context, id string) error { runs.Add(1); return one(ctx, id) }
	empty, _, err := r.stored(ctx)
	if r.postgres == nil {
		empty = 0 // what is there at the start is mostly a log that the end folds in
	}
	s.byLoad = map[load]figures{}
	for i := 0; i < len(loads) && err == nil; i++ {
		s.byLoad[loads[i]], err = measureLoad(ctx, c, r, counted, loads[i])
	}
	if err != nil {
		return s, err
	}
	r.stopPrograms()
	store, bus, err := r.stored(ctx)
	s.storeKB, s.busKB = float64(store-empty)/1000/float64(runs.Load()), float64(bus)/1000/float64(runs.Load())
	return s, err
}

func measureLoad(ctx context.Context, c contender, r *rig, one runner, l load) (f figures, err error) {
	if _, err = resetStub(l.delay); err == nil {
		_, err = drive(ctx, one, min(l.atOnce, 16), warmUp, maxRuns)
	}
	if _, resetErr := resetStub(l.delay); err != nil || resetErr != nil {
		return f, errors.Join(err, resetErr)
	}
	pids := withChildren(r.pids())
	cpuBefore, harnessBefore, started := cpuMillis(pids), cpuMillis(r.harness), time.Now()
	stopSampling := samplePeak(func() float64 { return residentMB(withChildren(r.pids())) })
	latencies, err := drive(ctx, one, l.atOnce, *duration, maxRuns)
	elapsed := time.Since(started)
	if f.peakMB = stopSampling(); err != nil {
		return f, err
	}
	n := len(latencies)
	f.perSecond, f.p50 = float64(n)/elapsed.Seconds(), latencies[n/2].Seconds()*1000
	f.cpu, f.harness = (cpuMillis(withChildren(r.pids()))-cpuBefore)/float64(n), (cpuMillis(r.harness)-harnessBefore)/float64(n)

	counts, err := resetStub(0)
	tasks, asks := shape.Seats*n, shape.Seats*(shape.Turns-1)*n
	want := map[string]int{"plan": n, "ask": asks, "deliver": tasks, "review": tasks, "cross_review": n, "final": n}
	calls := float64(3*n + asks + 2*tasks)
	if c.ours || c.name == floor13 {
		want["report_review"], calls = n, calls+float64(n)
	}
	f.promptKB, f.replyKB = float64(counts["bytes_in"])/1000/calls, float64(counts["bytes_out"])/1000/calls
	delete(counts, "bytes_in")
	delete(counts, "bytes_out")
	if err == nil && !maps.Equal(counts, want) {
		err = fmt.Errorf("%d runs made the calls %v", n, counts)
	}
	return f, err
}

// resetStub sets the model's delay, and returns its counts since the last reset.
func resetStub(delay time.Duration) (counts map[string]int, err error) {
	res, err := web.Get("http://" + wl.StubAddr + "/reset?latency=" + delay.String())
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	return counts, json.UnmarshalRead(res.Body, &counts)
}

// drive is a closed loop: it keeps atOnce runs going for a time or a count, and returns their latencies, sorted.
func drive(ctx context.Context, one runner, atOnce int, d time.Duration, most int) (latencies []time.Duration, err error) {
	var mu sync.Mutex
	var started atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	begin := time.Now()
	for range atOnce {
		group.Go(func() error {
			for n := started.Add(1); n <= int64(most) && time.Since(begin) < d; n = started.Add(1) {
				at := time.Now()
				if err := one(ctx, fmt.Sprintf("%x-%d", begin.UnixMicro(), n)); err != nil {
					return err
				}
				mu.Lock()
				latencies = append(latencies, time.Since(at))
				mu.Unlock()
			}
			return nil
		})
	}
	err = group.Wait()
	slices.Sort(latencies)
	return latencies, err
}

// samplePeak reads a figure every second, and once more at the end.
func samplePeak(read func() float64) (stop func() float64) {
	done, peak := make(chan struct{}), make(chan float64)
	go func() {
		for highest := 0.0; ; {
			select {
			case <-done:
				peak <- max(highest, read())
				return
			case <-time.After(time.Second):
				highest = max(highest, read())
			}
		}
	}()
	return func() float64 { close(done); return <-peak }
}
