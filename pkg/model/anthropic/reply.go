package anthropic

import (
	"cmp"
	"errors"
	"fmt"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/go-json-experiment/json"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model/wire"
)

// blockOverhead is what a block counts for against the reply's size, even if it is empty.
const blockOverhead = 16

// reply gathers the events of one answer. The SDK's own accumulator is of no use here: it turns arguments that are
// not valid JSON into {}, which would then be run.
type reply struct {
	wire.Answer
	prefix string
	blocks []*block
	// uncached is the input tokens as the API counts them, without those of the cache.
	uncached int64
	stop     sdk.StopReason
	why      string
}

// block is one block of content. start is how it began, and the other fields are what has come since.
type block struct {
	start sdk.ContentBlockStartEventContentBlockUnion
	// body is the thinking, or a call's arguments.
	body, signature []byte
	textBytes       int
}

// blockDelta is read in place of the SDK's event, which takes five times as long for each token.
type blockDelta struct {
	Index int `json:"index"`
	Delta struct {
		Text        string `json:"text"`
		Thinking    string `json:"thinking"`
		PartialJSON string `json:"partial_json"`
		Signature   string `json:"signature"`
	} `json:"delta"`
}

// take ignores the events, blocks and deltas that it does not know, as the API asks of clients.
func (r *reply) take(kind string, data []byte) error {
	switch kind {
	case "error":
		return wire.Reported(data)
	case "message_start":
		return with(data, r.startMessage)
	case "message_delta":
		return with(data, r.extendMessage)
	case "content_block_start":
		return with(data, r.startBlock)
	case "content_block_delta":
		return with(data, r.extendBlock)
	}
	return nil
}

func with[T any](data []byte, take func(*T) error) error {
	event := new(T)
	if err := json.Unmarshal(data, event, wire.Lenient); err != nil {
		return errors.Join(wire.ErrBrokenOff, err)
	}
	return take(event)
}

func (r *reply) startMessage(event *sdk.MessageStartEvent) error {
	u := &event.Message.Usage
	r.count(u.InputTokens, u.CacheReadInputTokens, u.CacheCreationInputTokens)
	return nil
}

func (r *reply) extendMessage(event *sdk.MessageDeltaEvent) error {
	u := &event.Usage
	r.count(u.InputTokens, u.CacheReadInputTokens, u.CacheCreationInputTokens)
	r.Counts.Output = u.OutputTokens
	r.stop, r.why = cmp.Or(event.Delta.StopReason, r.stop), cmp.Or(event.Delta.StopDetails.Explanation, r.why)
	return nil
}

func (r *reply) startBlock(event *sdk.ContentBlockStartEvent) error {
	if event.Index != int64(len(r.blocks)) {
		return fmt.Errorf("%w: block %d is out of order", wire.ErrBrokenOff, event.Index)
	}
	s := &event.ContentBlock
	b := &block{start: *s}
	r.blocks = append(r.blocks, b)
	return cmp.Or(r.Grow(blockOverhead+len(s.ID)+len(s.Name)+len(s.Data)+len(s.JSON.Input.Raw())), r.extend(b, s.Text, s.Thinking, s.Signature))
}

func (r *reply) extendBlock(event *blockDelta) error {
	if event.Index < 0 || event.Index >= len(r.blocks) {
		return fmt.Errorf("%w: block %d never began", wire.ErrBrokenOff, event.Index)
	}
	d := &event.Delta
	return r.extend(r.blocks[event.Index], d.Text, d.Thinking+d.PartialJSON, d.Signature)
}

// count takes totals, which are zero where an event leaves them out.
func (r *reply) count(uncached, read, written int64) {
	c := &r.Counts
	r.uncached, c.CacheRead, c.CacheWrite = cmp.Or(uncached, r.uncached), cmp.Or(read, c.CacheRead), cmp.Or(written, c.CacheWrite)
	c.Input = r.uncached + c.CacheRead + c.CacheWrite
}

func (r *reply) extend(b *block, text, body, signature string) error {
	b.body, b.signature, b.textBytes = append(b.body, body...), append(b.signature, signature...), b.textBytes+len(text)
	return cmp.Or(r.Grow(len(body)+len(signature)), r.Say(text))
}

// finish judges an answer whose last event has come.
func (r *reply) finish() error {
	switch r.stop {
	case "":
		return wire.ErrBrokenOff
	case sdk.StopReasonRefusal:
		return fmt.Errorf("%w: %s", wire.ErrDeclined, cmp.Or(r.why, "no reason was given"))
	case sdk.StopReasonMaxTokens, sdk.StopReasonModelContextWindowExceeded:
		r.Cut = true
	}
	layout := wire.Layout{Prefix: r.prefix}
	for _, b := range r.blocks {
		var part wire.Part
		switch b.start.Type {
		case "text":
			part.Bytes = b.textBytes
		case "tool_use":
			if len(b.body) == 0 { // the input came whole, or is empty
				b.body = []byte(b.start.JSON.Input.Raw())
			}
			part.IsCall, r.Calls = true, append(r.Calls, &pb.ToolCall{ModelId: b.start.ID, Tool: b.start.Name, Arguments: string(b.body)})
		case "thinking":
			part.Opaque, _ = json.Marshal(map[string]string{"type": "thinking", "thinking": string(b.body), "signature": string(b.signature)},
				wire.Lenient, json.Deterministic(true)) // strings alone
		case "redacted_thinking":
			part.Opaque = []byte(b.start.RawJSON())
		default:
			continue
		}
		layout.Parts = append(layout.Parts, part)
	}
	r.Reasoning = layout.Encode()
	return nil
}
