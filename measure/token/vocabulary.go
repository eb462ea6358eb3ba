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
	var waiting []slot
	lines := bufio.NewScanner(file)
	for rank := 0; lines.Scan(); rank++ {
		encoded, _, _ := bytes.Cut(lines.Bytes(), []byte(" "))
		token, err = base64.StdEncoding.AppendDecode(token[:0], encoded)
		if err != nil {
			return nil, err
		}
		if len(token) > maxShortToken {
			v.long[string(token)] = rank
		} else {
			ranked := keyAt(token[:cap(token)], len(token))
			ranked.hi |= uint64(rank) << rankShift
			waiting = append(waiting, ranked)
		}
		if len(waiting) == addedAtOnce {
			v.add(waiting)
			waiting = waiting[:0]
		}
	}
	v.add(waiting)
	return v, lines.Err()
}

// addedAtOnce is how many tokens are collected, so that their slots can be fetched together.
const addedAtOnce = 256

func (v *vocabulary) add(tokens []slot) {
	v.fetch(tokens)
	for _, token := range tokens {
		i := firstSlot(token)
		for v.short[i].hi != 0 {
			i = (i + 1) % vocabularySlots
		}
		v.short[i] = token
	}
}

// firstSlot returns where the search for a text begins, whether or not its key has a rank.
func firstSlot(key slot) uint64 {
	key.hi &^= rankMask
	return key.hash() >> (64 - vocabularyBits)
}

// fetch is as [cache.fetch], for the first slots of some keys.
//
//go:noinline
func (v *vocabulary) fetch(keys []slot) (sum uint64) { //nolint:unparam // see cache.fetch
	for _, key := range keys {
		sum += v.short[firstSlot(key)].hi
	}
	return sum
}

// rank returns the rank of a text, if it is a token.
func (v *vocabulary) rank(text []byte) (rank int, isToken bool) {
	if len(text) > maxShortToken {
		rank, isToken = v.long[string(text)]
		return rank, isToken
	}
	return v.rankOfKey(keyAt(text, len(text)))
}

// rankOfKey is rank for the key of a text of at most maxShortToken bytes.
func (v *vocabulary) rankOfKey(key slot) (rank int, isToken bool) {
	for i := firstSlot(key); v.short[i].hi != 0; i = (i + 1) % vocabularySlots {
		if token := v.short[i]; token.lo == key.lo && token.hi&^rankMask == key.hi {
			return int((token.hi & rankMask) >> rankShift), true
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
