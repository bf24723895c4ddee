package archive

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/evidence"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/report"
	"github.com/roundtable/roundtable/pkg/run"
)

// rejudge replays a log, and works out again each verdict that code gave in favour of some work, and the report. It
// returns the last state, or nil if the log cannot be replayed.
func (v *verifier) rejudge() *run.State {
	defer func() { // the rules take the shape of a log on trust
		if fault := recover(); fault != nil {
			v.fault(fmt.Errorf("the log is malformed (%v)", fault))
		}
	}()
	s := run.New(v.Events[0].RunId)
	for i, e := range v.Events {
		judge := v.judgeOf(e)
		if judge == nil {
			continue
		}
		before, err := s.Replay(v.Events[s.Seq():i])
		if err == nil {
			s, err = before.Replay(v.Events[i : i+1])
		}
		if err != nil {
			v.fault(err)
			return nil
		}
		if err := judge(before); err != nil {
			v.differs(fmt.Errorf("event %d: %w", e.Seq, err))
		}
	}
	s, err := s.Replay(v.Events[s.Seq():])
	if err != nil {
		v.fault(err)
		return nil
	}
	v.checkView(s)
	return s
}

// judgeOf returns what works an event out again from the state before it, or nil if it holds no verdict of code.
func (v *verifier) judgeOf(e *pb.Event) func(*run.State) error {
	switch body := e.Body.(type) {
	case *pb.Event_DeliveryChecked:
		return func(s *run.State) error { return recheckDelivery(s, s.Task(e.Task), body.DeliveryChecked) }
	case *pb.Event_ReportReviewed:
		return func(s *run.State) error { return recheckDraft(s, body.ReportReviewed) }
	case *pb.Event_RunCompleted:
		return func(s *run.State) error { return recompose(s, v.Documents, body.RunCompleted.Report) }
	}
	return nil
}

// checkView holds the run as the file shows it against the replay. Another edition may show more or less, but not
// another request or ending.
func (v *verifier) checkView(s *run.State) {
	shown, view := v.Run, s.View()
	switch {
	case !s.Ended() || shown.Seq != s.Seq():
		v.fault(errors.New("the log is cut short: an export holds a run that has ended, with all its events"))
	case shown.Request != view.Request || shown.Status != view.Status || !proto.Equal(shown.Report, view.Report) || !proto.Equal(shown.Error, view.Error):
		v.fault(errors.New("the run has been altered: its request, status, report or error is not the log's"))
	case !proto.Equal(shown, view):
		v.differs(errors.New("the run's tasks, writes, usage or other details differ from a replay of the log"))
	}
}

func recheckDelivery(s *run.State, t *run.Task, recorded *pb.DeliveryChecked) error {
	if len(recorded.Failures) > 0 {
		return nil
	}
	checked := s.CheckDelivery(t)
	if len(checked.Failures) > 0 {
		failure := checked.Failures[0]
		return fmt.Errorf("the delivery of %s is recorded as passing the checks, and fails with %s: %q", t.Key(), failure.Code, failure.Detail)
	}
	if !proto.Equal(checked, recorded) {
		return fmt.Errorf("the delivery of %s, or a quote in it, is not what was checked", t.Key())
	}
	return nil
}

func recheckDraft(s *run.State, recorded *pb.ReportReviewed) error {
	for _, found := range evidence.CheckReport(s.Draft.Markdown, s.Ledger()) {
		if !slices.ContainsFunc(recorded.Problems, func(p *pb.ReportProblem) bool { return p.Start == found.Start && p.End == found.End }) {
			return fmt.Errorf("the report's draft fails with %s, which is not recorded: %q", found.Code, found.Detail)
		}
	}
	return nil
}

func recompose(s *run.State, docs []*pb.Document, recorded *pb.Report) error {
	if s.Draft != nil && evidence.SealReport(s.Draft.Markdown) != s.Draft.Markdown {
		return errors.New("the report's draft holds Markdown that only code may write")
	}
	composed := report.Compose(s, docs, report.WhyByCode(recorded))
	if proto.Equal(composed, recorded) {
		return nil
	}
	want, have := strings.SplitAfter(composed.Markdown, "\n"), strings.SplitAfter(recorded.GetMarkdown(), "\n")
	for i := range min(len(want), len(have)) {
		if want[i] != have[i] {
			return fmt.Errorf("line %d of the report reads %.200q, and the log gives %.200q", i+1, have[i], want[i])
		}
	}
	return errors.New("the report's verdict, gaps or citations are not those that the log gives")
}
