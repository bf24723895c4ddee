package agent

import (
	"context"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/team"
	"github.com/roundtable/roundtable/pkg/worker"
)

// AskAlone is Ask for a caller that has no run: nothing is recorded, no budget applies and no delta is sent, so the
// Agent needs no bus. usage is never nil, and counts failed tries too.
func (a *Agent) AskAlone(ctx context.Context, t *team.Team, modelName string, prompt Prompt) (reply *pb.ModelReply, usage *pb.Usage, err error) {
	return a.askFor(ctx, team.DefaultTenant, t, modelName, prompt)
}

func (a *Agent) askFor(ctx context.Context, tenant string, t *team.Team, modelName string, prompt Prompt) (reply *pb.ModelReply, usage *pb.Usage, err error) {
	usage = &pb.Usage{}
	c, err := a.connect(t, modelName)
	if err != nil {
		return nil, usage, &worker.Failure{Code: run.CodeModelRejected, Message: err.Error()}
	}
	who := caller{tenant: tenant, patience: t.Limits.OutageTimeout, waiting: func(*model.Error) {}}
	reply, err = fitted(c.model, prompt, func(req *model.Request, _ int) (response model.Response, err error) {
		err = c.endpoint.call(ctx, who, func() error {
			response, err = c.complete(ctx, req, t.Limits)
			usage = run.AddUsage(usage, c.priced(response))
			return err
		})
		return response, err
	})
	return reply, usage, err
}

// Manager is a team's manager at work for a tenant outside any run.
type Manager struct {
	Agent  *Agent
	Team   *team.Team
	Tenant string
	// Persona is added to its instructions.
	Persona string
	// Usage counts its calls so far.
	Usage *pb.Usage
}

// Invalid is a reply that did not validate, after its repair if the team allows one.
type Invalid struct{ Faults error }

func (i *Invalid) Error() string { return i.Faults.Error() }
func (i *Invalid) Unwrap() error { return i.Faults }

// SubmitAlone is Submit for such a manager. check returns a submission's faults, worded for the model. It fails with
// *Invalid, or as Ask does.
func SubmitAlone[T any](ctx context.Context, m *Manager, form Form[T], prompt Prompt, check func(*T) error) error {
	for refused := (*pb.ReplyRefused)(nil); ; {
		reply, usage, err := m.Agent.askFor(ctx, m.Tenant, m.Team, m.Team.Manager.Model, WithPersona(m.Persona, form.offer(prompt, refused)))
		if m.Usage = run.AddUsage(m.Usage, usage); err != nil {
			return err
		}
		submitted, faults := form.Read(reply)
		if faults == nil {
			faults = check(submitted)
		}
		switch {
		case faults == nil:
			return nil
		case refused != nil || !m.Team.SchemaRepair:
			return &Invalid{faults}
		}
		refused = &pb.ReplyRefused{Reply: reply, Errors: faults.Error()}
	}
}
