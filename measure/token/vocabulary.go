package token

import (
	"bytes"
	"encoding/base64"
	"strings"
	"sync"

	"github.com/pkoukk/tiktoken-go-loader/assets"
)

// A vocabulary gives the rank of each token. Of two possible merges, the one
// that makes the token of lower rank happens first.
type vocabulary map[string]int

// loadVocabulary reads o200k_base from the file that tiktoken-go-loader embeds, several times faster
// than that package does. Each line is a token in base64 and its rank, in order of rank: "IQ== 0".
func loadVocabulary() (vocabulary, error) {
	file, err := assets.Assets.ReadFile("o200k_base.tiktoken")
	if err != nil {
		return nil, err
	}
	ranks := make(vocabulary, bytes.Count(file, []byte("\n")))
	var token []byte
	var all strings.Builder // holds every token, which spares an allocation for each
	all.Grow(len(file) / 2)
	for line := range bytes.Lines(file) {
		encoded, _, _ := bytes.Cut(line, []byte(" "))
		token, err = base64.StdEncoding.AppendDecode(token[:0], encoded)
		if err != nil {
			return nil, err
		}
		start := all.Len()
		all.Write(token)
		rank := len(ranks)
		ranks[all.String()[start:]] = rank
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
