package projection

import (
	"context"
	"time"

	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// outbox holds a row for each commit that left a run at rest or deleted it, until the bus has caught up with that
// commit. A running run needs none: the sweeper looks at all of those.
var outbox = eventstore.NewTable("outbox", "run_id seq", "tenant")

// Unsent is a row of the outbox.
type Unsent struct {
	RunID  string
	Seq    int64
	Tenant string
}

// Put adds the row.
func (u Unsent) Put() eventstore.Row { return outbox.Put(u.RunID, u.Seq, u.Tenant) }

// Delete removes the row.
func (u Unsent) Delete() eventstore.Row { return outbox.Delete(u.RunID, u.Seq) }

// Outbox returns every row of the outbox.
func (r Reader) Outbox(ctx context.Context) (rows []Unsent, err error) {
	err = r.Store.Query(ctx, func(row eventstore.Scanner) error {
		var u Unsent
		err := row.Scan(&u.RunID, &u.Seq, &u.Tenant)
		rows = append(rows, u)
		return err
	}, `SELECT run_id, seq, tenant FROM outbox ORDER BY run_id, seq`)
	return rows, err
}

// WithStatus returns the ids of all tenants' runs that have a status.
func (r Reader) WithStatus(ctx context.Context, status pb.RunStatus) ([]string, error) {
	return eventstore.Column[string](ctx, r.Store, `SELECT id FROM runs WHERE status = $1`, int64(status))
}

// Overdue returns the ids of the runs in which a question or an approval has run out.
func (r Reader) Overdue(ctx context.Context, now time.Time) ([]string, error) {
	return eventstore.Column[string](ctx, r.Store, `SELECT id FROM runs WHERE wake_at > 0 AND wake_at <= $1`, now.UnixMicro())
}

// Open counts a tenant's running and waiting runs.
func (r Reader) Open(ctx context.Context, tenant string) (running, waiting int, err error) {
	err = r.Store.Query(ctx, func(row eventstore.Scanner) error { return row.Scan(&running, &waiting) },
		`SELECT (SELECT count(*) FROM runs WHERE status = $2 AND quality = 0 AND tenant = $1),
		(SELECT count(*) FROM runs WHERE status IN ($3, $4) AND quality = 0 AND tenant = $1)`,
		tenant, int64(pb.RunStatus_RUN_STATUS_RUNNING), int64(pb.RunStatus_RUN_STATUS_WAITING_INPUT), int64(pb.RunStatus_RUN_STATUS_WAITING_APPROVAL))
	return running, waiting, err
}

// Count is how many runs there are.
func (r Reader) Count(ctx context.Context) (n int64, err error) {
	err = r.Store.Query(ctx, func(row eventstore.Scanner) error { return row.Scan(&n) }, `SELECT count(*) FROM runs`)
	return n, err
}
