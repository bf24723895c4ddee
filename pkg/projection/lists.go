package projection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/roundtable/roundtable/pkg/eventstore"
	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// MaxPageBytes ends a page early.
const MaxPageBytes = 1 << 20

// ErrCursor means that a page's cursor is not one that a list gave out.
var ErrCursor = errors.New("the page token is not one that this list returned")

// Page asks for Size items after a cursor, which is empty for the first page.
type Page struct {
	Size  int
	After string
}

// Reader answers queries on the projections. Each list also returns the cursor of its next page, or "".
type Reader struct {
	Store *eventstore.Store
}

// list runs a query whose rows are a cursor, an encoded item, and whatever more points to.
func list[T any, P interface {
	*T
	proto.Message
}](ctx context.Context, r Reader, page Page, sql string, args []any, more []any, each func(P) error) (items []P, next string, err error) {
	var cursor string
	var bytes int
	err = r.Store.Query(ctx, func(row eventstore.Scanner) error {
		if len(items) == page.Size || bytes >= MaxPageBytes {
			next = cursor
			return nil
		}
		var data []byte
		if err := row.Scan(append([]any{&cursor, &data}, more...)...); err != nil {
			return err
		}
		item := P(new(T))
		err := decode(data, item)
		if err == nil && each != nil {
			err = each(item)
		}
		items, bytes = append(items, item), bytes+proto.Size(item)
		return err
	}, sql+" LIMIT $"+strconv.Itoa(len(args)+1), append(args, int64(page.Size+1))...)
	return items, next, err
}

// firstOfEach words a query for the rows that can be on a page, out of those that meet any of several conditions. Each
// condition is one walk along an index, which no planner makes of an OR. The limit is the argument after args.
func firstOfEach(selection string, conditions []string, order string, args []any) string {
	arms := make([]string, len(conditions))
	for i, where := range conditions {
		arms[i] = fmt.Sprintf("SELECT * FROM (%s WHERE %s ORDER BY %s LIMIT $%d) arm", selection, where, order, len(args)+1)
	}
	return strings.Join(arms, " UNION ALL ") + " ORDER BY " + order
}

// Which picks approvals for a list.
type Which int

// Pending and All list approvals oldest first, and Decided newest first.
const (
	Pending Which = iota
	Decided
	All
)

// Approvals lists a tenant's approvals, or one run's.
func (r Reader) Approvals(ctx context.Context, tenant, runID string, which Which, page Page) ([]*pb.Approval, string, error) {
	where, order, args := `position > $2`, `position`, []any{tenant, page.After}
	if which == Decided {
		where, order, args[1] = `position < $2`, `position DESC`, cmp.Or(page.After, "\x7f")
	}
	if runID == "" {
		where += ` AND tenant = $1`
	} else {
		// Concatenation keeps the planner off the tenant's index, which holds every run.
		where, args = where+` AND tenant || '' = $1 AND run_id = $3`, append(args, runID)
	}
	var conditions []string
	if which != Decided {
		conditions = append(conditions, where+` AND pending = 1`)
	}
	if which != Pending {
		conditions = append(conditions, where+` AND pending = 0`)
	}
	return list[pb.Approval](ctx, r, page, firstOfEach(`SELECT position, approval FROM approvals`, conditions, order, args), args, nil, nil)
}

// Tokens lists a tenant's tokens, oldest first.
func (r Reader) Tokens(ctx context.Context, tenant string, page Page) ([]*pb.Token, string, error) {
	return list[pb.Token](ctx, r, page, `SELECT id, token FROM tokens WHERE tenant = $1 AND id > $2 ORDER BY id`, []any{tenant, page.After}, nil, nil)
}

// Token returns the token whose secret has that hash, or nil.
func (r Reader) Token(ctx context.Context, hash string) (*pb.Token, error) {
	found, _, err := list[pb.Token](ctx, r, Page{Size: 1}, `SELECT id, token FROM tokens WHERE hash = $1`, []any{hash}, nil, nil)
	if len(found) == 0 {
		return nil, err
	}
	return found[0], err
}
