//go:build unix

// Package testproc runs real programs for tests, so that they can be killed, paused and started again.
package testproc

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// startTimeout is how long a program may take to become ready.
const startTimeout = 2 * time.Minute

var built sync.Map

// Tool returns the path of a program that go.mod lists as a tool, built once into Go's cache: roundtable or nats-server.
func Tool(t testing.TB, name string) string {
	t.Helper()
	build, _ := built.LoadOrStore(name, sync.OnceValues(func() (string, error) {
		// Two test packages that linked it at once would write the file that one of them is starting.
		lock := flock.New(filepath.Join(os.TempDir(), fmt.Sprint("roundtable-tools-", os.Getuid())))
		if err := lock.Lock(); err != nil {
			return "", err
		}
		defer lock.Close()
		cmd := exec.Command("go", "tool", "-n", name)
		var complaints strings.Builder
		cmd.Stderr = &complaints
		path, err := cmd.Output()
		if err != nil {
			return "", fmt.Errorf("build %s: %w: %s", name, err, &complaints)
		}
		return strings.TrimSpace(string(path)), nil
	}))
	path, err := build.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Process is a program that is killed when the test ends. Its methods are for one goroutine at a time.
type Process struct {
	// Args and Env, which adds to the test's environment, may be changed before a restart.
	Args, Env []string

	t            testing.TB
	path, log    string
	readinessURL string
	cmd          *exec.Cmd
	exited       chan struct{}
}

// Start runs a program and waits until a URL answers 200.
func Start(t testing.TB, path string, args, env []string, readinessURL string) *Process {
	t.Helper()
	p := &Process{Args: args, Env: env, t: t, path: path, log: filepath.Join(t.TempDir(), "log"), readinessURL: readinessURL}
	t.Cleanup(func() {
		if p.Kill(); t.Failed() {
			log := p.Log()
			t.Logf("the end of the log of %s %v:\n%s", filepath.Base(path), args, log[max(0, len(log)-4000):])
		}
	})
	p.Restart()
	return p
}

// Restart kills the program if it runs, starts it again, and waits until it is ready.
func (p *Process) Restart() {
	p.t.Helper()
	p.Launch()
	for deadline := time.Now().Add(startTimeout); !p.Ready(); time.Sleep(10 * time.Millisecond) {
		if p.Exited() || time.Now().After(deadline) {
			p.t.Fatalf("%s did not become ready", filepath.Base(p.path))
		}
	}
}

// Launch is Restart without the wait.
func (p *Process) Launch() {
	p.t.Helper()
	p.Kill()
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		p.t.Fatal(err)
	}
	defer log.Close()
	cmd, exited := exec.Command(p.path, p.Args...), make(chan struct{})
	own := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "ROUNDTABLE_") || strings.HasPrefix(v, "OTEL_") })
	cmd.Env, cmd.Stdout, cmd.Stderr = slices.Concat(own, p.Env), log, log
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
}

// Ready reports whether the readiness URL answers 200.
func (p *Process) Ready() bool {
	res, err := (&http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}).Get(p.readinessURL)
	if err != nil {
		return false
	}
	res.Body.Close()
	return res.StatusCode == http.StatusOK
}

// Exited reports whether the program has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *Process) signal(s syscall.Signal) {
	if p.cmd != nil {
		_ = p.cmd.Process.Signal(s) // it may have ended already
	}
}

func (p *Process) end(s syscall.Signal) {
	if p.signal(s); p.cmd != nil {
		<-p.exited
	}
}

// Kill is kill -9. It returns once the program is gone.
func (p *Process) Kill() { p.end(syscall.SIGKILL) }

// Stop asks the program to end, waits for it, and returns its exit code.
func (p *Process) Stop() int {
	p.end(syscall.SIGTERM)
	return p.cmd.ProcessState.ExitCode()
}

// Pause freezes the program until Continue. It returns once the program has stopped.
func (p *Process) Pause() {
	p.signal(syscall.SIGSTOP)
	if _, err := syscall.Wait4(p.Pid(), nil, syscall.WUNTRACED, nil); err != nil {
		p.t.Fatal(err)
	}
}

// Continue wakes a paused program.
func (p *Process) Continue() { p.signal(syscall.SIGCONT) }

// Pid is the program's process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Log returns all that the program has written, over all its starts.
func (p *Process) Log() string {
	log, _ := os.ReadFile(p.log)
	return string(log)
}
