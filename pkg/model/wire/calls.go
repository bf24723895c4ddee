package wire

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model"
)

// MaxCalls bounds the tool calls of one reply.
const MaxCalls = 1024

// Lenient turns bytes that are not UTF-8 into U+FFFD, and spares the check for repeated names.
var Lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Clean replaces what is not UTF-8 and drops NUL, both of which stores refuse in text.
func Clean(s string) string {
	if s = strings.ReplaceAll(s, "\x00", ""); utf8.ValidString(s) { // which is far quicker
		return s
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}

// whole gives each call arguments and an id of its own, and leaves out those that hold nothing.
func whole(calls []*pb.ToolCall) []*pb.ToolCall {
	out := calls[:0]
	for _, c := range calls {
		c.ModelId, c.Tool, c.Arguments = Clean(c.ModelId), Clean(c.Tool), Clean(c.Arguments)
		if blank := strings.TrimSpace(c.Arguments); blank == "" || blank == "null" {
			if c.Tool == "" {
				continue
			}
			c.Arguments = "{}"
		}
		if c.ModelId == "" || slices.ContainsFunc(out, func(o *pb.ToolCall) bool { return o.ModelId == c.ModelId }) {
			c.ModelId = rand.Text()[:9] // Mistral's templates take nine letters and digits, and nothing else
		}
		out = append(out, c)
	}
	return out
}

// CallID is the id by which the model knows a call.
func CallID(c *pb.ToolCall) string { return cmp.Or(c.ModelId, c.Id) }

// Recall returns an earlier call as it goes back to the model. Servers refuse the whole request unless its arguments
// are a JSON object, so anything else is wrapped, which still shows the model what it wrote.
func Recall(c *pb.ToolCall) (id, name, arguments string) {
	switch arguments = c.Arguments; {
	case strings.TrimSpace(arguments) == "":
		arguments = "{}"
	case Object([]byte(arguments)) == nil:
		quoted, _ := jsontext.AppendQuote(nil, arguments) // the error only says that bytes were replaced
		arguments = `{"invalid_json":` + string(quoted) + "}"
	}
	return CallID(c), cmp.Or(c.Tool, "unnamed"), arguments
}

// Content returns a message's text, or a stand-in if it is blank, which some servers refuse.
func Content(m model.Message) string {
	text, standIn := m.Text, "(no text)"
	if m.Reply != nil {
		text, standIn = m.Reply.Text, "(no reply)"
	} else if m.Call != nil {
		standIn = "(no data)"
	}
	if strings.TrimSpace(text) == "" {
		return standIn
	}
	return text
}

// Object returns data if it is one JSON object, and nil if not.
func Object(data []byte) jsontext.Value {
	if v := jsontext.Value(data); v.Kind() == '{' && v.IsValid(Lenient) {
		return v
	}
	return nil
}

// IsSet reports whether a decoded JSON value is other than null, "" or false.
func IsSet(v any) bool { return v != nil && v != "" && v != false }
