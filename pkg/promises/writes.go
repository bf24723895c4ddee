package promises

import (
	"slices"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// checkWrites is P5: a call that needs approval runs only after it, with exactly the approved arguments, and a write
// runs at most once unless it is idempotent.
func checkWrites(s *story, fail fault) {
	var restored int64
	rivals := findRivals(s)
	for _, e := range s.Events {
		if e.Type == "store_restored" || e.GetRunSubmitted().GetInheritance().GetRestored() {
			restored = e.Seq
		}
		c := s.callByID[callOf(e)]
		if c == nil {
			if e.Type == "tool_started" {
				fail(e.Seq, "the call %q starts, and no turn asked for it", callOf(e))
			}
			continue
		}
		switch at := c.before(e.Seq); e.Type {
		case "approval_requested":
			if shown := e.GetApprovalRequested().GetApproval(); shown.GetTool() != c.Tool || shown.GetArguments() != at.arguments {
				fail(e.Seq, "the approval of %s does not show the call that would run", c.Id)
			}
		case "approval_resolved":
			if at.approval != pb.ApprovalStatus_APPROVAL_STATUS_PENDING {
				fail(e.Seq, "the approval of %s is decided, and was not pending", c.Id)
			}
		case "tool_started":
			checkStart(rivals, c, e, restored, fail)
		case "tool_finished":
			if (c.writes() || c.Confirm) && at.starts == 0 && e.GetToolFinished().GetReusedFrom() == "" {
				fail(e.Seq, "%s has a result, and its start was never recorded", c.Id)
			}
		}
	}
	for _, c := range s.calls {
		over := s.end
		if t := s.task(c.task); t != nil && t.ended != nil {
			over = t.ended
		}
		if over != nil && c.before(over.Seq).approval == pb.ApprovalStatus_APPROVAL_STATUS_PENDING {
			fail(over.Seq, "the approval of %s is still pending after its task or run has ended", c.Id)
		}
	}
	if s.Writes != nil {
		checkReached(s, fail)
	}
}

func checkStart(r rivals, c *call, e *pb.Event, restored int64, fail fault) {
	at, started := c.before(e.Seq), e.GetToolStarted()
	approved := at.approval == pb.ApprovalStatus_APPROVAL_STATUS_APPROVED
	switch {
	case started.GetTool() != c.Tool || started.GetArguments() != at.arguments:
		fail(e.Seq, "%s starts with %s, and what was asked for or approved is %s", c.Id, started.GetArguments(), at.arguments)
	case !approved && (c.Confirm || at.approval != pb.ApprovalStatus_APPROVAL_STATUS_UNSPECIFIED):
		fail(e.Seq, "%s starts without the approval that it needs", c.Id)
	case at.status != pb.ActionStatus_ACTION_STATUS_PENDING:
		fail(e.Seq, "%s starts after its outcome was recorded", c.Id)
	case !c.writes():
	case restored > 0 && (!approved || at.decided < restored):
		fail(e.Seq, "the write %s starts with no approval since the store was restored", c.Id)
	case at.starts > 0 && !c.Idempotent:
		fail(e.Seq, "the write %s starts a second time, and is not idempotent", c.Id)
	case at.starts == 0:
		checkAgainstOthers(r, c, e.Seq, fail)
	}
}

// checkAgainstOthers holds the first start of a write against the other writes with its tool.
func checkAgainstOthers(r rivals, c *call, seq int64, fail fault) {
	at := c.before(seq)
	for _, rival := range slices.Concat(r.asking[Write{c.Tool, at.arguments}], r.unknown[c.Tool]) {
		if rival.call == c {
			continue
		}
		other := rival.before(seq)
		same, unknown := other.arguments == at.arguments, other.status == pb.ActionStatus_ACTION_STATUS_UNKNOWN
		switch {
		case same && other.status == pb.ActionStatus_ACTION_STATUS_DONE:
			fail(seq, "the write %s starts though an identical one has been made", c.Id)
		case same && other.status == pb.ActionStatus_ACTION_STATUS_PENDING && other.starts > 0:
			fail(seq, "the write %s starts while an identical one is under way", c.Id)
		case unknown && (at.approval != pb.ApprovalStatus_APPROVAL_STATUS_APPROVED || same && at.decided < other.settled):
			fail(seq, "the write %s starts, unasked, after one with its tool had an unknown outcome", c.Id)
		default:
			continue
		}
		return
	}
}

// checkReached holds what reached the tools against the log.
func checkReached(s *story, fail fault) {
	allowed := map[Write]int{}
	for _, c := range s.calls {
		if at := c.before(s.last() + 1); c.writes() {
			allowed[canonical(c.Tool, at.arguments)] += at.starts
		}
	}
	reached := map[Write]int{}
	for _, w := range s.Writes {
		made := canonical(w.Tool, w.Arguments)
		if reached[made]++; reached[made] == allowed[made]+1 {
			fail(s.last(), "%s %s reached its tool more often than the log allows", w.Tool, w.Arguments)
		}
	}
	for _, c := range s.calls {
		at := c.before(s.last() + 1)
		if c.writes() && at.status == pb.ActionStatus_ACTION_STATUS_DONE && !at.reused && reached[canonical(c.Tool, at.arguments)] == 0 {
			fail(at.settled, "the write %s is recorded as done, and never reached its tool", c.Id)
		}
	}
}
