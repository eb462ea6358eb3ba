package token

import (
	"bytes"
	"encoding/base64"
	"hash/maphash"
	"sync"

	"github.com/pkoukk/tiktoken-go-loader/assets"
)

// A vocabulary gives the rank of each token. Of two possible merges, the one
// that makes the token of lower rank happens first.
//
// It is a hash table of its own because every command that counts waits for it to be
// filled, and a map of 200,000 strings takes several times as long.
type vocabulary struct {
	tokens []byte   // end to end, in order of rank
	starts []uint32 // the token of a rank lies from starts[rank] to starts[rank+1]
	// slots have ranks plus one, so that 0 is empty. A token is in the first free slot from its hash on.
	slots [vocabularySlots]uint32
	seed  maphash.Seed
}

const (
	o200kSize       = 200_000 // tokens, rounded up
	vocabularySlots = 1 << 19
	maxTokenBytes   = 128 // the longest token is a run of 128 spaces
)

// loadVocabulary reads o200k_base from the file that tiktoken-go-loader embeds.
// Each line is a token in base64 and its rank, in order of rank: "IQ== 0".
func loadVocabulary() (*vocabulary, error) {
	file, err := assets.Assets.ReadFile("o200k_base.tiktoken")
	if err != nil {
		return nil, err
	}
	v := &vocabulary{tokens: make([]byte, 0, len(file)/2), starts: make([]uint32, 1, o200kSize), seed: maphash.MakeSeed()}
	for line := range bytes.Lines(file) {
		encoded, _, _ := bytes.Cut(line, []byte(" "))
		v.tokens, err = base64.StdEncoding.AppendDecode(v.tokens, encoded)
		if err != nil {
			return nil, err
		}
		v.starts = append(v.starts, uint32(len(v.tokens)))
	}
	for rank := range v.size() {
		i := maphash.Bytes(v.seed, v.token(rank)) % vocabularySlots
		for v.slots[i] != 0 {
			i = (i + 1) % vocabularySlots
		}
		v.slots[i] = uint32(rank + 1)
	}
	return v, nil
}

func (v *vocabulary) size() int { return len(v.starts) - 1 }

func (v *vocabulary) token(rank int) []byte { return v.tokens[v.starts[rank]:v.starts[rank+1]] }

// rank returns the rank of a text, if it is a token.
func (v *vocabulary) rank(text []byte) (rank int, isToken bool) {
	for i := maphash.Bytes(v.seed, text) % vocabularySlots; v.slots[i] != 0; i = (i + 1) % vocabularySlots {
		if rank := int(v.slots[i] - 1); bytes.Equal(v.token(rank), text) {
			return rank, true
		}
	}
	return 0, false
}

// addAll adds every token to a map of ranks.
func (v *vocabulary) addAll(ranks map[string]int) {
	tokens := string(v.tokens) // so that the keys share one allocation
	for rank := range v.size() {
		ranks[tokens[v.starts[rank]:v.starts[rank+1]]] = rank
	}
}

// o200k returns the vocabulary, which it loads on the first call.
var o200k = sync.OnceValue(func() *vocabulary {
	ranks, err := loadVocabulary()
	if err != nil {
		panic("token: the embedded vocabulary is damaged: " + err.Error())
	}
	return ranks
})

// addWithin adds the tokens that occur in piece. Merging only ever joins
// neighbouring bytes, so these give the same result as the whole vocabulary.
func (v *vocabulary) addWithin(ranks map[string]int, piece []byte) {
	for start := range piece {
		lastEnd := min(len(piece), start+maxTokenBytes)
		for end := start + 1; end <= lastEnd; end++ {
			if rank, ok := v.rank(piece[start:end]); ok {
				ranks[string(piece[start:end])] = rank
			}
		}
	}
}
