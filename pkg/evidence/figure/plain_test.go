package figure

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// A tab is white space like any other, but no word after one is passed over.
func TestPassingOverPlainWordsChangesNothing(t *testing.T) {
	words := strings.Fields("Pool zone drained quietly about over than fell seven million Hours in May Q 4 12 3.5 % ( ) : . half a of")
	rapid.Check(t, func(t *rapid.T) {
		drawn := rapid.SliceOf(rapid.SampledFrom(words)).Draw(t, "words")
		drawn = append([]string{"about", "zone", "pool", "drained"}, drawn...)
		text, tabbed := strings.Join(drawn, " "), strings.Join(drawn, " ")
		for _, plain := range []string{"Pool", "pool", "zone", "drained", "quietly"} {
			tabbed = strings.ReplaceAll(tabbed, " "+plain, "\t"+plain)
		}
		if got, want := Scan(text), Scan(tabbed); !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: got %+v, want %+v", text, got, want)
		}
	})
}
