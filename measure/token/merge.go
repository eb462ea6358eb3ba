package token

import (
	"bytes"
	"iter"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
)

// maxLibraryPiece is the longest piece, in bytes, that is left to tiktoken-go, whose merge is
// quadratic: 100 KB of one letter takes it six seconds. Of the pieces in real text that need
// merging, 19 in 20 are no longer than this. Every token within such a piece is a short one.
const maxLibraryPiece = maxShortToken + 1

// A merger turns pieces into tokens.
//
// tiktoken-go wants its tokens in a map. One of the whole vocabulary takes 0.1 s to build, and
// is too large for the processor's cache. So the encoder's map is refilled for each piece, with
// only the tokens within it. The library keeps the map that it is given, and does not copy it.
type merger struct {
	vocabulary *vocabulary
	encoder    *tiktoken.Tiktoken // takes its whole input as one piece
	ranks      map[string]int     // the encoder's
	keys       []slot             // of the stretches of a piece; reused
}

func newMerger() *merger {
	const wholeInput = `(?s).+`
	ranks := map[string]int{}
	core, err := tiktoken.NewCoreBPE(ranks, nil, wholeInput)
	if err != nil {
		panic("token: the pattern of a piece is wrong: " + err.Error())
	}
	return &merger{vocabulary: o200k(), encoder: tiktoken.NewTiktoken(core, nil, nil), ranks: ranks}
}

// count returns the number of tokens in one piece.
func (m *merger) count(piece []byte) int {
	if !utf8.Valid(piece) {
		piece = []byte(string(bytes.Runes(piece))) // U+FFFD for each bad byte, as tiktoken-go reads it
	}
	if _, isToken := m.vocabulary.rank(piece); isToken {
		return 1
	}
	return counted().recall(piece, m.merge)
}

// merge is count for a piece that is no token.
func (m *merger) merge(piece []byte) int {
	if len(piece) > maxLibraryPiece {
		return mergeLong(piece, m.vocabulary)
	}
	return len(m.encode(piece))
}

// encode returns the tokens of a piece that is not one itself. Merging only ever joins
// neighbouring bytes, so the tokens within the piece give the same result as the whole vocabulary.
// Single bytes are left out, since no merge makes one. The library gives them the rank 0.
func (m *merger) encode(piece []byte) []int {
	var padded [maxLibraryPiece + slotBytes]byte
	copy(padded[:], piece)
	m.keys = m.keys[:0]
	for start, size := range stretches(len(piece)) {
		m.keys = append(m.keys, keyAt(padded[start:], size))
	}
	m.vocabulary.fetch(m.keys)

	text := string(piece)
	clear(m.ranks)
	keys := m.keys
	for start, size := range stretches(len(piece)) {
		if rank, isToken := m.vocabulary.rankOfKey(keys[0]); isToken {
			m.ranks[text[start:start+size]] = rank
		}
		keys = keys[1:]
	}
	return m.encoder.EncodeOrdinary(text)
}

// stretches yields the start and size of each stretch of a piece that is more than a byte and less than the whole.
func stretches(pieceSize int) iter.Seq2[int, int] {
	return func(yield func(start, size int) bool) {
		for size := 2; size < pieceSize; size++ {
			for start := range pieceSize - size + 1 {
				if !yield(start, size) {
					return
				}
			}
		}
	}
}
