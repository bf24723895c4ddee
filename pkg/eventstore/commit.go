package eventstore

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
)

// Commit is written whole or not at all. One that adds no entry may be run twice, so it must be harmless to repeat.
type Commit struct {
	Appends []Append
	// Statements run after the appends, and before the rows are written.
	Statements []Statement
	// Rows are written as they are. A row that two processes could write needs an append that both would make.
	Rows []Row
}

// Append adds Count entries, as one payload, to a stream that must still be at the position given. With a Count of zero,
// it only keeps the stream there until its commit is made.
type Append struct {
	Position
	Count int
	// Payload is not read once Commit has returned.
	Payload []byte
}

// Statement is SQL that both databases understand, for changes that are not of single rows.
type Statement struct {
	SQL  string
	Args []any
}

// Erase blanks the payloads of a stream up to a position. The records' keys stay, so that a writer who has not heard
// of the erasure meets a conflict and cannot start the stream again. Append a record at that position with it.
func Erase(p Position) Statement {
	return Statement{`UPDATE records SET payload = $3 WHERE stream = $1 AND seq <= $2`, []any{p.Stream, p.Seq, []byte{}}}
}

// pending is a commit that waits for its batch.
type pending struct {
	Commit
	ctx context.Context
	// id tells a commit whose reply was lost from one that lost a race.
	id int64
	// records holds the rows for the appends.
	records []Row
	done    chan error
}

func newPending(ctx context.Context, c Commit) *pending {
	p := &pending{Commit: c, ctx: ctx, id: rand.Int64() | 1, done: make(chan error, 1)}
	for _, a := range c.Appends {
		p.records = append(p.records, records.Put(a.Stream, a.Seq+1, a.Seq+int64(a.Count), p.id, Pack(a.Payload)))
		if a.Count == 0 { // the key is the lock, so take it and give it back
			p.Rows = append(slices.Clip(p.Rows), releases.Delete(a.Stream, a.Seq+1))
		}
	}
	return p
}

// Commit writes c together with whatever else is waiting. It rides out an outage of the database until ctx ends, and
// is never made twice. It fails with ErrConflict, ErrNoBlob or ErrUnavailable; only after the last is it unknown
// whether anything was written.
func (s *Store) Commit(ctx context.Context, c Commit) error {
	p := newPending(ctx, c)
	return ask(ctx, s, s.queue, p, p.done)
}

func (c *Commit) size() (bytes int) {
	for _, a := range c.Appends {
		bytes += len(a.Payload)
	}
	for _, r := range c.Rows {
		for _, v := range r.values {
			if b, ok := v.([]byte); ok {
				bytes += len(b)
			}
		}
	}
	return bytes
}

// change is all that a batch does to one table in one way, or with no table one of its statements.
type change struct {
	Statement
	table  *Table
	remove bool
	rows   [][]any
}

// merge turns commits into one change for each table. Tables and rows are sorted, so that every process takes its
// locks in the same order.
func merge(batch []*pending) (changes []change) {
	var statements []change
	rows := make([]Row, 0, 3*len(batch))
	for _, p := range batch {
		rows = append(append(rows, p.records...), p.Rows...)
		for _, s := range p.Statements {
			statements = append(statements, change{Statement: s})
		}
	}
	slices.SortStableFunc(rows, func(a, b Row) int {
		if a.table != b.table {
			return cmp.Or(cmp.Compare(a.table.rank, b.table.rank), cmp.Compare(a.table.name, b.table.name))
		}
		return a.table.compareKeys(a.values, b.values)
	})
	first := 0 // of the changes to the current table
	for i, r := range rows {
		if i+1 < len(rows) && rows[i+1].table == r.table && r.table.compareKeys(r.values, rows[i+1].values) == 0 {
			rows[i+1] = rows[i+1].after(r)
			continue
		}
		if first < len(changes) && changes[first].table != r.table {
			first = len(changes)
		}
		at := slices.IndexFunc(changes[first:], func(c change) bool { return c.remove == r.remove })
		if at < 0 {
			at = len(changes) - first
			changes = append(changes, change{table: r.table, remove: r.remove})
		}
		changes[first+at].rows = append(changes[first+at].rows, r.values)
	}
	if len(changes) > 0 && changes[0].table == records {
		return slices.Insert(changes, 1, statements...)
	}
	return append(statements, changes...)
}
