package chat

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model/wire"
)

// calls puts tool calls together from their pieces. Neither an index nor an id can be relied on to tell calls apart:
// Gemini sends no index, Ollama has given every call index 0, and ids can be missing or the same throughout.
type calls []*partialCall

type partialCall struct {
	index     *int
	id, name  string
	arguments strings.Builder
	extra     string
}

// add takes the pieces of one chunk and returns their size. whole says that each is a complete call.
func (cs *calls) add(pieces []callDelta, whole bool) (size int) {
	for i := 0; i < len(pieces) && len(*cs) <= wire.MaxCalls; i++ {
		d := &pieces[i]
		c := cs.find(d)
		listed := i > 0 && d.index == nil && d.name != ""
		if c == nil || whole || listed || c.precedes(d) {
			c = &partialCall{index: d.index}
			*cs = append(*cs, c)
		}
		if name := d.name; name != c.name { // some servers repeat it in every piece
			c.name += name
			size += len(name)
		}
		if c.id == "" {
			c.id = d.id
			size += len(c.id)
		}
		if c.arguments.String() == "{}" && d.opens() {
			c.arguments.Reset() // it stood in for what follows
		}
		c.arguments.Write(d.arguments)
		c.extra = cmp.Or(d.extra, c.extra)
		size += len(d.arguments) + len(d.extra)
	}
	return size
}

// find returns the latest call that d could continue, or nil.
func (cs calls) find(d *callDelta) *partialCall {
	for _, c := range slices.Backward(cs) {
		if d.index != nil && c.index != nil && *c.index == *d.index || d.index == nil && d.id != "" && c.id == d.id {
			return c
		}
	}
	if len(cs) > 0 && (d.index == nil || cs[len(cs)-1].index == nil) {
		return cs[len(cs)-1]
	}
	return nil
}

// precedes says whether d, though it seems to continue c, starts another call.
func (c *partialCall) precedes(d *callDelta) bool {
	switch {
	case d.name == "" || c.name == "":
		return false
	case d.id != "" && c.id != "" && d.id != c.id:
		return true
	case d.name != c.name:
		restOfName := d.index != nil && d.id == "" && c.arguments.Len() == 0
		return !restOfName
	}
	return (d.index == nil || d.opens()) && c.complete()
}

func (d *callDelta) opens() bool { return bytes.HasPrefix(d.arguments, []byte("{")) }

func (c *partialCall) complete() bool {
	text := c.arguments.String()
	return strings.HasSuffix(strings.TrimSpace(text), "}") && wire.Object([]byte(text)) != nil
}

// unfinished says whether the last call's arguments could still be coming.
func (cs calls) unfinished() bool { return len(cs) > 0 && !cs[len(cs)-1].complete() }

func (cs calls) finished() []*pb.ToolCall {
	var out []*pb.ToolCall
	for _, c := range cs {
		call := &pb.ToolCall{ModelId: c.id, Tool: c.name, Arguments: c.arguments.String()}
		if c.extra != "" {
			call.Extra = []byte(c.extra)
		}
		out = append(out, call)
	}
	return out
}
