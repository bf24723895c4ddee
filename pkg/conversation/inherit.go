package conversation

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/evidence"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

// Each turn holds its own copy of what it inherits, so the copy is bounded: the latest of each, up to these limits.
const (
	maxExchanges     = 20
	maxExchangeRunes = 8000
	maxFacts         = 300
	maxWrites        = 100
	// maxWroteBytes is the size past which the user's earlier words are carried on only if a fact quotes them.
	maxWroteBytes = 256 << 10
)

// FollowUp returns what the next turn inherits from the latest, which has ended.
func (s *State) FollowUp(latest *run.State) *pb.Inheritance {
	facts := last(latest.Facts, maxFacts)
	inheritance := s.inherit(latest, latest, facts, func(*pb.Fact) bool { return false })
	inheritance.History = slices.Concat(inheritance.History, clarified(latest, latest.Spec.Request))
	inheritance.History = last(inheritance.History, maxExchanges)
	inheritance.EarlierWrites = last(writesThrough(latest), maxWrites)
	return inheritance
}

// writesThrough returns the conversation's writes as a turn knows them, its own last.
func writesThrough(s *run.State) []*pb.Action {
	return slices.Concat(s.Spec.Inheritance.GetEarlierWrites(), s.Actions())
}

// retriedWrites sorts the conversation's writes for a retry. It must not make again those of the run that it retries,
// nor those that later turns, such as another retry of that run, have made or may have made.
func retriedWrites(retried, latest *run.State) (binding, others []*pb.Action) {
	type id struct{ run, call string }
	binding = retried.Actions()
	binds := map[id]bool{}
	for i, a := range slices.Concat(binding, retried.Spec.Inheritance.GetEarlierWrites()) {
		binds[id{a.RunId, a.Call}] = i < len(binding)
	}
	for _, a := range writesThrough(latest) {
		made := a.Status == pb.ActionStatus_ACTION_STATUS_DONE || a.Status == pb.ActionStatus_ACTION_STATUS_UNKNOWN
		if bound, known := binds[id{a.RunId, a.Call}]; made && !known {
			binding = append(binding, a)
		} else if !bound {
			others = append(others, a)
		}
	}
	return binding, last(others, maxWrites)
}

// clarified returns a run as exchanges: the request and each answer, with the question or reply that came back.
func clarified(s *run.State, asked string) (exchanges []*pb.Exchange) {
	for _, c := range s.Clarifications {
		exchanges = append(exchanges, &pb.Exchange{Asked: Clip(asked, maxExchangeRunes), Answered: Clip(c.Question, maxExchangeRunes)})
		asked = c.Answer.Text
	}
	answered := s.Error().GetMessage()
	if report := s.Report(); report != nil {
		answered = report.Markdown[:report.AnswerEnd]
	}
	return append(exchanges, &pb.Exchange{Asked: Clip(asked, maxExchangeRunes), Answered: Clip(answered, maxExchangeRunes)})
}

// Retry returns what a retry inherits from the run that it retries, and the tasks that it keeps: the accepted ones
// that redo does not name. latest is the conversation's latest turn, which may be the same run.
func (s *State) Retry(retried, latest *run.State, redo []string) (*pb.Inheritance, map[string]*pb.TaskKept, error) {
	for _, key := range redo {
		if retried.Task(key) == nil {
			return nil, nil, run.Refuse(run.ErrInvalid, "run %s has no task %.80q; its tasks are: %s", retried.ID, key, strings.Join(keys(retried), ", "))
		}
	}
	kept := map[string]*pb.TaskKept{}
	for _, t := range retried.Tasks {
		if t.Accepted != nil && !slices.Contains(redo, t.Key()) {
			kept[t.Key()] = proto.CloneOf(t.Accepted)
		}
	}
	noteReads(retried, kept)
	isKept := func(f *pb.Fact) bool { return kept[f.Task] != nil }
	facts := slices.DeleteFunc(slices.Clone(retried.Facts), func(f *pb.Fact) bool { return f.Task != "" && !isKept(f) })
	inheritance := s.inherit(retried, latest, facts, isKept)
	inheritance.RetriedWrites, inheritance.EarlierWrites = retriedWrites(retried, latest)
	inheritance.Restored = retried.WasRestored() || latest.WasRestored()
	if n := len(retried.Clarifications); n > 0 {
		// The answers are part of what the user asked for, so the seats must still be able to read and cite them.
		exchanges := clarified(retried, retried.Spec.Request)
		exchanges[n].Answered = "" // the retry is to give that reply
		inheritance.History = slices.Concat(inheritance.History, exchanges)
		wrote := proto.CloneOf(retried.Evidence[0])
		for _, c := range retried.Clarifications {
			wrote.Text += "\n\n" + c.Answer.Text
		}
		inheritance.Evidence = append([]*pb.Evidence{wrote}, slices.DeleteFunc(inheritance.Evidence, func(e *pb.Evidence) bool { return e.Ref == wrote.Ref })...)
	}
	return inheritance, kept, nil
}

