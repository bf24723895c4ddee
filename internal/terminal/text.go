// Package terminal shows runs to a person: the live board, plain progress lines, prompts and rendered reports.
//
// Text from documents, models, tools and file names is hostile until it has been through Clean, Line or words.Visible.
package terminal

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/roundtable/roundtable/internal/words"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// sequences matches whole escape sequences within a line, so that one left open cannot swallow the text after it.
var sequences = regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b\n]*(?:\a|\x1b\\)`)

// Clean removes escape sequences, control characters other than line feeds and tabs, and the marks that reorder text.
func Clean(text string) string {
	if strings.Contains(text, "\x1b") {
		text = sequences.ReplaceAllString(text, "")
	}
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) || r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069 {
			return -1
		}
		return r
	}, text)
}

// Line is Clean on one line, with single spaces.
func Line(text string) string { return strings.Join(strings.Fields(Clean(text)), " ") }

// maxNarrated is the most cells in an event's line. The event itself has the rest.
const maxNarrated = 300

// Narrate says on one line what an event means. It is empty for one that is only bookkeeping.
func Narrate(e *pb.Event) string { return ansi.Truncate(Line(words.Event(e)), maxNarrated, "…") }
