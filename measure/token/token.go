// Package token sizes text: in o200k_base tokens, counted or estimated, and in lines. It also
// scales a count to the tokenizer of a given model. The vocabulary is embedded; nothing is downloaded.
//
// A [Counter] gives exactly the count of tiktoken-go. [Estimate] is for reading a whole history,
// where the API's usage gives the size of each step and a count would only divide it.
//
// # How it counts
//
// The tokenizer works in two steps. A regular expression splits the text into
// pieces, such as a word with the space before it. The bytes of each piece are
// then merged into tokens.
//
// tiktoken-go as shipped is slow to start, and counts about 2 MB a second, mostly in the regular
// expression. So a Counter splits the text itself (split.go), and leaves to tiktoken-go the
// merging of the pieces that are not tokens already (merge.go).
package token

// A Counter counts tokens. It is not safe for concurrent use. The zero Counter is ready to use.
type Counter struct {
	merger *merger // made when first needed, since it waits for the vocabulary
}

// NewCounter returns a Counter. The vocabulary is loaded when first needed.
func NewCounter() *Counter {
	return &Counter{}
}

// Count returns the number of o200k_base tokens in text. Special tokens such as
// <|endoftext|> are ordinary text.
func (c *Counter) Count(text []byte) int {
	if c.merger == nil {
		c.merger = newMerger()
	}
	total := 0
	for len(text) > 0 {
		end := pieceLen(text)
		total += c.merger.count(text[:end])
		text = text[end:]
	}
	return total
}
