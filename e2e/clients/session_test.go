//go:build unix

package clients

import (
	"cmp"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/roundtable/roundtable/internal/testbed"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// hung is when a driver is killed. It is less than a client's patience, so a call that should fail at once and is
// tried again fails its test.
const hung = 100 * time.Second

// session is a running driver.
type session struct {
	t       testing.TB
	cmd     *exec.Cmd
	calls   *json.Encoder
	results *json.Decoder
}

// start runs a driver. When the test ends, the driver must exit by itself, with nothing on its standard error.
func (l language) start(t testing.TB, dir string, env []string) *session {
	cmd := l.command(t, l.driver)
	var complaints strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &complaints
	in, out := testbed.Must(cmd.StdinPipe())(t), testbed.Must(cmd.StdoutPipe())(t)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	killer := time.AfterFunc(hung, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() {
		defer killer.Stop()
		in.Close()
		if err := cmd.Wait(); err != nil || complaints.Len() > 0 {
			t.Errorf("the driver ended with %v:\n%s", err, &complaints)
		}
	})
	return &session{t: t, cmd: cmd, calls: json.NewEncoder(in), results: json.NewDecoder(out)}
}

// outcome is all that came of one call.
type outcome struct {
	err       string
	run       *pb.Run
	documents []*pb.Document
	events    []int64
	deltas    int
}

// do makes a call. meanwhile, if not nil, runs once it is under way, which for a watch is at its first item.
func (s *session) do(c call, meanwhile func()) (o outcome) {
	s.t.Helper()
	c.Paths, c.MaxBytes, c.MaxFiles = append([]string{}, c.Paths...), cmp.Or(c.MaxBytes, 100<<20), cmp.Or(c.MaxFiles, 20_000)
	if err := s.calls.Encode(c); err != nil {
		s.t.Fatal(err)
	}
	for {
		if meanwhile != nil && (c.Do != "watch" || len(o.events) > 0) {
			meanwhile()
			meanwhile = nil
		}
		var r result
		switch err := s.results.Decode(&r); {
		case err != nil:
			s.t.Fatalf("%s got no result: %v", c.Do, err)
		case r.Delta:
			o.deltas++
		case !r.Done:
			o.events = append(o.events, r.Event)
		default:
			return s.complete(o, r)
		}
	}
}

func (s *session) complete(o outcome, r result) outcome {
	o.err = r.Error
	if r.Run != nil && string(r.Run) != "null" {
		o.run = new(pb.Run)
		if err := protojson.Unmarshal(r.Run, o.run); err != nil {
			s.t.Fatal(err)
		}
	}
	for _, encoded := range r.Documents {
		d := new(pb.Document)
		if err := protojson.Unmarshal(encoded, d); err != nil {
			s.t.Fatal(err)
		}
		o.documents = append(o.documents, d)
	}
	return o
}
