package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/roundtable/roundtable/internal/follow"
	"github.com/roundtable/roundtable/internal/terminal"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// heartbeat is the longest silence in a call, for hosts that keep a call alive by its progress.
const heartbeat = 10 * time.Second

// call is one call of a tool. It sends progress if the caller asked for that.
type call struct {
	ctx   context.Context
	req   *mcp.CallToolRequest
	began time.Time

	mu   sync.Mutex
	sent int
	// silence is nil if no progress is wanted, and once the call has ended.
	silence *time.Timer
}

func begin(ctx context.Context, req *mcp.CallToolRequest) *call {
	c := &call{ctx: ctx, req: req, began: time.Now()}
	c.mu.Lock()
	defer c.mu.Unlock()
	if req.Params.GetProgressToken() != nil {
		c.silence = time.AfterFunc(heartbeat, func() { c.say("waiting") })
	}
	return c
}

// say sends a line. Nobody knows how many steps a run will take, so the progress counts lines and has no total.
func (c *call) say(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.silence == nil || c.ctx.Err() != nil {
		return
	}
	c.sent++
	c.silence.Reset(heartbeat)
	// This fails only if the caller has gone, which ends the call too.
	_ = c.req.Session.NotifyProgress(c.ctx, &mcp.ProgressNotificationParams{
		ProgressToken: c.req.Params.GetProgressToken(), Progress: float64(c.sent), Message: text,
	})
}

func (c *call) end() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.silence != nil {
		c.silence.Stop()
		c.silence = nil
	}
}

// waiting says how a call waits for its run.
type waiting struct {
	// limit counts from the start of the call.
	limit *seconds
	// known is the last event that is no news to the caller.
	known int64
	// throughApprovals waits on while a person has a decision to make.
	throughApprovals bool
}

// await returns a run once it rests or the time is up. Neither that nor a call that is given up stops the run.
func (s *server) await(ctx context.Context, c *call, runID string, w waiting) (*runResult, error) {
	limited, cancel := context.WithDeadline(ctx, c.began.Add(w.limit.duration()))
	defer cancel()
	f := follow.Follower{Client: s.Client, Own: s.Own, State: run.New(runID), See: func(item *pb.WatchRunResponse) {
		if e := item.GetEvent(); e.GetSeq() > w.known {
			if text := terminal.Narrate(e); text != "" {
				c.say(cmp.Or(e.Task, "run") + ": " + text)
			}
		}
	}}
	r, err := f.ToRest(limited)
	for w.throughApprovals && r.GetStatus() == pb.RunStatus_RUN_STATUS_WAITING_APPROVAL {
		r, err = f.ToRest(limited)
	}
	// Whether the time is up or the watch broke, the caller is best served by the run as it stands.
	if err != nil {
		r, err = s.run(ctx, runID)
	}
	if err != nil {
		return nil, fmt.Errorf("%s. The run is %s: call get_run for it later", s.Explain(err), runID)
	}
	return s.result(r), nil
}

func (s *server) run(ctx context.Context, id string) (*pb.Run, error) {
	res, err := s.Client.GetRun(ctx, &pb.GetRunRequest{RunId: id})
	return res.GetRun(), err
}
