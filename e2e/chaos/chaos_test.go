// Package chaos takes runs with writes and approvals, and the reviews that learn from them, through faults on real
// processes, and then checks the promises. CI runs a short version; `make chaos` runs the long one.
package chaos

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/roundtable/roundtable/internal/ports"
	"github.com/roundtable/roundtable/internal/testdb"
	"github.com/roundtable/roundtable/internal/testnats"
	"github.com/roundtable/roundtable/internal/testproc"
)

var (
	runs   = flag.Int("runs", 160, "how many runs the cluster takes; the embedded server takes a quarter")
	faults = flag.Int("faults", 0, "how many faults the cluster goes through; each kind once if fewer")
	seed   = flag.Uint64("seed", 1, "decides the order and the targets of the faults")
)

const (
	ackWait   = time.Second
	natsToken = "bus-secret"
)

var quick = []string{"--ack-wait", ackWait.String(), "--sweep-interval", "1s", "--drain", "2s"}

type fault struct {
	name   string
	inject func()
}

// freeze stops a process for long enough that its steps go to others.
func freeze(p *testproc.Process) {
	p.Pause()
	time.Sleep(2 * ackWait)
	p.Continue()
}

func TestCluster(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 0))
	postgres, databaseURL := testdb.Own(t)
	proxy := newProxy(t, databaseURL)
	buses, busURL := testnats.Cluster(t, 3)
	w := newWorld(t)

	var kinds []fault
	var apis []*testproc.Server
	for _, service := range []string{"api", "dispatcher", "seatworker", "qualitygate", "reviewer", "finalizer", "learner", "sweeper"} {
		var replicas []*testproc.Server
		for range 2 {
			replicas = append(replicas, testproc.Serve(t, w.teamFile(), nil,
				append([]string{"--services", service, "--database-url", proxy.url, "--nats-url", busURL, "--nats-replicas", "3"}, quick...)...))
		}
		if service == "api" {
			apis = replicas
		}
		if service == "learner" { // either may hold the review
			kinds = append(kinds,
				fault{"kill -9 learners", w.duringReview(func() { replicas[1].Kill(); replicas[0].Restart(); replicas[1].Restart() })},
				fault{"SIGSTOP learners", w.duringReview(func() { replicas[0].Pause(); freeze(replicas[1].Process); replicas[0].Continue() })})
			continue
		}
		one := func() *testproc.Process { return replicas[random.IntN(len(replicas))].Process }
		kinds = append(kinds, fault{"kill -9 " + service, func() { one().Restart() }}, fault{"SIGSTOP " + service, func() { freeze(one()) }})
	}
	restartBus := func(revive func(*testnats.Server)) {
		for _, b := range buses {
			b.Kill()
		}
		for _, b := range buses {
			revive(b)
		}
		w.awaitProgress()
	}
	kinds = append(kinds,
		fault{"PostgreSQL crash", w.duringReview(func() {
			postgres.Crash()
			if err := postgres.Resume(); err != nil {
				t.Fatal(err)
			}
		})},
		fault{"lost commit replies", func() { proxy.loseReplies(5) }},
		fault{"NATS restart", func() { restartBus((*testnats.Server).Resume) }},
		fault{"NATS data deleted", func() { restartBus((*testnats.Server).Wipe) }},
		fault{"loss of one NATS node", func() {
			b := buses[random.IntN(len(buses))]
			b.Kill()
			w.awaitProgress()
			b.Resume()
		}},
	)
	w.endure(apis, busURL, *runs, schedule(random, kinds, *faults))
	if proxy.lost.Load() == 0 {
		t.Error("no commit reply was lost")
	}
}

func TestEmbedded(t *testing.T) {
	w := newWorld(t)
	bus := fmt.Sprint("127.0.0.1:", ports.Free())
	server := testproc.Serve(t, w.teamFile(), []string{"ROUNDTABLE_NATS_TOKEN=" + natsToken}, append([]string{"--nats-listen", bus}, quick...)...)
	// A run that makes no progress between kills is failed on purpose after five, so each kill waits for some.
	kill := fault{"kill -9", func() { server.Restart(); w.awaitProgress() }}
	kinds := []fault{kill, kill, {"kill -9 in a review", w.duringReview(kill.inject)}, {"SIGSTOP", func() { freeze(server.Process) }}, {"SIGTERM", func() { server.Stop(); server.Restart() }}, {"bus data deleted", func() {
		server.Kill()
		removeBus(t, server.DataDir)
		server.Restart()
	}}}
	w.endure([]*testproc.Server{server}, "nats://"+natsToken+"@"+bus, *runs/4, schedule(rand.New(rand.NewPCG(*seed, 1)), kinds, *faults/4))
}

// schedule goes through all the kinds in a random order, again and again, until there are enough.
func schedule(random *rand.Rand, kinds []fault, atLeast int) (all []fault) {
	for len(all) < max(atLeast, 1) {
		for _, i := range random.Perm(len(kinds)) {
			all = append(all, kinds[i])
		}
	}
	return all
}

// endure starts an equal share of the runs just before each fault, so that every fault meets work in flight.
func (w *world) endure(apis []*testproc.Server, busURL string, runs int, faults []fault) {
	ctx, stop := context.WithCancel(w.t.Context())
	defer w.background.Wait()
	defer stop()
	w.connect(ctx, apis, busURL)
	for i, f := range faults {
		for w.started.Load() < int64(runs*(i+1)/len(faults)) {
			w.submit(ctx)
		}
		time.Sleep(time.Duration(i%8) * 25 * time.Millisecond) // varies the stage at which the fault meets them
		w.t.Logf("fault %d of %d: %s", i+1, len(faults), f.name)
		f.inject()
	}
	w.check(ctx)
}
