package eventstore

import "slices"

// waryBatches is how many batches after a conflict expect another.
const waryBatches = 100

// claimer is a database that can write records, and nothing else, in such a way that a conflict costs only its own.
type claimer interface {
	// claim returns the commit ids of the records that it wrote.
	claim(records change) (won []int64, err error)
}

// contend is for a batch that is likely to meet other processes' commits, any one of which would spoil a whole
// transaction. It answers the commits that it can, and returns the others, for which flush meets any error again.
func (s *Store) contend(batch []*pending) (open []*pending) {
	s.wary--
	db, claims := s.db.(claimer)
	if !claims || slices.ContainsFunc(batch, func(p *pending) bool { return len(p.Appends) != 1 || len(p.Rows)+len(p.Statements) > 0 }) {
		if len(batch) == 1 {
			return batch
		}
		if open, _ = s.settle(batch); len(open) < len(batch) {
			s.wary = waryBatches
		}
		return open
	}
	won, err := db.claim(merge(batch)[0])
	if err != nil {
		return batch
	}
	for _, p := range batch {
		if slices.Contains(won, p.id) {
			p.done <- nil
		} else {
			p.done <- ErrConflict
			s.wary = waryBatches
		}
	}
	return nil
}
