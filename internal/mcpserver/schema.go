package mcpserver

import (
	"cmp"
	"fmt"
	"reflect"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The default wait is under the minute after which the official clients give a call up.
const (
	defaultWait seconds = 45
	maxWait     seconds = 3600
)

// seconds is how long a call waits for its run. The schema holds no default, with which the SDK panics on arguments
// that are null.
type seconds int

func (s *seconds) duration() time.Duration {
	return time.Duration(*cmp.Or(s, new(defaultWait))) * time.Second
}

var waitSchema = &jsonschema.Schema{
	Type: "integer", Minimum: new(0.0), Maximum: new(float64(maxWait)),
	Description: fmt.Sprintf("How long to wait for the run before returning it as it stands: %d if left out. It goes on either way.", defaultWait),
}

func schemaOf[T any]() *jsonschema.Schema {
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[seconds](): waitSchema}})
	if err != nil {
		panic(err)
	}
	withoutNull(schema)
	return schema
}

// withoutNull gives each value one type, since several model providers refuse a list of types in a tool's schema.
func withoutNull(s *jsonschema.Schema) {
	if len(s.Types) == 2 && s.Types[0] == "null" {
		s.Type, s.Types = s.Types[1], nil
	}
	if s.Items != nil {
		withoutNull(s.Items)
	}
	for _, property := range s.Properties {
		withoutNull(property)
	}
}

var (
	reads = &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
	// A team has whatever tools its operator gave it, and its policy may let a write run unasked.
	setsTheTeamToWork = &mcp.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(true)}
)
