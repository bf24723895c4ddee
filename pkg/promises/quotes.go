package promises

import (
	"regexp"
	"slices"
	"strings"

	"github.com/roundtable/roundtable/pkg/evidence"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

var citation = regexp.MustCompile(`\[(F[0-9]+)\]`)

// recorded is a piece of evidence and who has been shown it.
type recorded struct {
	text, path string
	// task is empty if any task may cite it: the user wrote it, or it stands behind an accepted fact.
	task string
}

// checkQuotes is P3: every quote behind a fact occurs in recorded evidence, and every citation in a report resolves.
func checkQuotes(s *story, fail fault) {
	known, ids := s.inheritedEvidence(), map[string]bool{}
	for _, e := range s.Events {
		found, facts := e.GetToolFinished().GetEvidence(), e.GetTaskAccepted().GetFacts()
		if answer := e.GetQuestionAnswered().GetAnswer(); answer != nil {
			found = []*pb.Evidence{answer}
		} else if e.Seq == 1 {
			facts = s.spec.GetInheritance().GetFacts()
		}
		for _, piece := range found {
			if known[piece.GetRef()] != nil {
				fail(e.Seq, "the number %s is given out twice", piece.GetRef())
			}
			known[piece.GetRef()] = &recorded{piece.GetText(), piece.GetSource().GetPath(), e.Task}
		}
		for _, fact := range facts {
			if ids[fact.GetId()] {
				fail(e.Seq, "the number %s is given out twice", fact.GetId())
			}
			ids[fact.GetId()] = true
			checkFact(e, fact, known, fail)
		}
	}
	facts := s.facts()
	if s.crossReview != nil {
		checkConfirmations(s.crossReview, facts, fail)
	}
	_, answer, _, _ := s.parts()
	cited := slices.Clone(s.report().GetCitedFacts())
	for _, match := range citation.FindAllStringSubmatch(answer, -1) {
		cited = append(cited, match[1])
	}
	slices.Sort(cited)
	checkSources(s, slices.Compact(cited), facts, known, fail)
	checkAnswer(s, answer, facts, fail)
}

// inheritedEvidence returns what a run starts with. E0 is all that the user has written in the conversation.
func (s *story) inheritedEvidence() map[string]*recorded {
	known := map[string]*recorded{}
	for _, e := range s.spec.GetInheritance().GetEvidence() {
		known[e.GetRef()] = &recorded{text: e.GetText(), path: e.GetSource().GetPath()}
	}
	wrote := known["E0"]
	if wrote == nil {
		wrote = &recorded{text: s.spec.Request}
	} else if !strings.Contains(wrote.text, s.spec.Request) {
		wrote.text += "\n\n" + s.spec.Request
	}
	if s.spec.RetryNote != "" {
		wrote.text += "\n\n" + s.spec.RetryNote
	}
	known["E0"] = wrote
	return known
}

func checkFact(e *pb.Event, fact *pb.Fact, known map[string]*recorded, fail fault) {
	if len(fact.GetEvidence()) == 0 && fact.GetStatus() != pb.FactStatus_FACT_STATUS_UNVERIFIED {
		fail(e.Seq, "%s has no evidence, and is not marked as unverified", fact.GetId())
	} else if e.Seq > 1 && fact.GetStatus() == pb.FactStatus_FACT_STATUS_CONFIRMED {
		fail(e.Seq, "%s is confirmed before any cross-review", fact.GetId())
	}
	for _, c := range fact.GetEvidence() {
		switch source := known[c.GetRef()]; {
		case source == nil:
			fail(e.Seq, "%s cites %s, which had not been recorded", fact.Id, c.GetRef())
		case source.task != "" && source.task != e.Task:
			fail(e.Seq, "%s cites %s, which only %s was shown", fact.Id, c.GetRef(), source.task)
		case c.GetQuote() == "" && fact.Kind != pb.ClaimKind_CLAIM_KIND_NOT_FOUND:
			fail(e.Seq, "%s cites %s with no quote", fact.Id, c.GetRef())
		case c.GetQuote() != "" && !quoted(source.text, c):
			fail(e.Seq, "the quote %.80q of %s is not at its place in %s", c.Quote, fact.Id, c.Ref)
		default:
			source.task = ""
		}
	}
}

// quoted reports whether a quote lies where its citation says. It may have been all of E0 before that grew.
func quoted(text string, c *pb.Citation) bool {
	if c.Start < 0 || c.Start >= c.End || int(c.End) > len(text) {
		return false
	}
	span := text[c.Start:c.End]
	if _, _, ok := evidence.FindQuote(span, c.Quote); ok || span == c.Quote {
		return true
	}
	start, end, ok := evidence.FindQuote(text, strings.TrimSpace(c.Quote))
	return ok && text[start:end] == span
}

func checkConfirmations(e *pb.Event, facts map[string]*pb.Fact, fail fault) {
	review, earned := e.GetCrossReviewed(), map[string]bool{}
	for _, request := range review.GetRequested() {
		own := len(request.GetEvidence()) > 0
		for _, ref := range request.GetEvidence() {
			own = own && slices.ContainsFunc(facts[request.Fact].GetEvidence(), func(c *pb.Citation) bool { return c.GetRef() == ref })
		}
		earned[request.GetFact()] = earned[request.GetFact()] || own
	}
	for _, id := range review.GetGranted() {
		if !earned[id] || !review.EvidenceOk || review.Missing != "" {
			fail(e.Seq, "%s is confirmed, and no review vouched for it with its own evidence", id)
		}
	}
}
