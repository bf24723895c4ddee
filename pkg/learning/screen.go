package learning

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// copiedWeight is how much of a user's wording counts as a copy: 8 words, or 16 characters of a script without spaces.
const copiedWeight = 16

const unspaced = `\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}`

var (
	wordPattern = regexp.MustCompile(`([` + unspaced + `])|(?:[^\P{L}` + unspaced + `]|[\p{N}\p{M}])+`)
	fileOrHost  = regexp.MustCompile(`[\w-]{2,}(?:\.[A-Za-z][\w-]+)+`)
	// neverGeneral matches addresses and what looks like a secret, wherever they came from.
	neverGeneral = regexp.MustCompile(strings.Join([]string{
		`[\w.+-]+@[\w-]+(?:\.[\w-]+)+`, `\b[a-zA-Z][a-zA-Z0-9+]*://\S+`, `\b\d{1,3}(?:\.\d{1,3}){3}\b`, `-----BEGIN[^\n]*`,
		`(?i:password|passwd|secret|token|api[_ -]?key)["']?\s*[:=]\s*["']?[^\s"']*[\d_!#$%&*][^\s"']*`,
		`\b(?:sk|rt|gh[opsu]|xox[a-z]|run|conv)[-_][\w-]{20,}`, `\bAKIA[A-Z0-9]{16}\b`,
	}, "|"))
	// harmless matches small numbers, references, and capitalised words that name no one.
	harmless = regexp.MustCompile(`^(?:\d|1[0-2]|100|[EF]\d+|I|AM|PM|UTC|ISO|ID|IDs|API|URL|PDF|CSV|JSON|HTML|XML|YAML|SQL|HTTP|DOCX|XLSX|PPTX|MCP|OK|Markdown)$`)
	// germanWord tells the one language in which a capital marks any noun, and so no name.
	germanWord = regexp.MustCompile(`\b(?:der|das|und|ist|nicht|eine|einen|für|mit|wurde|wie)\b`)
)

// word is a word of a text, or one character of a script without spaces.
type word struct {
	text       string
	start, end int
	weight     int
	// proper is true if it has a capital where a sentence would have none.
	proper bool
}

func wordsOf(text string) (words []word) {
	german := len(germanWord.FindAllStringIndex(text, 2)) == 2
	last := 0
	for _, at := range wordPattern.FindAllStringSubmatchIndex(text, -1) {
		w := word{text: text[at[0]:at[1]], start: at[0], end: at[1], weight: 2}
		if at[2] >= 0 {
			w.weight = 1
		}
		first, size := utf8.DecodeRuneInString(w.text)
		opens := last == 0 || strings.ContainsAny(text[last:w.start], ".!?:\n")
		w.proper = unicode.IsUpper(first) && !opens && !german || strings.ContainsFunc(w.text[size:], unicode.IsUpper)
		words, last = append(words, w), w.end
	}
	return words
}

// eachPhrase calls do with every stretch of words that is just long enough to count as a copy.
func eachPhrase(words []word, do func(phrase string, start, end int)) {
	for i := range words {
		var phrase strings.Builder
		for j, weight := i, 0; j < len(words); j++ {
			phrase.WriteString(strings.ToLower(words[j].text) + " ")
			if weight += words[j].weight; weight >= copiedWeight {
				do(phrase.String(), words[i].start, words[j].end)
				break
			}
		}
	}
}

// Screen finds, by code alone, what ties a text to the cases of a batch: their names, figures, files and the users'
// own sentences, and any address or secret. It cannot see a fact that is put in other words.
type Screen struct {
	// written holds each word of the batch as it was written. specific holds, in lower case, its figures, files and hosts.
	written, specific map[string]bool
	// names holds, in lower case, the words that the batch writes as names.
	names, phrases map[string]bool
}

// NewScreen reads a batch.
func NewScreen(b Batch) *Screen {
	s := &Screen{map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for _, e := range b {
		e.mapTexts(func(text string) string {
			for _, w := range wordsOf(text) {
				s.written[w.text] = true
				if lower := strings.ToLower(w.text); harmless.MatchString(w.text) {
					continue
				} else if strings.ContainsFunc(w.text, unicode.IsDigit) {
					s.specific[lower] = true
				} else if w.proper {
					s.names[lower] = true
				}
			}
			for _, name := range fileOrHost.FindAllString(text, -1) {
				s.specific[strings.ToLower(name)] = true
			}
			return text
		})
		for _, text := range append([]string{e.Request}, e.UserAdded...) {
			eachPhrase(wordsOf(text), func(phrase string, _, _ int) { s.phrases[phrase] = true })
		}
	}
	return s
}

// spans returns the start and end of each find, in order and apart.
func (s *Screen) spans(text string) (merged [][]int) {
	spans, words := neverGeneral.FindAllStringIndex(text, -1), wordsOf(text)
	for _, at := range fileOrHost.FindAllStringIndex(text, -1) {
		if s.specific[strings.ToLower(text[at[0]:at[1]])] {
			spans = append(spans, at)
		}
	}
	for _, w := range words {
		lower := strings.ToLower(w.text)
		// A name is one in the batch or here, and has a capital in both, unless the batch never writes it without.
		name := s.names[lower] && (lower != w.text || !s.written[lower]) || w.proper && s.written[w.text]
		random := len(w.text) >= 20 && strings.ContainsFunc(w.text, unicode.IsDigit)
		if (name || random || s.specific[lower]) && !harmless.MatchString(w.text) {
			spans = append(spans, []int{w.start, w.end})
		}
	}
	eachPhrase(words, func(phrase string, start, end int) {
		if s.phrases[phrase] {
			spans = append(spans, []int{start, end})
		}
	})
	slices.SortFunc(spans, func(a, b []int) int { return cmp.Compare(a[0], b[0]) })
	for _, span := range spans {
		if n := len(merged); n > 0 && span[0] <= merged[n-1][1]+1 {
			merged[n-1][1] = max(merged[n-1][1], span[1])
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}

// Find returns the parts of a text that are not general.
func (s *Screen) Find(text string) (found []string) {
	for _, span := range s.spans(text) {
		found = append(found, text[span[0]:span[1]])
	}
	return found
}

// maxReasonBytes bounds what a record keeps of a model's reason or a provider's error.
const maxReasonBytes = 1000

// Redact returns a model's text as one short line without those parts, fit to outlast the runs that it is about.
func (s *Screen) Redact(text string) string {
	text = head(text, 4*maxReasonBytes)
	var kept strings.Builder
	last := 0
	for _, span := range s.spans(text) {
		kept.WriteString(text[last:span[0]] + "[…]")
		last = span[1]
	}
	kept.WriteString(text[last:])
	return head(oneLine(kept.String()), maxReasonBytes)
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
