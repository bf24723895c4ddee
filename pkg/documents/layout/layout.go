// Package layout is what the readers of all formats share: the text that they produce, and its limits.
package layout

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// Text is what a file says.
type Text struct {
	// Body is valid UTF-8 with \n line ends and no NUL.
	Body string
	// Places are in the order of their lines.
	Places []Place
	// Missing says which part of the file could not be read. It is empty if all was.
	Missing string
}

// Place says where in its file a run of lines lies, as pb.Place does.
type Place struct {
	Line int
	Name string
	Row  int
}

// MaxElements is how many elements of XML or HTML a reader may hold at once.
const MaxElements = 1_000_000

// Limit is the size in bytes that a file may unpack to.
type Limit int64

// Text is the size that a file's text may have. A little markup can repeat much text, so it has its own bound.
func (l Limit) Text() int { return int(l / 5) }

const remedy = "split it, or raise max-unpacked-bytes"

// Exceeded is the error of a file that unpacks to more than l.
func (l Limit) Exceeded() error {
	return fmt.Errorf("it unpacks to more than the limit of %s; %s", humanize.IBytes(uint64(l)), remedy)
}

// TextExceeded is the error of a file that has more text than l allows.
func (l Limit) TextExceeded() error {
	return fmt.Errorf("it holds more than the limit of %s of text; %s", humanize.IBytes(uint64(l.Text())), remedy)
}

// Clean returns s as one line of valid UTF-8, with single spaces and no control characters.
func Clean(s string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !unicode.IsSpace(r) || r == '\u00ad' {
			return -1
		}
		return r
	}, s)), " ")
}

// Raised returns superscript text. Digits get a caret, or 10² would read as 102.
func Raised(s string) string {
	if strings.IndexFunc(strings.TrimLeft(s, "-−+"), unicode.IsDigit) == 0 {
		return "^" + s
	}
	return s
}
