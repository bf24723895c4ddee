package terminal

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/roundtable/roundtable/internal/words"
)

func TestClean(t *testing.T) {
	for dirty, want := range map[string]string{
		"a\x1b[31mred\x1b[0m":            "ared",
		"a\x1b]52;c;c2VjcmV0\ab":         "ab",
		"a\x1b]0;never closed\n## Gaps":  "a]0;never closed\n## Gaps",
		"accepted\rfailed\b\x00\x7f":     "acceptedfailed",
		"\u009b2J \u202egpj.exe\u2066":   "2J gpj.exe",
		"\x1b\x1b[m[2J":                  "[2J",
		"half \x9b byte":                 "half \ufffd byte",
		"tabs\tand\nlines, 中文, 👩\u200d💻": "tabs\tand\nlines, 中文, 👩\u200d💻",
	} {
		if got := Clean(dirty); got != want {
			t.Errorf("Clean(%q) = %q, want %q", dirty, got, want)
		}
	}
}

func TestExactShowsAllAndKeepsTheValue(t *testing.T) {
	hidden := []rune("\x1b\x7f\u0085\u00a0\u200b\u202e\u2066\u3164\ufe0f\U000e0041")
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringOf(rapid.OneOf(rapid.Rune(), rapid.SampledFrom(hidden))).Draw(t, "value")
		arguments, _ := json.Marshal(map[string]string{"k": value})
		shown := words.Exact(string(arguments))
		if strings.ContainsAny(shown, string(hidden)) || strings.ContainsFunc(shown, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Fatalf("%q hides a character", shown)
		}
		var read map[string]string
		if err := json.Unmarshal([]byte(shown), &read); err != nil || read["k"] != value {
			t.Fatalf("%q reads as %q, %v", shown, read, err)
		}
	})
}
