// Package agent makes one model turn, for every service: it fits the prompt to the window, waits its turn at the
// endpoint, rides out outages, counts usage, passes deltas on, and gives a malformed reply its one repair.
package agent

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/roundtable/roundtable/pkg/bus"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/worker"
)

// Missed is a turn that gave no usable reply though the model is there: it timed out, was cut off or was refused.
// Each stage has its own answer to that. The text is ours, and holds none of the reply.
type Missed struct {
	// Why is a short phrase; Detail, if any, is the provider's message.
	Why, Detail string
}

func (m *Missed) Error() string {
	if m.Detail == "" {
		return m.Why
	}
	return m.Why + ": " + m.Detail
}

// Prompt builds a request that takes at most budget tokens, if it can be made that small.
type Prompt func(budget int) *model.Request

// Agent is shared by the services of a process, so that they share each endpoint's limits.
type Agent struct {
	bus *bus.Bus

	mu          sync.Mutex
	connections map[connectionKey]*connection
	endpoints   map[endpointKey]*endpoint
}

// New returns an agent that sends deltas to a bus.
func New(b *bus.Bus) *Agent {
	return &Agent{bus: b, connections: map[connectionKey]*connection{}, endpoints: map[endpointKey]*endpoint{}}
}

// Ask makes one turn with one of the team's models. It fails with *Missed, with *worker.Failure if the model is
// wrongly set up or stays away, with worker.ErrBudget, or with ctx's error.
func (a *Agent) Ask(ctx context.Context, job *worker.Job, modelName string, prompt Prompt) (*pb.ModelReply, error) {
	return a.ask(ctx, job, modelName, prompt, job.Team.Limits.OutageTimeout)
}

// AskOnce is Ask for a reply that the run can do without: it waits out no outage.
func (a *Agent) AskOnce(ctx context.Context, job *worker.Job, modelName string, prompt Prompt) (*pb.ModelReply, error) {
	return a.ask(ctx, job, modelName, prompt, 0)
}

func (a *Agent) ask(ctx context.Context, job *worker.Job, modelName string, prompt Prompt, patience time.Duration) (*pb.ModelReply, error) {
	if err := job.Admit(); err != nil {
		return nil, err
	}
	c, err := a.connect(job.Team, modelName)
	if err != nil {
		return nil, &worker.Failure{Code: run.CodeModelRejected, Message: err.Error()}
	}
	who := caller{
		tenant: job.State.Spec.Tenant, patience: patience, reached: hasAnswered(job, modelName),
		waiting: func(failed *model.Error) {
			job.Log().Warn("waiting for the model", "model", c.model.Model, "error", failed.Message)
		},
	}
	// The prompt is made only once there is a place for it, so that calls in the queue take little memory.
	if err := c.endpoint.queue(ctx, &who); err != nil {
		return nil, err
	}
	defer c.endpoint.vacate(&who)
	first := true
	return fitted(c.model, WithPersona(job.State.Spec.Learning.GetPersona(), prompt), func(req *model.Request, size int) (response model.Response, err error) {
		if first {
			job.ChargeLost(func() *pb.Usage {
				return c.priced(model.Response{Usage: &pb.Usage{InputTokens: int64(size), Estimated: true}})
			})
			first = false
		}
		this := who
		who.began, who.placed = time.Time{}, false
		err = c.endpoint.call(ctx, this, func() error {
			response, err = a.try(ctx, job, c, req)
			return err
		})
		if failed, ok := errors.AsType[*model.Error](err); ok && failed.Fault == model.Overflow {
			job.Log().Warn("the prompt is too long for the model", "tokens", size, "error", failed.Message)
		}
		return response, err
	})
}

// hasAnswered reports whether the run has had a reply from the model's address, perhaps through another process.
func hasAnswered(job *worker.Job, modelName string) bool {
	models := job.Team.Models
	planned := job.State.Spent.Usage.GetOutputTokens() > 0 && models[job.Team.Manager.Model].BaseURL == models[modelName].BaseURL
	return planned || len(job.Thread().Transcript) > 0
}

// try makes one call, within the turn's time, and charges it.
func (a *Agent) try(ctx context.Context, job *worker.Job, c *connection, req *model.Request) (model.Response, error) {
	if err := job.Admit(); err != nil {
		return model.Response{}, err
	}
	runID, task, stage := job.State.ID, "", string(req.Material.Stage)
	if t := job.Task(); t != nil {
		task = t.Key()
	}
	if req.Material.Stage == model.StageWork {
		req.Thread = runID + "/" + task
	}
	first := true
	req.OnText = func(text string) {
		a.bus.SendDelta(runID, &pb.Delta{Task: task, Stage: stage, Text: text, First: first})
		first = false
	}

	ctx, done := traceCall(ctx, &c.model, req)
	started := time.Now()
	response, err := c.complete(ctx, req, job.Team.Limits)
	took := time.Since(started)
	if failed, _ := errors.AsType[*model.Error](err); failed.Passing() {
		took = 0 // an outage spends none of the run's time
	}
	job.Charge(c.priced(response), took)
	done(response, err)
	return response, err
}

func (c *connection) priced(response model.Response) *pb.Usage {
	usage := response.Usage
	if usage != nil {
		usage.Calls, usage.Cost = 1, c.model.Cost(usage.InputTokens, usage.OutputTokens, response.CacheRead, response.CacheWrite)
	}
	return usage
}
