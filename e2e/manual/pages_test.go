//go:build unix

// Package manual holds the README and docs/ to the product: it runs their commands, and checks the commands, flags
// and links that they name.
package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testdb"
)

const root = "../.."

func TestMain(m *testing.M) {
	defer testdb.Stop()
	m.Run()
}

// page is a Markdown file, named from the top of the repository.
type page struct{ name, text string }

func pages(t *testing.T) (all []page) {
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*/README.md"} {
		for _, path := range testbed.Must(filepath.Glob(filepath.Join(root, pattern)))(t) {
			all = append(all, read(t, strings.TrimPrefix(path, root+"/")))
		}
	}
	return all
}

func read(t *testing.T, name string) page {
	return page{name, string(testbed.Must(os.ReadFile(filepath.Join(root, name)))(t))}
}

var fenced = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")

// blocks returns the content of the page's fenced blocks in some languages.
func (p page) blocks(languages ...string) (blocks []string) {
	for _, block := range fenced.FindAllStringSubmatch(p.text, -1) {
		if slices.Contains(languages, block[1]) {
			blocks = append(blocks, block[2])
		}
	}
	return blocks
}

// prose is the page without its fenced blocks.
func (p page) prose() string { return fenced.ReplaceAllString(p.text, "") }

// commands returns the page's shell commands in order. One ends at the first line with which bash finds it whole.
func (p page) commands(t *testing.T) (commands []string) {
	for _, block := range p.blocks("sh") {
		var open string
		for line := range strings.Lines(block) {
			if open += line; strings.HasSuffix(line, "\\\n") {
				continue
			}
			if complaint, err := exec.Command("bash", "-n", "-c", open).CombinedOutput(); err != nil || len(complaint) > 0 {
				continue
			}
			if command := strings.TrimSpace(open); command != "" && command[0] != '#' {
				commands = append(commands, command)
			}
			open = ""
		}
		if open != "" {
			t.Errorf("%s: this is not a whole command:\n%s", p.name, open)
		}
	}
	return commands
}

var commandLine = regexp.MustCompile(`(?m)^(\$ )?((bin/)?roundtable [a-z]|make\b|go (test|run|install) |curl |docker |npm |pip )`)

func TestNoCommandHidesInABlockThatIsNotRun(t *testing.T) {
	for _, p := range pages(t) {
		for _, block := range p.blocks("", "bash", "shell", "console", "text") {
			if commandLine.MatchString(block) {
				t.Errorf("%s: mark this block as sh:\n%s", p.name, block)
			}
		}
	}
}
