package pdf

import (
	"github.com/tetratelabs/wazero/experimental"

	"github.com/roundtable/roundtable/pkg/documents/layout"
)

const (
	// smallMemory is enough for most files.
	smallMemory = 32 << 20
	// maxMemory is what a signed 32-bit pointer reaches.
	maxMemory = 2 << 30
	// pageBytes is the unit of WebAssembly's memory.
	pageBytes = 64 << 10
)

// memoryFor is the memory of one PDF, in which its streams are unpacked.
func memoryFor(limit layout.Limit) uint64 {
	return min(max(uint64(limit)/4*3, 2*smallMemory), maxMemory)
}

// memory is that of one instance. Past smallMemory it reserves its whole limit at once: growing step by step would
// leave copies behind that add up to several times the limit.
type memory struct {
	bytes []byte
	limit uint64
}

func newMemory(_, limit uint64) experimental.LinearMemory { return &memory{limit: limit} }

func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(cap(m.bytes)) {
		room := m.limit
		if size <= smallMemory {
			room = size
		}
		m.bytes = append(make([]byte, 0, room), m.bytes...)
	}
	m.bytes = m.bytes[:size]
	return m.bytes
}

func (m *memory) Free() {}
