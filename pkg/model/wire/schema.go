package wire

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/roundtable/roundtable/pkg/model"
)

type object = map[string]any

// ToolCache keeps what was made of the latest tool of each name. It is safe for concurrent use.
type ToolCache struct {
	byName sync.Map
}

type cachedTool struct {
	model.Tool
	made []byte
}

// Of returns what build makes of a tool.
func (c *ToolCache) Of(tool model.Tool, build func(model.Tool) ([]byte, error)) ([]byte, error) {
	found, _ := c.byName.Load(tool.Name)
	if known, ok := found.(*cachedTool); ok && known.Description == tool.Description && bytes.Equal(known.Schema, tool.Schema) {
		return known.made, nil
	}
	made, err := build(tool)
	if err == nil {
		c.byName.Store(tool.Name, &cachedTool{tool, made})
	}
	return made, err
}

// Schema returns a tool's schema in a form that providers take; one that they refuse would fail every call that
// offers the tool. The result may allow more than the original, which is still what arguments are checked against.
func (s *Server) Schema(tool model.Tool) []byte {
	schema, _ := s.schemas.Of(tool, func(t model.Tool) ([]byte, error) { return portable(t.Schema), nil })
	return schema
}

// portable returns a schema that needs no change as it is, since models write members in the order of the schema.
func portable(given []byte) []byte {
	var root object
	if json.Unmarshal(given, &root, Lenient) != nil || root == nil {
		given, root = nil, object{}
	}
	before := canonical(root)
	flatten(root)
	modernize(root)
	if after := canonical(root); given == nil || !bytes.Equal(before, after) {
		return after
	}
	return given
}

func canonical(v any) []byte {
	encoded, _ := json.Marshal(v, Lenient, json.Deterministic(true)) // it was decoded from JSON
	return encoded
}

// flatten makes the root a plain object, as Anthropic and OpenAI demand. The properties of its alternatives join its
// own, and the alternatives themselves move to the description.
func flatten(root object) {
	properties := members(root["properties"])
	if target := follow(root, root); root["$ref"] != nil {
		properties = members(target["properties"])
		root["required"] = target["required"]
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		branches, ok := root[keyword].([]any)
		for _, branch := range branches {
			for name, property := range members(follow(root, members(branch))["properties"]) {
				if other, taken := properties[name]; taken && !bytes.Equal(canonical(other), canonical(property)) {
					property = object{"anyOf": []any{other, property}}
				}
				properties[name] = property
			}
		}
		if description, _ := root["description"].(string); ok {
			root["description"] = strings.TrimSpace(description + "\nThe arguments must also fit " + string(canonical(object{keyword: branches})))
		}
	}
	for _, keyword := range []string{"$schema", "$id", "$ref", "allOf", "anyOf", "oneOf", "not", "enum", "const"} {
		delete(root, keyword)
	}
	root["type"], root["properties"] = "object", properties
}

// members returns a copy of v if it is an object, and an empty one if not.
func members(v any) object {
	given, _ := v.(object)
	copied := make(object, len(given))
	maps.Copy(copied, given)
	return copied
}

// follow returns the part of root that s refers to, or s if it has no reference.
func follow(root, s object) object {
	ref, ok := s["$ref"].(string)
	if !ok {
		return s
	}
	for token := range jsontext.Pointer(strings.TrimPrefix(ref, "#")).Tokens() {
		root, _ = root[token].(object)
	}
	return root
}

// modernize rewrites the forms of drafts 3 to 7 that draft 2020-12 forbids, and gives each array the items that
// OpenAI demands.
func modernize(v any) {
	if list, ok := v.([]any); ok {
		for _, each := range list {
			modernize(each)
		}
	}
	s, ok := v.(object)
	if !ok {
		return
	}
	if _, ok := s["required"].([]any); !ok {
		delete(s, "required")
	}
	for exclusive, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if s[exclusive] == true && s[bound] != nil {
			s[exclusive] = s[bound]
			delete(s, bound)
		} else if _, ok := s[exclusive].(bool); ok {
			delete(s, exclusive)
		}
	}
	if tuple, ok := s["items"].([]any); ok {
		s["prefixItems"], s["items"] = tuple, nil
	}
	if types, _ := s["type"].([]any); s["items"] == nil && (s["type"] == "array" || s["prefixItems"] != nil || slices.Contains(types, "array")) {
		s["items"] = object{}
	}
	for _, keyword := range []string{"items", "prefixItems", "additionalProperties", "allOf", "anyOf", "oneOf", "not", "if", "then", "else"} {
		modernize(s[keyword])
	}
	for _, keyword := range []string{"properties", "patternProperties", "$defs", "definitions"} {
		for _, each := range members(s[keyword]) {
			modernize(each)
		}
	}
}
