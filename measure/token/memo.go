package token

import "sync"

// merged is shared by all mergers.
var merged = memo{counts: map[string]int{}}

// A memo has the counts of the pieces that were merged before. Asking it takes
// a twentieth of the time of merging again.
type memo struct {
	mu     sync.Mutex
	counts map[string]int
	bytes  int // an estimate of the memory that counts takes
}

const (
	maxMemoBytes   = 12 << 20 // a memo that is full starts afresh
	maxMemoPiece   = 512      // bytes; longer ones seldom come again
	memoEntryBytes = 48       // what an entry takes besides its piece
)

func (m *memo) get(piece []byte) (count int, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	count, ok = m.counts[string(piece)]
	return count, ok
}

func (m *memo) put(piece []byte, count int) {
	if len(piece) > maxMemoPiece {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.bytes += len(piece) + memoEntryBytes
	if m.bytes > maxMemoBytes {
		clear(m.counts)
		m.bytes = 0
	}
	m.counts[string(piece)] = count
}
