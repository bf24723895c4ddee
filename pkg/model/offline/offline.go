// Package offline is a provider that uses no language model. It searches the documents, quotes the sentences that
// share most with the request, and judges by word overlap, all through the tools that a real model would call.
//
// It reads a request's Material and the calls in its transcript, never the prose. The same request always gets the
// same reply.
package offline

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/model"
)

// New returns the provider. It has no state and spends no tokens.
func New() model.Provider { return provider{} }

type provider struct{}

func (provider) Complete(ctx context.Context, req *model.Request) (model.Response, error) {
	if err := ctx.Err(); err != nil {
		return model.Response{}, err
	}
	var reply *pb.ModelReply
	switch m := req.Material; m.Stage {
	case model.StagePlan:
		reply = calling("submit_plan", plan(m))
	case model.StageDiscuss:
		reply = &pb.ModelReply{Text: "PASS"}
	case model.StageWork:
		reply = work(req)
	case model.StageReview:
		reply = calling("submit_review", review(m.Delivery))
	case model.StageCrossReview:
		reply = calling("submit_cross_review", crossReview(m.Facts))
	case model.StageReport:
		reply = &pb.ModelReply{Text: write(m.Request, m.Facts)}
	case model.StageReportReview:
		reply = calling("submit_report_review", reviewReport(m.Text, m.Facts))
	case model.StageSummary:
		reply = &pb.ModelReply{Text: summary(m.Text)}
	case model.StageLesson:
		reply = calling("submit_lesson", object{"action": "keep", "reason": "The offline provider uses no language model, so it draws no lessons."})
	default:
		return model.Response{}, &model.Error{Fault: model.Refused, Message: fmt.Sprintf("the offline provider has no rules for the stage %q", m.Stage)}
	}
	for i, call := range reply.Calls {
		call.ModelId = fmt.Sprintf("call_%d_%d", len(req.Messages), i)
	}
	if reply.Text != "" && req.OnText != nil {
		req.OnText(reply.Text)
	}
	return model.Response{Reply: reply, Usage: &pb.Usage{}}, nil
}

// object is a JSON object of strings, numbers, booleans, lists and more objects.
type object = map[string]any

// calling returns a reply that calls tool once for each set of arguments.
func calling(tool string, arguments ...object) *pb.ModelReply {
	reply := &pb.ModelReply{}
	for _, a := range arguments {
		encoded, _ := json.Marshal(a) // an object always encodes
		reply.Calls = append(reply.Calls, &pb.ToolCall{Tool: tool, Arguments: string(encoded)})
	}
	return reply
}

// plan gives each seat one task.
func plan(m model.Material) object {
	if len(m.Seats) == 0 {
		return object{"intent": "clarification", "question": "No seat is free for this request. Which seats should work on it?"}
	}
	var assignments []object
	for _, seat := range m.Seats {
		assignments = append(assignments, object{
			"seat":        seat.GetId(),
			"goal":        "Find what the documents say on this request: " + shorten(m.Request, 500),
			"deliverable": "Quoted passages that answer it, and others that suit this role: " + shorten(seat.GetRole(), 200),
		})
	}
	intent := "parallel_consultation"
	if len(assignments) == 1 {
		intent = "single_seat"
	}
	return object{"intent": intent, "assignments": assignments, "reason": "Each seat searches the documents from its own role."}
}

// summary returns the first line of a tool's result that says something, which the brace of indented JSON does not.
func summary(result string) string {
	for line := range strings.Lines(result) {
		if strings.ContainsFunc(line, isWordRune) {
			return shorten(line, 200)
		}
	}
	return "The tool returned no data."
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// shorten returns s as one line of valid UTF-8 with at most limit characters, cut between words where it can be.
func shorten(s string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(head(s, 8*limit)), " "))
	if len(runes) <= limit {
		return string(runes)
	}
	short := string(runes[:limit-1])
	if space := strings.LastIndexByte(short, ' '); space > len(short)/2 {
		short = short[:space]
	}
	return short + "…"
}

// head returns the first n characters of s.
func head(s string, n int) string {
	for i := range s {
		if n--; n < 0 {
			return s[:i]
		}
	}
	return s
}