// noteReads adds to each kept task what it saw of the documents. Only the evidence that it cited is inherited.
func noteReads(retried *run.State, kept map[string]*pb.TaskKept) {
	for _, e := range retried.Log {
		for _, found := range e.GetToolFinished().GetEvidence() {
			if t, at := kept[e.Task], found.Source; t != nil && at.GetPath() != "" {
				t.Read = append(t.Read, &pb.Source{
					Kind: at.Kind, Path: at.Path, Digest: at.Digest, FirstLine: at.FirstLine, LastLine: at.LastLine, Whole: at.Whole, Cut: at.Cut,
				})
			}
		}
	}
}

func keys(s *run.State) (keys []string) {
	for _, t := range s.Tasks {
		keys = append(keys, t.Key())
	}
	return keys
}

// inherit copies facts from a run, with their evidence and conflicts. A fact that stays with its task is
// cross-reviewed again; the others become facts of an earlier turn.
func (s *State) inherit(from, latest *run.State, facts []*pb.Fact, stays func(*pb.Fact) bool) *pb.Inheritance {
	before := from.Spec.Inheritance
	inheritance := &pb.Inheritance{
		History: before.GetHistory(), Runs: slices.Concat(before.GetRuns(), []string{from.ID}),
		LastEvidence: max(s.lastEvidence, int32(latest.LastEvidence)), LastFact: max(s.lastFact, int32(latest.LastFact)),
	}
	if latest.ID != from.ID && len(writesThrough(latest)) > 0 {
		inheritance.Runs = append(inheritance.Runs, latest.ID)
	}
	cited := map[string]bool{evidence.UserRef: len(from.Evidence[0].Text) <= maxWroteBytes}
	settled := map[string]bool{}
	for _, fact := range facts {
		fact = proto.CloneOf(fact)
		if !stays(fact) {
			fact.Task, settled[fact.Id] = "", true
		} else if fact.Status == pb.FactStatus_FACT_STATUS_CONFIRMED {
			fact.Status = pb.FactStatus_FACT_STATUS_CANDIDATE
		}
		for _, citation := range fact.Evidence {
			cited[citation.Ref] = true
		}
		inheritance.Facts = append(inheritance.Facts, fact)
	}
	inheritance.Evidence = slices.DeleteFunc(slices.Clone(from.Evidence), func(e *pb.Evidence) bool { return !cited[e.Ref] })
	inheritance.Conflicts = slices.DeleteFunc(from.Conflicts(), func(c *pb.Conflict) bool {
		return len(c.Facts) == 0 || slices.ContainsFunc(c.Facts, func(id string) bool { return !settled[id] })
	})
	return inheritance
}

// KeepDocuments returns a turn's documents, sorted by path: those kept from the conversation, and the attached ones,
// which replace any of the same path.
func KeepDocuments(kept, attached []*pb.Document) []*pb.Document {
	all := slices.Concat(attached, kept)
	slices.SortStableFunc(all, func(a, b *pb.Document) int { return cmp.Compare(a.Path, b.Path) })
	return slices.CompactFunc(all, func(a, b *pb.Document) bool { return a.Path == b.Path })
}

func last[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }

// Clip cuts a text to at most n characters, and marks the cut with an ellipsis.
func Clip(text string, n int) string {
	for at := range text {
		if n--; n < 0 {
			return text[:at] + "…"
		}
	}
	return text
}
