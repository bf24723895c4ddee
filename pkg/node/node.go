// Package node puts a process together: the store, the bus, and whichever of the services it runs. One process or
// twenty, the services are the same and meet only on the bus.
package node

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"connectrpc.com/connect/v2"

	"github.com/roundtable/roundtable/pkg/agent"
	"github.com/roundtable/roundtable/pkg/bus"
	"github.com/roundtable/roundtable/pkg/documents"
	"github.com/roundtable/roundtable/pkg/eventstore"
	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/pkg/learning/tables"
	"github.com/roundtable/roundtable/pkg/notebook"
	"github.com/roundtable/roundtable/pkg/projection"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/team"
	"github.com/roundtable/roundtable/pkg/tools"
	"github.com/roundtable/roundtable/pkg/tools/mcp"
	"github.com/roundtable/roundtable/pkg/worker"
	"github.com/roundtable/roundtable/services/api"
	"github.com/roundtable/roundtable/services/dispatcher"
	"github.com/roundtable/roundtable/services/finalizer"
	"github.com/roundtable/roundtable/services/learner"
	"github.com/roundtable/roundtable/services/qualitygate"
	"github.com/roundtable/roundtable/services/reviewer"
	"github.com/roundtable/roundtable/services/seatworker"
	"github.com/roundtable/roundtable/services/sweeper"
)

// Services lists what a node can run.
var Services = []string{"api", "dispatcher", "seatworker", "qualitygate", "reviewer", "finalizer", "learner", "sweeper"}

const (
	defaultSweepInterval = 10 * time.Second
	// privateSweepInterval is short because nothing else tells a private node of what other processes decide.
	privateSweepInterval = 500 * time.Millisecond
	pruneInterval        = time.Hour
)

// Limits bounds what a tenant may ask for.
type Limits = api.Limits

// DefaultLimits applies unless the operator says otherwise.
var DefaultLimits = api.DefaultLimits

// Config says what a node runs, and on what.
type Config struct {
	// DataDir holds the search cache and the admin token, and the store and the bus where those are embedded.
	DataDir string
	// DatabaseURL names a PostgreSQL database. If empty, the store is SQLite in DataDir.
	DatabaseURL string
	// Bus.Dir is set by Start.
	Bus bus.Config
	// Private is for a command that is its own server. Its bus is in memory, it shares only the store, and it drives
	// only the runs that it starts, answers or resumes.
	Private bool
	// Services is a subset of the package's Services; all of them if nil.
	Services []string

	Teams []*team.Team
	// DefaultTeam names the team that a run gets if it names none.
	DefaultTeam string
	// Token is the operator's. If empty, it is the one in DataDir, which the first start writes.
	Token string
	// Limits is DefaultLimits if zero.
	Limits Limits
	// UnpackedBytes bounds what one document may unpack to: documents.DefaultUnpackedBytes if zero.
	UnpackedBytes int64

	// SweepInterval is the time between sweeps, and between the learner's looks for reviews that are due: 10 s if zero.
	SweepInterval time.Duration
	// Drain is how long model calls and reads in flight may go on once the node is stopping.
	Drain time.Duration
	// Now is the rules' clock: the real one if nil.
	Now func() time.Time
}

// Node is a running process's share of Roundtable.
type Node struct {
	// API is nil unless the node runs that service. Token is the operator's secret for it.
	API   *connect.Server
	Token string
	// Journal is the node's way to the store and the bus.
	Journal *journal.Journal

	config   Config
	shelf    tools.Shelf
	locks    *runLocks
	sweepNow chan struct{}
	// running ends when the node begins to stop.
	running  context.Context
	stop     context.CancelFunc
	services sync.WaitGroup
	closers  []func()
}

// Start opens the store and the bus, and starts the services. ctx bounds the start alone.
func Start(ctx context.Context, config Config) (_ *Node, err error) {
	if config.Services == nil {
		config.Services = Services
	}
	for _, name := range config.Services {
		if !slices.Contains(Services, name) {
			return nil, fmt.Errorf("there is no service %q; the services are %s", name, strings.Join(Services, ", "))
		}
	}
	n := &Node{config: config, sweepNow: make(chan struct{}, 1)}
	n.running, n.stop = context.WithCancel(context.Background())
	defer func() {
		if err != nil {
			n.Close()
		}
	}()
	if err := n.open(ctx); err != nil {
		return nil, err
	}
	return n, n.startServices()
}

