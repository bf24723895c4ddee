// Package mcptest gives tests real MCP servers: a ticket tracker of its own, and the reference servers. For those, run
// `npm ci` in this folder first: without it, the tests that ask for one are skipped.
package mcptest

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/roundtable/roundtable/internal/checkout"
)

// Filesystem returns the stdio command of server-filesystem, confined to the given folders.
func Filesystem(t testing.TB, dirs ...string) []string {
	t.Helper()
	return append(command(t, "server-filesystem"), dirs...)
}

// Everything returns the stdio command of server-everything. Do not call its gzip-file-as-resource, which fetches URLs.
func Everything(t testing.TB) []string {
	t.Helper()
	return append(command(t, "server-everything"), "stdio")
}

// Client returns a command that takes a tool, its arguments as JSON and a server's command, and makes that call with
// the official TypeScript client. client.mjs says what it prints.
func Client(t testing.TB) []string {
	t.Helper()
	return []string{command(t, "server-filesystem")[0], filepath.Join(folder(), "client.mjs")}
}

// NPMProject returns a folder under which npx finds the reference servers installed. With HOME set to the folder, npx
// fetches nothing.
func NPMProject(t testing.TB) string {
	t.Helper()
	command(t, "server-filesystem")
	dir := t.TempDir()
	err := errors.Join(
		os.Symlink(filepath.Join(folder(), "node_modules"), filepath.Join(dir, "node_modules")),
		os.WriteFile(filepath.Join(dir, ".npmrc"), []byte("offline=true\nupdate-notifier=false\n"), 0o600),
	)
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Server is a running streamable HTTP server.
type Server struct {
	URL  string
	Port int
	// Kill ends it at once and waits. The end of the test does so too.
	Kill func()
}

// EverythingHTTP starts server-everything on a loopback port, or on a free one if port is zero.
func EverythingHTTP(t testing.TB, port int) Server {
	t.Helper()
	argv := command(t, "server-everything")
	cmd := exec.Command(argv[0], "--require", filepath.Join(folder(), "loopback.cjs"), argv[1], "streamableHttp")
	cmd.Env = []string{"PORT=" + strconv.Itoa(port), "PATH=" + os.Getenv("PATH")}
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	kill := sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	t.Cleanup(kill)
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if number, ok := strings.CutPrefix(lines.Text(), "port "); ok {
			go func() {
				for lines.Scan() { // it logs every request, and would block on a full pipe
				}
			}()
			port, _ = strconv.Atoi(number)
			return Server{URL: "http://127.0.0.1:" + number + "/mcp", Port: port, Kill: kill}
		}
	}
	t.Fatal("server-everything ended before it listened")
	return Server{}
}

func command(t testing.TB, server string) []string {
	t.Helper()
	script := filepath.Join(folder(), "node_modules", "@modelcontextprotocol", server, "dist", "index.js")
	if _, err := os.Stat(script); err != nil {
		t.Skipf("%s is not installed: run `npm ci` in internal/mcptest", server)
	}
	node, err := exec.LookPath("node")
	if err != nil {
		t.Skipf("%s needs Node.js: %v", server, err)
	}
	return []string{node, script}
}

func folder() string { return checkout.Path("internal", "mcptest") }
