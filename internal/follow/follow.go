// Package follow takes a run to its next rest: its end, or a wait for a person.
package follow

import (
	"context"
	"time"

	"github.com/roundtable/roundtable/pkg/client"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/node"
	"github.com/roundtable/roundtable/pkg/run"
)

// adoptInterval is how often a private node looks whether the process that drives its run has gone.
const adoptInterval = 500 * time.Millisecond

// Follower follows one run.
type Follower struct {
	Client *client.Client
	// Own is the private node behind Client, or nil for a server. It drives the run unless another process does.
	Own *node.Node
	// State is the run as far as it has been followed. It starts as run.New.
	State *run.State
	// See is given each delta, and each event once State has it.
	See func(*pb.WatchRunResponse)
	// Lost, if not nil, is told of each call that the server does not answer.
	Lost func(error)
}

// ToRest returns the run once it has ended or waits for a person. Called again, it waits for the run to move first.
func (f *Follower) ToRest(ctx context.Context) (*pb.Run, error) {
	if f.Own != nil {
		defer f.adopt()()
	}
	get := func() (*pb.Run, error) {
		res, err := f.Client.GetRun(ctx, &pb.GetRunRequest{RunId: f.State.ID})
		return res.GetRun(), err
	}
	var latest *pb.Run
	for item, err := range f.Client.Watch(ctx, f.State.ID, f.State.Seq(), f.Lost) {
		if err != nil {
			return nil, err
		}
		e := item.GetEvent()
		if e == nil {
			f.See(item)
			continue
		}
		next, err := f.State.Replay([]*pb.Event{e})
		if err != nil {
			return nil, err
		}
		f.State = next
		f.See(item)
		// Between two events of one commit a run can seem to wait, so the server has the last word.
		if !f.State.Running() && e.Seq > latest.GetSeq() {
			if latest, err = client.Persist(ctx, f.Lost, get); err != nil {
				return nil, err
			}
		}
		if e.Seq == latest.GetSeq() && latest.Status != pb.RunStatus_RUN_STATUS_RUNNING {
			return latest, nil
		}
	}
	return get()
}

// adopt makes the private node drive the run as soon as no other process does.
func (f *Follower) adopt() (stop func()) {
	stopping, done, runID := make(chan struct{}), make(chan struct{}), f.State.ID
	go func() {
		defer close(done)
		for !f.Own.Resume(runID) {
			select {
			case <-stopping:
				return
			case <-time.After(adoptInterval):
			}
		}
	}()
	return func() { close(stopping); <-done }
}
