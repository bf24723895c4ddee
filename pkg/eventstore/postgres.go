package eventstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// migrationLock is the advisory lock under which replicas take turns to migrate.
const migrationLock = 0x726f756e64

type postgres struct {
	pool *pgxpool.Pool
	// statements is used by the committing goroutine alone.
	statements map[shape]string
}

// OpenPostgres connects to the database at a URL and migrates it. Several replicas may do so at once.
func OpenPostgres(ctx context.Context, url string, schemas ...Schema) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	// Every statement here has one good plan. Left to choose, PostgreSQL plans those on arrays afresh each time.
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `SET plan_cache_mode = force_generic_plan; SET jit = off; SET enable_seqscan = off`)
		return err
	}
	if err := migratePostgres(ctx, config.ConnConfig, schemas); err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	return newStore(&postgres{pool: pool, statements: map[shape]string{}}), nil
}

func migratePostgres(ctx context.Context, config *pgx.ConnConfig, schemas []Schema) error {
	db := stdlib.OpenDB(*config)
	defer db.Close()
	lock, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	if _, err := lock.ExecContext(ctx, `SELECT pg_advisory_lock($1)`, migrationLock); err != nil {
		return err
	}
	return migrate(ctx, db, goose.DialectPostgres, "postgres", schemas)
}

// write takes one round trip: pgx sends a batch as one implicit transaction.
func (p *postgres) write(changes []change) error {
	var batch pgx.Batch
	for _, c := range changes {
		sql, arrays := p.statement(c)
		batch.Queue(sql, arrays...)
	}
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	return p.pool.SendBatch(ctx, &batch).Close()
}

func (p *postgres) claim(c change) (won []int64, err error) {
	sql, arrays := p.statement(c)
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	rows, _ := p.pool.Query(ctx, sql+"ON CONFLICT DO NOTHING RETURNING commit_id", arrays...) // the rows hold its error
	return pgx.CollectRows(rows, pgx.RowTo[int64])
}

// statement words a change, with one array for each column.
func (p *postgres) statement(c change) (sql string, arrays []any) {
	if c.table == nil {
		return c.SQL, c.Args
	}
	arrays, types := transpose(c.rows)
	sql, ok := p.statements[shape{c.table, c.remove}]
	if !ok {
		for i, t := range types {
			types[i] = fmt.Sprintf("$%d::%s[]", i+1, t)
		}
		sql = c.sql("SELECT * FROM unnest(" + strings.Join(types, ", ") + ")")
		p.statements[shape{c.table, c.remove}] = sql
	}
	return sql, arrays
}

// transpose turns rows into one array for each column, and names the columns' types.
func transpose(rows [][]any) (arrays []any, types []string) {
	arrays, types = make([]any, len(rows[0])), make([]string, len(rows[0]))
	for i, v := range rows[0] {
		switch v.(type) {
		case string:
			arrays[i], types[i] = columnOf[string](rows, i), "text"
		case int64:
			arrays[i], types[i] = columnOf[int64](rows, i), "bigint"
		default:
			arrays[i], types[i] = columnOf[[]byte](rows, i), "bytea"
		}
	}
	return arrays, types
}

func columnOf[T any](rows [][]any, i int) pgtype.FlatArray[T] {
	values := make([]T, len(rows))
	for r, row := range rows {
		values[r] = row[i].(T)
	}
	return values
}

func (p *postgres) query(ctx context.Context, sql string, args []any, each func(Scanner) error) error {
	rows, err := p.pool.Query(ctx, sql, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	return scanAll(rows, each)
}

func (p *postgres) after(ctx context.Context, positions []Position, all bool, columns string, each func(Scanner) error) error {
	streams, seqs := make([]string, len(positions)), make([]int64, len(positions))
	for i, at := range positions {
		streams[i], seqs[i] = at.Stream, at.Seq
	}
	// OFFSET keeps the planner to one look-up in the index for each position.
	return p.query(ctx, `SELECT n - 1, `+columns+` FROM unnest($1::text[], $2::bigint[]) WITH ORDINALITY AS p (stream, seq, n),
		LATERAL (SELECT * FROM records r WHERE r.stream = p.stream AND r.seq `+comparison(all)+` p.seq + 1 OFFSET 0) r`, []any{streams, seqs}, each)
}

func (p *postgres) scrub(context.Context) error { return nil }

func (p *postgres) classify(err error) error {
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Connection, rollback, resources, shutdown and system errors; and a primary that has become a standby.
		if slices.Contains([]string{"08", "40", "53", "57", "58"}, server.Code[:2]) || server.Code == "25006" {
			return ErrUnavailable
		}
		if server.Code == "23503" {
			return ErrNoBlob
		}
		return nil
	}
	_, network := errors.AsType[net.Error](err)
	_, connect := errors.AsType[*pgconn.ConnectError](err)
	if network || connect || pgconn.SafeToRetry(err) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return ErrUnavailable
	}
	return nil
}

func (p *postgres) close() { p.pool.Close() }
