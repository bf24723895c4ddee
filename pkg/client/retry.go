package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/cenkalti/backoff/v7"
	"google.golang.org/protobuf/proto"
)

// Patience is how long a client goes on calling a server that does not answer.
const Patience = 2 * time.Minute

// Persist makes a call that is safe to repeat until the server answers it, for at most Patience. lost, if not nil, is
// told of each failed try.
func Persist[T any](ctx context.Context, lost func(error), call func() (T, error)) (T, error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 50*time.Millisecond, 2*time.Second
	var last error
	result, _ := backoff.Retry(ctx, func() (result T, _ error) {
		if result, last = call(); last != nil && (ctx.Err() != nil || !dropped(last)) {
			return result, backoff.Permanent(last)
		} else if last != nil && lost != nil {
			lost(last)
		}
		return result, last
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(Patience))
	if last != nil && ctx.Err() != nil && !errors.Is(last, ctx.Err()) { // it ended during a pause
		return result, fmt.Errorf("%w, after %w", ctx.Err(), last)
	}
	return result, last
}

// dropped tells a server that is away, or a connection that broke, from a server that has said no.
func dropped(err error) bool {
	refusal, ok := errors.AsType[*connect.Error](err)
	if ok && refusal.IsRemote() {
		return refusal.Code() == connect.CodeUnavailable
	}
	return !errors.Is(err, proto.Error) // a message that cannot be encoded
}

// repeat makes a call that is safe to repeat. It waits only for a server that has answered before.
func repeat[Req, Res any](ctx context.Context, c *Client, method func(context.Context, Req) (Res, error), req Req) (res Res, err error) {
	if c.reached.Load() {
		res, err = Persist(ctx, nil, func() (Res, error) { return method(ctx, req) })
	} else {
		res, err = method(ctx, req)
	}
	if err != nil && ctx.Err() == nil && dropped(err) {
		err = fmt.Errorf("cannot reach %s: %w; check the address, and that `roundtable serve` is running there", c.server, err)
	}
	return res, err
}
