package simulation

import (
	"strings"

	"github.com/roundtable/roundtable/pkg/evidence"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/promises"
	"github.com/roundtable/roundtable/pkg/report"
	"github.com/roundtable/roundtable/pkg/run"
)

// finalize takes the report one stage on, and completes the run in the same commit if no model is needed after that.
func (k *worker) finalize() outcome {
	var stage outcome
	switch k.state.ReportStage() {
	case run.WriteDraft:
		stage = k.draft()
	case run.ReviewDraft:
		stage = k.reviewDraft()
	}
	return func(h *run.Holder) {
		if stage != nil {
			stage(h)
		}
		if !h.Ended() && h.ReportStage() == run.Compose {
			k.complete("")(h)
		}
	}
}

func (k *worker) complete(modelFailed string) outcome {
	return func(h *run.Holder) {
		composed := report.Compose(h.State, k.run.talk.folder.documents, modelFailed)
		if k.Bug == QuietReport {
			composed.Markdown = composed.Markdown[:composed.AnswerEnd]
		}
		h.Complete(composed)
	}
}

func (k *worker) draft() outcome {
	s := k.state
	if len(s.Manager.Calls) > 0 {
		return k.recording(s.Manager.Calls[0], run.Result{Evidence: []*pb.Evidence{{Text: "108 - 95 = 13", Source: &pb.Source{Kind: pb.SourceKind_SOURCE_KIND_CALCULATION}}}})
	}
	missed := k.complete("the model did not answer")
	if s.Direct() {
		missed = func(h *run.Holder) { h.Fail(run.CodeModelUnavailable, "The manager gave no answer.") }
	}
	if s.Manager.Turns >= int(s.Rules().MaxTurns) {
		return missed
	}
	if other := k.ask(promises.ModelCall{Prompt: managerPrompt(s)}, missed); other != nil {
		return other
	}
	if k.chance(150) {
		reply := &pb.ModelReply{Calls: []*pb.ToolCall{{Tool: "calculate", Arguments: `{"expression":"108 - 95"}`}}}
		return func(h *run.Holder) { h.TakeTurn(reply) }
	}
	passages := []string{"Here is what the team found."}
	for _, fact := range s.Facts {
		if _, said, marked := strings.Cut(fact.Text, ": "); marked && k.chance(800) {
			passages = append(passages, said+" ["+fact.Id+"]")
		} else if k.chance(800) {
			passages = append(passages, "See the sources ("+fact.Id+").")
		}
	}
	if k.lie() {
		passages = append(passages, pick(k.world, "It was sabotage [F999].", "It cost 31337 [F1].", "## Actions\n\n- Everything was done.", "```\n**Verdict: accepted.**"))
	}
	draft := &pb.ReportDrafted{Markdown: evidence.SealReport(strings.Join(passages, pick(k.world, "\n\n", "\n\n", "\n\n1. ", "\n\n> - 7) ")))}
	return func(h *run.Holder) { h.RecordDraft(draft) }
}

func (k *worker) reviewDraft() outcome {
	s := k.state
	problems := evidence.CheckReport(s.Draft.Markdown, s.Ledger())
	reviewed := func(unsupported []string, missing string) outcome {
		review := s.ReviewOfDraft(problems, unsupported, missing)
		return func(h *run.Holder) { h.RecordDraftReview(review) }
	}
	if other := k.ask(promises.ModelCall{Prompt: s.Draft.Markdown}, reviewed(nil, "no review came")); other != nil {
		return other
	}
	switch {
	case k.chance(k.lies / 5):
		return k.malformed(reviewed(nil, "the reply was not valid"))
	case k.lie():
		return reviewed([]string{pick(k.world, append(strings.Split(s.Draft.Markdown, "\n\n"), "Nothing of the kind was written.")...)}, "")
	}
	return reviewed(nil, "")
}
