package eventstore

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

const sqliteReaders = 4

type sqlite struct {
	pool *sql.DB
	// writer and what is prepared on it are used by the committing goroutine alone.
	writer   *sql.Conn
	prepared map[any]*sql.Stmt
}

// OpenSQLite opens or creates the database in a file, readable by its owner alone, and migrates it. Several
// processes may share the file.
func OpenSQLite(ctx context.Context, path string, schemas ...Schema) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	// O_EXCL: closing a second descriptor of a live database would drop this process's locks on it.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	}
	// Records of a few KB would leave a fifth of each 4 KB page empty. The driver sets the journal mode last, and the
	// page size counts only before that.
	settings := url.Values{"_journal_mode": {"WAL"}, "_pragma": {
		"busy_timeout(10000)", "page_size(16384)", "synchronous(FULL)", "foreign_keys(ON)", "secure_delete(ON)",
		"cache_size(-4096)", "wal_autocheckpoint(2048)", "journal_size_limit(67108864)",
	}}
	pool, err := sql.Open("sqlite", (&url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: settings.Encode()}).String())
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(sqliteReaders + 1)
	pool.SetMaxIdleConns(sqliteReaders + 1)
	db := &sqlite{pool: pool, prepared: map[any]*sql.Stmt{}}
	if err = migrate(ctx, pool, goose.DialectSQLite3, "sqlite", schemas); err == nil {
		db.writer, err = pool.Conn(ctx)
	}
	if err != nil {
		pool.Close()
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return newStore(db), nil
}

func (s *sqlite) write(changes []change) (err error) {
	if err := s.run(Statement{SQL: "BEGIN IMMEDIATE"}); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = s.run(Statement{SQL: "ROLLBACK"}) // fails only where SQLite has rolled back by itself
		}
	}()
	for _, c := range changes {
		if err := s.apply(c); err != nil {
			return err
		}
	}
	return s.run(Statement{SQL: "COMMIT"})
}

func (s *sqlite) apply(c change) error {
	if c.table == nil {
		return s.run(c.Statement)
	}
	stmt, err := s.prepare(shape{c.table, c.remove}, func() string {
		return c.sql("VALUES (?" + strings.Repeat(", ?", len(c.rows[0])-1) + ")")
	})
	for i := 0; err == nil && i < len(c.rows); i++ {
		_, err = stmt.Exec(c.rows[i]...)
	}
	return err
}

func (s *sqlite) run(statement Statement) error {
	stmt, err := s.prepare(statement.SQL, func() string { return statement.SQL })
	if err == nil {
		_, err = stmt.Exec(statement.Args...)
	}
	return err
}

func (s *sqlite) prepare(key any, text func() string) (stmt *sql.Stmt, err error) {
	if stmt = s.prepared[key]; stmt == nil {
		if stmt, err = s.writer.PrepareContext(context.Background(), text()); err == nil {
			s.prepared[key] = stmt
		}
	}
	return stmt, err
}

func (s *sqlite) query(ctx context.Context, query string, args []any, each func(Scanner) error) error {
	rows, err := s.pool.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	return scanAll(rows, each)
}

func (s *sqlite) after(ctx context.Context, positions []Position, all bool, columns string, each func(Scanner) error) error {
	list, err := json.Marshal(positions)
	if err != nil {
		return err
	}
	return s.query(ctx, `SELECT p.key, `+columns+` FROM json_each($1) p
		CROSS JOIN records r ON r.stream = p.value ->> 'Stream' AND r.seq `+comparison(all)+` (p.value ->> 'Seq') + 1`, []any{string(list)}, each)
}

func (s *sqlite) scrub(ctx context.Context) error {
	var busy, frames, moved int
	if err := s.pool.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved); err != nil {
		return err
	}
	if busy != 0 {
		return fmt.Errorf("%w: a reader holds the write-ahead log", ErrUnavailable)
	}
	return nil
}

func (s *sqlite) classify(err error) error {
	if e, ok := errors.AsType[*driver.Error](err); ok {
		switch e.Code() & 0xff {
		case codes.SQLITE_BUSY, codes.SQLITE_LOCKED, codes.SQLITE_FULL, codes.SQLITE_IOERR:
			return ErrUnavailable
		}
		if e.Code() == codes.SQLITE_CONSTRAINT_FOREIGNKEY {
			return ErrNoBlob
		}
	}
	return nil
}

func (s *sqlite) close() {
	for _, stmt := range s.prepared {
		stmt.Close()
	}
	s.writer.Close()
	s.pool.Close()
}
