//go:build unix

package clients

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/roundtable/roundtable/internal/ports"
	"github.com/roundtable/roundtable/internal/testbed"
	"github.com/roundtable/roundtable/internal/testproc"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// testCase and step are described at the top of cases.yaml.
type testCase struct {
	Name, Proxy string
	Files       map[string]string
	Flags       []string
	Steps       []step
}

type step struct {
	call      `yaml:",inline"`
	Env       map[string]string
	Meanwhile string
	Want      want
}

func TestCases(t *testing.T) {
	var cases []testCase
	decoder := yaml.NewDecoder(strings.NewReader(string(testbed.Must(os.ReadFile("cases.yaml"))(t))))
	decoder.KnownFields(true)
	if err := decoder.Decode(&cases); err != nil || len(cases) == 0 {
		t.Fatal("cases.yaml: ", err)
	}
	inEachLanguage(t, func(t *testing.T, l language) {
		for _, c := range cases {
			t.Run(c.Name, func(t *testing.T) {
				t.Parallel()
				c.play(t, l)
			})
		}
	})
}

// stage is a case as it is played.
type stage struct {
	*world
	t     *testing.T
	proxy *proxy
	files map[string][]byte
	// run and approval are the latest that the client has seen.
	run      *pb.Run
	approval string
}

func (c testCase) play(t *testing.T, l language) {
	s := &stage{world: newWorld(t, c.Flags...), t: t}
	s.files = s.write(t, c.Files)
	server := s.URL
	if c.Proxy != "" {
		s.proxy = newProxy(t, s.world, c.Proxy)
		server = s.proxy.URL
	}
	var driver *session
	for i, step := range c.Steps {
		if driver == nil || step.Env != nil {
			env := s.environment(server)
			values := strings.NewReplacer("$SERVER", server, "$TOKEN", testproc.Token, "$CLOSED", fmt.Sprint("http://127.0.0.1:", ports.Free()))
			for name, value := range step.Env {
				env = append(env, name+"="+values.Replace(value))
			}
			driver = l.start(t, s.dir, env)
		}
		step.Run, step.Approval = cmp.Or(step.Run, s.run.GetId()), cmp.Or(step.Approval, s.approval)
		if step.Conversation == "same" {
			step.Conversation = s.run.ConversationId
		}
		got := driver.do(step.call, s.disturbance(step.Meanwhile, driver))
		if s.run = cmp.Or(got.run, s.run); len(got.run.GetApprovals()) > 0 {
			s.approval = got.run.Approvals[0].Id
		}
		if faults := s.judge(step, got); len(faults) > 0 {
			t.Fatalf("step %d, %s:\n%s", i+1, step.Do, strings.Join(faults, "\n"))
		}
	}
}

func (s *stage) disturbance(kind string, driver *session) func() {
	if kind == "" {
		return nil
	}
	return func() {
		if slices.Contains([]string{"kill", "stop"}, kind) {
			testbed.Eventually(s.t, "the model stalls", s.stalled.Load)
		}
		switch kind {
		case "stop":
			s.Stop()
			s.Restart()
		case "kill":
			s.Restart()
		case "answer":
			testbed.Must(s.AnswerRun(s.t.Context(), &pb.AnswerRunRequest{RunId: s.run.Id, Answer: "The checkout one."}))(s.t)
		case "interrupt":
			if err := driver.cmd.Process.Signal(os.Interrupt); err != nil {
				s.t.Fatal(err)
			}
		default:
			s.t.Fatalf("meanwhile cannot be %q", kind)
		}
	}
}
