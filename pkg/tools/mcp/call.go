package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// progress is how far one call got. It travels in the call's context, and the link fills it in.
type progress struct {
	// sent is set before the first byte can leave.
	sent atomic.Bool
	// status is that of the HTTP answer to the call itself, or zero.
	status atomic.Int32
}

type progressKey struct{}

// progressOf returns the progress of the call that ctx belongs to, or one that nobody reads.
func progressOf(ctx context.Context) *progress {
	if p, ok := ctx.Value(progressKey{}).(*progress); ok {
		return p
	}
	return new(progress)
}

type permitKey struct{}

// WithPermit returns a context under which each try of a call first asks may, once its session is ready and nothing
// is left to wait for. If may says no, that try is not sent.
func WithPermit(ctx context.Context, may func(context.Context) bool) context.Context {
	return context.WithValue(ctx, permitKey{}, may)
}

// Connect makes sure that the server answers now, and replaces a session that is dead. Call it before recording the
// start of a write. Its errors wrap ErrNotSent.
func (t *Tool) Connect(ctx context.Context) error {
	s, err := t.pool.acquireLive(ctx, t.target, false)
	if err == nil {
		t.pool.release(s)
	}
	return err
}

// serverTries is how often, a second apart, a server that is away is tried.
const serverTries = 5

// UntilSent gives a server that is restarting time to come back. It repeats only what fails with ErrNotSent.
func UntilSent(ctx context.Context, send func() error) error {
	for try := 1; ; try++ {
		err := send()
		if !errors.Is(err, ErrNotSent) || try == serverTries {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(time.Second):
		}
	}
}

// Call runs the tool with arguments from Validate, until ctx ends, and returns its result as text.
//
// An error is a *ToolError if the call definitely failed, and wraps ErrNotSent if it never reached the tool. After any
// other, the outcome is unknown. If the connection breaks, a read or an idempotent tool is tried once more on a new
// one, and so is a call of which nothing had left. No other is ever sent twice.
//
// A result of more than maxBytes is a *ToolError for a read. For a write it is replaced by a note, with no error.
func (t *Tool) Call(ctx context.Context, canonical string, maxBytes int64) (text string, err error) {
	read := t.Risk == pb.Risk_RISK_R0
	got := new(progress)
	text, broken, err := t.attempt(ctx, canonical, got)
	if broken && (read || t.Idempotent || !got.sent.Load()) {
		first := err
		if t.Idempotent {
			_ = UntilSent(ctx, func() error { return t.Connect(ctx) }) // if it stays away, the try below says so
		}
		text, _, err = t.attempt(ctx, canonical, new(progress))
		if err != nil && !read && !errors.Is(first, ErrNotSent) {
			// However the second try failed, the first may have worked.
			err = &failure{text: shorten(first.Error() + "; and on a second try: " + err.Error())}
		}
	}
	if err != nil || int64(len(text)) <= maxBytes {
		return text, err
	}
	size := fmt.Sprintf("%d bytes, over the limit of %s (limits.max_reply_bytes)", len(text), humanize.IBytes(uint64(maxBytes)))
	if read {
		return "", &ToolError{Message: "the result has " + size + "; ask for less"}
	}
	return "The call succeeded. Its result is left out: it has " + size + ".", nil
}

// attempt sends the call once. broken says that the session failed, so that a new one might do better.
func (t *Tool) attempt(ctx context.Context, canonical string, got *progress) (text string, broken bool, err error) {
	s, err := t.pool.acquireLive(ctx, t.target, true)
	if err != nil {
		return "", false, err
	}
	defer t.pool.release(s)
	if may, ok := ctx.Value(permitKey{}).(func(context.Context) bool); ok && !may(ctx) {
		return "", false, s.failure("was not called, as the run may have moved on", ErrNotSent)
	}
	s.calls.Add(1)
	defer s.calls.Add(-1)

	callCtx, cancel := context.WithCancel(context.WithValue(ctx, progressKey{}, got))
	defer cancel()
	defer context.AfterFunc(t.pool.ctx, cancel)()
	res, err := s.conn.CallTool(callCtx, &sdk.CallToolParams{Name: t.listed.name, Arguments: json.RawMessage(canonical)})
	if err == nil {
		text, err = s.outcome(res)
		return text, false, err
	}
	if e := answer(err); e != nil {
		return "", false, s.toolError(strings.TrimSpace(fmt.Sprintf("%s (error %d) %s", e.Message, e.Code, e.Data)))
	}
	status := int(got.status.Load())
	// The protocol has 404 for a session that the server has forgotten. Many servers say 400.
	forgotten := (status == http.StatusNotFound || status == http.StatusBadRequest) && s.conn.ID() != ""
	if status/100 == 4 && status != http.StatusRequestTimeout && !forgotten {
		return "", false, s.toolError(fmt.Sprintf("the server refused the call with status %d: %v", status, err))
	}
	if broken = callCtx.Err() == nil; broken {
		t.pool.retire(s)
	} else if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		s.inDoubt.Store(true)
	}
	if forgotten || !got.sent.Load() {
		return "", broken, s.failure("did not get the call: "+s.explain(err), ErrNotSent, ctx.Err())
	}
	return "", broken, s.failure("gave no answer: "+s.explain(err), ctx.Err())
}

func (s *session) toolError(text string) *ToolError {
	return &ToolError{Message: shorten(s.secrets.clean(text))}
}
