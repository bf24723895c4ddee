//go:build unix

// Package clients runs the cases of cases.yaml through the Go, Python and TypeScript clients, against the real server
// and a real MCP server. Only the model is scripted. Each client is first installed into an empty project, as
// the manual says, so what is tested is the wheel and the tarball that a user gets.
package clients

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// driveFlag makes this program the driver of the Go client.
const driveFlag = "--drive"

// scratch is a folder outside the checkout, for the projects.
var scratch string

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == driveFlag {
		drive()
		return
	}
	var err error
	if scratch, err = os.MkdirTemp("", "roundtable-clients"); err != nil {
		panic(err)
	}
	code := m.Run()
	os.RemoveAll(scratch)
	os.Exit(code)
}

// language says how to install one client, and to run its driver and its example. $PROJECT stands for its
// project, and $SELF for this program.
type language struct {
	name, needs     string
	install         func() error
	driver, example string
}

var (
	installGo = installer("Go", "go mod init example", `
		cp "$CLONE"/clients/go/example/main.go .
		go build`)
	installPython     = installer("Python", "", `cp "$CLONE"/clients/python/example.py "$CLONE"/clients/python/tests/*.py .`)
	installTypeScript = installer("TypeScript", `echo '{"type": "module"}' > package.json`, `
		from="$CLONE"/clients/typescript
		cp "$from"/example.ts "$from"/tests/driver.ts .
		"$from"/node_modules/.bin/tsc --strict --module nodenext --typeRoots "$from"/node_modules/@types --types node *.ts`)

	python    = language{"python", "python3", installPython, "$PROJECT/venv/bin/python $PROJECT/driver.py", "$PROJECT/venv/bin/python $PROJECT/example.py"}
	languages = []language{
		{"go", "go", installGo, "$SELF " + driveFlag, "$PROJECT/example"},
		python,
		{"python-asyncio", "python3", installPython, python.driver + " --asyncio", ""},
		{"typescript", "npm", installTypeScript, "node $PROJECT/driver.js", "node $PROJECT/example.js"},
	}
)

// installer returns a function that makes a project, once. Between before and after, it runs the commands that the
// manual gives under a heading.
func installer(heading, before, after string) func() error {
	return sync.OnceValue(func() error {
		page, err := os.ReadFile("../../docs/clients.md")
		if err != nil {
			return err
		}
		commands := regexp.MustCompile("(?s)\n### " + heading + "\n.*?```sh\n(.*?)```").FindSubmatch(page)
		if commands == nil {
			return fmt.Errorf("docs/clients.md has no commands under %s", heading)
		}
		clone, err := filepath.Abs("../..")
		if err != nil {
			return err
		}
		cmd := exec.Command("sh", "-ec", fmt.Sprintf("mkdir %[1]s\ncd %[1]s\n%s\n%s%s", strings.ToLower(heading), before, commands[1], after))
		cmd.Dir, cmd.Env = scratch, append(os.Environ(), "CLONE="+clone, "npm_config_audit=false")
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("install the %s client: %w\n%s", heading, err, out)
		}
		return nil
	})
}

// command prepares the driver or the example, and installs the client if it is the first to need it.
func (l language) command(t testing.TB, line string, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath(l.needs); err != nil {
		t.Skipf("the %s client needs %s", l.name, l.needs)
	}
	self, err := os.Executable()
	if err == nil {
		err = l.install()
	}
	if err != nil {
		t.Fatal(err)
	}
	project, _, _ := strings.Cut(l.name, "-")
	words := strings.Fields(line)
	for i := range words {
		words[i] = strings.NewReplacer("$SELF", self, "$PROJECT", filepath.Join(scratch, project)).Replace(words[i])
	}
	return exec.Command(words[0], append(words[1:], args...)...)
}

func inEachLanguage(t *testing.T, test func(*testing.T, language)) {
	t.Parallel()
	for _, l := range languages {
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			test(t, l)
		})
	}
}
