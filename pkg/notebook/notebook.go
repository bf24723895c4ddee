// Package notebook is where the rules of learning meet the store. It keeps the states of tenants and audiences, commits
// commands on them, and gives runs what they need of them.
package notebook

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/journal"
	"github.com/roundtable/roundtable/pkg/learning"
	"github.com/roundtable/roundtable/pkg/learning/tables"
)

// Notebook is safe for concurrent use.
type Notebook struct {
	tables.Reader
	journal   *journal.Journal
	tenants   streams[*learning.Tenant, *pb.LearningRecord]
	audiences streams[*learning.Audience, *pb.AudienceRecord]

	// off holds the tenants that were found to have learning off, and switches counts the times that any has since
	// been heard to switch it on.
	off      *lru.Cache[string, foundOff]
	switches atomic.Int64
	unheard  func()
}

// Open returns a notebook on a journal's store, bus and clock. The caller must close it.
func Open(j *journal.Journal) (n *Notebook, err error) {
	n = &Notebook{
		Reader: tables.Reader{Store: j.Store()}, journal: j,
		tenants:   newStreams(j.Store(), journal.Learning.ReadAfter, learning.NewTenant),
		audiences: newStreams(j.Store(), journal.Audiences.ReadAfter, func(name string) *learning.Audience { return learning.NewAudience(learning.ParseKey(name)) }),
	}
	n.off, _ = lru.New[string, foundOff](maxTenantsOff) // fails only for a size below one
	n.unheard, err = j.Bus().OnLearning(func() { n.switches.Add(1) })
	return n, err
}

// Close stops listening to the bus.
func (n *Notebook) Close() { n.unheard() }

// Now is the rules' clock.
func (n *Notebook) Now() time.Time { return n.journal.Now() }

// Tenant returns a tenant's latest state.
func (n *Notebook) Tenant(ctx context.Context, name string) (*learning.Tenant, error) {
	return n.tenants.latest(ctx, name)
}

// Audience returns an audience's latest state.
func (n *Notebook) Audience(ctx context.Context, key learning.Key) (*learning.Audience, error) {
	return n.audiences.latest(ctx, key.String())
}

// Due returns the audiences for which the learner has a step to take. It makes one query, and reads no stream that
// has not moved.
func (n *Notebook) Due(ctx context.Context) (due []*learning.Audience, err error) {
	items, err := n.Agenda(ctx)
	for _, item := range items {
		t, tenantErr := n.tenants.atLeast(ctx, item.Tenant, item.TenantSeq)
		a, audienceErr := n.audiences.atLeast(ctx, item.String(), item.Seq)
		if failed := errors.Join(tenantErr, audienceErr); failed != nil {
			err = failed // the others go on
		} else if a.Due(t, item.Backlog, n.Now()) {
			due = append(due, a)
		}
	}
	return due, err
}

// Command decides on an audience and its tenant. It may be run again on later states, so it must change nothing.
type Command func(*learning.Tenant, *learning.Audience) (learning.Records, error)

// Update commits a command on the latest states, all or nothing, and returns the audience as that leaves it.
func (n *Notebook) Update(ctx context.Context, key learning.Key, command Command) (*learning.Audience, error) {
	for {
		t, err := n.Tenant(ctx, key.Tenant)
		if err != nil {
			return nil, err
		}
		a, err := n.Audience(ctx, key)
		if err != nil {
			return nil, err
		}
		records, err := command(t, a)
		if err != nil {
			return nil, err
		}
		if _, a, err = n.commit(ctx, t, a, records); !errors.Is(err, eventstore.ErrConflict) {
			return a, err
		}
	}
}

// UpdateTenant is Update for a command on a tenant alone.
func (n *Notebook) UpdateTenant(ctx context.Context, name string, command func(*learning.Tenant) (*pb.LearningRecord, error)) (*learning.Tenant, error) {
	for {
		t, err := n.Tenant(ctx, name)
		if err != nil {
			return nil, err
		}
		record, err := command(t)
		if err != nil {
			return nil, err
		}
		if t, _, err = n.commit(ctx, t, nil, learning.Records{Tenant: record}); !errors.Is(err, eventstore.ErrConflict) {
			return t, err
		}
	}
}

// commit appends records to the streams that must still be at the states given, and returns the states that follow.
func (n *Notebook) commit(ctx context.Context, t *learning.Tenant, a *learning.Audience, records learning.Records) (_ *learning.Tenant, _ *learning.Audience, err error) {
	var commit eventstore.Commit
	if records.Audience != nil {
		latest := []*pb.AudienceRecord{records.Audience}
		commit.Appends = append(commit.Appends, journal.Audiences.Append(a.String(), a.Seq(), records.Audience))
		if a, err = a.Replay(latest); err != nil {
			return nil, nil, err
		}
		commit.Statements, commit.Rows = tables.AudienceChanges(a, latest)
	}
	if records.Tenant != nil {
		commit.Appends = append(commit.Appends, journal.Learning.Append(t.Name, t.Seq(), records.Tenant))
		if t, err = t.Replay([]*pb.LearningRecord{records.Tenant}); err != nil {
			return nil, nil, err
		}
		commit.Rows = append(commit.Rows, tables.TenantRow(t))
	}
	if len(commit.Appends) > 0 {
		err = n.Store.Commit(ctx, commit)
	}
	return t, a, err
}
