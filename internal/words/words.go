// Package words says in plain language what a run's codes, statuses and events mean, for the terminal and the
// console alike. What it returns may hold anyone's text, which the caller makes safe for its medium.
package words

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/roundtable/roundtable/pkg/evidence"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// Word is an enum's value as people write it: RUN_STATUS_WAITING_INPUT is waiting_input.
func Word(value fmt.Stringer) string {
	name := value.String()
	if _, rest, ok := strings.Cut(name, "_STATUS_"); ok {
		return strings.ToLower(rest)
	}
	return strings.ToLower(name[strings.IndexByte(name, '_')+1:])
}

// Phrase is Word with spaces.
func Phrase(value fmt.Stringer) string { return Spaced(Word(value)) }

// Spaced is a code with spaces for its underscores.
func Spaced(code string) string { return strings.ReplaceAll(code, "_", " ") }

// Count words a number of things: "1 task", "3 tasks".
func Count(n int, thing string) string { return english.Plural(n, thing, "") }

var checkWords = map[string]string{
	evidence.CodeNoDelivery:          "nothing was handed in",
	evidence.CodeTooShort:            "the answer is too short",
	evidence.CodeTooLittleEvidence:   "there is too little evidence",
	evidence.CodeUnverifiedRef:       "it cites evidence that it was never shown",
	evidence.CodeQuoteNotFound:       "a quote is not in its source",
	evidence.CodeFigureNotInEvidence: "a figure is not in the quotes",
	evidence.CodeDuplicate:           "it repeats a rejected delivery",

	"review_rework":   "the manager asked for changes",
	"review_reassign": "the manager wanted another seat to do it",
	"review_gap":      "the manager judged that it cannot be done",
	"review_ask_user": "the manager had a question for a person",
	"review_missing":  "the review was missing",
	"blocked":         "the seat said that it could not do it",
}

// Check says what the code of a failed check, or of another reason for a rejection, means.
func Check(code string) string { return cmp.Or(checkWords[code], Spaced(code)) }

// WhyRejected words failed checks or, if there are none, a review.
func WhyRejected(failures []*pb.Failure, review *pb.Review) string {
	var reasons []string
	for _, f := range failures {
		if reason := Check(f.Code); !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	if len(reasons) > 1 { // evidence that fails another check leaves too little
		reasons = slices.DeleteFunc(reasons, func(reason string) bool { return reason == checkWords[evidence.CodeTooLittleEvidence] })
	}
	switch {
	case len(reasons) > 0:
		return strings.Join(reasons, "; ")
	case review.GetSource() == run.SourceSystem:
		return Check("review_missing")
	case review.GetReason() != "":
		return "the manager says: " + review.Reason
	case len(review.GetRequirements()) > 0:
		return "the manager asks: " + strings.Join(review.Requirements, "; ")
	case len(review.GetUnsupportedClaims()) > 0:
		return "the manager found " + Count(len(review.UnsupportedClaims), "claim") + " unsupported"
	}
	return "the manager did not accept it"
}

// callWords says what a tool call does.
func callWords(call *pb.ToolCall) string {
	var args struct{ Query, Path, Expression, Ref string }
	_ = json.Unmarshal([]byte(call.Arguments), &args) // a malformed call still has a name
	switch call.Tool {
	case "search_documents":
		return "searching for “" + args.Query + "”"
	case "read_document":
		return "reading " + args.Path
	case "read_evidence":
		return "reading " + args.Ref
	case "list_documents":
		return "listing the documents"
	case "calculate":
		return "calculating " + args.Expression
	}
	return "calling " + call.Tool
}

// Usage words the tokens, and the cost if there is one.
func Usage(u *pb.Usage) string {
	words := humanize.Comma(u.GetInputTokens()+u.GetOutputTokens()) + " tokens"
	if u.GetEstimated() {
		words = "about " + words
	}
	if u.GetCost() > 0 {
		words += " · cost " + Cost(u.Cost)
	}
	return words
}

// Cost has no currency: that is the one of the team's prices.
func Cost(cost float64) string {
	if cost > 0 && cost < 1 {
		return fmt.Sprintf("%.4f", cost)
	}
	return humanize.FormatFloat("#,###.##", cost)
}

var failureWords = map[string]string{
	run.CodeModelUnavailable: "The team's model could not be reached.",
	run.CodeModelRejected:    "The team's model refused the call. Whoever runs this server can see to that.",
	run.CodeModelFailed:      "The team's model gave no reply that could be used.",
	run.CodeToolsUnavailable: "A tool that the team needs could not be reached.",
	run.CodeStepCrashed:      "The server stopped each time that it took up one step of the work.",
	run.CodeInternal:         "Something went wrong in Roundtable itself.",
}

// Failure says why a run failed, where the error's own message is one for whoever runs the server.
func Failure(code string) string { return failureWords[code] }

// Duration is exact to a tenth of a second below a minute.
func Duration(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// Standing is a run's status, with the quality of its report if it has one.
func Standing(r *pb.Run) string {
	if r.Report != nil {
		return Phrase(r.Status) + ", " + Phrase(r.Report.Quality)
	}
	return Phrase(r.Status)
}
