package report

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// page is Markdown in the making.
type page struct {
	strings.Builder
}

// section writes a heading and a list, if there are items.
func (p *page) section(title string, items []string) {
	if len(items) == 0 {
		return
	}
	p.WriteString("\n## " + title + "\n\n")
	for _, item := range items {
		p.WriteString("- ")
		p.WriteString(item)
		p.WriteByte('\n')
	}
}

// text puts anyone's words on one line, in a form that Markdown shows as they are.
func text(words string) string {
	var b strings.Builder
	b.Grow(len(words) + 8)
	space, digits := false, true // digits: all so far are, as in a list marker
	for i, size := 0, 0; i < len(words); i += size {
		var r rune
		if r, size = utf8.DecodeRuneInString(words[i:]); blank(r) {
			space = b.Len() > 0
			continue
		}
		if space {
			b.WriteByte(' ')
		}
		if plain := plainWords(words[i:]); plain != "" {
			b.WriteString(plain)
			size, space, digits = len(plain), false, false
			continue
		}
		switch r {
		case '\\', '`', '*', '[', ']', '<', '~':
			b.WriteByte('\\')
		case '&':
			if !strings.HasPrefix(words[i+1:], " ") {
				b.WriteByte('\\')
			}
		case '_':
			if i == 0 || i == len(words)-1 || !alphanumeric(words[i-1]) || !alphanumeric(words[i+1]) {
				b.WriteByte('\\')
			}
		case '#', '>', '-', '+', '=':
			if b.Len() == 0 {
				b.WriteByte('\\')
			}
		case '.', ')':
			if next, _ := utf8.DecodeRuneInString(words[i+1:]); digits && b.Len() > 0 && (i == len(words)-1 || blank(next)) {
				b.WriteByte('\\')
			}
		}
		b.WriteRune(r)
		space, digits = false, digits && r >= '0' && r <= '9'
	}
	return b.String()
}

// plainWords returns the ASCII letters that a text starts with, and any that follow after single spaces.
func plainWords(text string) string {
	end := 0
	for i := 0; i < len(text) && (letter(text[i]) || text[i] == ' ' && i == end); i++ {
		if text[i] != ' ' {
			end = i + 1
		}
	}
	return text[:end]
}

func letter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }

func blank(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }

func alphanumeric(b byte) bool { return b >= '0' && b <= '9' || letter(b) }

// code puts a name or a piece of JSON in a code span that nothing in it can close.
func code(words string) string {
	words = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, words)
	fence := "`"
	for strings.Contains(words, fence) {
		fence += "`"
	}
	if len(fence) > 1 || words == "" {
		words = " " + words + " "
	}
	return fence + words + fence
}

func codes(names []string) string {
	spans := make([]string, len(names))
	for i, name := range names {
		spans[i] = code(name)
	}
	return strings.Join(spans, ", ")
}

var markdownMarks = []struct {
	pattern *regexp.Regexp
	keep    string
}{
	{regexp.MustCompile(`!\[[^\]]*\]\([^)]*\)|</?(?:img|br|a|b|i|p|div|span|details|summary)\b[^>]*>|<!--.*?-->`), " "},
	{regexp.MustCompile(`\[([^\]]*)\]\([^)]*\)|<(https?://[^>]*)>`), "$1$2"},
	{regexp.MustCompile("(?m)\\*\\*|`|^ *>"), ""},
	{regexp.MustCompile(`(^|\s)[*_]([^\s*_][^*_]*)[*_](\W|$)`), "$1$2$3"},
	{regexp.MustCompile(`\\([[:punct:]])`), "$1"},
}

// Unmark takes the inline marks off a piece of a Markdown document: images, common tags, link targets and emphasis.
func Unmark(markdown string) string {
	if strings.ContainsAny(markdown, "[<>*_`\\") {
		for _, mark := range markdownMarks {
			markdown = mark.pattern.ReplaceAllString(markdown, mark.keep)
		}
	}
	return markdown
}
