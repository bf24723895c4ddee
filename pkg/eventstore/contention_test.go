package eventstore

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"testing"
)

func TestRacingAppendsAreWrittenOnceOrRefused(t *testing.T) {
	conform(t, func(t *testing.T, open opener) {
		stores := []*Store{open.must(t), open.must(t), open.must(t)}
		const streams, length = 8, 12
		var winners sync.Map
		var wg sync.WaitGroup
		for w := range streams * len(stores) {
			wg.Go(func() {
				for seq := range int64(length) {
					at, who := Position{fmt.Sprint(w % streams), seq}, fmt.Sprint(w)
					if err := stores[w/streams].Commit(t.Context(), Commit{Appends: []Append{{at, 1, []byte(who)}}}); err == nil {
						if other, twice := winners.LoadOrStore(at, who); twice {
							t.Errorf("%s and %s both wrote %v", who, other, at)
						}
					} else if !errors.Is(err, ErrConflict) {
						t.Error(err)
					}
				}
			})
		}
		wg.Wait()
		for stream := range streams {
			records, err := stores[0].Read(t.Context(), Position{fmt.Sprint(stream), 0})
			if check(t, err); len(records) != length {
				t.Fatalf("stream %d has %d records", stream, len(records))
			}
			for _, r := range records {
				if who, _ := winners.Load(Position{fmt.Sprint(stream), r.Seq - 1}); who != string(r.Payload) {
					t.Errorf("%s wrote entry %d of stream %d, and %v was told so", r.Payload, r.Seq, stream, who)
				}
			}
		}
	})
}

// losesClaims writes the records and then reports a broken connection.
type losesClaims struct{ database }

func (l losesClaims) claim(records change) ([]int64, error) {
	won, err := l.database.(claimer).claim(records)
	return won[:0], errors.Join(err, io.ErrUnexpectedEOF)
}

func TestLostReplyToAClaimIsNotAConflict(t *testing.T) {
	conform(t, func(t *testing.T, open opener) {
		s := open.must(t)
		if _, claims := s.db.(claimer); claims {
			s.db = losesClaims{s.db}
		}
		s.wary = waryBatches
		check(t, s.Commit(t.Context(), Commit{Appends: []Append{add("a", 0, 1, "once")}}))
		wantStream(t, s, Position{"a", 0}, "1-1:once")
	})
}
