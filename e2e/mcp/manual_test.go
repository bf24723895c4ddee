//go:build unix

package mcp

import (
	"encoding/json"
	"os"
	"regexp"
	"testing"

	"github.com/roundtable/roundtable/internal/testbed"
)

func TestTheManualsHostConfigurationWorksAndItsTablesAreWhole(t *testing.T) {
	t.Parallel()
	page := string(testbed.Must(os.ReadFile("../../docs/mcp.md"))(t))
	var config struct {
		MCPServers map[string]struct{ Args []string }
	}
	if err := json.Unmarshal([]byte(regexp.MustCompile("(?s)```json\n(.*?)```").FindStringSubmatch(page)[1]), &config); err != nil {
		t.Fatal(err)
	}
	words := config.MCPServers["roundtable"].Args
	words[len(words)-1] = folder(t, "incident.md", testbed.Incident)
	h := start(t, nil, words[1:]...)
	has(t, h.call("ask", args{"question": "How long was the checkout service down?", "paths": []string{"."}, "wait_seconds": 600}, "completed").Report, fact)

	for _, tool := range testbed.Must(h.ListTools(t.Context(), nil))(t).Tools {
		row := regexp.MustCompile("(?m)^\\| `" + tool.Name + "` \\|.*").FindString(page)
		has(t, row, tool.Name)
		properties, _ := tool.InputSchema.(args)["properties"].(args)
		for name := range properties {
			has(t, row, "`"+name+"`")
		}
	}
}
