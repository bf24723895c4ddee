package words

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Visible writes each character that a reader could not see as a \u escape, but for spaces and line feeds. JSON that
// has been compacted or indented with spaces keeps its value.
func Visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r == '\n' || unicode.IsPrint(r) && !unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

// Exact lays JSON out so that every character of it can be seen.
func Exact(arguments string) string {
	var b bytes.Buffer
	if json.Indent(&b, []byte(strings.TrimSpace(arguments)), "", "  ") != nil {
		return Visible(arguments)
	}
	return Visible(b.String())
}
