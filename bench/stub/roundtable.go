package main

import (
	"fmt"
	"strconv"
	"strings"

	wl "github.com/roundtable/roundtable/bench/workload"
)

// claims is how many claims a delivery has, each with a quote: about 1 KB with the conclusion.
const claims = 3

type chatRequest struct {
	// Model gives the size of the job: see wl.Shape.
	Model    string    `json:"model"`
	Messages []message `json:"messages"`
	Tools    []struct {
		Function struct {
			Name string `json:"name"`
		} `json:"function"`
	} `json:"tools"`
}

// answerRoundtable plays a model that does the job well, in replies of about 1 KB like the peers'. All that it
// quotes, confirms and cites it takes from the prompt.
func answerRoundtable(req *chatRequest) (step string, reply answer) {
	var shape wl.Shape
	if shape.Set(req.Model) != nil || len(req.Messages) < 2 || len(req.Tools) == 0 {
		return "bad", nil
	}
	prompt := req.Messages[len(req.Messages)-1].text()
	switch tool := req.Tools[len(req.Tools)-1].Function.Name; {
	case tool == "submit_plan" && strings.HasSuffix(prompt, wl.Vague):
		return "plan", stream("", tool, `{"intent":"clarification","question":"Which one?"}`)
	case tool == "submit_plan":
		var tasks []string
		for i := range shape.Seats {
			tasks = append(tasks, fmt.Sprintf(`{"seat":"seat%d","goal":"%s","deliverable":"%s"}`, i+1, wl.Words(160), wl.Words(70)))
		}
		return "plan", stream("", tool, `{"intent":"parallel_consultation","assignments":[`+strings.Join(tasks, ",")+`]}`)
	case tool == "submit_delivery" && len(req.Messages) < 2*shape.Turns:
		return "ask", stream(wl.Words(870), "read_document", `{"path":"notes.txt"}`)
	case tool == "submit_delivery" && len(prompt) >= 2048:
		return "deliver", stream("", tool, delivery(prompt))
	case tool == "submit_review" && strings.Count(prompt, "\nClaim ") == claims:
		return "review", stream("", tool, `{"decision":"accept","reason":"`+wl.Words(870)+`"}`)
	case tool == "submit_cross_review":
		var confirmed []string
		for _, f := range facts(prompt) {
			confirmed = append(confirmed, `{"fact":"`+f.id+`","evidence":["`+f.ref+`"]}`)
		}
		return "cross_review", stream("", tool, `{"summary":"`+wl.Words(560)+`","evidence_ok":true,"confirmed":[`+strings.Join(confirmed, ",")+`]}`)
	case tool == "calculate":
		var report strings.Builder
		for _, f := range facts(prompt) {
			report.WriteString("- " + f.text + " [" + f.id + "]\n")
		}
		return "final", stream(report.String(), "", "")
	case tool == "submit_report_review":
		return "report_review", stream("", tool, `{"unsupported":[]}`)
	}
	return "bad", nil
}

// delivery quotes sentences of a tool result, from a place that its reference decides, so that the seats differ.
// Each claim has words of its own, and the figure of its quote.
func delivery(result string) string {
	ref := between(result, "[", "]")
	number, _ := strconv.Atoi(ref[1:])
	sentences := strings.Split(between(result, "<data>\n", "\n\n</data>"), "\n")
	var made []string
	for i := range claims {
		nth := (number*claims + i) % (wl.Branches * claims)
		sentence, own := sentences[nth], wl.WordsFrom(nth, wl.Branches*claims, 90)
		made = append(made, `{"text":"`+own+" by "+between(sentence, " rose by ", "%")+`%.","evidence":[{"ref":"`+ref+`","quote":"`+sentence+`"}]}`)
	}
	return `{"conclusion":"` + wl.Words(200) + `","claims":[` + strings.Join(made, ",") + `]}`
}

type fact struct{ id, text, ref string }

func facts(prompt string) (all []fact) {
	for _, entry := range strings.Split(prompt, "\n[F")[1:] {
		all = append(all, fact{"F" + between(entry, "", "]"), between(entry, ") ", "\n"), between(entry, "\n  ", ",")})
	}
	return all
}

func between(text, opening, closing string) string {
	_, text, _ = strings.Cut(text, opening)
	text, _, _ = strings.Cut(text, closing)
	return text
}

// stream is a reply as server-sent events: the content, the finish reason, and the usage.
func stream(text, tool, arguments string) answer {
	return func(out []byte) []byte {
		finish := "stop"
		out = quote(append(out, `data: {"id":"c1","choices":[{"delta":{"role":"assistant","content":`...), text)
		if tool != "" {
			out = quote(append(out, `,"tool_calls":[{"index":0,"id":"call_1","type":"function","function":{"name":`...), tool)
			out, finish = append(quote(append(out, `,"arguments":`...), arguments), "}}]"...), "tool_calls"
		}
		out = quote(append(out, "}}]}\n\n"+`data: {"id":"c1","choices":[{"delta":{},"finish_reason":`...), finish)
		return append(out, "}]}\n\n"+`data: {"id":"c1","choices":[],`+usage+"}\n\ndata: [DONE]\n\n"...)
	}
}
