package token

import (
	"bytes"
	"encoding/base64"
	"sync"

	"github.com/pkoukk/tiktoken-go-loader/assets"
)

// A vocabulary gives the rank of each token. Of two possible merges, the one
// that makes the token of lower rank happens first.
type vocabulary map[string]int

const (
	o200kSize     = 200_000 // tokens, rounded up
	maxTokenBytes = 128     // the longest token is a run of 128 spaces
)

// loadVocabulary reads o200k_base from the file that tiktoken-go-loader embeds.
// Each line is a token in base64 and its rank, in order of rank: "IQ== 0".
//
// Every command that counts waits for this, so the tokens are cut from one
// string. The loader's own parser allocates several times for each of them.
func loadVocabulary() (vocabulary, error) {
	file, err := assets.Assets.ReadFile("o200k_base.tiktoken")
	if err != nil {
		return nil, err
	}
	decoded := make([]byte, 0, len(file)/2)
	ends := make([]int, 0, o200kSize)
	for line := range bytes.Lines(file) {
		encoded, _, _ := bytes.Cut(line, []byte(" "))
		decoded, err = base64.StdEncoding.AppendDecode(decoded, encoded)
		if err != nil {
			return nil, err
		}
		ends = append(ends, len(decoded))
	}

	tokens := string(decoded)
	ranks := make(vocabulary, o200kSize)
	start := 0
	for rank, end := range ends {
		ranks[tokens[start:end]] = rank
		start = end
	}
	return ranks, nil
}

// o200k returns the vocabulary, which it loads on the first call.
var o200k = sync.OnceValue(func() vocabulary {
	ranks, err := loadVocabulary()
	if err != nil {
		panic("token: the embedded vocabulary is damaged: " + err.Error())
	}
	return ranks
})

// within returns the tokens that occur in piece. Merging only ever joins
// neighbouring bytes, so these give the same result as the whole vocabulary.
func (v vocabulary) within(piece string) vocabulary {
	found := vocabulary{}
	for start := range len(piece) {
		lastEnd := min(len(piece), start+maxTokenBytes)
		for end := start + 1; end <= lastEnd; end++ {
			if rank, ok := v[piece[start:end]]; ok {
				found[piece[start:end]] = rank
			}
		}
	}
	return found
}
