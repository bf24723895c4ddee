package notebook

import (
	"context"
	"time"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
)

const (
	// offTTL is how long a process goes on believing that learning is off if it misses the word that it is on.
	offTTL        = 30 * time.Second
	maxTenantsOff = 1 << 16
)

type foundOff struct {
	at       time.Time
	switches int64
}

// Freeze returns what a new run keeps of its tenant's learning, or nil if that is off. Only "off" is remembered, so
// such a run costs no read, and a run that follows any other change sees it, through every replica.
func (n *Notebook) Freeze(ctx context.Context, tenant, submitter string, shared bool) (*pb.RunLearning, error) {
	now := foundOff{time.Now(), n.switches.Load()}
	if found, ok := n.off.Peek(tenant); ok && found.switches == now.switches && now.at.Sub(found.at) < offTTL {
		return nil, nil
	}
	t, err := n.Tenant(ctx, tenant)
	if err != nil {
		return nil, err
	}
	if !t.Enabled() {
		n.off.Add(tenant, now)
		return nil, nil
	}
	key := learning.Key{Tenant: tenant, Name: learning.Own(submitter)}
	if shared {
		key.Name = learning.Shared
	}
	a, err := n.Audience(ctx, key)
	if err != nil {
		return nil, err
	}
	return t.Freeze(a)
}

// Offer returns the skills that a run's seats may read, as they were at its submission.
func (n *Notebook) Offer(ctx context.Context, spec *pb.RunSubmitted) ([]learning.Offered, error) {
	seq := spec.Learning.GetSkillsSeq()
	if seq == 0 {
		return nil, nil
	}
	a, err := n.audiences.atLeast(ctx, learning.KeyOf(spec).String(), seq)
	if err != nil {
		return nil, err
	}
	return a.OfferAt(seq), nil
}
