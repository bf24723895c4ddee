package run

import (
	"cmp"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/evidence"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

func userEvidence(ref, text string) *pb.Evidence {
	return &pb.Evidence{Ref: ref, Text: text, Source: &pb.Source{Kind: pb.SourceKind_SOURCE_KIND_USER}}
}

// Number is the number in an id such as E3 or F12.
func Number(id string) int {
	n, _ := strconv.Atoi(id[min(1, len(id)):])
	return n
}

// compareIDs orders ids of one letter by their numbers.
func compareIDs(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }

func (s *State) record(evidence ...*pb.Evidence) {
	s.Evidence, s.LastEvidence = append(s.Evidence, evidence...), s.LastEvidence+len(evidence)
}

// nextRef is the reference of the evidence that comes after n more pieces.
func (s *State) nextRef(n int) string { return "E" + strconv.Itoa(s.LastEvidence+n+1) }

// FindEvidence returns the evidence with that reference, or nil.
func (s *State) FindEvidence(ref string) *pb.Evidence {
	if i, ok := slices.BinarySearchFunc(s.Evidence, ref, func(e *pb.Evidence, ref string) int { return compareIDs(e.GetRef(), ref) }); ok {
		return s.Evidence[i]
	}
	return nil
}

func (s *State) factIndex(id string) (int, bool) {
	return slices.BinarySearchFunc(s.Facts, id, func(f *pb.Fact, id string) int { return compareIDs(f.Id, id) })
}

// FindFact returns the fact with that id, or nil.
func (s *State) FindFact(id string) *pb.Fact {
	if i, ok := s.factIndex(id); ok {
		return s.Facts[i]
	}
	return nil
}

// OwnFacts returns the facts of this run's tasks, without those from earlier turns.
func (s *State) OwnFacts() []*pb.Fact {
	return slices.DeleteFunc(slices.Clone(s.Facts), func(f *pb.Fact) bool { return f.Task == "" })
}

// Handed returns the facts that a task was given: those that the ledger held when it started.
func (s *State) Handed(t *Task) []*pb.Fact { return s.Facts[:t.handed:t.handed] }

// Before returns the tasks that had ended when a task started.
func (s *State) Before(t *Task) (before []*Task) {
	for _, other := range s.Tasks {
		if other.phase == ended && other.endedAt < t.startedAt {
			before = append(before, other)
		}
	}
	return before
}

// Visible returns, by reference, the evidence that a task's present seat was shown and so may cite.
func (s *State) Visible(t *Task) map[string]*pb.Evidence {
	visible := map[string]*pb.Evidence{evidence.UserRef: s.Evidence[0]}
	for _, c := range slices.Concat(s.Clarifications, t.Answers) {
		visible[c.Answer.GetRef()] = c.Answer
	}
	for _, fact := range s.Handed(t) {
		for _, citation := range fact.Evidence {
			visible[citation.Ref] = s.FindEvidence(citation.Ref)
		}
	}
	for _, e := range t.Shown {
		visible[e.Ref] = e
	}
	return visible
}

// Located returns the claims of a delivery that passed the checks, with each quote's place in its evidence.
func (t *Task) Located() []*pb.Claim {
	spans := t.Checked.Spans
	var claims []*pb.Claim
	for _, claim := range t.Submitted.Delivery.Claims {
		located := &pb.Claim{Text: claim.Text, Kind: claim.Kind}
		for _, cited := range claim.Evidence {
			citation := &pb.Citation{Ref: cited.Ref}
			if len(spans) >= 2 {
				citation.Start, citation.End, spans = spans[0], spans[1], spans[2:]
			}
			if citation.End > citation.Start {
				citation.Quote = cited.Quote
			}
			located.Evidence = append(located.Evidence, citation)
		}
		claims = append(claims, located)
	}
	return claims
}

// factsOf numbers an accepted delivery's claims. A conclusion that stands alone is kept as one unverified fact.
func (s *State) factsOf(t *Task) (facts []*pb.Fact) {
	claims := t.Located()
	if len(claims) == 0 {
		claims = []*pb.Claim{{Text: t.Submitted.Delivery.Conclusion, Kind: pb.ClaimKind_CLAIM_KIND_STATED}}
	}
	for i, claim := range claims {
		status := pb.FactStatus_FACT_STATUS_CANDIDATE
		if len(claim.Evidence) == 0 {
			status = pb.FactStatus_FACT_STATUS_UNVERIFIED
		}
		facts = append(facts, &pb.Fact{
			Id: "F" + strconv.Itoa(s.LastFact+i+1), Task: t.Key(), Seat: t.Seat,
			Text: claim.Text, Kind: claim.Kind, Evidence: claim.Evidence, Status: status,
		})
	}
	return facts
}

func (s *State) confirm(ids []string) {
	s.Facts = slices.Clone(s.Facts)
	for _, id := range ids {
		if i, ok := s.factIndex(id); ok {
			s.Facts[i] = proto.CloneOf(s.Facts[i])
			s.Facts[i].Status = pb.FactStatus_FACT_STATUS_CONFIRMED
		}
	}
}

// Conflicts returns those found in this run, and those among the inherited facts.
func (s *State) Conflicts() []*pb.Conflict {
	return slices.Concat(s.Spec.Inheritance.GetConflicts(), s.CrossReview.GetConflicts())
}

// ToolResults returns the outcome of every tool call, in order.
func (s *State) ToolResults() (results []*pb.ToolResult) {
	for _, e := range s.Log {
		if done := e.GetToolFinished(); done != nil {
			result := &pb.ToolResult{Call: done.Call, Task: e.Task, Tool: done.Tool}
			for _, evidence := range done.Evidence {
				result.Evidence = append(result.Evidence, evidence.Ref)
			}
			results = append(results, result)
		} else if failed := e.GetToolFailed(); failed != nil {
			results = append(results, &pb.ToolResult{Call: failed.Call, Task: e.Task, Tool: failed.Tool, Fault: failed.Fault, Error: failed.Error})
		}
	}
	return results
}

// FailedReads names the tools with which some task's last read failed or was not allowed. Another task's success does
// not make that good, since it read something else.
func (s *State) FailedReads() (tools []string) {
	type reader struct{ task, tool string }
	settled := map[reader]bool{}
	for _, e := range slices.Backward(s.Log) {
		failed := e.GetToolFailed()
		r := reader{e.Task, cmp.Or(failed.GetTool(), e.GetToolFinished().GetTool())}
		if r.tool == "" || settled[r] || failed.GetFault() == pb.ToolFault_TOOL_FAULT_INVALID {
			continue
		}
		if settled[r] = true; failed != nil && s.writeIndex(failed.Call) < 0 && !slices.Contains(tools, r.tool) {
			tools = append(tools, r.tool)
		}
	}
	slices.Reverse(tools)
	return tools
}
