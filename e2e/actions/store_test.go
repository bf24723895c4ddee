//go:build unix

package actions

import (
	"database/sql"
	"path/filepath"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the drivers of both stores
	_ "modernc.org/sqlite"

	"github.com/roundtable/roundtable/internal/testbed"
)

// database is a connection of the test's own to a server's store.
type database struct {
	t    *testing.T
	conn *sql.Conn
}

func connectTo(t *testing.T, driver, address string) database {
	db := testbed.Must(sql.Open(driver, address))(t)
	conn := testbed.Must(db.Conn(t.Context()))(t)
	t.Cleanup(func() { conn.Close(); db.Close() })
	return database{t, conn}
}

func (d database) exec(statement string) {
	d.t.Helper()
	testbed.Must(d.conn.ExecContext(d.t.Context(), statement))(d.t)
}

func (d database) await(condition string) {
	d.t.Helper()
	testbed.Eventually(d.t, condition, func() (holds bool) {
		if err := d.conn.QueryRowContext(d.t.Context(), "SELECT "+condition).Scan(&holds); err != nil {
			d.t.Fatal(err)
		}
		return holds
	})
}

// lockSQLite keeps every commit out of a data folder's store, until unlock.
func lockSQLite(t *testing.T, dataDir string) (unlock func()) {
	d := connectTo(t, "sqlite", filepath.Join(dataDir, "roundtable.db"))
	d.exec("PRAGMA busy_timeout = 60000; BEGIN IMMEDIATE")
	return func() { d.exec("ROLLBACK") }
}

// heldCommit is a commit that PostgreSQL has received whole, and has not yet made.
type heldCommit struct{ database }

const commitWaits = `pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'`

// holdCommit makes PostgreSQL hold the next commit that has events.
func holdCommit(t *testing.T, url string) heldCommit {
	d := connectTo(t, "pgx", url)
	d.exec(`SELECT pg_advisory_lock(1);
		CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NEW; END';
		CREATE TRIGGER hold BEFORE INSERT ON records FOR EACH ROW EXECUTE FUNCTION hold()`)
	return heldCommit{d}
}

func (h heldCommit) arrived() { h.await("count(*) > 0 FROM " + commitWaits) }

// land lets the commit be made.
func (h heldCommit) land() { h.exec("SELECT pg_advisory_unlock(1)") }

// lose rolls the commit back.
func (h heldCommit) lose() {
	h.exec("SELECT pg_terminate_backend(pid) FROM " + commitWaits)
	h.await("count(*) = 0 FROM " + commitWaits)
	h.land()
}
