package token

import (
	"bytes"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
)

// maxLibraryPiece is the longest piece, in bytes, that is left to tiktoken-go, whose merge is
// quadratic: 100 KB of one letter takes it six seconds. Of the pieces in real text that need
// merging, 19 in 20 are no longer than this.
const maxLibraryPiece = 13

// A merger turns pieces into tokens.
//
// tiktoken-go wants its tokens in a map. Given the whole vocabulary, it takes over 0.1 s to
// build tables for decoding. So the encoder's map is refilled for each piece, with
// only the tokens within it. The library keeps the map that it is given, and does not copy it.
type merger struct {
	vocabulary vocabulary
	encoder    *tiktoken.Tiktoken // takes its whole input as one piece
	ranks      map[string]int     // the encoder's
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
	if _, isToken := m.vocabulary[string(piece)]; isToken {
		return 1
	}
	if len(piece) > maxLibraryPiece {
		return mergeLong(piece, m.vocabulary)
	}
	return len(m.encode(piece))
}

// encode returns the tokens of a piece that is not one itself. Merging only ever joins
// neighbouring bytes, so the tokens within the piece give the same result as the whole vocabulary.
// Single bytes are left out, since no merge makes one. The library gives them the rank 0.
func (m *merger) encode(piece []byte) []int {
	text := string(piece)
	clear(m.ranks)
	for start := range piece {
		for end := start + 2; end <= len(piece); end++ {
			if rank, isToken := m.vocabulary[text[start:end]]; isToken {
				m.ranks[text[start:end]] = rank
			}
		}
	}
	return m.encoder.EncodeOrdinary(text)
}
