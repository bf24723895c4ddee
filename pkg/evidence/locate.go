package evidence

import (
	"strings"
	"unicode"

	"github.com/roundtable/roundtable/pkg/evidence/glyph"
	"github.com/roundtable/roundtable/pkg/evidence/markdown"
	"github.com/roundtable/roundtable/pkg/evidence/quote"
)

const (
	// minOverlap is the share of a statement's terms that the closest passage must hold.
	minOverlap = 0.6
	// minLead is how far ahead of the second closest it must be.
	minLead = 0.15
)

// Locate returns the passage of sealed text that a reviewer's statement refers
// to: the one that holds it word for word, or else the one that is clearly the
// closest. A statement that runs over several passages gets them all.
func Locate(source, statement string) (start, end int, ok bool) {
	passages := markdown.Passages(source)
	// A heading often repeats the words of the passage that is meant.
	for _, titles := range [...]bool{false, true} {
		for _, p := range passages {
			if p.Title != titles {
				continue
			}
			if _, outcome := quote.In(p.Text).Find(statement); outcome == quote.Found {
				return p.Start, p.End, true
			}
		}
	}
	if span, outcome := quote.In(source).Find(statement); outcome == quote.Found {
		for _, p := range passages {
			if p.Start <= span.Start && span.Start < p.End {
				start, ok = p.Start, true
			}
			if p.Start < span.End {
				end = p.End
			}
		}
		if ok {
			return start, max(end, span.End), true
		}
	}
	return closest(passages, statement)
}

func closest(passages []*markdown.Passage, statement string) (start, end int, ok bool) {
	wanted := termSet(statement)
	var best, second float64
	for _, p := range passages {
		shared := 0
		for term := range termSet(p.Text) {
			if wanted[term] {
				shared++
			}
		}
		if overlap := float64(shared) / float64(max(len(wanted), 1)); overlap > best {
			best, second, start, end = overlap, best, p.Start, p.End
		} else {
			second = max(second, overlap)
		}
	}
	if best < minOverlap || best-second < minLead && (best < 1 || second == 1) {
		return 0, 0, false
	}
	return start, end, true
}

func termSet(text string) map[string]bool {
	set := map[string]bool{}
	for _, term := range appendTerms(nil, text) {
		set[term] = true
	}
	return set
}

// functionWords say nothing about a sentence's subject.
var functionWords = wordSet("a an the of in on at to for by with and is are was were be been has have had it its that this as s " +
	"about approximately roughly around some total")

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// appendTerms adds the words of a text that carry meaning, in lower case and
// without common English endings. In scripts without spaces, a term is a pair of characters.
func appendTerms(terms []string, text string) []string {
	text = strings.ToLower(text)
	for i := 0; i < len(text); {
		r, size := glyph.At(text, i)
		switch {
		case glyph.InWord(r):
			for i+size < len(text) && text[i+size]-'a' < 26 {
				size++
			}
			word := text[i : len(text)-len(strings.TrimLeftFunc(text[i+size:], glyph.InWord))]
			if size = len(word); !functionWords[word] {
				terms = append(terms, stem(word))
			}
		case unicode.IsLetter(r):
			next, n := glyph.At(text, i+size)
			if previous, _ := glyph.Before(text, i); glyph.IsUnspaced(next) {
				terms = append(terms, text[i:i+size+n])
			} else if !glyph.IsUnspaced(previous) {
				terms = append(terms, text[i:i+size])
			}
		}
		i += size
	}
	return terms
}

func stem(word string) string {
	for _, ending := range [...]string{"ing", "ed", "es", "s", "e"} {
		if root, ok := strings.CutSuffix(word, ending); ok && len(root) >= 3 {
			return root
		}
	}
	return word
}
