package run_test

import (
	"errors"
	"strings"
	"testing"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

func TestWhere(t *testing.T) {
	pages := &pb.Source{Places: []*pb.Place{{Line: 1, Name: "page 3"}, {Line: 40, Name: "page 4"}}}
	sheets := &pb.Source{Places: []*pb.Place{{Line: 2, Name: "sheet Budget", Row: 1}, {Line: 12, Name: "sheet Budget", Row: 50}, {Line: 20, Name: "sheet Staff", Row: 1}}}
	for _, c := range []struct {
		source      *pb.Source
		first, last int
		want        string
	}{
		{nil, 5, 5, "line 5"},
		{nil, 5, 9, "lines 5-9"},
		{pages, 5, 39, "page 3"},
		{pages, 39, 40, "page 3 to page 4"},
		{sheets, 6, 6, "sheet Budget, row 5"},
		{sheets, 6, 13, "sheet Budget, rows 5-51"},
		{sheets, 12, 21, "sheet Budget, row 50 to sheet Staff, row 2"},
	} {
		if got := run.Where(c.source, c.first, c.last); got != c.want {
			t.Errorf("lines %d-%d are at %q, want %q", c.first, c.last, got, c.want)
		}
	}
}

func TestID(t *testing.T) {
	for written, want := range map[string]string{
		"E3": "E3", "[e03]": "E3", "3": "E3", "F3": "F3", "-3": "-3", "": "",
		"E3, plan.md, lines 5-8": "E3", "[E3] plan.md": "E3", "E3, E4": "E3, E4", "F3: a fact": "F3: a fact", "3, 4": "3, 4", "E3.md": "E3.md",
	} {
		if got := run.ID("E", written); got != want {
			t.Errorf("%q is read as %q, want %q", written, got, want)
		}
	}
}

func TestAStepSurvivesItsSubject(t *testing.T) {
	step := run.Step{Service: run.Reviewer, Position: 12, Since: 345}
	if got, err := run.ParseStep(step.Service, step.ID()); got != step || err != nil {
		t.Errorf("%v came back as %v, %v", step, got, err)
	}
	for _, id := range []string{"", "7", "a-1", "7-b"} {
		if _, err := run.ParseStep(run.Reviewer, id); err == nil {
			t.Errorf("%q is taken for a step", id)
		}
	}
}

func TestReplayRefusesWhatIsNoLog(t *testing.T) {
	submitted := &pb.Event_RunSubmitted{RunSubmitted: &pb.RunSubmitted{Rules: &pb.Rules{}}}
	started := &pb.Event_TaskStarted{TaskStarted: &pb.TaskStarted{}}
	s, err := run.New("run").Replay([]*pb.Event{{Seq: 1, Body: submitted}})
	if err != nil {
		t.Fatal(err)
	}
	for want, e := range map[string]*pb.Event{
		"event 3 follows event 1": {Seq: 3, Body: started},
		"its one run_submitted":   {Seq: 2, Body: submitted},
		"not in the plan":         {Seq: 2, Task: "01:nobody", Body: started},
	} {
		if _, err := s.Replay([]*pb.Event{e}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := s.Replay([]*pb.Event{{Seq: 2, Type: "yet_to_be_invented"}}); !errors.Is(err, run.ErrNewer) {
		t.Errorf("an event of a newer version gives %v", err)
	}
}
