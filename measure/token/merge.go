package token

import (
	"bytes"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
)

// maxLibraryPiece is the longest piece, in bytes, that is left to tiktoken-go,
// whose merge is quadratic: 100 KB of one letter takes it six seconds.
const maxLibraryPiece = 512

// A merger turns pieces into tokens. It is safe for concurrent use.
type merger struct {
	ranks       *vocabulary
	mergedBytes atomic.Int64 // of all pieces given to small encoders so far
	startFull   sync.Once
	full        atomic.Pointer[tiktoken.Tiktoken] // nil until it is built
	memo        memo
}

func newMerger(ranks *vocabulary) *merger {
	return &merger{ranks: ranks, memo: memo{counts: map[string]int{}}}
}

// sharedMerger returns the merger that all Counters use.
var sharedMerger = sync.OnceValue(func() *merger { return newMerger(o200k()) })

// count returns the number of tokens in one piece.
func (m *merger) count(piece []byte) int {
	if !utf8.Valid(piece) {
		piece = []byte(string(bytes.Runes(piece))) // U+FFFD for each bad byte, as tiktoken-go reads it
	}
	if len(piece) > maxLibraryPiece {
		return mergeLong(piece, m.ranks)
	}
	if _, isToken := m.ranks.rank(piece); isToken {
		return 1
	}
	if count, ok := m.memo.get(piece); ok {
		return count
	}
	count := m.merge(piece)
	m.memo.put(string(piece), count)
	return count
}

// fullEncoderAfter is how many bytes are merged before an encoder of the whole vocabulary is built.
const fullEncoderAfter = 8 << 10

// merge counts a piece that is no token and has not been met.
//
// tiktoken-go needs the vocabulary as a map, which takes as long to fill as a
// small command takes in all. One that knows only the tokens
// within a piece takes about 12 µs. So the first pieces get an encoder each, and
// only a longer job builds the full one. No core waits for that.
func (m *merger) merge(piece []byte) int {
	encoder := m.full.Load()
	if encoder == nil && m.mergedBytes.Add(int64(len(piece))) <= fullEncoderAfter {
		encoder = m.ranks.encoderOf(piece)
	}
	if encoder != nil {
		return len(encoder.EncodeOrdinary(string(piece)))
	}
	m.startFull.Do(func() {
		go func() { m.full.Store(m.ranks.fullEncoder()) }()
	})
	return mergeLong(piece, m.ranks)
}

func (v *vocabulary) fullEncoder() *tiktoken.Tiktoken { return newEncoder(v.size(), v.addAll) }

// encoderOf returns an encoder that is good for one piece.
func (v *vocabulary) encoderOf(piece []byte) *tiktoken.Tiktoken {
	return newEncoder(0, func(ranks map[string]int) { v.addWithin(ranks, piece) })
}

// newEncoder returns an encoder that takes its whole input as one piece. fill adds its tokens to a map of some size.
//
// The library keeps the map that it is given, and from what is in it by then builds
// tables for decoding, which counting never uses. Filling it afterwards saves 0.1 s.
func newEncoder(size int, fill func(ranks map[string]int)) *tiktoken.Tiktoken {
	const wholeInput = `(?s).+`
	ranks := make(map[string]int, size)
	core, err := tiktoken.NewCoreBPE(ranks, nil, wholeInput)
	if err != nil {
		panic("token: the pattern of a piece is wrong: " + err.Error())
	}
	fill(ranks)
	return tiktoken.NewTiktoken(core, nil, nil)
}

// A memo has the counts of the pieces that were merged before. Asking it takes
// a twentieth of the time of merging again.
type memo struct {
	mu     sync.Mutex
	counts map[string]int
	bytes  int // an estimate of the memory that counts takes
}

const (
	maxMemoBytes   = 12 << 20 // a memo that is full starts afresh
	memoEntryBytes = 48       // what an entry takes besides its piece
)

func (m *memo) get(piece []byte) (count int, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	count, ok = m.counts[string(piece)]
	return count, ok
}

func (m *memo) put(piece string, count int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.bytes += len(piece) + memoEntryBytes
	if m.bytes > maxMemoBytes {
		clear(m.counts)
		m.bytes = 0
	}
	m.counts[piece] = count
}
