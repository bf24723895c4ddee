//go:build unix && dist

// Package dist gets the program in each way that a user can, and uses it away from its source. `make test-dist` runs it.
package dist

import (
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/roundtable/roundtable/internal/testbed"
)

const (
	module = "github.com/roundtable/roundtable"
	tag    = "v0.7.3"
)

// sh runs commands in a folder with more variables, and returns their standard output.
func sh(t *testing.T, dir, commands string, env ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", commands)
	var said bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &said
	// With -trimpath throughout, the three builds share their compiled packages.
	cmd.Env = slices.Concat(os.Environ(), []string{"MAKEFLAGS=", "GOFLAGS=-trimpath -modcacherw", "GIT_CONFIG_GLOBAL=/dev/null"}, env)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", commands, err, out, &said)
	}
	return strings.TrimSpace(string(out))
}

func TestEachWayToGetItGivesAProgramThatWorks(t *testing.T) {
	// The repository holds the working tree as it is, committed or not.
	repository := t.TempDir()
	sh(t, "../..", `git ls-files -z --cached --others --exclude-standard | while read -rd '' file; do [ ! -e "$file" ] || printf '%s\0' "$file"; done |
		tar -cf - --null -T - | tar -xf - -C "$TO"`, "TO="+repository)
	sh(t, repository, "git init -q && git add -A && git -c user.name=test -c user.email=test@localhost commit -qm Release && git tag "+tag)
	clone := func(t *testing.T) string {
		dir := t.TempDir()
		sh(t, dir, `git clone -q "$URL" .`, "URL=file://"+repository)
		return dir
	}

	t.Run("make dist", func(t *testing.T) {
		source, unpacked := clone(t), t.TempDir()
		name := fmt.Sprintf("roundtable_%s_%s_%s", tag, runtime.GOOS, runtime.GOARCH)
		sh(t, source, "make dist-binaries PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
		has(t, sh(t, source, `cd dist && sha256sum --check SHA256SUMS && tar -xzf *.tar.gz -C "$TO"`, "TO="+unpacked), name+".tar.gz: OK")
		remove(t, source)
		program := filepath.Join(unpacked, name, "roundtable")
		use(t, program)

		has(t, sh(t, unpacked, "cat */LICENSE"), "Apache License")
		notices := sh(t, unpacked, "cat */THIRD_PARTY_NOTICES")
		has(t, notices, "\nGo\n", "FreeType", "Mozilla Public License")
		for _, dependency := range testbed.Must(buildinfo.ReadFile(program))(t).Deps {
			has(t, notices, "\n"+dependency.Path+"@"+dependency.Version+"\n")
		}
		if runtime.GOOS == "linux" {
			file := testbed.Must(elf.Open(program))(t)
			defer file.Close()
			if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
				t.Error("the program is not static")
			}
		}
	})

	t.Run("make install", func(t *testing.T) {
		source, bin := clone(t), t.TempDir()
		has(t, sh(t, source, "make install", "GOBIN="+bin), "Installed "+filepath.Join(bin, "roundtable"))
		remove(t, source)
		use(t, filepath.Join(bin, "roundtable"))
	})

	// Git is led to the local repository. A module cache of its own keeps the made-up tag out of the real one, which
	// supplies the dependencies.
	t.Run("go install", func(t *testing.T) {
		bin := t.TempDir()
		sh(t, t.TempDir(), "go install "+module+"/cmd/roundtable@latest", "GOBIN="+bin, "GOMODCACHE="+t.TempDir(),
			"GOPROXY=file://"+sh(t, ".", `echo "$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)"`), "GONOPROXY="+module, "GOSUMDB=off",
			"GIT_CONFIG_COUNT=2", "GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
			"GIT_CONFIG_KEY_1=protocol.https.allow", "GIT_CONFIG_VALUE_1=never")
		use(t, filepath.Join(bin, "roundtable"))
	})
}

func remove(t *testing.T, dir string) {
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.2000s", part, text)
		}
	}
}
