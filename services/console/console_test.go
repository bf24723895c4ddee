package console

import (
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestSessionOpensOnlyWithItsKeyAndInItsTime(t *testing.T) {
	now, one, replica, other := time.Now(), newSealer("secret")(), newSealer("secret")(), newSealer("another")()
	value := one.seal("token", now.Add(time.Hour))
	if got := replica.open(value, now).token; got != "token" || replica.cookie != one.cookie || other.cookie == one.cookie {
		t.Errorf("a replica opens %q from %s, and the cookies are %s and %s", got, replica.cookie, one.cookie, other.cookie)
	}
	for name, got := range map[string]session{
		"another key": other.open(value, now), "too late": one.open(value, now.Add(time.Hour)),
		"cut": one.open(value[:len(value)-2], now), "empty": one.open("", now), "no base64": one.open("%%", now),
	} {
		if got != (session{}) {
			t.Errorf("%s: it opens", name)
		}
	}
}

func TestLinkWorksOnceAndNotForLong(t *testing.T) {
	var l link
	now := time.Now()
	if l.redeem("", now) {
		t.Error("no code works before there is a link")
	}
	code := l.issue(now)
	if l.redeem("", now) || l.redeem(code+"x", now) || l.redeem(code, now.Add(LinkLife)) {
		t.Error("a wrong or late code works")
	}
	if !l.redeem(code, now) || l.redeem(code, now) {
		t.Error("the code does not work exactly once")
	}
}

func FuzzLocal(f *testing.F) {
	for _, address := range []string{"", "/runs?a=b", "https://a.example//b.example", `/\b.example`, "/%2f/b.example", "/%09/b", "javascript:x", "%"} {
		f.Add(address)
	}
	f.Fuzz(func(t *testing.T, address string) {
		got := local(address).String()
		path, _, _ := strings.Cut(got, "?")
		if u, err := url.Parse(path); err != nil || u.Host != "" || !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.ContainsAny(path, "\\\t\n") {
			t.Errorf("%q leads to %q", address, got)
		}
	})
}

func FuzzUnwrap(f *testing.F) {
	line := strings.Repeat("word ", 14)
	f.Add(line + "\n" + line + "\nend\n\n- item\n")
	f.Fuzz(func(t *testing.T, text string) {
		if got := unwrap(text); strings.ReplaceAll(got, "\n", " ") != strings.ReplaceAll(text, "\n", " ") {
			t.Errorf("%q became %q", text, got)
		}
	})
}

func TestUnwrapKeepsListsTablesAndParagraphs(t *testing.T) {
	line := strings.Repeat("word ", 14)
	rest := "\n\n# " + line + "\nText\n- " + line + "\n- item\n| " + line + "\nShort\nlines"
	if got := unwrap(line + "\n" + line + "\nend" + rest); got != line+" "+line+" end"+rest {
		t.Errorf("got %q", got)
	}
}

func TestTimelineDrawsADayOfWaitingShort(t *testing.T) {
	const day = 86_400
	lanes := []lane{{Spans: []span{{Kind: thinking, to: 6}, {Kind: waiting, from: 6, to: day}, {Kind: thinking, from: day, to: day + 4}}}}
	actual, drawn := squeeze(lanes, day+4)
	for at, want := range map[float64]float64{0: 0, 3: 3, 6: 6, day: 8, day + 4: 12} {
		if got := along(actual, drawn, at); got != want {
			t.Errorf("second %v is drawn at %v, not %v", at, got, want)
		}
	}
	// Nothing is cut while another seat works.
	lanes = append(lanes, lane{Spans: []span{{Kind: usingTool, from: 1, to: day}}})
	if _, drawn = squeeze(lanes, day+4); drawn[len(drawn)-1] != day+4 {
		t.Errorf("the corners are %v", drawn)
	}
}

func TestScalesEndOnRoundNumbers(t *testing.T) {
	for tallest, want := range map[float64]string{0: "2", 1: "2", 7: "8", 10: "20", 166: "200", 0.034: "0.04"} {
		if got := strconv.FormatFloat(roundUp(tallest), 'g', 6, 64); got != want {
			t.Errorf("the top for %v is %s, not %s", tallest, got, want)
		}
	}
}
