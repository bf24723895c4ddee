package openai

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/openai/openai-go/v3/responses"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model/wire"
)

const (
	// itemOverhead is what an item counts for against the reply's size, even if it is empty.
	itemOverhead = 16
	// commentary marks a remark on the work, which goes back to the model and is no part of the reply's text.
	commentary = responses.ResponseOutputMessagePhaseCommentary
)

// reply gathers the events of one answer. Items come one after another, and each is taken from the event that ends it.
type reply struct {
	wire.Answer
	layout wire.Layout
	// aside says that the open item is commentary.
	aside bool
	// said and grown are the bytes of the open item that have been passed on as text, and counted otherwise.
	said, grown int
	declined    bool
	// unsealed says that some reasoning came without its encrypted form, and so cannot be sent back.
	unsealed bool
}

// event is read in place of the SDK's union of all events, which takes ten times as long for each token.
type event struct {
	Type     string                             `json:"type"`
	Delta    any                                `json:"delta"`
	Item     *responses.ResponseOutputItemUnion `json:"item"`
	Response jsontext.Value                     `json:"response"`
	Error    any                                `json:"error"`
}

// take adds one event, and reports whether it is the last.
func (r *reply) take(data []byte) (last bool, err error) {
	var e event
	if err := json.Unmarshal(data, &e, wire.Lenient); err != nil {
		return true, errors.Join(wire.ErrBrokenOff, err)
	}
	delta, _ := e.Delta.(string)
	switch {
	case e.Type == "error" || wire.IsSet(e.Error):
		return true, wire.Reported(data)
	case e.Type == "response.completed", e.Type == "response.incomplete", e.Type == "response.failed":
		return true, r.finish(e.Type, e.Response)
	case e.Type == "response.output_item.added" && e.Item != nil:
		r.aside = e.Item.Phase == commentary
		return false, nil
	case e.Type == "response.output_item.done" && e.Item != nil:
		return false, r.add(e.Item)
	case e.Type == "response.output_text.delta" && !r.aside:
		r.said += len(delta)
		return false, r.Say(delta)
	}
	r.grown += len(delta)
	return false, r.Grow(len(delta))
}

func (r *reply) add(item *responses.ResponseOutputItemUnion) (err error) {
	defer func() { r.aside, r.said, r.grown = false, 0, 0 }()
	part, size := wire.Part{ID: item.ID}, 0
	switch {
	case item.Type == "reasoning" && item.EncryptedContent == "":
		r.unsealed = true
	case item.Type == "reasoning", r.said == 0 && item.Phase == commentary:
		part = wire.Part{Opaque: []byte(item.RawJSON())}
		size = len(part.Opaque)
	case item.Type == "function_call":
		call := item.AsFunctionCall()
		part.IsCall, r.Calls = true, append(r.Calls, &pb.ToolCall{ModelId: call.CallID, Tool: call.Name, Arguments: call.Arguments})
		size = len(call.CallID) + len(call.Name) + len(call.Arguments)
	case item.Type == "message":
		var text strings.Builder
		for _, content := range item.Content {
			text.WriteString(content.Text)
			r.declined = r.declined || content.Type == "refusal"
		}
		if r.said == 0 { // it came with no deltas
			r.said, err = text.Len(), r.Say(text.String())
		}
		part.Bytes, part.Phase = r.said, string(item.Phase)
	}
	r.layout.Parts = append(r.layout.Parts, part)
	return cmp.Or(err, r.Grow(itemOverhead+max(0, size-r.grown)))
}

func (r *reply) finish(event string, data []byte) error {
	var response responses.Response
	if err := response.UnmarshalJSON(data); err != nil {
		return errors.Join(wire.ErrBrokenOff, err)
	}
	u := &response.Usage
	r.Counts = wire.Counts{
		Input: u.InputTokens, Output: u.OutputTokens, CacheRead: u.InputTokensDetails.CachedTokens, CacheWrite: u.InputTokensDetails.CacheWriteTokens,
	}
	switch reason := response.IncompleteDetails.Reason; {
	case event == "response.failed":
		return wire.Reported(response.Error.RawJSON())
	case reason == "content_filter":
		return wire.ErrFiltered
	case reason == "max_output_tokens", reason == "max_messages":
		r.Cut = true
	case event == "response.incomplete":
		return fmt.Errorf("%w: its reason is %q", wire.ErrBrokenOff, reason)
	}
	// A gateway may send the items with the last event alone.
	for i := len(r.layout.Parts); i < len(response.Output) && !r.Cut; i++ {
		if err := r.add(&response.Output[i]); err != nil {
			return err
		}
	}
	if r.declined {
		return wire.ErrDeclined
	}
	if !r.unsealed {
		r.Reasoning = r.layout.Encode()
	}
	return nil
}
