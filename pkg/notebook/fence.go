package notebook

import (
	"context"
	"log/slog"
	"slices"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
)

// fenced makes a commit that no review in flight may outlast, without making it on the audience's stream, where runs
// that are submitted together would queue.
//
// stop ends the review on that stream, so it and the decision cannot both be committed. It runs before the commit, and
// again after it for a review that began in between. A review that begins later still, or whose second stop is lost in
// a crash, finds the commit's rows when it checks its learning.Basis.
func fenced(stop, commit func() error) error {
	if err := stop(); err != nil {
		return err
	}
	if err := commit(); err != nil {
		return err
	}
	if err := stop(); err != nil {
		slog.Warn("a review is left to find out by itself that it must stop", "error", err)
	}
	return nil
}

// interrupt ends an audience's review, if one is in flight and concerned. Otherwise it is one read.
func (n *Notebook) interrupt(ctx context.Context, key learning.Key, why learning.Setback, concerns func(*pb.LearningReview) bool) error {
	if a, err := n.Audience(ctx, key); err != nil || !a.Reviewing() {
		return err
	}
	_, err := n.Update(ctx, key, func(t *learning.Tenant, a *learning.Audience) (records learning.Records, _ error) {
		if concerns == nil || concerns(a.Review) {
			records.Audience = a.PutBack(t, why, nil, n.Now())
		}
		return records, nil
	})
	return err
}

// Starting makes the commit that starts a run, and stops a review of its audience.
func (n *Notebook) Starting(ctx context.Context, spec *pb.RunSubmitted, commit func() error) error {
	if spec.Learning == nil {
		return commit()
	}
	return fenced(func() error { return n.interrupt(ctx, learning.KeyOf(spec), learning.RunStarted, nil) }, commit)
}

// Deleting makes the commit that deletes a run, and stops a review that has its experience.
func (n *Notebook) Deleting(ctx context.Context, runID string, spec *pb.RunSubmitted, commit func() error) error {
	if spec.Learning == nil {
		return commit()
	}
	has := func(r *pb.LearningReview) bool { return slices.Contains(r.ExperienceIds, runID) }
	return fenced(func() error { return n.interrupt(ctx, learning.KeyOf(spec), learning.RunDeleted, has) }, commit)
}

// Configure changes a tenant's settings. Switching learning off stops all its reviews.
func (n *Notebook) Configure(ctx context.Context, tenant string, update *pb.LearningSettings, act learning.Act) (t *learning.Tenant, err error) {
	configure := func(t *learning.Tenant) (*pb.LearningRecord, error) { return t.Configure(update, act) }
	commit := func() (err error) {
		t, err = n.UpdateTenant(ctx, tenant, configure)
		return err
	}
	if update == nil || update.Enabled == nil || *update.Enabled {
		if err = commit(); err == nil && t.Enabled() {
			n.switches.Add(1)
			n.journal.Bus().AnnounceLearning()
		}
		return t, err
	}
	// An update that will be refused must stop nothing.
	if _, err := configure(learning.NewTenant(tenant)); err != nil {
		return nil, err
	}
	err = fenced(func() error {
		names, err := n.Reviewers(ctx, tenant)
		for i := 0; i < len(names) && err == nil; i++ {
			err = n.interrupt(ctx, learning.Key{Tenant: tenant, Name: names[i]}, learning.SwitchedOff, nil)
		}
		return err
	}, commit)
	return t, err
}
