package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/internal/words"
)

// encode returns a value as JSON that is safe on a terminal, ending in a line feed. A message is as the API has it.
func encode(value any, indent string) (string, error) {
	if message, ok := value.(proto.Message); ok {
		data, err := protojson.Marshal(message)
		if err != nil {
			return "", err
		}
		value = json.RawMessage(data)
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return words.Visible(b.String()), err
}

func printJSON(value any) error {
	text, err := encode(value, "  ")
	if err == nil {
		_, err = fmt.Print(text)
	}
	return err
}

// result prints a value under --json, and otherwise a sentence.
func (a *app) result(value any, format string, args ...any) error {
	if a.json {
		return printJSON(value)
	}
	a.out.Say(format, args...)
	return nil
}
