package eventstore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Table describes a table that commits write rows to. Values are strings, int64s or byte slices, and never null.
type Table struct {
	name    string
	columns []string
	keys    int
	// onConflict ends the INSERT.
	onConflict string
	// rank orders a transaction: records, then blobs, then the links to them, and sums last.
	rank int
	// sums is true if a row adds to the one that is there.
	sums bool
}

// NewTable describes a table by its name, its primary key and its other columns, the last two separated by spaces.
func NewTable(name, key, others string) *Table {
	keys := strings.Fields(key)
	t := &Table{name: name, columns: append(keys, strings.Fields(others)...), keys: len(keys)}
	return t.Changing(others)
}

// Changing names the only columns in which a row can differ from the one that it replaces. That spares SQLite the
// indexes of the others.
func (t *Table) Changing(columns string) *Table {
	return t.setting(columns, func(c string) string { return "excluded." + c })
}

// Deriving follows Changing, and gives one more column the value of some SQL. That may read the row that is there, and
// under the name excluded the one that replaces it.
func (t *Table) Deriving(column, value string) *Table {
	t.onConflict += ", " + column + " = " + value
	return t
}

// NewSums describes a table like NewTable, but one whose rows add their int64s to those of the row with the same key.
// Such a row must go with an append, which keeps it from being added twice. Many commits want the same few rows, so
// they are written last, and locked for the shortest time.
func NewSums(name, key, sums string) *Table {
	t := NewTable(name, key, sums)
	t.rank, t.sums = 1, true
	return t.setting(sums, func(c string) string { return name + "." + c + " + excluded." + c })
}

func (t *Table) setting(columns string, value func(column string) string) *Table {
	var sets []string
	for c := range strings.FieldsSeq(columns) {
		sets = append(sets, c+" = "+value(c))
	}
	if t.onConflict = "ON CONFLICT DO NOTHING"; len(sets) > 0 {
		t.onConflict = fmt.Sprintf("ON CONFLICT (%s) DO UPDATE SET %s", strings.Join(t.columns[:t.keys], ", "), strings.Join(sets, ", "))
	}
	return t
}

var (
	records = &Table{name: "records", columns: []string{"stream", "seq", "last_seq", "commit_id", "payload"}, keys: 2, rank: -3}
	blobs   = &Table{
		name: "blobs", columns: []string{"tenant", "digest", "stored_at", "content"}, keys: 2, rank: -2,
		onConflict: "ON CONFLICT (tenant, digest) DO UPDATE SET stored_at = excluded.stored_at",
	}
	links = &Table{name: "links", columns: []string{"holder", "tenant", "digest"}, keys: 3, rank: -1, onConflict: "ON CONFLICT DO NOTHING"}
	// releases removes the records that only held a stream in its place.
	releases = &Table{name: records.name, columns: records.columns, keys: 2, rank: 2}
)

// Row is one change to a table.
type Row struct {
	table  *Table
	remove bool
	values []any
}

// Put inserts a row, or replaces or adds to one, given a value for every column.
func (t *Table) Put(values ...any) Row {
	for i, v := range values {
		if b, ok := v.([]byte); ok && b == nil {
			values[i] = []byte{}
		}
	}
	return Row{table: t, values: values}
}

// Delete removes the row with that key, if there is one. It is not for sums.
func (t *Table) Delete(key ...any) Row {
	return Row{table: t, remove: true, values: key}
}

// after returns the one row that does what an earlier one with the same key and then r would do. It changes neither,
// since a batch may be merged again.
func (r Row) after(earlier Row) Row {
	if r.table.sums {
		r.values = slices.Clone(r.values)
		for i := r.table.keys; i < len(r.values); i++ {
			r.values[i] = r.values[i].(int64) + earlier.values[i].(int64)
		}
	}
	return r
}

func (t *Table) compareKeys(a, b []any) (order int) {
	for i := 0; i < t.keys && order == 0; i++ {
		if s, ok := a[i].(string); ok {
			order = cmp.Compare(s, b[i].(string))
		} else {
			order = cmp.Compare(a[i].(int64), b[i].(int64))
		}
	}
	return order
}

// sql words a change, given the query that yields its rows.
func (c change) sql(rows string) string {
	t := c.table
	if c.remove {
		return fmt.Sprintf("DELETE FROM %s WHERE (%s) IN (%s)", t.name, strings.Join(t.columns[:t.keys], ", "), rows)
	}
	return fmt.Sprintf("INSERT INTO %s (%s) %s %s", t.name, strings.Join(t.columns, ", "), rows, t.onConflict)
}

// shape identifies the statement that a change needs.
type shape struct {
	table  *Table
	remove bool
}
