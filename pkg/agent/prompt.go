package agent

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"strings"
	"sync"
	"text/template"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/worker"
)

// tightOutput is the output limit below which a reply is likely to be cut off, and so lost, unless its schema keeps it short.
const tightOutput = 512

// Prompts is a service's template files. A stage has two: NAME.system.md and NAME.user.md. It may have a
// third, NAME.narrow.json, which gets their data as .Data, with .Repair and .Tight: see model.Request.Narrow.
type Prompts struct {
	templates *template.Template
	systems   *lru.Cache[standing, string]
}

// Standing is a stage's data whose system template needs only a part that is the same from run to run. That template
// gets this part alone, which must be comparable, and is not filled in again for it.
type Standing interface {
	Standing() any
}

type standing struct {
	stage model.Stage
	part  any
}

const maxCachedSystems = 512

// MustPrompts compiles the files in the folder prompts.
func MustPrompts(files fs.FS) Prompts {
	systems, _ := lru.New[standing, string](maxCachedSystems) // fails only for a size below one
	return Prompts{template.Must(template.New("").Funcs(template.FuncMap{
		"data": Data, "gaps": gapLines, "join": strings.Join, "line": oneLine,
	}).ParseFS(files, "prompts/*")), systems}
}

// Render fills in one template. A template that does not fit its data is a fault in the program, so it panics.
func (p Prompts) Render(name string, data any) string {
	text := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(text)
	text.Reset()
	if err := p.templates.ExecuteTemplate(text, name, data); err != nil {
		panic(err)
	}
	return string(bytes.TrimSpace(text.Bytes()))
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Request fills in a stage's templates.
func (p Prompts) Request(data any, material model.Material) *model.Request {
	stage := string(material.Stage)
	req := &model.Request{
		System:   p.system(material.Stage, data),
		Messages: []model.Message{{Text: p.Render(stage+".user.md", data)}},
		Material: material,
	}
	if name := stage + ".narrow.json"; p.templates.Lookup(name) != nil {
		req.Narrow = func(repair bool, maxOutputTokens int) json.RawMessage {
			var schema bytes.Buffer
			tight := maxOutputTokens > 0 && maxOutputTokens < tightOutput
			if err := json.Compact(&schema, []byte(p.Render(name, map[string]any{"Data": data, "Repair": repair, "Tight": tight}))); err != nil {
				panic(name + ": " + err.Error())
			}
			return schema.Bytes()
		}
	}
	return req
}

func (p Prompts) system(stage model.Stage, data any) string {
	s, ok := data.(Standing)
	if !ok {
		return p.Render(string(stage)+".system.md", data)
	}
	key := standing{stage, s.Standing()}
	text, ok := p.systems.Peek(key)
	if !ok {
		text = p.Render(string(stage)+".system.md", key.part)
		p.systems.Add(key, text)
	}
	return text
}

// Brief is what every prompt says of the job.
type Brief struct {
	// Request is what the user asked in this turn, with any answers and the note of a retry.
	Request string
	// Instructions are the team's own for the manager.
	Instructions string
}

// NewBrief gives the request a quarter of the budget at most. What the user added later has up to half of that, so a
// long request cannot crowd it out.
func NewBrief(job *worker.Job, budget int) Brief {
	var added string
	for _, c := range job.State.Clarifications {
		added += "\n\nAsked: " + c.Question + "\nThe user answered [" + c.Answer.Ref + "]: " + c.Answer.Text
	}
	request, room := job.State.Spec.Request, budget/4
	// In a retry, E0 goes on after the request with the earlier answers and the notes.
	if _, since, _ := strings.Cut(job.State.Evidence[0].Text, request); job.State.Spec.RetryOf != "" && since != "" {
		added = "\n\nThis is a second try. The user adds: " + strings.TrimSpace(since) + added
	}
	request = Clip(request, max(room/2, room-model.Tokens(added)))
	return Brief{request + Clip(added, max(room/2, room-model.Tokens(request))), job.Team.Manager.Instructions}
}

// Data marks text from a document or a tool as data. That tells the model how to take it, and guarantees nothing.
func Data(text string) string {
	return "<data>\n" + sealed(text) + "\n</data>"
}

// sealed keeps a text from closing the tag that it stands in.
func sealed(text string) string { return strings.ReplaceAll(text, "</data>", `<\/data>`) }

func oneLine(text string) string {
	if !strings.Contains(text, "\n") && !strings.Contains(text, "\r") {
		return text
	}
	return strings.Join(strings.Fields(text), " ")
}

// WithPersona adds a tenant's persona, if it has one, to a prompt's instructions.
func WithPersona(persona string, prompt Prompt) Prompt {
	if persona == "" {
		return prompt
	}
	persona = "\n\n" + persona
	return func(budget int) *model.Request {
		req := *prompt(max(budget-model.Tokens(persona), 0))
		req.System += persona
		return &req
	}
}
