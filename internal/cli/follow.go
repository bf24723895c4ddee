package cli

import (
	"context"
	"errors"
	"io"
	"slices"

	"connectrpc.com/connect/v2"

	"github.com/roundtable/roundtable/internal/follow"
	"github.com/roundtable/roundtable/internal/terminal"
	"github.com/roundtable/roundtable/pkg/client"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// follower takes one run to its next rest.
type follower struct {
	*app
	*session
	follow.Follower
	// known is the last event that is no news to the user.
	known int64
	// away is true from when the server stops answering until it answers again.
	away bool
}

// follow shows a run until it ends, or waits for someone who is not at this terminal, and then shows the outcome.
// With no server, it drives the run meanwhile, unless another process does.
func (a *app) follow(ctx context.Context, s *session, runID string, known int64, o *outcome) error {
	f := &follower{app: a, session: s, known: known}
	f.Follower = follow.Follower{Client: s.Client, Own: s.own, State: run.New(runID), See: f.see, Lost: f.lost}
	r, err := f.ToRest(ctx)
	for prompter := a.prompter(o); err == nil && r.EndedAt == nil && prompter != nil; r, err = f.ToRest(ctx) {
		a.progress.Hide()
		if !f.consult(ctx, prompter, r) {
			a.err.Say("")
			return a.conclude(r, o)
		}
	}
	a.progress.Leave()
	if err == nil {
		return a.conclude(r, o)
	}
	resume := a.command("runs resume", runID+o.carried())
	switch {
	case ctx.Err() == nil:
		a.err.Fail(a.explain(err) + "\nTo pick the run up again:\n  " + resume)
		return exitError{code: exitFailed}
	case s.own == nil:
		a.err.Say("Interrupted. The run goes on at the server. To follow it again, or to end it:\n  %s\n  %s", resume, a.command("runs cancel", runID))
	default:
		a.err.Say("Interrupted. The work so far is saved. To go on:\n  %s", resume)
	}
	return exitError{code: exitInterrupted}
}

func (a *app) prompter(o *outcome) *terminal.Prompter {
	if a.input == nil && !o.noInput {
		a.input = terminal.NewPrompter(a.err)
	}
	return a.input
}

func (f *follower) see(item *pb.WatchRunResponse) {
	f.away = false
	if e := item.GetEvent(); e != nil {
		f.progress.Show(f.State, e, e.Seq > f.known)
	} else {
		f.progress.Draft(item.GetDelta())
	}
}

func (f *follower) lost(error) {
	if !f.away {
		f.progress.Note("the server does not answer; trying again for " + client.Patience.String())
	}
	f.away = true
}

// consult asks the person at the terminal until the run moves, by their word or by someone else's. It reports false
// if the run is left waiting.
func (f *follower) consult(ctx context.Context, prompter *terminal.Prompter, r *pb.Run) bool {
	asking, moved := context.WithCancel(ctx)
	defer moved()
	go func() {
		for item, err := range f.Watch(asking, r.Id, r.Seq, nil) {
			if err == nil && item.GetEvent() != nil {
				moved()
			}
		}
	}()
	for {
		err := f.askOnce(ctx, asking, prompter, r)
		switch code := connect.CodeOf(err); {
		case err == nil:
			f.err.Say("")
			return true
		case ctx.Err() == nil && asking.Err() != nil, code == connect.CodeFailedPrecondition && f.hasMoved(ctx, r):
			f.err.Say("The run has moved on without this answer.\n")
			return true
		case code == connect.CodeInvalidArgument, code == connect.CodeResourceExhausted:
			f.err.Fail(f.explain(err) + "\n")
		case errors.Is(err, io.EOF), ctx.Err() != nil:
			return false
		default:
			f.err.Fail(f.explain(err))
			return false
		}
	}
}

func (f *follower) hasMoved(ctx context.Context, r *pb.Run) bool {
	now, _ := f.run(ctx, r.Id)
	return now.GetSeq() > r.Seq
}

// askOnce prompts for as long as asking lasts. What the person then says is sent under ctx.
func (f *follower) askOnce(ctx, asking context.Context, prompter *terminal.Prompter, r *pb.Run) error {
	if len(r.Approvals) == 0 {
		answer, err := prompter.Answer(asking, r)
		if err == nil {
			_, err = f.AnswerRun(ctx, answer)
		}
		return err
	}
	batch := slices.DeleteFunc(slices.Clone(r.Approvals), func(a *pb.Approval) bool { return a.Batch != r.Approvals[0].Batch })
	decision, err := prompter.Decide(asking, batch)
	if err == nil {
		_, err = f.DecideApproval(ctx, decision)
	}
	return err
}

func (s *session) run(ctx context.Context, id string) (*pb.Run, error) {
	res, err := s.GetRun(ctx, &pb.GetRunRequest{RunId: id})
	return res.GetRun(), err
}
