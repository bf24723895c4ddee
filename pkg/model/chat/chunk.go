package chat

import (
	"github.com/roundtable/roundtable/pkg/model/wire"
)

// chunk is one event of a stream, or a whole answer that was not streamed. Of its choices, the first counts.
type chunk struct {
	// listed says that it has a list of choices, and chosen that this is not empty.
	listed, chosen bool
	delta          delta
	message        *delta
	finish         string
	usage          counts
	ollama         bool
	failed         bool
	// complains says that it has a message at the top, as older vLLM's errors do.
	complains bool
}

func (c *chunk) read(d *decoder) error {
	return d.object(func(name []byte) (err error) {
		switch string(name) {
		case "choices":
			c.listed, err = d.list(func() error {
				if c.chosen {
					return d.Skip()
				}
				c.chosen = true
				return c.readChoice(d)
			})
		case "usage":
			err = c.usage.read(d)
		case "system_fingerprint":
			var fingerprint []byte
			fingerprint, err = d.anyText()
			c.ollama = string(fingerprint) == "fp_ollama"
		case "error":
			err = d.flag(&c.failed)
		case "message":
			err = d.flag(&c.complains)
		default:
			err = d.Skip()
		}
		return err
	})
}

func (c *chunk) readChoice(d *decoder) error {
	return d.object(func(name []byte) error {
		switch {
		case d.null():
			return d.Skip()
		case string(name) == "delta":
			return c.delta.read(d)
		case string(name) == "message":
			c.message = new(delta)
			return c.message.read(d)
		case string(name) == "finish_reason":
			return d.string(&c.finish)
		case string(name) == "error":
			return d.flag(&c.failed)
		}
		return d.Skip()
	})
}

type counts struct {
	prompt, completion, total, cached, written float64
	// hits is DeepSeek's name for the tokens read from the cache.
	hits float64
}

func (c *counts) read(d *decoder) error {
	return d.object(func(name []byte) error {
		switch string(name) {
		case "prompt_tokens":
			return d.number(&c.prompt)
		case "completion_tokens":
			return d.number(&c.completion)
		case "total_tokens":
			return d.number(&c.total)
		case "prompt_cache_hit_tokens":
			return d.number(&c.hits)
		case "prompt_tokens_details":
			return d.object(func(name []byte) error {
				switch string(name) {
				case "cached_tokens":
					return d.number(&c.cached)
				case "cache_write_tokens":
					return d.number(&c.written)
				}
				return d.Skip()
			})
		}
		return d.Skip()
	})
}

func (c *counts) tokens() wire.Counts {
	whole := func(n float64) int64 { return int64(max(0, min(n, 1<<53))) }
	output := c.completion
	if c.prompt > 0 {
		output = max(output, c.total-c.prompt) // Gemini counts thinking in the total alone
	}
	return wire.Counts{Input: whole(c.prompt), Output: whole(output), CacheRead: whole(max(c.cached, c.hits)), CacheWrite: whole(c.written)}
}

// delta is what a chunk adds to the reply. Its byte slices last until the next chunk is read.
type delta struct {
	content []byte
	refusal string
	calls   []callDelta
	// reasoningContent and reasoning are nil if they were not sent.
	reasoningContent, reasoning []byte
	details                     []map[string]any
	extra                       string
}

func (p *delta) read(d *decoder) error {
	return d.object(func(name []byte) (err error) {
		switch string(name) {
		case "content":
			p.content, err = d.content()
		case "refusal":
			err = d.string(&p.refusal)
		case "tool_calls":
			_, err = d.list(func() error {
				if len(p.calls) > wire.MaxCalls {
					return wire.ErrTooLarge
				}
				p.calls = append(p.calls, callDelta{})
				return p.calls[len(p.calls)-1].read(d)
			})
		case "reasoning_content":
			p.reasoningContent, err = d.content()
		case "reasoning":
			p.reasoning, err = d.content()
		case "reasoning_details":
			err = d.into(&p.details)
		case "extra_content":
			p.extra, err = d.verbatim()
		default:
			err = d.Skip()
		}
		return err
	})
}

type callDelta struct {
	index           *int
	id, name, extra string
	arguments       []byte
}

func (c *callDelta) read(d *decoder) error {
	return d.object(func(name []byte) (err error) {
		switch {
		case d.null():
			err = d.Skip()
		case string(name) == "index":
			c.index = new(int)
			*c.index, err = d.Int()
		case string(name) == "id":
			var id []byte
			id, err = d.anyText()
			c.id = string(id)
		case string(name) == "function":
			err = c.readFunction(d)
		case string(name) == "extra_content":
			c.extra, err = d.verbatim()
		default:
			err = d.Skip()
		}
		return err
	})
}

func (c *callDelta) readFunction(d *decoder) error {
	return d.object(func(name []byte) (err error) {
		switch string(name) {
		case "name":
			err = d.string(&c.name)
		case "arguments":
			c.arguments, err = d.anyText()
		default:
			err = d.Skip()
		}
		return err
	})
}
