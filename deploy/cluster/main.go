//go:build unix

// Cluster starts the topology of docker-compose.yml as local processes on loopback: a throwaway PostgreSQL, a NATS
// server, and each service on its own. It runs until Ctrl-C, and keeps nothing. ROUNDTABLE_* and OTEL_* variables
// reach every service. Run it with `make cluster`.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/roundtable/roundtable/internal/ports"
	"github.com/roundtable/roundtable/internal/testdb"
)

var services = []string{"dispatcher", "seatworker", "seatworker", "seatworker", "qualitygate", "reviewer", "finalizer", "learner", "sweeper", "api"}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

// processes are those started so far.
type processes []*exec.Cmd

// start runs a program that lies beside this one, and waits until a URL answers.
func (p *processes) start(ctx context.Context, ready, program string, args ...string) error {
	cmd := exec.Command(filepath.Join(filepath.Dir(os.Args[0]), program), args...)
	cmd.Stderr, cmd.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Setpgid: true} // Ctrl-C comes here, to stop them in order
	if err := cmd.Start(); err != nil {
		return err
	}
	*p = append(*p, cmd)
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if res, err := http.Get(ready); err == nil {
			if res.Body.Close(); res.StatusCode == http.StatusOK {
				return nil
			}
		}
	}
	return fmt.Errorf("%s %v did not become ready", program, args)
}

func (p *processes) stop() {
	for _, cmd := range slices.Backward(*p) {
		_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended already
		_ = cmd.Wait()
	}
}

func run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "roundtable-cluster-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	postgres, err := testdb.Start()
	if err != nil {
		return err
	}
	defer postgres.Close()
	database, err := postgres.NewDatabase()
	if err != nil {
		return err
	}
	bus, monitor, secret := fmt.Sprint("127.0.0.1:", ports.Free()), fmt.Sprint("127.0.0.1:", ports.Free()), rand.Text()
	api, token := cmp.Or(os.Getenv("ROUNDTABLE_LISTEN"), "127.0.0.1:7420"), cmp.Or(os.Getenv("ROUNDTABLE_TOKEN"), rand.Text())
	for name, value := range map[string]string{
		"DATABASE_URL": database, "NATS_URL": "nats://" + bus, "NATS_TOKEN": secret, "TOKEN": token, "TEAMS": cmp.Or(os.Getenv("ROUNDTABLE_TEAMS"), "deploy/teams"),
	} {
		os.Setenv("ROUNDTABLE_"+name, value)
	}
	config := filepath.Join(dir, "nats.conf")
	err = os.WriteFile(config, fmt.Appendf(nil, "listen: %q\nhttp: %q\njetstream: {store_dir: %q}\nauthorization: {token: %q}\nlog_file: %q\n",
		bus, monitor, dir, secret, filepath.Join(dir, "nats.log")), 0o600)

	var started processes
	defer started.stop()
	if err == nil {
		err = started.start(ctx, "http://"+monitor+"/healthz", "nats-server", "-c", config)
	}
	for i := 0; i < len(services) && err == nil; i++ {
		address := api
		if services[i] != "api" {
			address = fmt.Sprint("127.0.0.1:", ports.Free())
		}
		err = started.start(ctx, "http://"+address+"/readyz", "roundtable", "serve", "--services", services[i], "--listen", address, "--data", filepath.Join(dir, fmt.Sprint(i)))
	}
	if err != nil {
		return err
	}
	fmt.Printf(`The cluster is up: PostgreSQL, NATS and %d processes. Ctrl-C stops it and deletes its data. In another terminal:

  export ROUNDTABLE_SERVER=http://%s ROUNDTABLE_TOKEN=%s ROUNDTABLE_NATS_TOKEN=%s
  go run ./examples/consumer -server $ROUNDTABLE_SERVER -nats nats://%s &
  bin/roundtable ask "How long did the checkout outage last?" --docs examples/documents
`, len(services), api, token, secret, bus)
	<-ctx.Done()
	return nil
}
