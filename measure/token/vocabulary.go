package token

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"sync"

	"github.com/pkoukk/tiktoken-go-loader/assets"
)

// A vocabulary gives the rank of each token. Of two possible merges, the one
// that makes the token of lower rank happens first.
//
// Over nine in ten tokens are short, and in a hash table of its own: every command that
// counts waits for it to be filled, and a map of 200,000 strings takes several times as long.
type vocabulary struct {
	long map[string]int // first, so that the garbage collector need not look further
	// A token is in the first empty slot from its hash on. The slot is the token's
	// key, with the rank in bytes 12 to 14, which the text leaves free.
	short [vocabularySlots]slot
}

const (
	o200kSize       = 200_000 // tokens, rounded up
	vocabularyBits  = 19
	vocabularySlots = 1 << vocabularyBits
	maxShortToken   = 12 // bytes

	// These locate the rank in slot.hi.
	rankShift = 32
	rankMask  = 1<<lengthShift - 1<<rankShift
)

// loadVocabulary reads o200k_base from the file that tiktoken-go-loader embeds.
// Each line is a token in base64 and its rank, in order of rank: "IQ== 0".
func loadVocabulary() (*vocabulary, error) {
	file, err := assets.Assets.Open("o200k_base.tiktoken")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	v := &vocabulary{long: make(map[string]int, o200kSize/10)}
	var token []byte
	lines := bufio.NewScanner(file)
	for rank := 0; lines.Scan(); rank++ {
		encoded, _, _ := bytes.Cut(lines.Bytes(), []byte(" "))
		token, err = base64.StdEncoding.AppendDecode(token[:0], encoded)
		if err != nil {
			return nil, err
		}
		v.add(token, rank)
	}
	return v, lines.Err()
}

// add stores a token under its rank.
func (v *vocabulary) add(token []byte, rank int) {
	if len(token) > maxShortToken {
		v.long[string(token)] = rank
		return
	}
	key := keyAt(token, len(token))
	found := v.find(key)
	*found = slot{lo: key.lo, hi: key.hi | uint64(rank)<<rankShift}
}

// find returns the slot that holds the text of a key, or else the empty one where it belongs.
func (v *vocabulary) find(key slot) *slot {
	for i := key.hash() >> (64 - vocabularyBits); ; i = (i + 1) % vocabularySlots {
		if s := &v.short[i]; s.hi == 0 || s.lo == key.lo && s.hi&^rankMask == key.hi {
			return s
		}
	}
}

// rank returns the rank of a text, if it is a token.
func (v *vocabulary) rank(text []byte) (rank int, isToken bool) {
	if len(text) > maxShortToken {
		rank, isToken = v.long[string(text)]
		return rank, isToken
	}
	found := v.find(keyAt(text, len(text)))
	return int((found.hi & rankMask) >> rankShift), found.hi != 0
}

// o200k returns the vocabulary, which it loads on the first call.
var o200k = sync.OnceValue(func() *vocabulary {
	ranks, err := loadVocabulary()
	if err != nil {
		panic("token: the embedded vocabulary is damaged: " + err.Error())
	}
	return ranks
})
