package promises

import pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"

// rival is a write that may stand in the way of another: a call of this run, or else how one of a retried run ended.
type rival struct {
	call    *call
	retried standing
}

func (r rival) before(seq int64) standing {
	if r.call == nil {
		return r.retried
	}
	return r.call.before(seq)
}

// rivals spares each write a look at all the others.
type rivals struct {
	// asking holds the writes that have had some arguments at any time.
	asking map[Write][]rival
	// unknown holds, by tool, those whose outcome has been unknown at any time.
	unknown map[string][]rival
}

func findRivals(s *story) rivals {
	all := rivals{map[Write][]rival{}, map[string][]rival{}}
	add := func(r rival, tool string, was, is standing) {
		if w := (Write{tool, is.arguments}); was.status == 0 || is.arguments != was.arguments {
			all.asking[w] = append(all.asking[w], r)
		}
		if is.status == pb.ActionStatus_ACTION_STATUS_UNKNOWN {
			all.unknown[tool] = append(all.unknown[tool], r)
		}
	}
	for _, a := range s.spec.GetInheritance().GetRetriedWrites() {
		r := rival{retried: standing{status: a.GetStatus(), arguments: a.GetArguments()}}
		add(r, a.GetTool(), standing{}, r.retried)
	}
	for _, c := range s.calls {
		if c.writes() {
			add(rival{call: c}, c.Tool, standing{}, c.before(0))
			for _, e := range c.events {
				add(rival{call: c}, c.Tool, c.before(e.Seq), c.before(e.Seq+1))
			}
		}
	}
	return all
}
