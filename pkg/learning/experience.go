package learning

import (
	"encoding/json"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// minTextBytes is as short as a text is cut before whole tasks are left out.
const minTextBytes = 80

// Experience is what a review sees of a finished run. It holds no document, tool result, delivery or report.
// All its text is untrusted.
type Experience struct {
	ID string `json:"id"`
	// Incomplete is true if something was cut to fit.
	Incomplete bool   `json:"incomplete,omitempty"`
	Request    string `json:"request"`
	// UserAdded holds the user's answers, and the note of a retry.
	UserAdded []string `json:"user_added,omitempty"`
	Outcome   string   `json:"outcome"`
	Tasks     []Task   `json:"tasks,omitempty"`
}

// Task is how one task went.
type Task struct {
	Objective string   `json:"objective"`
	Seats     []string `json:"seats"`
	Outcome   string   `json:"outcome"`
	// Tools counts the calls of each tool, and FailedTools those of them that failed.
	Tools       map[string]int `json:"tools,omitempty"`
	FailedTools map[string]int `json:"failed_tools,omitempty"`
	SkillsRead  []string       `json:"skills_read,omitempty"`
	// Reviews holds the verdict on each delivery, in order.
	Reviews []Verdict `json:"reviews,omitempty"`
}

// Verdict is what the checks or the manager said of a delivery.
type Verdict struct {
	FailedChecks []string `json:"failed_checks,omitempty"`
	Decision     string   `json:"decision,omitempty"`
	Reason       string   `json:"reason,omitempty"`
	Requirements []string `json:"requirements,omitempty"`
}

// ExperienceOf returns the whole experience of a finished run.
func ExperienceOf(s *run.State) Experience {
	view := s.View()
	e := Experience{ID: s.ID, Request: s.Spec.Request, Outcome: name(view.Status, "RUN_STATUS_")}
	if view.Report != nil {
		e.Outcome += ": " + name(view.Report.Quality, "QUALITY_")
	} else {
		e.Outcome += ": " + view.Error.GetCode()
	}
	if s.Spec.RetryNote != "" {
		e.UserAdded = append(e.UserAdded, s.Spec.RetryNote)
	}
	byKey := map[string]*Task{}
	e.Tasks = make([]Task, len(s.Tasks))
	for i, t := range s.Tasks {
		e.Tasks[i] = Task{Objective: t.Contract.Objective, Seats: t.Seats, Outcome: name(t.Status(), "TASK_STATUS_"), Tools: map[string]int{}, FailedTools: map[string]int{}}
		if byKey[t.Key()] = &e.Tasks[i]; t.Gap != nil {
			e.Tasks[i].Outcome += ": " + t.Gap.Reason
		}
	}
	for _, event := range s.Log {
		if answered := event.GetQuestionAnswered(); answered != nil {
			e.UserAdded = append(e.UserAdded, answered.Answer.GetText())
		} else if t := byKey[event.Task]; t != nil {
			t.add(event)
		}
	}
	return e
}

func (t *Task) add(e *pb.Event) {
	switch body := e.Body.(type) {
	case *pb.Event_ToolFinished:
		t.Tools[body.ToolFinished.Tool]++
		if skill := body.ToolFinished.Skill; skill != nil && !slices.Contains(t.SkillsRead, skill.Id) {
			t.SkillsRead = append(t.SkillsRead, skill.Id)
		}
	case *pb.Event_ToolFailed:
		tool := head(body.ToolFailed.Tool, minTextBytes) // the name of a tool that does not exist is the model's own text
		t.Tools[tool]++
		t.FailedTools[tool]++
	case *pb.Event_DeliveryChecked:
		var codes []string
		for _, failure := range body.DeliveryChecked.Failures {
			codes = append(codes, failure.Code)
		}
		if slices.Sort(codes); len(codes) > 0 {
			t.Reviews = append(t.Reviews, Verdict{FailedChecks: slices.Compact(codes)})
		}
	case *pb.Event_DeliveryReviewed:
		if r := body.DeliveryReviewed.Review; r.Source == run.SourceSystem {
			t.Reviews = append(t.Reviews, Verdict{Decision: "missing"})
		} else {
			t.Reviews = append(t.Reviews, Verdict{Decision: name(r.Decision, "DECISION_"), Reason: r.Reason, Requirements: r.Requirements})
		}
	}
}

// mapTexts returns a copy in which each text that a person or a model wrote has gone through a function.
func (e Experience) mapTexts(f func(string) string) Experience {
	all := func(texts []string) (mapped []string) {
		for _, text := range texts {
			mapped = append(mapped, f(text))
		}
		return mapped
	}
	e.Request, e.UserAdded, e.Tasks = f(e.Request), all(e.UserAdded), slices.Clone(e.Tasks)
	for i, t := range e.Tasks {
		t.Objective, t.Reviews = f(t.Objective), slices.Clone(t.Reviews)
		for j, v := range t.Reviews {
			t.Reviews[j].Reason, t.Reviews[j].Requirements = f(v.Reason), all(v.Requirements)
		}
		e.Tasks[i] = t
	}
	return e
}

// cut shortens the longest texts, and then leaves out the last tasks, until the experience fits or is at its least.
func (e Experience) cut(most int, fits func(Experience) bool) Experience {
	if fits(e) {
		return e
	}
	e.Incomplete = true
	capped := func(size int) Experience { return e.mapTexts(func(text string) string { return head(text, size) }) }
	if size := sort.Search(most, func(size int) bool { return !fits(capped(size)) }) - 1; size >= minTextBytes {
		return capped(size)
	}
	e = capped(minTextBytes)
	tasks := e.Tasks
	first := func(n int) Experience {
		e.Tasks, e.UserAdded = tasks[:n], nil
		return e
	}
	return first(max(0, sort.Search(len(tasks)+1, func(n int) bool { return !fits(first(n)) })-1))
}

// head cuts a text between characters, to about size bytes.
func head(text string, size int) string {
	if len(text) <= size+len("…") {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size] + "…"
}

// Batch is the experiences of one review, oldest first.
type Batch []Experience

// With returns the batch with one more experience, cut to experience_bytes, or false if there is no room for it.
// fitsModel tells of a serialised batch whether the model can read it. The first experience is cut to whatever fits.
func (b Batch) With(e Experience, settings *pb.LearningSettings, fitsModel func(string) bool) (Batch, bool) {
	fits := func(b Batch) bool {
		text := b.String()
		return len(text) <= int(settings.GetBatchBytes()) && fitsModel(text)
	}
	most := int(settings.GetExperienceBytes())
	e = e.cut(most, func(e Experience) bool { return len(Batch{e}.String()) <= most && (len(b) > 0 || fits(Batch{e})) })
	if longer := append(slices.Clip(b), e); len(b) == 0 || fits(longer) {
		return longer, true
	}
	return b, false
}

// String serialises the batch as JSON, an experience a line.
func (b Batch) String() string {
	var text strings.Builder
	lines := json.NewEncoder(&text)
	lines.SetEscapeHTML(false)
	for _, e := range b {
		_ = lines.Encode(e) // strings and numbers always encode
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// IDs returns the ids of the runs.
func (b Batch) IDs() (ids []string) {
	for _, e := range b {
		ids = append(ids, e.ID)
	}
	return ids
}

// Only returns the experiences with those ids.
func (b Batch) Only(ids []string) Batch {
	return slices.DeleteFunc(slices.Clone(b), func(e Experience) bool { return !slices.Contains(ids, e.ID) })
}
