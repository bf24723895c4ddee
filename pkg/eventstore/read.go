package eventstore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

const maxBatchReads = 256

// reading is a read that waits for its batch.
type reading struct {
	from    Position
	records []Record
	done    chan error
}

// Read returns a stream's records after a position, which must be at the end of a record. Reads that arrive together
// share one query, as commits share one transaction.
func (s *Store) Read(ctx context.Context, from Position) ([]Record, error) {
	r := &reading{from: from, done: make(chan error, 1)}
	err := ask(ctx, s, s.reads, r, r.done)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(r.records, func(a, b Record) int { return cmp.Compare(a.Seq, b.Seq) })
	for i, record := range r.records {
		if r.records[i].Payload, err = Unpack(record.Payload); err != nil {
			return nil, fmt.Errorf("entry %d of %s is damaged: %w", record.Seq, from.Stream, err)
		}
	}
	return r.records, nil
}

func (s *Store) readBatches() {
	for {
		select {
		case <-s.closing:
			return
		case first := <-s.reads:
			gather(s.reads)
			batch := []*reading{first}
			for len(s.reads) > 0 && len(batch) < maxBatchReads {
				batch = append(batch, <-s.reads)
			}
			s.read(batch)
		}
	}
}

func (s *Store) read(batch []*reading) {
	positions := make([]Position, len(batch))
	for i, r := range batch {
		positions[i] = r.from
	}
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	err := s.explain(s.db.after(ctx, positions, true, "r.seq, last_seq, payload", func(row Scanner) error {
		var i int
		var record Record
		err := row.Scan(&i, &record.Seq, &record.LastSeq, &record.Payload)
		batch[i].records = append(batch[i].records, record)
		return err
	}))
	for _, r := range batch {
		r.done <- err
	}
}
