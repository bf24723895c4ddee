// Package report puts a run's report together, and does no I/O. The verdict and every section after the answer are
// written here, by code, so that no gap, conflict, write or unread document can be left out or made to look like success.
package report

import (
	"slices"
	"strings"

	"github.com/roundtable/roundtable/pkg/evidence"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/run"
)

const offlineNotice = "> **Offline report.** No language model was used. It quotes the passages that best match the request, " +
	"and judges them by word overlap alone.\n\n"

// answer is the part of a report that answers the request.
type answer struct {
	markdown string
	// byCode says why the manager's text is not used, if it is not.
	byCode string
	// removed counts the passages taken out, and unplaced the objections that match none.
	removed, unplaced int
}

// Compose writes the report of a run that has come to its end. modelFailed says why, if so, the manager could not
// write or mend its draft.
func Compose(s *run.State, docs []*pb.Document, modelFailed string) *pb.Report {
	a := answerOf(s, modelFailed)
	report := &pb.Report{Gaps: s.Gaps(), CitedFacts: evidence.Citations(a.markdown)}
	conflicts := relevantConflicts(s, report.CitedFacts)
	report.Quality, report.Reasons = judge(s, a, report.CitedFacts, conflicts)

	var p page
	p.Grow(4096)
	if s.Rules().Offline {
		p.WriteString(offlineNotice)
	}
	p.verdict(report)
	report.AnswerStart = int32(p.Len())
	p.WriteString(strings.TrimSpace(a.markdown))
	report.AnswerEnd = int32(p.Len())
	p.WriteString("\n")
	p.section("Gaps and risks", risks(s))
	p.section("Conflicts", conflictItems(s, conflicts))
	p.section("Actions", actionItems(s))
	p.section("Coverage", Cover(s, docs).items())
	listed := slices.Clone(report.CitedFacts)
	for _, c := range conflicts {
		listed = append(listed, c.Facts...)
	}
	p.section("Sources", sourceItems(s, listed))
	report.Markdown = p.String()
	return report
}

// Split takes a report apart: the offline notice if any, the answer, and the Markdown of each section that code wrote
// after it, by title. It goes by position, so that no answer can pass for a section.
func Split(report *pb.Report) (notice, answer string, sections map[string]string) {
	if strings.HasPrefix(report.Markdown, offlineNotice) {
		notice = offlineNotice
	}
	sections = map[string]string{}
	for _, section := range strings.Split(report.Markdown[report.AnswerEnd:], "\n## ")[1:] {
		title, body, _ := strings.Cut(section, "\n")
		sections[title] = body
	}
	return notice, report.Markdown[report.AnswerStart:report.AnswerEnd], sections
}

func answerOf(s *run.State, modelFailed string) answer {
	switch {
	case s.Uncited():
		return answer{markdown: s.Draft.Markdown}
	case s.Exhausted != nil:
		return fromLedger(s, "the budget ("+s.Exhausted.Limit+") was spent")
	case modelFailed != "":
		return fromLedger(s, modelFailed)
	case s.DraftReview == nil:
		return fromLedger(s, "no work was accepted")
	}
	a := answer{markdown: s.Draft.Markdown}
	if problems := s.DraftReview.Problems; len(problems) > 0 {
		a.markdown, a.removed = evidence.RemovePassages(a.markdown, problems, s.Ledger())
		for _, problem := range problems {
			if problem.Code == evidence.CodeUnsupported && problem.End == 0 {
				a.unplaced++
			}
		}
	}
	cited := evidence.Citations(a.markdown)
	if len(cited) == 0 || slices.ContainsFunc(cited, func(id string) bool { return s.FindFact(id) == nil }) {
		return fromLedger(s, "nothing in the manager's draft passed the checks")
	}
	a.markdown = evidence.LabelRecommendations(a.markdown)
	return a
}

// fromLedger lists the accepted facts, task by task.
func fromLedger(s *run.State, why string) answer {
	facts := s.OwnFacts()
	if s.Direct() {
		facts = s.Facts
	}
	if len(facts) == 0 {
		return answer{markdown: "No work was accepted, so there is no answer.", byCode: why}
	}
	var p page
	p.WriteString("These are the accepted findings, as they stand in the ledger.\n")
	for i, fact := range facts {
		if i == 0 || facts[i-1].Task != fact.Task {
			p.WriteString("\n")
			if t := s.Task(fact.Task); t != nil {
				p.WriteString("### " + text(t.Contract.Objective) + "\n\n")
			}
		}
		p.WriteString("- " + text(fact.Text) + " [" + fact.Id + "]\n")
	}
	return answer{markdown: p.String(), byCode: why}
}

// relevantConflicts returns this run's conflicts, and those from earlier turns that touch a cited fact.
func relevantConflicts(s *run.State, cited []string) []*pb.Conflict {
	inherited := slices.DeleteFunc(slices.Clone(s.Spec.Inheritance.GetConflicts()), func(c *pb.Conflict) bool {
		return !slices.ContainsFunc(c.Facts, func(id string) bool { return slices.Contains(cited, id) })
	})
	return append(inherited, s.CrossReview.GetConflicts()...)
}
