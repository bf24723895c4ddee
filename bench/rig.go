//go:build linux

package main

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/roundtable/roundtable/internal/testdb"
	"github.com/roundtable/roundtable/pkg/client"
)

// rig is one contender's processes and storage, from an empty start.
type rig struct {
	dir string
	// programs are counted in the contender's CPU and memory, and so is postgres, if started.
	programs    []*exec.Cmd
	postgres    *testdb.Server
	databaseURL string
	// harness holds the ids of the stub's and the driver's processes.
	harness []int
	// api is set for Roundtable.
	api *client.Client
}

// start runs a program. Go's runtime settings are its own defaults unless env says otherwise.
func (r *rig) start(env []string, path string, args ...string) error {
	log, err := os.OpenFile(filepath.Join(r.dir, "log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(path, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	r.programs = append(r.programs, cmd)
	return nil
}

func (r *rig) startPostgres() (err error) {
	if r.postgres, err = testdb.Start(); err == nil {
		r.databaseURL, err = r.postgres.NewDatabase()
	}
	return err
}

// await repeats a request until it is answered with a status below limit.
func (r *rig) await(ctx context.Context, method, url, body string, limit int) error {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		req, _ := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
		req.Header.Set("Content-Type", "application/json")
		if res, err := web.Do(req); err == nil {
			if res.Body.Close(); res.StatusCode < limit {
				return nil
			}
		}
	}
	said, _ := os.ReadFile(filepath.Join(r.dir, "log"))
	return fmt.Errorf("%s does not answer:\n%s", url, said)
}

func (r *rig) pids() (pids []int) {
	for _, cmd := range r.programs {
		pids = append(pids, cmd.Process.Pid)
	}
	if r.postgres != nil {
		pids = append(pids, r.postgres.Pid())
	}
	return pids
}

// stopPrograms ends the programs in good order, so that they fold their logs into their files.
func (r *rig) stopPrograms() {
	for _, cmd := range slices.Backward(r.programs) {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		kill := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait()
		kill.Stop()
	}
	r.programs = nil
}

func (r *rig) close() {
	if r.stopPrograms(); r.postgres != nil {
		r.postgres.Close()
	}
	os.RemoveAll(r.dir)
}

// stored returns the bytes in the store, and apart from those the bytes of Roundtable's bus.
func (r *rig) stored(ctx context.Context) (store, bus int64, err error) {
	err = filepath.WalkDir(r.dir, func(path string, entry fs.DirEntry, _ error) error {
		if info, err := entry.Info(); err == nil && strings.Contains(path, "/bus/") {
			bus += info.Size()
		} else if err == nil && r.postgres == nil && strings.Contains(path, "/data/") {
			store += info.Size()
		}
		return nil
	})
	if r.postgres == nil || err != nil {
		return store, bus, err
	}
	conn, err := pgx.Connect(ctx, r.databaseURL)
	if err != nil {
		return 0, 0, err
	}
	defer conn.Close(ctx)
	return store, bus, conn.QueryRow(ctx, `SELECT pg_database_size(current_database())`).Scan(&store)
}
