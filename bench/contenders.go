//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	wl "github.com/roundtable/roundtable/bench/workload"
	"github.com/roundtable/roundtable/internal/testdb"
)

const restateServer = "peers/restate/node_modules/@restatedev/restate-server-linux-x64/bin/restate-server"

const floor13 = "floor13"

// runner makes one run, waits for it, and checks its result.
type runner func(ctx context.Context, id string) error

// contender is a way to do the reference run.
type contender struct {
	name, title string
	// ours is true for Roundtable, and durable is false for plain Go.
	ours, durable bool
	postgres      bool
	// needs is a file that npm installs.
	needs string
	// callsHome is true for Restate, whose server looks for new releases and cannot be told not to.
	callsHome bool
	start     func(context.Context, *rig) (runner, error)
}

// peerEnv gives the peers the Go runtime setting that suits them best, and keeps them from reporting anywhere.
var peerEnv = []string{"GOGC=400", "NODE_ENV=production", "DO_NOT_TRACK=1", "LANGSMITH_TRACING=false", "LANGCHAIN_TRACING_V2=false"}

var contenders = []contender{
	{name: "sqlite", title: "Roundtable, embedded", ours: true, durable: true, start: startRoundtable()},
	{name: "restate", title: "Restate", durable: true, needs: restateServer, callsHome: true, start: startRestate},
	{name: "postgres", title: "Roundtable, PostgreSQL", ours: true, durable: true, postgres: true, start: startRoundtable()},
	{name: "dbos", title: "DBOS", durable: true, postgres: true, start: func(ctx context.Context, r *rig) (runner, error) {
		return startPeer(ctx, r, program("dbos"))
	}},
	{name: "listening", title: "Roundtable, bus open", ours: true, durable: true, start: startRoundtable("--nats-listen", "127.0.0.1:15420")},
	{name: "cluster", title: "Roundtable, nine processes", ours: true, durable: true, postgres: true, start: startCluster},
	{name: "langgraph", title: "LangGraph", durable: true, postgres: true, needs: "peers/langgraph/node_modules", start: func(ctx context.Context, r *rig) (runner, error) {
		return startPeer(ctx, r, "node", "--max-semi-space-size=64", "peers/langgraph/app.js")
	}},
	{name: "floor", title: "Plain Go, nothing stored", start: func(ctx context.Context, r *rig) (runner, error) {
		return startPeer(ctx, r, program("floor"))
	}},
	{name: floor13, title: "Plain Go, with a thirteenth call", start: func(ctx context.Context, r *rig) (runner, error) {
		return startPeer(ctx, r, program("floor"), "review")
	}},
}

func program(name string) string { return filepath.Join(*binDir, name) }

func (c contender) available() error {
	if _, err := os.Stat(c.needs); c.needs != "" && err != nil {
		if out, err := exec.Command("npm", "ci", "--ignore-scripts", "--no-audit", "--prefix", "peers/"+c.name).CombinedOutput(); err != nil {
			return fmt.Errorf("npm cannot install it: %w %.200s", err, out)
		}
	}
	if c.callsHome && os.Geteuid() != 0 {
		return errors.New("it runs in a network namespace of its own, which takes root")
	}
	if c.postgres {
		return testdb.Installed()
	}
	return nil
}

func startPeer(ctx context.Context, r *rig, path string, args ...string) (runner, error) {
	if err := r.start(append(peerEnv, "PGURL="+r.databaseURL), path, args...); err != nil {
		return nil, err
	}
	return peerRunner(wl.AppAddr), r.await(ctx, http.MethodGet, "http://"+wl.AppAddr, "", 600)
}

func startRestate(ctx context.Context, r *rig) (runner, error) {
	const ingress, admin = "127.0.0.1:15410", "127.0.0.1:15411"
	return peerRunner(ingress), errors.Join(
		r.start(append(peerEnv, "RESTATE_DEFAULT_NUM_PARTITIONS=1"), restateServer, "-c", "peers/restate/restate.toml", "--base-dir", filepath.Join(r.dir, "data")),
		r.start(peerEnv, program("restate")),
		r.await(ctx, http.MethodPost, "http://"+admin+"/deployments", `{"uri":"http://`+wl.AppAddr+`"}`, 300),
		r.await(ctx, http.MethodPost, "http://"+ingress+"/Run/first/run", `"`+wl.Text(200)+`"`, 300),
	)
}

func peerRunner(address string) runner {
	return func(ctx context.Context, id string) error {
		req, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+"/Run/"+id+"/run", strings.NewReader(`"`+wl.Text(200)+`"`))
		req.Header.Set("Content-Type", "application/json")
		res, err := web.Do(req)
		if err != nil {
			return err
		}
		defer res.Body.Close()
		body, _ := io.ReadAll(res.Body)
		var final string
		if json.Unmarshal(body, &final) != nil || len(final) != 900 {
			return fmt.Errorf("%s: %.200s", res.Status, body)
		}
		return nil
	}
}
