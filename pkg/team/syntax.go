package team

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 4 << 20

// parseYAML returns the root of the file's one document. Its errors never quote the file, which may hold a secret.
func parseYAML(filename string, data []byte) (*yaml.Node, error) {
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s: a team file has at most %d MiB", filename, maxFileBytes>>20)
	}
	data, _, err := transform.Bytes(encodings.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; save it as UTF-8", filename, err)
	}
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	lines := strings.Split(string(data), "\n")
	for i, line := range lines {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return nil, fmt.Errorf("%s:%d: the text is not UTF-8; save the file as UTF-8", filename, i+1)
		}
	}
	var documents []yaml.Node
	if err := yaml.Load(data, &documents, yaml.WithAllDocuments()); err != nil {
		return nil, syntaxError(filename, lines, err)
	}
	var root *yaml.Node
	for i := range documents {
		n := &documents[i]
		if n.Kind == yaml.DocumentNode && len(n.Content) > 0 {
			n = n.Content[0]
		}
		switch {
		case n.ShortTag() == "!!null":
		case root != nil:
			return nil, fmt.Errorf("%s:%d: a second document starts here; give each team its own file", filename, n.Line)
		default:
			root = n
		}
	}
	if root == nil {
		return nil, fmt.Errorf("%s: the file is empty; a team needs models and seats", filename)
	}
	return root, nil
}

// syntaxError places the library's error, and adds the remedy for the commonest slips.
func syntaxError(filename string, lines []string, err error) error {
	e, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return fmt.Errorf("%s: %w", filename, err)
	}
	if e.Mark.Line < 1 {
		return fmt.Errorf("%s: %s", filename, e.Message)
	}
	number := min(e.Mark.Line, len(lines))
	line, text := lines[number-1], e.Message
	if e.ContextMark.Line > 0 && e.ContextMark.Line != e.Mark.Line {
		text += fmt.Sprintf(" (%s from line %d)", e.ContextMsg, e.ContextMark.Line)
	}
	switch indent := line[:len(line)-len(strings.TrimLeftFunc(line, unicode.IsSpace))]; {
	case strings.Contains(indent, "\t"):
		text = "the line is indented with a tab; YAML needs spaces"
	case strings.Contains(line, "${"):
		text += `; inside { } or [ ], put "${NAME}" in quotes`
	case strings.Contains(line, "*"):
		text += `; put a value that starts with * in quotes`
	case strings.Count(line, ": ") > 1:
		text += `; put a value that holds ": " in quotes`
	case strings.Contains(e.Message, "expected key"), strings.Contains(e.Message, "expected '-' indicator"):
		text += "; check the indentation of this line"
	}
	return fmt.Errorf("%s:%d: %s", filename, number, text)
}
