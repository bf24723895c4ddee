//go:build linux

package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"os"
	"path/filepath"

	wl "github.com/roundtable/roundtable/bench/workload"
	"github.com/roundtable/roundtable/internal/ports"
	"github.com/roundtable/roundtable/pkg/client"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// documents is how many different files the runs read, one each.
const documents = 256

// teamFile leaves every setting at its default, but for how many calls the model takes at once: the peers have no
// such limit.
func teamFile() []byte {
	text := fmt.Appendf(nil, `name: default
models:
  main: {provider: openai-compatible, model: %q, base_url: "http://%s/v1", max_concurrent: %d}
seats:
`, shape, wl.StubAddr, *maxCalls)
	roles := []string{"Finds the facts and figures that answer the question", "Explains causes and consequences", "Looks for risks and what is missing"}
	for i := range shape.Seats {
		text = fmt.Appendf(text, "  - {id: seat%d, role: %s}\n", i+1, roles[i%len(roles)])
	}
	return text
}

var token = rand.Text()

// serve starts `roundtable serve` and returns its URL.
func serve(ctx context.Context, r *rig, flags ...string) (string, error) {
	teams, address := filepath.Join(r.dir, "teams"), fmt.Sprint("127.0.0.1:", ports.Free())
	flags = append([]string{"serve", "--teams", teams, "--listen", address, "--data", filepath.Join(r.dir, "data"), "--database-url", r.databaseURL}, flags...)
	return "http://" + address, errors.Join(
		os.MkdirAll(teams, 0o700), os.WriteFile(filepath.Join(teams, "team.yaml"), teamFile(), 0o600),
		r.start([]string{"ROUNDTABLE_TOKEN=" + token, "ROUNDTABLE_NATS_TOKEN=" + token}, program("roundtable"), flags...),
		r.await(ctx, http.MethodGet, "http://"+address+"/readyz", "", 300),
	)
}

func startRoundtable(flags ...string) func(context.Context, *rig) (runner, error) {
	return func(ctx context.Context, r *rig) (runner, error) {
		url, err := serve(ctx, r, flags...)
		if err != nil {
			return nil, err
		}
		return roundtableRunner(ctx, r, url)
	}
}

// startCluster gives each service a process of its own, and the seat worker three, on a separate nats-server.
func startCluster(ctx context.Context, r *rig) (runner, error) {
	port, monitor := fmt.Sprint(ports.Free()), fmt.Sprint(ports.Free())
	err := errors.Join(
		r.start(nil, program("nats-server"), "-js", "--auth", token, "-a", "127.0.0.1", "-p", port, "-m", monitor, "-sd", filepath.Join(r.dir, "bus")),
		r.await(ctx, http.MethodGet, "http://127.0.0.1:"+monitor+"/healthz", "", 300),
	)
	var url string
	for _, service := range []string{"dispatcher", "seatworker", "seatworker", "seatworker", "qualitygate", "reviewer", "finalizer", "sweeper", "api"} {
		if err == nil {
			url, err = serve(ctx, r, "--nats-url", "nats://127.0.0.1:"+port, "--services", service)
		}
	}
	if err != nil {
		return nil, err
	}
	return roundtableRunner(ctx, r, url)
}

func roundtableRunner(ctx context.Context, r *rig, url string) (runner, error) {
	api := client.Dial(web, url, token)
	r.api = api
	digests := make([]string, documents)
	for i := range digests {
		put, err := api.PutDocument(ctx, &pb.PutDocumentRequest{Path: "notes.txt", Content: []byte(wl.Document())})
		if err != nil {
			return nil, err
		}
		digests[i] = put.Digest
	}
	return func(ctx context.Context, _ string) error {
		res, err := api.SubmitRun(ctx, &pb.SubmitRunRequest{
			Request: wl.Text(200), Documents: []*pb.Document{{Path: "notes.txt", Digest: digests[mathrand.IntN(documents)]}}, Wait: true,
		})
		if err != nil {
			return err
		}
		if report := res.Run.Report; report.GetQuality() != pb.Quality_QUALITY_ACCEPTED || len(report.CitedFacts) != 3*shape.Seats {
			return fmt.Errorf("run %s is %s: %v %v", res.Run.Id, res.Run.Status, res.Run.Error, report.GetReasons())
		}
		return nil
	}, nil
}
