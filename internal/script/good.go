package script

import (
	"slices"
	"strings"
)

// Good answers any call as a competent model would. It gives every seat a task in parallel; a seat reads the first
// document and quotes the longest line of its latest result; reviews accept; and the report cites every fact.
func Good(c *Call) Reply {
	switch c.Stage {
	case Plan:
		if seats := c.Seats(); len(seats) > 1 {
			return Assign("parallel_consultation", seats...)
		}
		return Assign("single_seat", c.Seats()...)
	case Discuss:
		return Reply{Text: "PASS"}
	case Work:
		return work(c)
	case Review:
		return Use("submit_review", Args{"decision": "accept"})
	case CrossReview:
		confirmed := []Args{}
		for _, fact := range c.Facts() {
			confirmed = append(confirmed, Args{"fact": fact.ID, "evidence": fact.Refs})
		}
		return Use("submit_cross_review", Args{"summary": "The facts agree.", "evidence_ok": true, "confirmed": confirmed})
	case ReportReview:
		return Use("submit_report_review", Args{"unsupported": []string{}})
	case Lesson:
		return Use("submit_lesson", Args{"action": "keep"})
	case Assessment:
		return Use("submit_assessment", Args{"supported": true})
	case Summary:
		return Reply{Text: "The call went through."}
	}
	var paragraphs []string
	for _, fact := range c.Facts() {
		paragraphs = append(paragraphs, fact.Text+" ["+fact.ID+"]")
	}
	if len(paragraphs) == 0 {
		return Reply{Text: "This is the manager's own answer."}
	}
	return Reply{Text: strings.Join(paragraphs, "\n\n")}
}

func work(c *Call) Reply {
	if evidence := c.Evidence(); len(evidence) > 0 {
		latest := evidence[len(evidence)-1]
		line := slices.MaxFunc(strings.Split(latest.Text, "\n"), func(a, b string) int { return len(a) - len(b) })
		return Deliver("The source answers the task, as the claim below shows.", Claim(line, latest.Ref, line))
	}
	if documents := c.Documents(); len(documents) > 0 {
		return Use("read_document", Args{"path": documents[0]})
	}
	return Deliver("There are no sources for this task, so this rests on general knowledge.")
}

// Assign is a plan that gives each seat the goal "Goal of SEAT".
func Assign(intent string, seats ...string) Reply {
	assignments := []Args{}
	for _, seat := range seats {
		assignments = append(assignments, Args{"seat": seat, "goal": "Goal of " + seat})
	}
	return Use("submit_plan", Args{"intent": intent, "assignments": assignments})
}

// Deliver hands in a delivery.
func Deliver(conclusion string, claims ...Args) Reply {
	return Use("submit_delivery", Args{"conclusion": conclusion, "claims": claims})
}

// Claim is a stated claim with one quote.
func Claim(text, ref, quote string) Args {
	return Args{"text": text, "evidence": []Args{{"ref": ref, "quote": quote}}}
}
