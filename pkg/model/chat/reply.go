package chat

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/roundtable/roundtable/pkg/model/wire"
)

// reply gathers the chunks of one answer.
type reply struct {
	wire.Answer
	calls     calls
	reasoning reasoning
	answered  bool
	finish    string
	// ollama says that the server gave Ollama's fingerprint.
	ollama bool
	// done says that reading stopped at the last event, and unread that this was before the end of the body.
	done, unread bool
}

// take adds one event, which it reads into c.
func (r *reply) take(data []byte, d *decoder, c *chunk) error {
	if len(data) == 0 {
		return nil
	}
	if data[0] == '[' { // Gemini wraps an error in a list
		return wire.Reported(bytes.Clone(data))
	}
	if err := d.decode(data, c); errors.Is(err, wire.ErrTooLarge) {
		return wire.ErrTooLarge
	} else if err != nil && wire.Object(data) != nil {
		return fmt.Errorf("%w: %w", wire.ErrForeign, err)
	} else if err != nil {
		return errors.Join(wire.ErrBrokenOff, err)
	}
	if c.usage != (counts{}) {
		r.Counts = c.usage.tokens()
	}
	r.ollama = r.ollama || c.ollama
	if c.failed || !c.listed && c.complains {
		return wire.Reported(bytes.Clone(data))
	}
	if !c.chosen {
		return nil
	}
	if c.finish != "" && !r.Cut {
		r.finish = strings.ToLower(c.finish)
		r.Cut = r.finish == "length" || r.finish == "model_length" || r.finish == "max_tokens"
	}
	// A stream may end by repeating the whole message, which then adds nothing.
	if c.message != nil && r.Empty() {
		return r.add(c.message, true)
	}
	return r.add(&c.delta, false)
}

func (r *reply) add(d *delta, whole bool) error {
	r.answered = true
	if err := r.Grow(r.reasoning.add(d) + r.calls.add(d.calls, whole)); err != nil {
		return err
	}
	if len(r.calls) > wire.MaxCalls {
		return wire.ErrTooLarge
	}
	return r.Say(string(d.content) + d.refusal)
}

// end judges an answer that has no more chunks. closed says that it ended as the format has it, with [DONE] or as a
// whole document, which stands in for a finish reason unless a call is half written.
func (r *reply) end(closed bool) error {
	switch r.finish {
	case "":
		if !closed || !r.answered || r.done && r.calls.unfinished() {
			return wire.ErrBrokenOff
		}
	case "content_filter":
		return wire.ErrFiltered
	case "error", "abort", "insufficient_system_resource":
		return fmt.Errorf("%w: its finish reason is %q", wire.ErrBrokenOff, r.finish)
	}
	r.Calls, r.Reasoning = r.calls.finished(), r.reasoning.encode()
	return nil
}
