//go:build unix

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
	"github.com/roundtable/roundtable/internal/testproc"
)

var (
	listedCommands = regexp.MustCompile(`(?s)Available Commands:\n(.*?)\n\n`)
	firstWords     = regexp.MustCompile(`(?m)^  (\S+)`)
	listedFlags    = regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+)`)
	examples       = regexp.MustCompile(`(?s)Examples:\n(.*?)\n\n`)

	codeSpans   = regexp.MustCompile("`([^`]+)`")
	quoted      = regexp.MustCompile(`"[^"]*"|'[^']*'|\\\n`)
	invocations = regexp.MustCompile(`(?m)(?:^|[\s(]|bin/)roundtable ([^|;&#)\n]+)`)
	subcommand  = regexp.MustCompile(`^[a-z][a-z-]*$`)
	flags       = regexp.MustCompile(`(?:^| )(--[a-z][a-z-]*[a-z])(?:$|[ =])`)
	makeTargets = regexp.MustCompile(`(?m)^make ([a-z][a-z-]*)`)
	goPackages  = regexp.MustCompile(`^go (?:test|run) (\./\S+)(?:.* -run (\w+))?`)
)

func groups(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// helps holds what --help prints for each command, by its words.
type helps map[string]string

func (h helps) load(t *testing.T, command string) helps {
	words := strings.Fields(command)
	h[command] = string(testbed.Must(exec.Command(testproc.Tool(t, "roundtable"), append(words[1:], "--help")...).Output())(t))
	for _, name := range groups(firstWords, strings.Join(groups(listedCommands, h[command]), "")) {
		h.load(t, command+" "+name)
	}
	return h
}

// check looks up each roundtable command in a text, and its flags.
func (h helps) check(t *testing.T, where, text string) {
	for _, invocation := range groups(invocations, quoted.ReplaceAllString(text, " _ ")) {
		command, words := "roundtable", strings.Fields(invocation)
		for _, word := range words {
			if !listedCommands.MatchString(h[command]) || !subcommand.MatchString(word) {
				break
			} else if command += " " + word; h[command] == "" {
				t.Errorf("%s: there is no command `%s`", where, command)
			}
		}
		for _, flag := range groups(flags, strings.Join(words, "  ")) {
			if !slices.Contains(groups(listedFlags, h[command]), flag) {
				t.Errorf("%s: `%s` has no flag %s", where, command, flag)
			}
		}
	}
}

func TestWhatThePagesNameExists(t *testing.T) {
	t.Parallel()
	h := helps{}.load(t, "roundtable")
	var known []string
	for command, help := range h {
		known = append(known, groups(listedFlags, help)...)
		h.check(t, command+" --help", strings.Join(groups(examples, help), ""))
	}
	makefiles := read(t, "Makefile").text + read(t, "clients/clients.mk").text
	var manual strings.Builder
	for _, p := range pages(t) {
		manual.WriteString(p.text)
		texts := p.commands(t)
		for _, span := range groups(codeSpans, p.prose()) {
			// A span may leave the program's name out, as in `runs retry --task`.
			span = strings.Join(strings.Fields(span), " ")
			first, _, _ := strings.Cut(span, " ")
			if texts = append(texts, span); h["roundtable "+first] != "" {
				texts = append(texts, "roundtable "+span)
			} else if flags.MatchString(first) && !slices.Contains(known, first) && !slices.Contains(foreignFlags, first) {
				t.Errorf("%s: no command has the flag %s", p.name, first)
			}
		}
		for _, text := range texts {
			h.check(t, p.name, text)
			for _, target := range groups(makeTargets, text) {
				if !strings.Contains(makefiles, "\n"+target+":") {
					t.Errorf("%s: there is no target for `make %s`", p.name, target)
				}
			}
			if named := goPackages.FindStringSubmatch(text); named != nil && !declares(t, named[1], named[2]) {
				t.Errorf("%s: `%s` finds nothing to run", p.name, text)
			}
		}
	}

	for command := range h {
		if name := strings.TrimPrefix(command, "roundtable "); !strings.HasPrefix(name, "help") && !strings.HasPrefix(name, "completion") &&
			!regexp.MustCompile("(`|roundtable )"+name+`\b`).MatchString(manual.String()) {
			t.Errorf("no page names `%s`", command)
		}
	}
}

// foreignFlags are those of other programs that pages name on their own.
var foreignFlags = []string{"--jinja"}

// declares reports whether a package has a function whose name holds part.
func declares(t *testing.T, dir, part string) bool {
	return slices.ContainsFunc(testbed.Must(filepath.Glob(filepath.Join(root, dir, "*.go")))(t), func(file string) bool {
		return regexp.MustCompile(`(?m)^func \w*` + part).Match(testbed.Must(os.ReadFile(file))(t))
	})
}
