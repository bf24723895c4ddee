package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The stages, as a model can tell them from its prompt.
const (
	Plan         = "plan"
	Discuss      = "discuss"
	Work         = "work"
	Review       = "review"
	CrossReview  = "cross_review"
	Report       = "report"
	ReportReview = "report_review"
	Summary      = "summary"
	Lesson       = "lesson"
	Assessment   = "assessment"
)

var stageOfForm = map[string]string{
	"submit_plan": Plan, "submit_delivery": Work, "submit_review": Review, "submit_cross_review": CrossReview, "submit_report_review": ReportReview,
	"submit_lesson": Lesson, "submit_assessment": Assessment,
}

// Call is one request to the model.
type Call struct {
	Stage string
	// Seat is set in the discussion and the work.
	Seat string
	// N counts the earlier calls of the same stage and seat, over all runs.
	N int
	// Messages starts with the system prompt, and Tools names what is offered.
	Messages []Message
	Tools    []string
	// Prompt is the text of all the messages, with the arguments of earlier calls.
	Prompt string
	// Gone is closed when the caller goes away, or has its reply.
	Gone <-chan struct{}
}

// Message is a message as the wire has it.
type Message struct {
	Role       string `json:"role"`
	Content    string `json:"content"`
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string                           `json:"id"`
		Function struct{ Name, Arguments string } `json:"function"`
	} `json:"tool_calls"`
}

var seatName = regexp.MustCompile(`^You are the seat "([^"]+)"`)

// Parse reads a request. Like a strict provider, it refuses one in which calls and their results do not pair up.
func Parse(body []byte) (*Call, error) {
	var req struct {
		Messages []Message
		Tools    []struct{ Function struct{ Name string } }
	}
	if err := json.Unmarshal(body, &req); err != nil || len(req.Messages) < 2 {
		return nil, errors.Join(err, errors.New("no messages"))
	}
	call := &Call{Messages: req.Messages, Stage: Report}
	system := req.Messages[0].Content
	if seat := seatName.FindStringSubmatch(system); seat != nil {
		call.Seat, call.Stage = seat[1], Discuss
	} else if strings.HasPrefix(system, "A person approved") {
		call.Stage = Summary
	}
	for _, tool := range req.Tools {
		call.Tools = append(call.Tools, tool.Function.Name)
		if stage := stageOfForm[tool.Function.Name]; stage != "" {
			call.Stage = stage
		}
	}
	var prompt strings.Builder
	var open []string
	for _, m := range req.Messages {
		if (m.Role == "tool") != (len(open) > 0) || m.Role == "tool" && m.ToolCallID != open[0] {
			return nil, fmt.Errorf("a %s message follows where the calls %v are open", m.Role, open)
		}
		open = open[min(1, len(open)):]
		prompt.WriteString(m.Content + "\n")
		for _, c := range m.ToolCalls {
			open = append(open, c.ID)
			prompt.WriteString(c.Function.Name + " " + c.Function.Arguments + "\n")
		}
	}
	if call.Prompt = prompt.String(); len(open) > 0 {
		return nil, fmt.Errorf("the calls %v have no results", open)
	}
	return call, nil
}

// Last is the text of the last message: the latest tool result or feedback, or else the briefing.
func (c *Call) Last() string { return c.Messages[len(c.Messages)-1].Content }

// Turns counts the model's own earlier turns in this transcript.
func (c *Call) Turns() (n int) {
	for _, m := range c.Messages {
		if m.Role == "assistant" {
			n++
		}
	}
	return n
}

// Evidence is a tool result as the model sees it.
type Evidence struct {
	Ref, Source, Text string
}

var (
	evidenceBlock = regexp.MustCompile(`(?sm)^\[(E\d+)\] ([^\n]*)\n<data>\n(.*?)\n</data>`)
	factLine      = regexp.MustCompile(`(?m)^\[(F\d+)\] \([^)]*\) (.*)((?:\n  E\d+, .*)*)`)
	factRef       = regexp.MustCompile(`\n  (E\d+), `)
	seatLine      = regexp.MustCompile(`(?m)^- ([a-z0-9_-]+): `)
	documentLine  = regexp.MustCompile(`(?m)^(.+) \(\d+ lines\)$`)
)

// Evidence returns the tool results in the transcript, in order.
func (c *Call) Evidence() (all []Evidence) {
	for _, m := range evidenceBlock.FindAllStringSubmatch(c.Prompt, -1) {
		all = append(all, Evidence{m[1], m[2], m[3]})
	}
	return all
}

// Fact is a fact as the model sees it.
type Fact struct {
	ID, Text string
	Refs     []string
}

// Facts returns the facts in the prompt, in order.
func (c *Call) Facts() (all []Fact) {
	for _, m := range factLine.FindAllStringSubmatch(c.Prompt, -1) {
		fact := Fact{ID: m[1], Text: m[2]}
		for _, ref := range factRef.FindAllStringSubmatch(m[3], -1) {
			fact.Refs = append(fact.Refs, ref[1])
		}
		all = append(all, fact)
	}
	return all
}

// Seats returns the ids of the seats that a plan may use.
func (c *Call) Seats() []string {
	_, list, _ := strings.Cut(c.Messages[0].Content, "The seats:")
	return firstGroups(seatLine, list)
}

// Documents returns the paths that the briefing lists as readable.
func (c *Call) Documents() []string { return firstGroups(documentLine, c.Messages[1].Content) }

func firstGroups(pattern *regexp.Regexp, text string) (groups []string) {
	for _, m := range pattern.FindAllStringSubmatch(text, -1) {
		groups = append(groups, m[1])
	}
	return slices.Clip(groups)
}
