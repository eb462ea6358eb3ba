package token

import (
	"hash/maphash"
	"sync"
)

// counted is shared by all Counters.
var counted = sync.OnceValue(newMemo)

// A memo has the counts of texts that were slow to count: merged pieces, and whole blocks,
// which come again whenever an agent reads a file twice. A new entry displaces an old one.
//
// It knows a text by two hashes with random seeds. The chance that it takes one text for
// another is below 1 in 10^23 for each that is looked up.
type memo struct {
	seeds   [2]maphash.Seed
	mu      sync.Mutex
	entries []entry
}

const memoEntries = 1 << 19 // 8 MiB

// An entry is empty if its count is zero.
type entry struct {
	first  uint64 // hash, which also chooses the entry
	second uint32 // hash
	count  uint32
}

func newMemo() *memo {
	return &memo{
		seeds:   [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()},
		entries: make([]entry, memoEntries),
	}
}

// recall returns the count of a text. It calls count only if it does not have it.
func (m *memo) recall(text []byte, count func([]byte) int) int {
	first := maphash.Bytes(m.seeds[0], text)
	second := uint32(maphash.Bytes(m.seeds[1], text))
	place := &m.entries[first%memoEntries]

	m.mu.Lock()
	found := *place
	m.mu.Unlock()
	if found.first == first && found.second == second && found.count > 0 {
		return int(found.count)
	}

	n := count(text)
	m.mu.Lock()
	*place = entry{first: first, second: second, count: uint32(n)}
	m.mu.Unlock()
	return n
}
