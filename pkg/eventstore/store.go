// Package eventstore keeps append-only streams, blobs and the rows projected from them, on PostgreSQL or SQLite.
// It knows no domain. A commit is atomic, may span streams, and is synced to disk before it returns.
package eventstore

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

var (
	// ErrConflict means that another commit got to one of the streams first. Nothing was written.
	ErrConflict = errors.New("the stream has moved on")
	// ErrNoBlob means that the tenant has no blob with that digest.
	ErrNoBlob = errors.New("no such blob")
	// ErrUnavailable means that the database could not be reached in time. A commit may still have been made.
	ErrUnavailable = errors.New("the store is unavailable")
)

// Position is a stream's length: the sequence number of its last entry, or zero.
type Position struct {
	Stream string
	Seq    int64
}

// Record is what one commit appended to one stream: the entries from Seq to LastSeq. An erased record has no payload.
type Record struct {
	Seq, LastSeq int64
	Payload      []byte
}

// Scanner reads one row of a query.
type Scanner interface {
	Scan(dest ...any) error
}

// database is all that differs between PostgreSQL and SQLite.
type database interface {
	// write makes the changes, in order, in one transaction.
	write(changes []change) error
	query(ctx context.Context, sql string, args []any, each func(Scanner) error) error
	// after calls each for the records that follow the positions, in any order: only the next of each, or all. A row
	// is the position's index and then the columns named.
	after(ctx context.Context, positions []Position, all bool, columns string, each func(Scanner) error) error
	// scrub removes what deleted rows have left in the database's files, as far as that can be done online.
	scrub(ctx context.Context) error
	// classify returns ErrUnavailable for an error that may pass, ErrNoBlob for a dangling link, or nil.
	classify(err error) error
	close()
}

// Store is safe for concurrent use, by several processes too.
type Store struct {
	db      database
	queue   chan *pending
	reads   chan *reading
	closing chan struct{}
	closed  chan struct{}
	// wary is how many more batches expect to meet other processes' commits. The committing goroutine alone uses it.
	wary int
}

func newStore(db database) *Store {
	s := &Store{
		db: db, queue: make(chan *pending, maxBatchCommits), reads: make(chan *reading, maxBatchReads),
		closing: make(chan struct{}), closed: make(chan struct{}),
	}
	go s.commitBatches()
	go s.readBatches()
	return s
}

// Close finishes the batch in hand and fails the commits behind it.
func (s *Store) Close() {
	close(s.closing)
	<-s.closed
	s.db.close()
}

// Query runs SQL that both databases understand, with $1, $2, ... for its arguments, and calls each for every row.
func (s *Store) Query(ctx context.Context, each func(Scanner) error, sql string, args ...any) error {
	return s.explain(s.db.query(ctx, sql, args, each))
}

// Column returns the first column of every row of a query.
func Column[T any](ctx context.Context, s *Store, sql string, args ...any) (values []T, err error) {
	err = s.Query(ctx, func(row Scanner) error {
		var v T
		err := row.Scan(&v)
		values = append(values, v)
		return err
	}, sql, args...)
	return values, err
}

// In words "IN (...)" for at least one value, and adds the values to a query's arguments.
func In(values []string, args []any) (string, []any) {
	marks := make([]string, len(values))
	for i, v := range values {
		args = append(args, v)
		marks[i] = "$" + strconv.Itoa(len(args))
	}
	return "IN (" + strings.Join(marks, ", ") + ")", args
}

// Streams returns, in order, up to limit names of streams that start with prefix and come after the name given.
func (s *Store) Streams(ctx context.Context, prefix, after string, limit int) ([]string, error) {
	return Column[string](ctx, s, `SELECT stream FROM records WHERE stream > $1 AND stream < $2 AND seq = 1 ORDER BY stream LIMIT $3`,
		max(prefix, after), prefix+"\x7f", limit)
}

// Moved says, in one query, which of the streams have grown past their position. Each must be at the end of a record.
func (s *Store) Moved(ctx context.Context, positions []Position) ([]bool, error) {
	ids, err := s.commitIDs(ctx, positions)
	moved := make([]bool, len(ids))
	for i, id := range ids {
		moved[i] = id != 0
	}
	return moved, err
}

// commitIDs returns the id of the commit that follows each position, or zero.
func (s *Store) commitIDs(ctx context.Context, positions []Position) ([]int64, error) {
	ids := make([]int64, len(positions))
	return ids, s.explain(s.db.after(ctx, positions, false, "commit_id", func(row Scanner) error {
		var i, id int64
		err := row.Scan(&i, &id)
		ids[i] = id
		return err
	}))
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	_, err := Column[int64](ctx, s, `SELECT 1`)
	return err
}

// Scrub clears deleted content out of SQLite's write-ahead log. PostgreSQL does the like when it vacuums and
// recycles its own log.
func (s *Store) Scrub(ctx context.Context) error {
	return s.explain(s.db.scrub(ctx))
}

func (s *Store) explain(err error) error {
	if err == nil {
		return nil
	}
	if kind := s.db.classify(err); kind != nil {
		return fmt.Errorf("%w: %w", kind, err)
	}
	return err
}

// scanAll calls each for every row that either driver returns.
func scanAll(rows interface {
	Scanner
	Next() bool
	Err() error
}, each func(Scanner) error,
) error {
	for rows.Next() {
		if err := each(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// comparison is how a record's first entry compares with the one after a position.
func comparison(all bool) string {
	if all {
		return ">="
	}
	return "="
}

// ask hands a request to one of the store's goroutines, and waits for the answer on done.
func ask[T any](ctx context.Context, s *Store, queue chan<- T, request T, done <-chan error) error {
	select {
	case queue <- request: // as is usual, which spares a wider select
		queue = nil
	default:
	}
	for ; ; queue = nil {
		select {
		case queue <- request:
		case err := <-done:
			return err
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", ErrUnavailable, context.Cause(ctx))
		case <-s.closed:
			return fmt.Errorf("%w: it is closed", ErrUnavailable)
		}
	}
}
