package eval

import (
	"testing"

	"github.com/roundtable/roundtable/pkg/evidence/quote"
)

func TestScore(t *testing.T) {
	judge := &Judge{sources: []*quote.Text{quote.In("The harbour was dredged in 1911. It took 2 years.")}}
	q := Question{Question: "Did it take 2 or 3 years?", Answers: []string{"2"}}
	for name, c := range map[string]struct {
		attempt Attempt
		want    Score
	}{
		"found":                   {Attempt{Answer: "It took 2.", Quotes: []string{"it took 2 years", "it took 2 years", ""}}, Score{Found: 1, Quotes: 1, RealQuotes: 1}},
		"inside a number":         {Attempt{Answer: "It took 20."}, Score{Missed: 1}},
		"in a citation":           {Attempt{Answer: "Long. [F2]"}, Score{Missed: 1}},
		"in an echoed question":   {Attempt{Answer: "### Did it take 2 or 3 years?\nLong."}, Score{Missed: 1}},
		"only in a quote":         {Attempt{Answer: "Long.", Quotes: []string{"It took 2 years."}}, Score{Missed: 1, Quotes: 1, RealQuotes: 1}},
		"a gap":                   {Attempt{Gap: "blocked"}, Score{Gaps: 1}},
		"an invented quotation":   {Attempt{Answer: `2: "the dredgers went on strike twice"`}, Score{Found: 1, Quotes: 1}},
		"a call written out":      {Attempt{Answer: `{"claims": [{"text": "The work on the harbour took 2 years.", "quote": "The harbour was dredged in 1911."}]}`}, Score{Found: 1, Quotes: 1, RealQuotes: 1}},
		"a calculation is quoted": {Attempt{Answer: "2", Quotes: []string{"1913 - 1911 = 2"}, Shown: []string{"1913 - 1911 = 2"}}, Score{Found: 1, Quotes: 1, RealQuotes: 1}},
	} {
		got := judge.Score(q, c.attempt).Score
		if got.AnswerChars = 0; got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
