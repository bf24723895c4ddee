package team

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	oneModel = "models: {main: {provider: offline}}\n"
	oneSeat  = "seats: [{id: a, role: Reads}]\n"
	minimal  = oneModel + oneSeat
	server   = "mcp_servers: {tracker: {command: [x]}, files: {command: [y]}}\n"
)

func parse(t *testing.T, text string) *Team {
	t.Helper()
	team, err := Parse("t.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return team
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestFaults(t *testing.T) {
	model := func(keys string) string {
		return oneSeat + "models: {m: {provider: openai-compatible, model: x, " + keys + "}}"
	}
	const url = "base_url: 'http://localhost/v1', "
	seat := func(keys string) string { return oneModel + "seats: [{id: a, role: Reads, " + keys + "}]\n" }
	mcp := func(keys string) string { return minimal + "mcp_servers: {s: {" + keys + "}}" }
	for _, c := range []struct{ file, want string }{
		{"", "t.yaml: the file is empty"},
		{"- a", "t.yaml:1: must be a mapping"},
		{minimal + "---\n" + minimal, "t.yaml:4: a second document"},
		{minimal + "limits:\n\tmax_turns: 3", "t.yaml:4: the line is indented with a tab"},
		{minimal + "description: caf\xe9", "t.yaml:3: the text is not UTF-8"},
		{minimal + "description: this: that", `holds ": " in quotes`},
		{minimal + "limits:\n  max_turns: 3\n max_seats: 2", "check the indentation"},
		{minimal + "tenants: [*]", "starts with * in quotes"},
		{minimal + "#" + strings.Repeat("x", maxFileBytes), "at most 4 MiB"},
		{minimal + "qualty: {}", `t.yaml:3: qualty: unknown key; did you mean "quality"?`},
		{minimal + "limits: {budget: 3}", "limits.budget: unknown key; the choices are approval_timeout, "},
		{minimal + "name: a\nname: b", "t.yaml:4: name: is already set on line 3"},
		{minimal + "name: my team", `name: "my team" must be`},
		{minimal + "tenants: []", "names nobody"},
		{minimal + "mode: groupchat", `did you mean "group_chat"?`},
		{minimal + "write_policy: never", "the choices are auto, confirm_high_risk, confirm_all"},
		{minimal + "learning: {audience: tenants}", `did you mean "tenant"?`},
		{minimal + "schema_repair: maybe", "must be true or false"},
		{minimal + "quality: {max_reworks: -1}", "quality.max_reworks: must be a whole number, 0 or more"},
		{minimal + "quality: {min_chars: 1.5}", "must be a whole number"},
		{minimal + "quality: {min_chars: 3000000000}", "must be at most 2147483647"},
		{minimal + "quality: {fallback: gap}", "unknown value"},
		{minimal + "limits: {max_turns: 0}", "1 or more"},
		{minimal + "limits: {max_duration: 60}", "must be a duration with a unit"},
		{minimal + "limits: {input_timeout: 999999999d}", "must be a duration"},
		{minimal + "limits: {input_timeout: -1d}", "must be 0s or more"},
		{minimal + "limits: {max_reply_bytes: lots}", "must be a size"},
		{minimal + "limits: {max_cost: 5}", "no model has a price"},
		{minimal + "limits: &a {<<: *a}", "nest more than"},
		{minimal + "manager: {model: mian}", `manager.model: unknown value "mian"; did you mean "main"?`},
		{oneSeat, "needs models"},
		{oneModel, "needs seats"},
		{oneModel + "seats: []", "at least one seat"},
		{oneModel + "seats: [{id: a}]", "seats[0]: needs role"},
		{oneModel + "seats: [{id: Legal Analyst, role: r}]", "lower-case"},
		{oneModel + "seats: [{id: manager, role: r}]", "taken by the manager"},
		{oneModel + "seats:\n- {id: a, role: r}\n- {id: a, role: r}", `t.yaml:4: seats[1]: the id "a" is already used on line 3`},
		{"models: {a: {provider: offline}, b: {provider: offline}}\nmanager: {model: a}\n" + oneSeat, "seats[0]: needs model"},
		{seat("write_policy: auto"), "laxer than the team's confirm_high_risk"},
		{seat("tools: [traker__list]") + server, `did you mean "tracker"?`},
		{seat("tools: [tracker__]") + server, "lacks the tool's name"},
		{seat("tools: [tracker], exclude_tools: [delete_issue]") + server, "must be SERVER or SERVER__TOOL"},
		{seat("tools: [tracker], exclude_tools: [files__delete]") + server, "excludes nothing"},
		{oneSeat + "models: {m: {provider: olama}}", `did you mean "ollama"?`},
		{oneSeat + "models: {m: {provider: ollama}}", "models.m: needs model"},
		{oneSeat + "models: {m: {provider: anthropic, model: x, temperature: 0}}", "takes no temperature"},
		{oneSeat + "models: {m: {provider: openai, model: x, json_repair: true}}", "only for servers that speak Chat Completions"},
		{model(""), "models.m: needs base_url"},
		{model("base_url: 'localhost:11434'"), "starts with http://"},
		{model("base_url: 'https://me:SECRET@host/v1'"), "holds a credential"},
		{model("base_url: 'https://host/v1?key=SECRET'"), "holds a credential"},
		{model(url + "api_key: SECRET"), "name its variable in api_key_env"},
		{model(url + "api_key_env: sk-SECRET"), "and not its value"},
		{model(url + "temperature: NaN"), "must be a number"},
		{model(url + "price: {input: -1}"), "must be a number, zero or more"},
		{model(url + "max_output_tokens: 32768"), "leaves no room"},
		{minimal + "mcp_servers: {a__b: {command: [x]}}", "a server's name"},
		{mcp(""), "needs either command or url"},
		{mcp("command: [x], url: 'http://localhost'"), "needs either command or url"},
		{mcp("command: npx -y server"), "as a list"},
		{mcp("command: []"), "names no program"},
		{mcp("command: [x], risk: {a: R5}"), "risk.a: unknown value"},
		{mcp("command: [x], risk: {a: }"), "risk.a: has no value"},
		{mcp("command: [x], headers: {A: b}"), "only to a server with a url"},
		{mcp("command: [x], env: [A=SECRET]"), "and not its value"},
		{mcp("command: [x], env: {A: ${B}}"), "in quotes"},
		{mcp("command: [x], env: {A: $B}"), "write a variable as ${NAME}"},
		{mcp("command: [x], env: {A: '${B:-SECRET}'}"), "write a variable as ${NAME}"},
		{mcp("command: [x], env: {GITHUB_TOKEN: SECRET}"), "looks like a secret"},
		{mcp("command: [x], env: {DB: 'postgres://me:SECRET@db/x'}"), "looks like a secret"},
		{mcp("url: 'http://localhost', headers: {Authorization: Bearer SECRET}"), "looks like a secret"},
	} {
		_, err := Parse("t.yaml", []byte(c.file))
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "SECRET") ||
			strings.Contains(err.Error(), "\n") {
			t.Errorf("%.200s\n got: %v\nwant one fault, with no secret: %s", c.file, err, c.want)
		}
	}
}

func TestAllFaultsComeAtOnceInOrder(t *testing.T) {
	_, err := Parse("t.yaml", []byte("seats: [{id: A, role: r}]\n"+oneModel+"mode: x\nlimits: {max_turns: x}\ntitle: y"))
	lines := regexp.MustCompile(`(?m)^t.yaml:\d+`).FindAllString(fmt.Sprint(err), -1)
	if got := strings.Join(lines, " "); got != "t.yaml:1 t.yaml:3 t.yaml:4 t.yaml:5" {
		t.Fatalf("got %v", err)
	}
}

func TestBounds(t *testing.T) {
	seats := oneModel + "seats:\n"
	for i := range 65 {
		seats += fmt.Sprintf("- {id: s%d, role: r}\n", i)
	}
	parse(t, seats+"limits: {max_seats: 65}")
	merges := minimal + "mcp_servers:\n  s0: &s0 {command: [x]}\n"
	for i := range 12 {
		merges += fmt.Sprintf("  s%d: &s%d {<<: [%s]}\n", i+1, i+1, strings.Repeat(fmt.Sprintf("*s%d,", i), 9))
	}
	for file, want := range map[string]string{
		seats:  "has 65 seats, and limits.max_seats is 64",
		merges: "larger than 32 MiB",
		minimal + "tenants: [a," + strings.Repeat("'',", 60) + "]": "and 10 more",
	} {
		if _, err := Parse("t.yaml", []byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEncodingsReadAlike(t *testing.T) {
	text := strings.Replace(string(read(t, "testdata/everything.yaml")), "Be brief.", "请简洁。", 1)
	want, _ := parse(t, text).Freeze()
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	for name, saved := range map[string]string{
		"BOM": "\ufeff" + text, "CRLF": crlf, "UTF-16LE": little, "UTF-16BE": big, "markers": "---\n" + text + "---\n",
	} {
		if got, _ := parse(t, saved).Freeze(); got != want {
			t.Errorf("%s reads differently", name)
		}
	}
}

func TestTheDocumentedTeamsParse(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(read(t, "../../docs/team-file.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("the page has no examples")
	}
	for _, block := range blocks {
		text := string(block[1])
		if !strings.Contains(text, "\nseats:") {
			text += minimal
		}
		parse(t, text)
	}
}

func FuzzParse(f *testing.F) {
	files, _ := filepath.Glob("testdata/*.yaml")
	for _, file := range files {
		f.Add(read(f, file))
	}
	f.Add([]byte(minimal))
	f.Fuzz(func(t *testing.T, data []byte) {
		team, err := Parse("t.yaml", data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "t.yaml") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		for _, seat := range team.Seats {
			if team.Models[seat.Model].ContextWindow == 0 || team.Models[team.Manager.Model].ContextWindow == 0 {
				t.Fatal("a model is not resolved")
			}
		}
		_, snapshot := team.Freeze()
		thawed, err := Thaw(snapshot)
		if err != nil {
			t.Fatal(err)
		}
		_, a := team.WithModel(Model{}).Freeze()
		if _, b := thawed.WithModel(Model{}).Freeze(); !bytes.Equal(a, b) {
			t.Fatalf("thawing changed the team:\n%s\n%s", a, b)
		}
	})
}