func (n *Node) open(ctx context.Context) (err error) {
	config := n.config
	if err := os.MkdirAll(config.DataDir, 0o700); err != nil {
		return fmt.Errorf("cannot make the data folder: %w; choose another with --data", err)
	}
	if config.Bus.URL == "" && !config.Private {
		release, err := holdDataDir(ctx, config.DataDir)
		if err != nil {
			return err
		}
		n.closers, config.Bus.Dir = append(n.closers, release), filepath.Join(config.DataDir, "bus")
	}
	var store *eventstore.Store
	if config.DatabaseURL != "" {
		if store, err = eventstore.OpenPostgres(ctx, config.DatabaseURL, projection.Schema, tables.Schema); err != nil {
			return fmt.Errorf("cannot use PostgreSQL: %w; check --database-url, and that the server is running", err)
		}
	} else if store, err = eventstore.OpenSQLite(ctx, filepath.Join(config.DataDir, "roundtable.db"), projection.Schema, tables.Schema); err != nil {
		return err
	}
	n.closers = append(n.closers, store.Close)
	n.locks = newRunLocks(config)
	n.closers = append(n.closers, n.locks.release)

	b, err := bus.Open(ctx, config.Bus)
	if err != nil {
		return err
	}
	n.closers = append(n.closers, b.Close)
	library, err := documents.OpenLibrary(filepath.Join(config.DataDir, "cache"), store, documents.WithUnpackedBytes(config.UnpackedBytes))
	if err != nil {
		return err
	}
	n.shelf = tools.Shelf{Store: store, Library: library, MCP: mcp.NewPool()}
	n.closers = append(n.closers, func() { library.Close(); n.shelf.MCP.Close() })
	if n.Journal, err = journal.New(store, b); err != nil {
		return err
	}
	n.closers = append(n.closers, n.Journal.Close)
	if n.Journal.Drives = n.locks.claim; config.Now != nil {
		n.Journal.Now = config.Now
	}
	if n.shelf.Notebook, err = notebook.Open(n.Journal); err != nil {
		return err
	}
	n.closers = append(n.closers, n.shelf.Notebook.Close)
	return nil
}

func (n *Node) runs(service string) bool { return slices.Contains(n.config.Services, service) }

func (n *Node) startServices() (err error) {
	config, library := n.config, n.shelf.Library
	frozen, models := worker.NewTeams(n.shelf.Store), agent.New(n.Journal.Bus())
	for name, service := range map[run.Service]worker.Service{
		run.Dispatcher:  dispatcher.Service{Agent: models, Shelf: n.shelf},
		run.SeatWorker:  seatworker.Service{Agent: models, Shelf: n.shelf},
		run.QualityGate: qualitygate.Service{},
		run.Reviewer:    reviewer.Service{Agent: models, Library: library},
		run.Finalizer:   finalizer.Service{Agent: models, Library: library},
	} {
		if n.runs(string(name)) {
			w := &worker.Worker{Name: name, Service: service, Journal: n.Journal, Teams: frozen, Drain: config.Drain}
			n.services.Go(func() { w.Run(n.running) })
		}
	}
	if n.runs("sweeper") {
		s := &sweeper.Service{Journal: n.Journal, Interval: cmp.Or(config.SweepInterval, defaultSweepInterval), Drives: n.locks.drives, Now: n.sweepNow}
		if config.Private {
			s.Interval = privateSweepInterval
		}
		n.services.Go(func() { s.Run(n.running) })
	}
	// A private node lasts for one command, which is too short for a review.
	if n.runs("learner") && !config.Private {
		l := &learner.Service{Journal: n.Journal, Notebook: n.shelf.Notebook, Teams: frozen, Agent: models, Interval: cmp.Or(config.SweepInterval, defaultSweepInterval)}
		n.services.Go(func() { l.Run(n.running) })
	}
	if !config.Private {
		n.services.Go(n.keepPruning)
	}
	if !n.runs("api") {
		return nil
	}
	if n.Token = config.Token; n.Token == "" {
		if n.Token, err = adminToken(config.DataDir); err != nil {
			return err
		}
	}
	n.API, err = api.New(n.running, api.Config{
		Journal: n.Journal, Shelf: n.shelf, Frozen: frozen, Teams: config.Teams, DefaultTeam: config.DefaultTeam,
		OperatorToken: n.Token, Limits: cmp.Or(config.Limits, DefaultLimits), Erased: n.prune,
	})
	return err
}

// prune clears the document caches of what the store no longer has.
func (n *Node) prune(ctx context.Context) error {
	return n.shelf.Library.Prune(ctx, func(ctx context.Context, tenant, digest string) (bool, error) {
		missing, err := n.shelf.Store.MissingBlobs(ctx, tenant, []string{digest})
		return len(missing) == 0, err
	})
}

// keepPruning prunes after any replica's delete, and from time to time in case it missed one.
func (n *Node) keepPruning() {
	erased := make(chan struct{}, 1)
	stop, _ := n.Journal.Bus().OnErased(func() { signal(erased) }) // without it, the timer still comes
	defer stop()
	for {
		if err := n.prune(n.running); err != nil && n.running.Err() == nil {
			slog.Warn("cannot prune the search cache", "error", err)
		}
		select {
		case <-n.running.Done():
			return
		case <-erased:
		case <-time.After(pruneInterval):
		}
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Resume makes a private node drive a run. It reports false if another process is doing so.
func (n *Node) Resume(runID string) bool {
	defer signal(n.sweepNow)
	return n.locks.claim(runID)
}

// Close stops taking steps, gives the calls in flight Config.Drain to finish, waits for writes that have started,
// and closes everything. Unfinished runs go on when a node next runs on the same store.
func (n *Node) Close() {
	n.stop()
	n.services.Wait()
	for _, closer := range slices.Backward(n.closers) {
		closer()
	}
	n.closers = nil
}
