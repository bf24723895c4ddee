package evidence

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/roundtable/roundtable/pkg/evidence/figure"
	"github.com/roundtable/roundtable/pkg/evidence/glyph"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

const (
	// maxCompared is how many figures a fact may have and still be compared.
	maxCompared = 8
	// maxSides is how many different figures a conflict's description names.
	maxSides = 4
)

var (
	// boundWords make a figure a bound, and two bounds can both be true.
	boundWords = termSet("least most over under more less fewer up within exceeded another other additional further also again")
	// nameWords make the number after them a name: "step 2" is not "step 3".
	nameWords = termSet("step phase stage line port page item row number no issue ticket incident error code status " +
		"node pod shard server section clause tier level option region")
	// Two dates or times differ in earnest only for what happens once.
	onceADay  = termSet("began started ended restored resolved recovered declared detected")
	onceInAll = termSet("founded incorporated signed expires due deadline effective born acquired")
)

// Conflicts returns the sets of facts that say the same thing in nearly the
// same words, and differ in one figure by more than rounding. It prefers missing
// a conflict to inventing one.
func Conflicts(facts []*pb.Fact) []*pb.Conflict {
	groups := map[string][]side{}
	var order []string
	for _, fact := range facts {
		for _, s := range sidesOf(fact) {
			if groups[s.question] = append(groups[s.question], s); len(groups[s.question]) == 2 {
				order = append(order, s.question)
			}
		}
	}
	var conflicts []*pb.Conflict
	for _, question := range order {
		for _, sides := range byOccasion(groups[question]) {
			if conflict := conflictOf(sides); conflict != nil {
				conflicts = append(conflicts, conflict)
			}
		}
	}
	return conflicts
}

// side is a fact seen as the answer to a question: all its words and figures but one.
type side struct {
	fact     *pb.Fact
	question string
	answer   figure.Figure
}

func sidesOf(fact *pb.Fact) []side {
	text := fact.GetText()
	figures := slices.DeleteFunc(figure.Scan(text), func(f figure.Figure) bool { return !f.Checked() })
	if len(figures) == 0 || len(figures) > maxCompared || fact.GetKind() == pb.ClaimKind_CLAIM_KIND_NOT_FOUND {
		return nil
	}
	terms := make([]string, 0, 32)
	values := make([]string, len(figures))
	done := 0
	for i, f := range figures {
		terms, done = appendTerms(terms, text[done:max(f.Start, done)]), f.End
		r := f.Readings[0]
		values[i] = strconv.Itoa(int(r.Kind)) + ":" + r.Label + r.String()
	}
	terms = appendTerms(terms, text[done:])
	has := func(words map[string]bool) bool {
		return slices.ContainsFunc(terms, func(t string) bool { return words[t] })
	}
	if len(terms) == 0 || has(boundWords) || strings.ContainsFunc(text, func(r rune) bool { return r == '<' || r == '>' || r == '≤' || r == '≥' }) {
		return nil
	}
	slices.Sort(terms)
	terms = slices.Compact(terms)
	words := strings.Join(terms, " ")

	var sides []side
	for i, f := range figures {
		r := f.Readings[0]
		isDate := slices.ContainsFunc(f.Readings, func(r figure.Reading) bool { return r.Kind == figure.Date })
		if r.Kind == figure.Token || isDate && !has(onceInAll) || r.Kind == figure.Time && !has(onceADay) || !isDate && isName(text, f) {
			continue
		}
		// The figures of one kind keep their order, so "from 1s to 300ms" is not its reverse.
		others := slices.Clone(values)
		others[i] = values[i][:len("0:")]
		slices.SortStableFunc(others, func(a, b string) int { return int(a[0]) - int(b[0]) })
		sides = append(sides, side{fact, words + "|" + strings.Join(others, "|"), f})
	}
	return sides
}

// isName reports whether a number tells things apart, as in "PR #12" and "HTTP 504".
func isName(text string, f figure.Figure) bool {
	written := text[f.Start:f.End]
	if f.Readings[0].Kind != figure.Number || strings.ContainsAny(written, ".,$€£ ") {
		return false
	}
	before := strings.TrimRight(text[:f.Start], " ")
	word := before[len(strings.TrimRightFunc(before, glyph.IsLetter)):]
	first, _ := glyph.At(word, 0)
	last, _ := glyph.Before(before, len(before))
	word = strings.ToLower(word)
	isOrdinal := slices.ContainsFunc([]string{"st", "nd", "rd", "th"}, func(end string) bool { return strings.HasSuffix(written, end) })
	return isOrdinal || strings.ContainsRune("#-_/№第", last) || nameWords[stem(word)] || unicode.IsUpper(first) && !functionWords[word]
}

// byOccasion parts sides whose quotes name different dates: they tell of
// different events. Sides whose quotes name none go with the first.
func byOccasion(sides []side) [][]side {
	var parts [][]side
	index := map[float64]int{}
	for _, s := range sides {
		part := 0
		if day := quotedDay(s); day != 0 {
			if _, ok := index[day]; !ok {
				index[day] = len(index)
			}
			part = index[day]
		}
		if part == len(parts) {
			parts = append(parts, nil)
		}
		parts[part] = append(parts[part], s)
	}
	return parts
}

// quotedDay returns the first day and month in the quotes of a fact that has no date of its own, or zero.
func quotedDay(s side) float64 {
	if strings.Contains(s.question, "|"+strconv.Itoa(int(figure.Date))+":") {
		return 0
	}
	for _, citation := range s.fact.GetEvidence() {
		for _, f := range figure.Scan(citation.GetQuote()) {
			if _, month, day := f.Readings[0].Date(); f.Readings[0].Kind == figure.Date && day > 0 {
				return figure.DateValue(0, month, day)
			}
		}
	}
	return 0
}

// conflictOf returns nil if the answers agree.
func conflictOf(sides []side) *pb.Conflict {
	var distinct []side
	for _, s := range sides {
		if len(distinct) < maxSides && !slices.ContainsFunc(distinct, func(other side) bool { return agree(s.answer, other.answer) }) {
			distinct = append(distinct, s)
		}
	}
	if len(distinct) < 2 {
		return nil
	}
	conflict := &pb.Conflict{FoundBy: "code"}
	for _, s := range sides {
		conflict.Facts = append(conflict.Facts, s.fact.GetId())
	}
	answers := make([]string, len(distinct))
	for i, s := range distinct {
		answers[i] = fmt.Sprintf("%s says %s", s.fact.GetId(), s.fact.GetText()[s.answer.Start:s.answer.End])
	}
	conflict.Description = "The same statement comes with different figures: " + strings.Join(answers, "; ") + "."
	return conflict
}

// agree reports whether either figure supports the other, or they are in units
// that cannot be compared.
func agree(a, b figure.Figure) bool {
	var inA, inB figure.Set
	inA.Add(a)
	inB.Add(b)
	x, y := a.Readings[0].Label, b.Readings[0].Label
	return inA.Supports(b) || inB.Supports(a) || x != y && x != "" && y != ""
}
