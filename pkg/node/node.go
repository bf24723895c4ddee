// Package node puts a process together: the store, the bus, and whichever of the services it runs. One process or
// twenty, the services are the same and meet only on the bus.
package node

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"connectrpc.com/connect/v2"

	"github.com/roundtable/roundtable/pkg/bus"
	"github.com/roundtable/roundtable/pkg/documents"
	"github.com/roundtable/roundtable/pkg/eventstore"
	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/pkg/learning/tables"
	"github.com/roundtable/roundtable/pkg/notebook"
	"github.com/roundtable/roundtable/pkg/projection"
	"github.com/roundtable/roundtable/pkg/team"
	"github.com/roundtable/roundtable/pkg/tools"
	"github.com/roundtable/roundtable/pkg/tools/mcp"
	"github.com/roundtable/roundtable/services/api"
)

// DefaultSweepInterval applies unless the operator says otherwise.
const DefaultSweepInterval = 10 * time.Second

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
	// Parsing bounds the reading of one document. A field that is zero is that of documents.DefaultLimits.
	Parsing documents.Limits

	// SweepInterval is the time between sweeps, and between the learner's looks for reviews that are due.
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

	config Config
	shelf  tools.Shelf
	locks  *runLocks
	// A signal on sweepNow asks for a sweep, and one on rested for the release of the runs that have ended.
	sweepNow, rested chan struct{}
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
	if err := CheckServices(config.Services); err != nil {
		return nil, err
	}
	config.Limits, config.SweepInterval = cmp.Or(config.Limits, DefaultLimits), cmp.Or(config.SweepInterval, DefaultSweepInterval)
	n := &Node{config: config, sweepNow: make(chan struct{}, 1), rested: make(chan struct{}, 1)}
	n.running, n.stop = context.WithCancel(context.Background())
	defer func() {
		if err != nil {
			n.Close()
		}
	}()
	if err := n.open(ctx); err != nil {
		return nil, config.Redact(err)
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
	n.closers = append(n.closers, func() { n.locks.release(n.locks.list()...) })

	b, err := bus.Open(ctx, config.Bus)
	if err != nil {
		return err
	}
	n.closers = append(n.closers, b.Close)
	library, err := documents.OpenLibrary(filepath.Join(config.DataDir, "cache"), store, documents.WithLimits(config.Parsing))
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

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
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
