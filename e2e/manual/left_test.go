//go:build unix

package manual

import (
	"regexp"
	"slices"
	"testing"
)

// omission is some commands that TestTheCommandsRun does not run. What they name is still checked to exist.
type omission struct {
	// pages and commands are regular expressions.
	pages, commands string
	why             string
}

var omissions = []omission{
	// CI cannot run these.
	{`operations`, `^docker compose `, "it needs Docker"},
	{`models`, `^ANTHROPIC_API_KEY=`, "it needs a hosted model"},
	{`quality`, `^llama-server |e2e/live/`, "it needs a model's weights; make test-live has those"},
	{``, `^make bench|^go test .* -bench `, "it is a benchmark"},

	// CI runs these elsewhere.
	{`README`, `^make (demo|test)\b`, ".ci/run runs it"},
	{``, `^go test `, "make test runs these tests, with their default flags"},
	{``, `^make (install|dist)`, "e2e/dist runs it, for one platform"},
	{`docs/api`, ``, "e2e/api runs the page, and reads what it prints"},
	{`clients`, ``, "e2e/clients runs the page in empty projects"},
	{`events`, `^export ROUNDTABLE_TOKEN=|^go run ./examples/consumer `, "it never ends; e2e/cluster runs it"},
	{`change-review`, ``, "e2e/actions runs the example with its MCP servers"},
}

func (o omission) covers(p page, command string) bool {
	return regexp.MustCompile(o.pages).MatchString(p.name) && regexp.MustCompile(o.commands).MatchString(command)
}

func omitted(p page, command string) bool {
	return slices.ContainsFunc(omissions, func(o omission) bool { return o.covers(p, command) })
}

func TestEveryOmissionIsNeeded(t *testing.T) {
	t.Parallel()
	unused := slices.Clone(omissions)
	for _, p := range pages(t) {
		for _, command := range p.commands(t) {
			unused = slices.DeleteFunc(unused, func(o omission) bool { return o.covers(p, command) })
		}
	}
	for _, o := range unused {
		t.Errorf("no command matches %q in %q, which is left out because %s", o.commands, o.pages, o.why)
	}
}
