package learner

import (
	"context"
	"errors"
	"log/slog"

	"github.com/roundtable/roundtable/pkg/agent"
	"github.com/roundtable/roundtable/pkg/eventstore"
	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/model"
	"github.com/roundtable/roundtable/pkg/run"
	"github.com/roundtable/roundtable/pkg/team"
)

// Claim takes an audience's next batch. It returns no review if none is due, or another learner has got in first.
func (s *Service) Claim(ctx context.Context, key learning.Key) (*Review, error) {
	// A commit is seen through even if the learner is stopping, so that no batch is left in flight unknown to it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	var claimed *Review
	_, err := s.Notebook.Update(ctx, key, func(t *learning.Tenant, a *learning.Audience) (records learning.Records, _ error) {
		claimed = nil
		entries, err := s.Notebook.Entries(ctx, key)
		if err != nil {
			return records, err
		}
		now := s.Notebook.Now()
		if records.Audience = a.Tidy(t, entries, now); records.Audience != nil || !a.MayReview(t, learning.BacklogOf(entries), now) {
			return records, nil
		}
		candidates := a.Candidates(t, entries)
		batch, frozen, err := s.fill(ctx, t, candidates)
		var unfit error
		switch {
		case errors.Is(err, eventstore.ErrUnavailable), errors.Is(err, journal.ErrNoRun), errors.Is(err, run.ErrNewer):
			return records, err
		case err != nil && len(batch) == 0:
			// Its reviews fail like any other, so that in the end it is set aside and the rest go on.
			slog.Error("a run cannot be read for its review", "run_id", candidates[0].RunID, "error", err)
			batch, unfit = learning.Batch{{ID: candidates[0].RunID}}, learning.RunUnreadable
		case t.Unreadable() != nil:
			unfit = learning.PersonaUnreadable
		}
		if records.Audience = a.Claim(t, entries, batch, now); records.Audience != nil {
			claimed = &Review{
				service: s, audience: a, unfit: unfit, number: records.Audience.Review.Number, basis: learning.Basis{Tenant: t, Entries: entries, Batch: batch},
				manager: agent.Manager{Agent: s.Agent, Team: frozen, Tenant: t.Name, Persona: learning.PersonaText(t.Persona().Persona)},
			}
		}
		return records, nil
	})
	if err != nil {
		return nil, err
	}
	return claimed, nil
}

// fill makes a batch of as many candidates as there is room for, and returns it with their team. Beside an error,
// it returns the batch so far.
func (s *Service) fill(ctx context.Context, t *learning.Tenant, candidates []learning.Entry) (batch learning.Batch, frozen *team.Team, _ error) {
	for _, candidate := range candidates {
		r := s.Journal.Open(candidate.RunID)
		state, err := r.Load(ctx)
		if r.Close(); err != nil {
			return batch, frozen, err
		}
		if frozen == nil {
			if frozen, err = s.Teams.Of(ctx, state); err != nil {
				return nil, nil, err
			}
		}
		// The rest of the window is for the instructions, the skills and a repair.
		room, added := agent.Budget(frozen.Models[frozen.Manager.Model])*7/8-fixedTokens, false
		if batch, added = batch.With(learning.ExperienceOf(state), t.Settings, func(text string) bool { return model.Tokens(text) <= room*7/8 }); !added {
			break
		}
	}
	return batch, frozen, nil
}
