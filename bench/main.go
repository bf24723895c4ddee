//go:build linux

// Bench measures the reference run on Roundtable and on its peers, in alternation, and prints medians and ratios.
// Run it with `make bench`. All its traffic stays on loopback, and it stops by itself.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	wl "github.com/roundtable/roundtable/bench/workload"
)

var (
	only     = flag.String("only", "", "the contenders to measure, separated by commas (default: all that can be set up)")
	rounds   = flag.Int("rounds", 3, "how often each contender is measured, each time from empty storage")
	duration = flag.Duration("d", 4*time.Second, "how long new runs are started in each case")
	caseList = flag.String("cases", "64:0s,256:0s,1:0s,256:200ms", "runs at once, and the model's delay, for each case")
	fill     = flag.Int("fill", 0, "in place of the comparison, measure Roundtable with this many finished runs stored, and as many waiting")
	maxCalls = flag.Int("calls", 20000, "the max_concurrent of Roundtable's model")
	binDir   = flag.String("bin", "../bin", "the folder of the roundtable program and of the benchmark's own")
	chart    = flag.String("chart", "", "an SVG file to draw the runs a second in")
)

var shape = wl.Reference

// load is one case.
type load struct {
	atOnce int
	delay  time.Duration
}

func (l load) String() string {
	if l.delay > 0 {
		return fmt.Sprintf("%d at once, %s model", l.atOnce, l.delay)
	}
	return fmt.Sprintf("%d at once", l.atOnce)
}

func main() {
	log.SetFlags(0)
	flag.Var(&shape, "shape", "the seats of Roundtable's job, and the turns of each; the peers do only the default")
	flag.Parse()
	debug.SetGCPercent(1600) // the driver and the stub share the cores, and should take little of them
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := compare(ctx)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func compare(ctx context.Context) error {
	loads, err := parseCases(*caseList)
	if err != nil {
		return err
	}
	var field []contender
	for _, c := range contenders {
		if *only != "" && !slices.Contains(strings.Split(*only, ","), c.name) {
			continue
		}
		if err := c.available(); err != nil && *only != "" {
			return fmt.Errorf("%s: %w", c.name, err)
		} else if err != nil && !isolated() {
			log.Printf("%s is left out: %v", c.name, err)
		} else if err == nil {
			field = append(field, c)
		}
	}
	if *fill > 0 {
		return measureFull(ctx, field)
	}
	if !isolated() && slices.ContainsFunc(field, func(c contender) bool { return c.callsHome }) {
		return runIsolated()
	}
	if err := raiseLoopback(); err != nil {
		return err
	}
	results := results{}
	for round := range *rounds {
		for _, c := range field {
			var measured sitting
			err := onRig(ctx, c, func(r *rig, one runner) (err error) {
				measured, err = measure(ctx, c, r, one, loads)
				return err
			})
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			results[c.name] = append(results[c.name], measured)
			for _, l := range loads {
				log.Printf("round %d, %s, %s: %s", round+1, c.name, l, measured.byLoad[l])
			}
		}
	}
	results.print(os.Stdout, field, loads)
	if *chart != "" {
		return os.WriteFile(*chart, results.draw(field, loads), 0o644)
	}
	return nil
}

func parseCases(list string) (loads []load, err error) {
	for one := range strings.SplitSeq(list, ",") {
		var l load
		var delay string
		if _, err = fmt.Sscanf(one, "%d:%s", &l.atOnce, &delay); err == nil {
			l.delay, err = time.ParseDuration(delay)
		}
		if err != nil {
			return nil, fmt.Errorf("the case %q is not like 64:200ms", one)
		}
		loads = append(loads, l)
	}
	return loads, nil
}
