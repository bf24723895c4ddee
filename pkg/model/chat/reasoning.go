package chat

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/roundtable/roundtable/pkg/model/wire"
)

// reasoning gathers what a server wants back with the message, under the names that it used.
type reasoning struct {
	// content and plain are nil if the server never sent them. DeepSeek wants even an empty one back.
	content, plain []byte
	details        []*detail
	extra          string
}

// detail is one block of OpenRouter's reasoning_details.
type detail struct {
	members map[string]any
	// key is the member that is streamed in pieces, or empty for a block that comes whole.
	key  string
	text []byte
}

var streamedMember = map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}

// add takes the reasoning of one chunk and returns the size of what it keeps.
func (r *reasoning) add(d *delta) int {
	size := extend(&r.content, d.reasoningContent) + extend(&r.plain, d.reasoning) + len(d.extra)
	if d.extra != "" {
		r.extra = d.extra
	}
	for _, members := range d.details {
		size += r.addDetail(members)
	}
	return size
}

func extend(text *[]byte, piece []byte) int {
	if piece == nil {
		return 0
	}
	if *text == nil {
		*text = []byte{}
	}
	*text = append(*text, piece...)
	return len(piece)
}

// addDetail joins the pieces of a block. Its signature comes last, and holds only for the whole text.
func (r *reasoning) addDetail(members map[string]any) (size int) {
	kind, _ := members["type"].(string)
	key := streamedMember[kind]
	text, _ := members[key].(string)
	if n := len(r.details); n == 0 || !r.details[n-1].continuedBy(key, members) {
		const overhead = 64
		size += overhead
		r.details = append(r.details, &detail{members: map[string]any{}, key: key})
	}
	d := r.details[len(r.details)-1]
	d.text = append(d.text, text...)
	for name, v := range members {
		if old, had := d.members[name]; name != d.key && (!had || !wire.IsSet(old) && wire.IsSet(v)) {
			encoded, _ := json.Marshal(v, wire.Lenient) // it was decoded from JSON
			d.members[name] = v
			size += len(name) + len(encoded)
		}
	}
	return size + len(text)
}

func (d *detail) continuedBy(key string, members map[string]any) bool {
	index, _ := d.members["index"].(float64)
	next, _ := members["index"].(float64)
	signed := wire.IsSet(d.members["signature"]) && wire.IsSet(members[key]) && len(d.text) > 0
	return key != "" && key == d.key && index == next && !signed
}

// encode returns a JSON object of the members to send back, or nil if there are none.
func (r *reasoning) encode() []byte {
	if r.content == nil && r.plain == nil && r.details == nil && r.extra == "" {
		return nil
	}
	members := map[string]any{}
	if r.content != nil {
		members["reasoning_content"] = string(r.content)
	}
	if r.plain != nil {
		members["reasoning"] = string(r.plain)
	}
	if r.extra != "" {
		members["extra_content"] = jsontext.Value(r.extra)
	}
	var blocks []map[string]any
	for _, d := range r.details {
		if d.key != "" {
			d.members[d.key] = string(d.text)
		}
		blocks = append(blocks, d.members)
		members["reasoning_details"] = blocks
	}
	encoded, _ := json.Marshal(members, wire.Lenient, json.Deterministic(true)) // all of it was decoded from JSON
	return encoded
}
