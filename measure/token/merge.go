package token

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
)

// maxLibraryPiece is the longest piece, in bytes, that is left to tiktoken-go, whose merge is
// quadratic: 100 KB of one letter takes it six seconds. Over 99% of pieces are shorter.
const maxLibraryPiece = 32

// A merger turns pieces into tokens.
//
// tiktoken-go wants its tokens in a map. One of the whole vocabulary takes 0.1 s to build, and
// is too large for the processor's cache. So the encoder's map is refilled for each piece, with
// only the tokens within it. The library keeps the map that it is given, and does not copy it.
type merger struct {
	vocabulary *vocabulary
	encoder    *tiktoken.Tiktoken // takes its whole input as one piece
	ranks      map[string]int     // the encoder's
	candidates []candidate        // reused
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
	count, known := merged.get(piece)
	if known {
		return count
	}
	if len(piece) > maxLibraryPiece {
		count = mergeLong(piece, m.vocabulary)
	} else {
		count = len(m.encode(piece))
	}
	merged.put(piece, count)
	return count
}

// encode returns the ranks of a piece's tokens. Merging only ever joins neighbouring
// bytes, so the tokens within the piece give the same result as the whole vocabulary.
func (m *merger) encode(piece []byte) []int {
	text := string(piece)
	clear(m.ranks)
	for _, c := range m.possibleTokens(piece) {
		if rank, isToken := m.vocabulary.rank(piece[c.start:c.end]); isToken {
			m.ranks[text[c.start:c.end]] = rank
		}
	}
	return m.encoder.EncodeOrdinary(text)
}

// A candidate is a stretch of a piece that may be a token.
type candidate struct {
	start, end int
	slotIndex  uint32 // where the search for it begins
	slot       uint32 // what is there
}

// possibleTokens returns the stretches of a piece whose slots in the vocabulary are not empty.
func (m *merger) possibleTokens(piece []byte) []candidate {
	m.candidates = m.candidates[:0]
	for start := range piece {
		for end := start + 1; end <= len(piece); end++ {
			index, _ := m.vocabulary.hash(piece[start:end])
			m.candidates = append(m.candidates, candidate{start: start, end: end, slotIndex: index})
		}
	}
	// As in lookUp, a loop that only fetches lets the processor wait for many slots at once.
	for i := range m.candidates {
		m.candidates[i].slot = m.vocabulary.slots[m.candidates[i].slotIndex]
	}
	return slices.DeleteFunc(m.candidates, func(c candidate) bool { return c.slot == 0 })
}
