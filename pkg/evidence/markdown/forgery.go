package markdown

import (
	"html"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"golang.org/x/text/unicode/norm"
)

// reservedTitles are the headings that only code may write, as skeleton returns them.
var reservedTitles = []string{"gapsandrisks", "gapsrisks", "conflicts", "actions", "coverage", "sources"}

// maxVerdict bounds the bytes before the colon of a forged verdict, marks and entities included.
const maxVerdict = 100

// skeleton returns the letters of text in lower case, with those that look
// Latin made Latin.
func skeleton(text string) string {
	const lookalikes, latin = "аеорсіѕԁνοι", "aeopcisdvoi"
	return strings.Map(func(r rune) rune {
		r = unicode.ToLower(r)
		if i := strings.IndexRune(lookalikes, r); r > unicode.MaxASCII && i >= 0 {
			return rune(latin[i/2])
		}
		if !unicode.IsLetter(r) {
			return -1
		}
		return r
	}, norm.NFKC.String(text))
}

// renameReserved turns a heading such as "Sources" into "Notes on Sources".
func renameReserved(edits []edit, source string, heading ast.Node) []edit {
	if heading.Lines().Len() > 0 && slices.Contains(reservedTitles, skeleton(visible(source, heading))) {
		start := heading.Lines().At(0).Start
		edits = append(edits, edit{start, start, "Notes on "})
	}
	return edits
}

// renameVerdict turns a "Verdict:" that opens a line of the block into "Assessment:".
func renameVerdict(edits []edit, source string, block ast.Node) []edit {
	for i := range block.Lines().Len() {
		line := block.Lines().At(i)
		text := source[line.Start:min(line.Stop, line.Start+maxVerdict)]
		colon := strings.IndexFunc(text, func(r rune) bool { return r == ':' || r == '：' })
		if colon < 0 || skeleton(html.UnescapeString(text[:colon])) != "verdict" {
			continue
		}
		start := strings.IndexFunc(text, func(r rune) bool { return r == '&' || unicode.IsLetter(r) })
		end := len(strings.TrimRight(text[:colon], "*_` "))
		if start < 0 || start > end {
			start = 0
		}
		edits = append(edits, edit{line.Start + start, line.Start + end, "Assessment"})
	}
	return edits
}
