package console

import (
	"crypto/rand"
	"fmt"
	"html/template"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/roundtable/roundtable/internal/words"
	"github.com/roundtable/roundtable/pkg/conversation"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/report"
	"github.com/roundtable/roundtable/pkg/run"
)

var functions = template.FuncMap{
	"static":   func(file string) string { return "/static/" + staticVersion() + "/" + file },
	"once":     rand.Text,
	"markdown": markdown,
	"clip":     conversation.Clip,
	"sentence": sentence,
	"capital":  capital,
	"initial":  func(name string) string { return strings.ToUpper(name[:firstRune(name)]) },
	"count":    count,
	"nth":      func(index int) int { return index + 1 },
	"comma":    humanize.Comma,
	"compact":  compact,
	"money":    words.Cost,
	"percent":  func(share float64) string { return strconv.FormatFloat(100*share, 'f', 0, 64) + "%" },
	"tokens":   func(u *pb.Usage) int64 { return u.GetInputTokens() + u.GetOutputTokens() },
	"usage":    words.Usage,
	"took":     took,
	"ago":      func(t *timestamppb.Timestamp) string { return ago(t.AsTime(), time.Now()) },
	"iso":      func(t *timestamppb.Timestamp) string { return t.AsTime().Format(time.RFC3339) },
	"word":     words.Word,
	"phrase":   words.Phrase,
	"exact":    words.Exact,
	"visible":  words.Visible,
	"tool":     toolName,
	"texts":    longTexts,
	"source":   run.SourceName,
	"failure":  words.Failure,
	"badge":    badgeOf,
	"outcome":  func(r *pb.Run) badge { return outcomeOf(r.Status, r.Report.GetQuality()).badge },
	"gap":      func(g *pb.Gap) string { return report.GapReasons[g.Reason] },
	"audience": audienceName,
	"lines":    func(items []string) string { return strings.Join(items, "\n") },
}

// markdown is the only way from anyone's text to markup. Citations lead to the facts of a run.
func markdown(runID, text string) (template.HTML, error) {
	fragment, err := report.Fragment(text, "/runs/"+runID+"/facts/")
	return template.HTML(fragment), err
}

func firstRune(text string) (size int) {
	_, size = utf8.DecodeRuneInString(text)
	return size
}

func capital(text string) string {
	n := firstRune(text)
	return strings.ToUpper(text[:n]) + text[n:]
}

// sentence gives a phrase a capital and, if it ends in a word, a full stop.
func sentence(text string) string {
	if last, _ := utf8.DecodeLastRuneInString(text); unicode.In(last, unicode.Latin, unicode.Digit) || last == '"' || last == ')' {
		text += "."
	}
	return capital(text)
}

// count takes a number of any integer type, as templates have them.
func count(n any, thing string) string {
	number, _ := strconv.Atoi(fmt.Sprint(n))
	return words.Count(number, thing)
}

// compact is exact below 10,000, and like 12.3k or 4M from there.
func compact(n int64) string {
	if n < 10_000 {
		return humanize.Comma(n)
	}
	return strings.Replace(strings.ReplaceAll(humanize.SIWithDigits(float64(n), 1, ""), " ", ""), "G", "B", 1)
}

// took is how long a run that has ended took.
func took(r *pb.Run) string { return duration(r.EndedAt.AsTime().Sub(r.CreatedAt.AsTime())) }

func duration(d time.Duration) string {
	if d == 0 {
		return "0"
	} else if d < time.Second {
		return strconv.FormatInt(d.Milliseconds(), 10) + "ms"
	}
	return words.Duration(d)
}

func ago(t, now time.Time) string {
	switch distance := now.Sub(t).Abs(); {
	case distance < time.Minute:
		return "just now"
	case distance < 7*24*time.Hour:
		return humanize.RelTime(t, now, "ago", "from now")
	}
	return t.Format("2 Jan 2006")
}

// share is part of a whole as an SVG length. The policy allows no style attribute, so pictures are SVG.
func share(part, whole float64) string {
	if whole == 0 {
		return "0%"
	}
	return strconv.FormatFloat(100*part/whole, 'f', 2, 64) + "%"
}
