package figure

import (
	"slices"
	"strings"
	"sync"

	"github.com/roundtable/roundtable/pkg/evidence/glyph"
)

const (
	maxLabels = 6  // units that the labels of one text can lend
	margin    = 64 // bytes read on each side of a span, to see its figures whole
)

// scanner reads a text from left to right. Each of its methods that takes the
// lexeme where a figure may start adds the figure and returns its end, or
// returns zero.
type scanner struct {
	text     string
	figures  []Figure
	readings []Reading // backs the figures' readings
	single   bool      // read one figure, with no range
	recent   [8]memo   // several readers look at the same few lexemes

	prev   lexeme     // the last lexeme that was not part of a figure
	hedge  role       // about, above or below, if such a word leads up to here
	falls  bool       // the text speaks of a fall or a loss
	labels []*meaning // units that stand alone, as in "Duration (min)"
	bare   []bare     // the numbers without a unit
	marker int        // the last "(1)", "(2)" of a list within a sentence
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// Scan returns the figures of a text, in order.
func Scan(text string) []Figure { return ScanUnder("", text) }

// ScanUnder is Scan for a table row: bare numbers may also be read in the units
// that the header names.
func ScanUnder(header, text string) []Figure {
	s := scanners.Get().(*scanner)
	defer scanners.Put(s)
	*s = scanner{text: text}
	if header != "" {
		above := scanner{text: header}
		above.scan()
		s.labels = above.labels
	}
	s.scan()
	s.applyLabels()
	s.applyFalls()
	return s.figures
}

// Within returns the figures that overlap text[start:end]. One that the span
// cuts is read whole: "4.2" cut from "4.2 million" is still in millions.
func Within(header, text string, start, end int) []Figure {
	from, to := start, end
	for from > max(start-margin, 0) && !parts(text, from) {
		from--
	}
	for to < min(end+margin, len(text)) && !parts(text, to) {
		to++
	}
	figures := ScanUnder(header, text[from:to])
	for i := range figures {
		figures[i].Start += from
		figures[i].End += from
	}
	return slices.DeleteFunc(figures, func(f Figure) bool { return f.End <= start || f.Start >= end })
}

// parts reports whether offset i, inside text, is sure to lie between sentences,
// rows or list items. No figure spans such a place.
func parts(text string, i int) bool {
	if i < 5 || i+1 >= len(text) {
		return false
	}
	switch text[i] {
	case '\n':
		return text[i-1] == '.' && text[i-2] >= 'a' || strings.IndexByte("\n|#", text[i+1]) >= 0 || strings.HasPrefix(text[i+1:], "- ")
	case ' ':
		// A short word before a dot may be a month or a unit.
		return text[i-1] == '.' && strings.Trim(text[i-5:i-1], "abcdefghijklmnopqrstuvwxyz") == "" && text[i+1] >= 'A' && text[i+1] <= 'Z'
	}
	return false
}

// Leading returns the figure that text starts with. A dash after it is not
// taken for a range.
func Leading(text string) (Figure, bool) {
	s := scanner{text: text, single: true, prev: lexeme{meaning: unknown}}
	l := s.at(0)
	for l.is(currency|about) || l.r == '.' {
		s.prev, l = l, s.at(l.end)
	}
	if s.figure(l) == 0 || len(s.figures) == 0 {
		return Figure{}, false
	}
	return s.figures[0], true
}

func (s *scanner) scan() {
	s.prev = lexeme{meaning: unknown}
	for l := s.at(0); l.class != endOfText; {
		if end := s.figure(l); end > 0 {
			s.prev, s.hedge = lexeme{meaning: unknown}, 0
			l = s.at(end)
			continue
		}
		s.note(l)
		s.prev, l = l, s.at(lastPlainWord(s.text, l.end))
	}
}

func (s *scanner) figure(l lexeme) (end int) {
	switch l.class {
	case digits:
		return s.firstOf(l, (*scanner).numericDate, (*scanner).decade, (*scanner).ideographDate, (*scanner).clock,
			(*scanner).version, (*scanner).dayFirstDate, (*scanner).listMarker, (*scanner).quantity)
	case letters:
		if l.month > 0 || l.is(cardinal|ordinal|article|half|timeOfDay) || glyph.IsDigit(s.charAt(l.end)) {
			return s.firstOf(l, (*scanner).monthFirstDate, (*scanner).name, (*scanner).quantity, (*scanner).wordFigure)
		}
	case ideograph:
		if _, ok := hanDigit(l.r); ok || l.r == '十' {
			return s.firstOf(l, (*scanner).decade, (*scanner).ideographDate, (*scanner).clock, (*scanner).quantity)
		}
	}
	return 0
}

func (s *scanner) firstOf(l lexeme, readers ...func(*scanner, lexeme) int) int {
	for _, read := range readers {
		if end := read(s, l); end > 0 {
			return end
		}
	}
	return 0
}

// add starts a figure.
func (s *scanner) add(start, end int, readings ...Reading) {
	if s.figures == nil {
		s.figures, s.readings = make([]Figure, 0, 2), make([]Reading, 0, 2)
	}
	s.figures = append(s.figures, Figure{Start: start, End: end})
	s.also(readings...)
}

// also gives the last figure more readings.
func (s *scanner) also(readings ...Reading) {
	f := &s.figures[len(s.figures)-1]
	first := len(s.readings) - len(f.Readings)
	s.readings = append(s.readings, readings...)
	f.Readings = slices.Clip(s.readings[first:])
}

// amend gives an earlier figure more readings.
func (s *scanner) amend(i int, readings ...Reading) {
	s.figures[i].Readings = append(s.figures[i].Readings, readings...)
}

// note remembers what a lexeme outside any figure says about the figures near it.
func (s *scanner) note(l lexeme) {
	switch {
	case l.is(about | above | below):
		s.hedge |= l.roles & (about | above | below)
	case !l.is(keepsHedge|currency) || l.r == '.' && s.prev.class != letters:
		s.hedge = 0
	}
	s.falls = s.falls || l.is(fall)
	if (l.seconds > 0 || l.scale > 0 || l.is(percent)) && s.isLabel(l) &&
		len(s.labels) < maxLabels && !slices.Contains(s.labels, l.meaning) {
		s.labels = append(s.labels, l.meaning)
	}
}

// isLabel reports whether a unit with no number names a column or a field, as
// in "(min)", "timeout_ms", "| Hours |" and "in millions".
func (s *scanner) isLabel(l lexeme) bool {
	if l.r == '%' || s.prev.r == '(' || s.prev.r == '_' || s.prev.is(currency) {
		return true
	}
	next := s.at(l.end)
	if l.scale > 0 && next.is(currency) {
		return true
	}
	return !l.is(ambiguous) && (s.spells(s.prev, "in") || strings.ContainsRune(`:|)"=`, next.r))
}

func (s *scanner) applyLabels() {
	for _, m := range s.labels {
		for _, b := range s.bare {
			if m.scale > 0 {
				s.amend(b.figure, b.reading(Number, m.scale))
			}
			if m.seconds > 0 {
				s.amend(b.figure, b.reading(Duration, m.seconds))
			}
			if m.is(percent) {
				s.amend(b.figure, b.reading(Percent, 1))
			}
		}
	}
}

// applyFalls makes "fell by 5%" and "-5%" agree.
func (s *scanner) applyFalls() {
	if !s.falls {
		return
	}
	for i, f := range s.figures {
		if r := f.Readings[0]; r.Value > 0 && (r.Kind == Number || r.Kind == Percent) {
			s.amend(i, r.negated())
		}
	}
}
