//go:build unix

// Package clients runs the cases of cases.yaml through the Go, Python and TypeScript clients, against the real server
// and a real MCP server. Only the model is scripted. The wheel and the tarball are built and installed into empty
// projects first, so what is tested is what a user gets.
package clients

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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

// language says how to install one client, and to run its driver and its example. $PROJECT and $ROOT stand for its
// project and the checkout.
type language struct {
	name, needs     string
	install         func() error
	driver, example string
}

var installPython = installer("python", `
	make -C "$ROOT" -f clients/clients.mk dist-python CLIENT_DIST="$PROJECT"
	python3 -m venv venv
	venv/bin/pip install ./*.whl
	cp "$ROOT"/clients/python/example.py "$ROOT"/clients/python/tests/*.py .`)

var python = language{"python", "python3", installPython, "$PROJECT/venv/bin/python $PROJECT/driver.py", "$PROJECT/venv/bin/python $PROJECT/example.py"}

var languages = []language{
	{"go", "go", installer("go", `go build -C "$ROOT" -o "$PROJECT" ./clients/go/example`), "$SELF " + driveFlag, "$PROJECT/example"},
	python,
	{"python-asyncio", "python3", installPython, "$PROJECT/venv/bin/python $PROJECT/driver.py --asyncio", ""},
	{"typescript", "npm", installer("typescript", `
		make -C "$ROOT" -f clients/clients.mk dist-typescript CLIENT_DIST="$PROJECT"
		echo '{"type": "module"}' > package.json
		npm install --no-audit --no-fund ./*.tgz
		cd "$ROOT"/clients/typescript && cp example.ts tests/driver.ts "$PROJECT" && tools=$PWD/node_modules && cd "$PROJECT"
		"$tools"/.bin/tsc --strict --module nodenext --skipLibCheck --typeRoots "$tools"/@types --types node example.ts driver.ts`),
		"node $PROJECT/driver.js", "node $PROJECT/example.js"},
}

// installer returns a function that runs a script in a new project, once.
func installer(project, script string) func() error {
	return sync.OnceValue(func() error {
		root, err := filepath.Abs("../..")
		if err != nil {
			return err
		}
		cmd := exec.Command("sh", "-ec", `mkdir "$PROJECT"; cd "$PROJECT"; `+script)
		cmd.Env = append(os.Environ(), "ROOT="+root, "PROJECT="+filepath.Join(scratch, project))
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("install the %s client: %w\n%s", project, err, out)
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
