package eventstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/roundtable/roundtable/internal/testdb"
)

func TestMain(m *testing.M) {
	code := m.Run()
	testdb.Stop()
	os.Exit(code)
}

var notes = NewTable("notes", "id", "n body")

func notesSchema(versions int) Schema {
	files := fstest.MapFS{}
	for _, folder := range []string{"postgres", "sqlite"} {
		for v := 1; v <= versions; v++ {
			sql := fmt.Sprintf("CREATE TABLE later%d (id text);", v)
			if v == 1 {
				sql = "CREATE TABLE notes (id text PRIMARY KEY, n bigint NOT NULL CHECK (n >= 0), body bytea NOT NULL);"
			}
			files[fmt.Sprintf("migrations/%s/%d_notes.sql", folder, v)] = &fstest.MapFile{Data: []byte("-- +goose Up\n" + sql)}
		}
	}
	return Schema{"notes", files}
}

// opener opens one database again and again, as separate processes would.
type opener func(Schema) (*Store, error)

func (open opener) must(t *testing.T) *Store {
	t.Helper()
	s, err := open(notesSchema(1))
	check(t, err)
	t.Cleanup(s.Close)
	return s
}

func conform(t *testing.T, test func(*testing.T, opener)) {
	testdb.Both(t, func(t *testing.T, url string) {
		path := filepath.Join(t.TempDir(), "a b?c#d.db")
		test(t, func(schema Schema) (*Store, error) {
			if url == "" {
				return OpenSQLite(t.Context(), path, schema)
			}
			return OpenPostgres(t.Context(), url, schema)
		})
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func add(stream string, after int64, count int, payload string) Append {
	return Append{Position{stream, after}, count, []byte(payload)}
}

func wantStream(t *testing.T, s *Store, from Position, want string) {
	t.Helper()
	records, err := s.Read(t.Context(), from)
	check(t, err)
	var got []string
	for _, r := range records {
		got = append(got, fmt.Sprintf("%d-%d:%s", r.Seq, r.LastSeq, r.Payload))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("%v holds %q, want %q", from, got, want)
	}
}

func wantNotes(t *testing.T, s *Store, want ...string) {
	t.Helper()
	got, err := Column[string](t.Context(), s, `SELECT id || '=' || n FROM notes ORDER BY id`)
	check(t, err)
	if !slices.Equal(got, want) {
		t.Errorf("notes are %v, want %v", got, want)
	}
}

func TestRead(t *testing.T) {
	conform(t, func(t *testing.T, open opener) {
		s := open.must(t)
		for _, a := range []Append{add("a/1", 0, 2, "x\x00\xff"), add("a/1", 2, 3, "y"), add("a/2", 0, 1, "z"), add("b/1", 0, 1, "")} {
			check(t, s.Commit(t.Context(), Commit{Appends: []Append{a}}))
		}
		wantStream(t, s, Position{"a/1", 0}, "1-2:x\x00\xff 3-5:y")
		wantStream(t, s, Position{"a/1", 2}, "3-5:y")
		wantStream(t, s, Position{"a/1", 5}, "")
		wantStream(t, s, Position{"none", 0}, "")

		moved, err := s.Moved(t.Context(), []Position{{"a/1", 2}, {"a/1", 5}, {"none", 0}, {"a/2", 0}})
		if err != nil || !slices.Equal(moved, []bool{true, false, false, true}) {
			t.Errorf("Moved = %v, %v", moved, err)
		}
		for after, want := range map[string][]string{"": {"a/1", "a/2"}, "a/1": {"a/2"}} {
			if got, err := s.Streams(t.Context(), "a/", after, 10); err != nil || !slices.Equal(got, want) {
				t.Errorf("Streams after %q = %v, %v", after, got, err)
			}
		}
	})
}

func TestConflictInOneStreamWritesNothing(t *testing.T) {
	conform(t, func(t *testing.T, open opener) {
		s := open.must(t)
		check(t, s.Commit(t.Context(), Commit{Appends: []Append{add("b", 0, 1, "first")}}))
		err := s.Commit(t.Context(), Commit{
			Appends: []Append{add("a", 0, 1, "x"), add("b", 0, 1, "second")},
			Rows:    []Row{notes.Put("n", int64(1), []byte(nil))},
		})
		if !errors.Is(err, ErrConflict) {
			t.Fatalf("got %v, want a conflict", err)
		}
		wantStream(t, s, Position{"a", 0}, "")
		wantStream(t, s, Position{"b", 0}, "1-1:first")
		wantNotes(t, s)
	})
}

func TestAnEmptyAppendHoldsItsStreamAndAddsNothing(t *testing.T) {
	conform(t, func(t *testing.T, open opener) {
		writer, copier := open.must(t), open.must(t)
		note := func(n int64) []Row { return []Row{notes.Put("length", n, []byte{})} }
		check(t, writer.Commit(t.Context(), Commit{Appends: []Append{add("a", 0, 1, "x")}, Rows: note(1)}))
		if err := copier.Commit(t.Context(), Commit{Appends: []Append{add("a", 0, 0, "")}, Rows: note(0)}); !errors.Is(err, ErrConflict) {
			t.Fatalf("behind the stream, got %v", err)
		}
		check(t, copier.Commit(t.Context(), Commit{Appends: []Append{add("a", 1, 0, "")}, Rows: note(1)}))
		wantStream(t, writer, Position{"a", 0}, "1-1:x")

		// One process keeps writing down the length that it read. That may never undo or refuse the other's appends.
		var wg sync.WaitGroup
		var done atomic.Bool
		defer wg.Wait()
		defer done.Store(true)
		wg.Go(func() {
			for !done.Load() {
				records, err := copier.Read(t.Context(), Position{"a", 0})
				n := int64(len(records))
				if err = errors.Join(err, copier.Commit(t.Context(), Commit{Appends: []Append{add("a", n, 0, "")}, Rows: note(n)})); err != nil && !errors.Is(err, ErrConflict) {
					t.Error(err)
				}
			}
		})
		for n := int64(2); n < 40; n++ {
			check(t, writer.Commit(t.Context(), Commit{Appends: []Append{add("a", n-1, 1, "x")}, Rows: note(n)}))
			wantNotes(t, writer, fmt.Sprint("length=", n))
		}
	})
}

func TestRowsAreReplacedAndDeleted(t *testing.T) {
	conform(t, func(t *testing.T, open opener) {
		s := open.must(t)
		put := func(id string, n int64) Row { return notes.Put(id, n, []byte("\x00")) }
		check(t, s.Commit(t.Context(), Commit{Rows: []Row{put("a", 1), put("b", 1), put("c", 1), put("a", 2)}}))
		wantNotes(t, s, "a=2", "b=1", "c=1")
		check(t, s.Commit(t.Context(), Commit{Rows: []Row{put("a", 3), notes.Delete("b"), put("c", 4), notes.Delete("absent")}}))
		wantNotes(t, s, "a=3", "c=4")
	})
}

func TestOneBadCommitFailsNoOtherInItsBatch(t *testing.T) {
	conform(t, func(t *testing.T, open opener) {
		s := open.must(t)
		check(t, s.Commit(t.Context(), Commit{Appends: []Append{add("taken", 0, 1, "")}}))
		commits := []Commit{
			{Appends: []Append{add("a", 0, 1, "a")}, Rows: []Row{notes.Put("a", int64(1), []byte{})}},
			{Appends: []Append{add("taken", 0, 1, "")}},
			{Appends: []Append{add("b", 0, 1, "b")}, Rows: []Row{notes.Put("b", int64(-1), []byte{})}},
			{Appends: []Append{add("c", 0, 1, "c")}, Rows: []Row{Link("c", "t", "absent")}},
			{Appends: []Append{add("d", 0, 1, "d")}},
		}
		var batch []*pending
		for _, c := range commits {
			batch = append(batch, newPending(t.Context(), c))
		}
		s.flush(slices.Clone(batch))
		var errs []error
		for _, p := range batch {
			errs = append(errs, <-p.done)
		}
		if errs[0] != nil || !errors.Is(errs[1], ErrConflict) || errs[2] == nil || !errors.Is(errs[3], ErrNoBlob) || errs[4] != nil {
			t.Errorf("outcomes: %v", errs)
		}
		wantStream(t, s, Position{"b", 0}, "")
		wantStream(t, s, Position{"d", 0}, "1-1:d")
		wantNotes(t, s, "a=1")
	})
}

func TestRacingProcessesKeepStreamsInStep(t *testing.T) {
	conform(t, func(t *testing.T, open opener) {
		stores := []*Store{open.must(t), open.must(t), open.must(t)}
		const writers, each = 9, 10
		var wg sync.WaitGroup
		for w := range writers {
			wg.Go(func() {
				s := stores[w%len(stores)]
				for made := 0; made < each; {
					records, err := s.Read(t.Context(), Position{"left", 0})
					at, who := int64(len(records)), fmt.Sprint(w)
					appends := []Append{add("left", at, 1, who), add("right", at, 1, who)}
					if w%2 == 0 {
						slices.Reverse(appends)
					}
					if err = errors.Join(err, s.Commit(t.Context(), Commit{Appends: appends})); err == nil {
						made++
					} else if !errors.Is(err, ErrConflict) {
						t.Error(err)
						return
					}
				}
			})
		}
		wg.Wait()
		left, _ := stores[0].Read(t.Context(), Position{"left", 0})
		right, _ := stores[0].Read(t.Context(), Position{"right", 0})
		if len(left) != writers*each || !slices.EqualFunc(left, right, func(a, b Record) bool { return bytes.Equal(a.Payload, b.Payload) }) {
			t.Errorf("%d and %d records, want %d matching ones", len(left), len(right), writers*each)
		}
	})
}

// losesReply makes a write and then reports a broken connection, once.
type losesReply struct {
	database
	lost atomic.Bool
}

func (l *losesReply) write(changes []change) error {
	err := l.database.write(changes)
	if err == nil && !l.lost.Swap(true) {
		return fmt.Errorf("%w: %w", ErrUnavailable, io.ErrUnexpectedEOF)
	}
	return err
}

func TestLostReplyIsNotAConflict(t *testing.T) {
	conform(t, func(t *testing.T, open opener) {
		s := open.must(t)
		s.db = &losesReply{database: s.db}
		check(t, s.Commit(t.Context(), Commit{Appends: []Append{add("a", 0, 1, "once")}}))
		wantStream(t, s, Position{"a", 0}, "1-1:once")
	})
}

func TestErasedStreamCannotBeWrittenByAStaleWriter(t *testing.T) {
	conform(t, func(t *testing.T, open opener) {
		s := open.must(t)
		check(t, s.Commit(t.Context(), Commit{Appends: []Append{add("a", 0, 2, "secret")}}))
		check(t, s.Commit(t.Context(), Commit{Appends: []Append{add("a", 2, 1, "")}, Statements: []Statement{Erase(Position{"a", 2})}}))
		check(t, s.Scrub(t.Context()))
		wantStream(t, s, Position{"a", 0}, "1-2: 3-3:")
		for _, at := range []int64{0, 2} {
			if err := s.Commit(t.Context(), Commit{Appends: []Append{add("a", at, 1, "late")}}); !errors.Is(err, ErrConflict) {
				t.Errorf("append at %d: %v", at, err)
			}
		}
	})
}

func TestBlobsBelongToATenantAndLastWhileLinked(t *testing.T) {
	conform(t, func(t *testing.T, open opener) {
		s, ctx, then := open.must(t), t.Context(), time.Unix(1000, 0)
		rows := []Row{PutBlob("t", "fresh", nil, then.Add(time.Hour))}
		for _, digest := range []string{"list", "own", "shared", "loose", "own"} {
			rows = append(rows, PutBlob("t", digest, []byte(digest), then))
		}
		rows = append(rows, Link("run1", "t", "list"), Link("list", "t", "own"), Link("list", "t", "shared"), Link("run2", "t", "shared"))
		check(t, s.Commit(ctx, Commit{Rows: rows}))
		if content, err := s.Blob(ctx, "t", "own"); err != nil || string(content) != "own" {
			t.Errorf("Blob = %q, %v", content, err)
		}
		if _, err := s.Blob(ctx, "other", "own"); !errors.Is(err, ErrNoBlob) {
			t.Errorf("another tenant got %v", err)
		}
		if n, err := s.Collect(ctx, then.Add(time.Minute)); n != 1 || err != nil {
			t.Errorf("Collect = %d, %v; want the one old loose blob", n, err)
		}
		if gone, err := s.Release(ctx, "t", []string{"list"}); len(gone) != 0 || err != nil {
			t.Errorf("a linked blob was released: %v, %v", gone, err)
		}
		check(t, s.Commit(ctx, Commit{Statements: []Statement{Unlink("run1", "t")}}))
		if gone, err := s.Release(ctx, "t", []string{"list"}); !slices.Equal(gone, []string{"list", "own"}) || err != nil {
			t.Errorf("Release = %v, %v", gone, err)
		}
		missing, err := s.MissingBlobs(ctx, "t", []string{"shared", "loose", "fresh", "own"})
		if !slices.Equal(missing, []string{"loose", "own"}) || err != nil {
			t.Errorf("MissingBlobs = %v, %v", missing, err)
		}
	})
}

func TestMigrations(t *testing.T) {
	conform(t, func(t *testing.T, open opener) {
		check(t, open.must(t).Commit(t.Context(), Commit{Rows: []Row{notes.Put("kept", int64(1), []byte{})}}))
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				s, err := open(notesSchema(3))
				if err != nil {
					t.Errorf("replicas that migrate at once: %v", err)
					return
				}
				defer s.Close()
				wantNotes(t, s, "kept=1")
			})
		}
		wg.Wait()
		if _, err := open(notesSchema(2)); err == nil || !strings.Contains(err.Error(), "newer Roundtable") {
			t.Errorf("an older program opened newer data: %v", err)
		}
	})
}

func TestCommitRidesOutAPostgresCrash(t *testing.T) {
	server, url := testdb.Own(t)
	s := opener(func(schema Schema) (*Store, error) { return OpenPostgres(t.Context(), url, schema) }).must(t)
	check(t, s.Commit(t.Context(), Commit{Appends: []Append{add("a", 0, 1, "before")}}))
	server.Crash()
	if err := s.Ping(t.Context()); !errors.Is(err, ErrUnavailable) {
		t.Errorf("Ping = %v", err)
	}
	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := s.Commit(brief, Commit{Appends: []Append{add("b", 0, 1, "")}}); !errors.Is(err, ErrUnavailable) {
		t.Errorf("a commit that gave up: %v", err)
	}
	done := make(chan error)
	go func() { done <- s.Commit(t.Context(), Commit{Appends: []Append{add("a", 1, 1, "during")}}) }()
	check(t, server.Resume())
	check(t, <-done)
	wantStream(t, s, Position{"a", 0}, "1-1:before 2-2:during")
}
