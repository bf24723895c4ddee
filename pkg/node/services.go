package node

import (
	"fmt"
	"slices"
	"strings"

	"github.com/roundtable/roundtable/pkg/agent"
	"github.com/roundtable/roundtable/pkg/run"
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

// CheckServices refuses a name that is not in Services.
func CheckServices(names []string) error {
	for _, name := range names {
		if !slices.Contains(Services, name) {
			return fmt.Errorf("there is no service %q; the services are %s", name, strings.Join(Services, ", "))
		}
	}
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
		s := &sweeper.Service{Journal: n.Journal, Interval: config.SweepInterval, Drives: n.locks.drives, Now: n.sweepNow}
		if config.Private {
			s.Interval = privateSweepInterval
		}
		n.services.Go(func() { s.Run(n.running) })
	}
	// A private node lasts for one command, which is too short for a review.
	if n.runs("learner") && !config.Private {
		l := &learner.Service{Journal: n.Journal, Notebook: n.shelf.Notebook, Teams: frozen, Agent: models, Interval: config.SweepInterval}
		n.services.Go(func() { l.Run(n.running) })
	}
	if config.Private {
		n.services.Go(n.keepReleasing)
	} else {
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
		OperatorToken: n.Token, Limits: config.Limits, Erased: n.prune,
	})
	return err
}
