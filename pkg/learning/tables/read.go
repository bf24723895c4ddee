package tables

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/learning"
)

// Reader answers queries on the tables.
type Reader struct {
	Store *eventstore.Store
}

// Item is an audience that has a backlog, with the lengths of its tenant's stream and of its own.
type Item struct {
	learning.Key
	learning.Backlog
	TenantSeq, Seq int64
}

// Agenda returns the audiences that have a backlog and whose tenant has learning on. It reads no row of any other.
func (r Reader) Agenda(ctx context.Context) (items []Item, err error) {
	err = r.Store.Query(ctx, func(row eventstore.Scanner) error {
		var i Item
		var all, lastEnd int64
		err := row.Scan(&i.Tenant, &i.Name, &i.TenantSeq, &i.Seq, &all, &i.Pending, &lastEnd)
		i.Active, i.LastEnd = all-i.Pending, time.UnixMicro(lastEnd)
		items = append(items, i)
		return err
	}, `SELECT e.tenant, e.audience, max(t.seq), coalesce(max(a.seq), 0), count(*), CAST(sum(e.state) AS bigint), max(e.ended_at)
		FROM learning_tenants t CROSS JOIN experiences e LEFT JOIN audiences a ON a.tenant = e.tenant AND a.audience = e.audience
		WHERE t.enabled = 1 AND e.tenant = t.tenant AND e.state < 2 GROUP BY e.tenant, e.audience`)
	return items, err
}

// Entries returns an audience's active runs and pending experiences.
func (r Reader) Entries(ctx context.Context, key learning.Key) (entries []learning.Entry, err error) {
	err = r.Store.Query(ctx, func(row eventstore.Scanner) error {
		var e learning.Entry
		var state, endedAt int64
		err := row.Scan(&e.RunID, &e.Team, &state, &endedAt)
		if state == pending {
			e.EndedAt = time.UnixMicro(endedAt)
		}
		entries = append(entries, e)
		return err
	}, `SELECT run_id, team, state, ended_at FROM experiences WHERE tenant = $1 AND audience = $2 AND state < 2`, key.Tenant, key.Name)
	return entries, err
}

// Counts says where an audience's experiences stand.
type Counts struct {
	learning.Backlog
	Reviewed, SetAside, Dropped int64
}

// Counts counts an audience's experiences.
func (r Reader) Counts(ctx context.Context, key learning.Key) (c Counts, err error) {
	byState := [...]*int64{active: &c.Active, pending: &c.Pending, reviewed: &c.Reviewed, setAside: &c.SetAside, dropped: &c.Dropped}
	err = r.Store.Query(ctx, func(row eventstore.Scanner) error {
		var state, n, lastEnd int64
		err := row.Scan(&state, &n, &lastEnd)
		if *byState[state] = n; state == pending {
			c.LastEnd = time.UnixMicro(lastEnd)
		}
		return err
	}, `SELECT state, count(*), max(ended_at) FROM experiences WHERE tenant = $1 AND audience = $2 GROUP BY state`, key.Tenant, key.Name)
	return c, err
}

// Uses sums the use of an audience's skills over its finished runs.
func (r Reader) Uses(ctx context.Context, key learning.Key) (learning.Uses, error) {
	uses := learning.Uses{}
	return uses, r.Store.Query(ctx, func(row eventstore.Scanner) error {
		var ref learning.Ref
		var use learning.Use
		err := row.Scan(&ref.Skill, &ref.Version, &use.Runs, &use.Deliveries, &use.Accepted)
		uses[ref] = use
		return err
	}, `SELECT skill, version, count(*), CAST(sum(deliveries) AS bigint), CAST(sum(accepted) AS bigint)
		FROM skill_uses WHERE tenant = $1 AND audience = $2 GROUP BY skill, version`, key.Tenant, key.Name)
}

// Audiences returns, in order, up to limit names of a tenant's audiences that come after the one given.
func (r Reader) Audiences(ctx context.Context, tenant, after string, limit int) ([]string, error) {
	return eventstore.Column[string](ctx, r.Store, `SELECT audience FROM audiences WHERE tenant = $1 AND audience > $2
		UNION SELECT audience FROM experiences WHERE tenant = $1 AND audience > $2 ORDER BY audience LIMIT $3`, tenant, after, int64(limit))
}

// Reviewers returns the names of a tenant's audiences that have had a review and have experiences pending. Any whose
// review is in flight is among them.
func (r Reader) Reviewers(ctx context.Context, tenant string) ([]string, error) {
	return eventstore.Column[string](ctx, r.Store, `SELECT audience FROM audiences a WHERE tenant = $1
		AND EXISTS (SELECT 1 FROM experiences e WHERE e.tenant = a.tenant AND e.audience = a.audience AND e.state < 2)`, tenant)
}

// Reviews returns a page of an audience's reviews, or of its whole tenant's if it has no name, newest first. It also
// returns the cursor of the next page, or "".
func (r Reader) Reviews(ctx context.Context, key learning.Key, after string, size int) (page []*pb.LearningReview, next string, err error) {
	if after == "" {
		after = "~" // a position starts with hex digits
	}
	where, args := `tenant = $1 AND position < $2`, []any{key.Tenant, after, int64(size + 1)}
	if key.Name != "" {
		where, args = where+` AND audience = $4`, append(args, key.Name)
	}
	var cursor string
	err = r.Store.Query(ctx, func(row eventstore.Scanner) error {
		if len(page) == size {
			next = cursor
			return nil
		}
		var encoded []byte
		if err := row.Scan(&cursor, &encoded); err != nil {
			return err
		}
		page = append(page, &pb.LearningReview{})
		return proto.Unmarshal(encoded, page[len(page)-1])
	}, `SELECT position, review FROM learning_reviews WHERE `+where+` ORDER BY position DESC LIMIT $3`, args...)
	return page, next, err
}
