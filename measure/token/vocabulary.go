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
	// A token is in the first free slot from its hash on. A slot has its rank plus one, so that 0 is
	// empty. Above that it has more bits of the hash, which rule out most texts without a look at tokens.
	slots [vocabularySlots]uint32
	seed  maphash.Seed
}

const (
	o200kSize       = 200_000 // tokens, rounded up
	vocabularySlots = 1 << 19
	rankMask        = 1<<18 - 1 // of a slot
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
		i, tag := v.hash(v.token(rank))
		for v.slots[i] != 0 {
			i = (i + 1) % vocabularySlots
		}
		v.slots[i] = tag | uint32(rank+1)
	}
	return v, nil
}

func (v *vocabulary) size() int { return len(v.starts) - 1 }

func (v *vocabulary) token(rank int) []byte { return v.tokens[v.starts[rank]:v.starts[rank+1]] }

// hash returns the first slot in which a text could be, and the upper bits that it would have there.
func (v *vocabulary) hash(text []byte) (slot, tag uint32) {
	sum := maphash.Bytes(v.seed, text)
	return uint32(sum) % vocabularySlots, uint32(sum>>32) &^ rankMask
}

// rank returns the rank of a text, if it is a token.
func (v *vocabulary) rank(text []byte) (rank int, isToken bool) {
	i, tag := v.hash(text)
	for ; v.slots[i] != 0; i = (i + 1) % vocabularySlots {
		rank = int(v.slots[i]&rankMask) - 1
		if v.slots[i]&^rankMask == tag && bytes.Equal(v.token(rank), text) {
			return rank, true
		}
	}
	return 0, false
}

// o200k returns the vocabulary, which it loads on the first call.
var o200k = sync.OnceValue(func() *vocabulary {
	ranks, err := loadVocabulary()
	if err != nil {
		panic("token: the embedded vocabulary is damaged: " + err.Error())
	}
	return ranks
})
