// Package token counts text: in o200k_base tokens, exactly as tiktoken-go does,
// and in lines. It also scales a count to the tokenizer of a given model. The
// vocabulary is embedded; nothing is downloaded.
//
// # How it counts
//
// The tokenizer works in two steps. A regular expression splits the text into
// pieces, such as a word with the space before it. The bytes of each piece are
// then merged into tokens.
//
// tiktoken-go as shipped counts about 2 MB a second, and spends most of that
// time in the regular expression. So a [Counter] splits the text itself,
// remembers what it has counted, and leaves to tiktoken-go the merging of pieces
// that it has not met. It goes down from the largest part that it may know:
//
//	block  up to 2 KiB, as of a file that is read again   memo.go
//	chunk  a word or so, found without the pattern        cuts.go, cache.go
//	piece  one match of the pattern                       split.go, merge.go
package token

// blockSize is how many bytes are scanned for cuts at a time. It is a power of
// two, so masking an index with blockMask spares a bounds check.
const (
	blockSize = 2048
	blockMask = blockSize - 1
)

// minRecalled is the size from which a block is looked for in the memo. A smaller one is counted as fast.
const minRecalled = 256

// A Counter counts tokens. It uses a fixed amount of memory, gets faster as it
// is used, and is not safe for concurrent use. The zero Counter is ready to use.
type Counter struct {
	cache  *cache
	merger *merger // made when first needed, since it waits for the vocabulary

	// These describe the chunks of the block that is being counted. cuts.go
	// explains cuts and chunks.
	text   [blockSize + slotBytes]byte // a copy, with room for the last key to be loaded whole
	cuts   [blockSize]uint16           // the offset at which each chunk ends
	keys   [blockSize]slot             // of each chunk
	sets   [blockSize]uint16           // the index of each one's set in the cache
	misses [blockSize]uint16           // the indexes of those that lookUp did not find
}

// NewCounter returns a Counter. The vocabulary is loaded when first needed.
func NewCounter() *Counter {
	return &Counter{}
}

// Preload starts to load the vocabulary, for a caller that will soon count and has other things to do first.
func Preload() { go o200k() }

// Count returns the number of o200k_base tokens in text. Special tokens such as
// <|endoftext|> are ordinary text.
func (c *Counter) Count(text []byte) int {
	if c.cache == nil {
		c.cache = new(cache)
	}
	total := 0
	for len(text) > 0 {
		block := text[:blockLen(text)]
		text = text[len(block):]
		switch {
		case len(block) > blockSize:
			total += c.countChunk(block, len(block))
		case len(block) >= minRecalled:
			total += counted().recall(block, c.countBlock)
		default:
			total += c.countBlock(block)
		}
	}
	return total
}

// countBlock counts a text of at most blockSize bytes.
func (c *Counter) countBlock(block []byte) int {
	copy(c.text[:], block)
	chunks := findCuts(block, &c.cuts)
	total, missed := c.lookUp(chunks)
	for _, i := range c.misses[:missed] {
		start := 0
		if i > 0 {
			start = int(c.cuts[i-1])
		}
		total += c.countChunk(c.text[start:], int(c.cuts[i])-start)
	}
	return total
}

// lookUp is the fast path for the n chunks of a block. It adds up the counts
// of those that come first in their sets, and lists the others in c.misses.
func (c *Counter) lookUp(n int) (total, missed int) {
	keys := c.keys[:n]
	sets := c.sets[:n]
	start := 0
	for i, end := range c.cuts[:n] {
		size := min(int(end)-start, slotBytes)
		key := keyOf((*[slotBytes]byte)(c.text[start&blockMask:]), size)
		keys[i] = key
		sets[i] = key.setIndex()
		start = int(end)
	}
	c.cache.fetch(sets)

	// Misses cannot be predicted, so this loop does not branch on them. It lists
	// every chunk, and moves on in the list only after a count of zero.
	cache := c.cache
	for i, key := range keys {
		first := &cache[sets[i]][0]
		count := first.count()
		if !first.holds(key) {
			count = 0
		}
		total += count
		c.misses[missed&blockMask] = uint16(i)
		missed += int(uint64(count-1) >> 63) // 1 if count is zero, else 0
	}
	return total, missed
}

// The functions below count the first size bytes of a text. They are given what
// follows too, because a key is quickest made from a whole slot's worth of bytes.

// countChunk counts a chunk that lookUp did not find.
func (c *Counter) countChunk(text []byte, size int) int {
	if size <= maxShort {
		return c.countCached(text, size)
	}
	return c.countParts(text, size)
}

// countCached counts a text of at most maxShort bytes, and caches the count.
func (c *Counter) countCached(text []byte, size int) int {
	key := keyAt(text, size)
	set := &c.cache[key.setIndex()]
	count, ok := set.get(key)
	if !ok {
		count = c.countParts(text, size)
		set.put(key, count)
	}
	return count
}

// countParts counts a text that is not in the cache, by the largest parts that may be.
func (c *Counter) countParts(text []byte, size int) int {
	partLen := nextLineCut
	end := partLen(text[:size])
	if end == size {
		partLen = pieceLen
		end = partLen(text[:size])
	}
	if end == size {
		return c.merge(text[:size])
	}
	total := c.countChunk(text, end)
	for end < size {
		next := partLen(text[end:size])
		total += c.countChunk(text[end:], next)
		end += next
	}
	return total
}

func (c *Counter) merge(piece []byte) int {
	if c.merger == nil {
		c.merger = newMerger()
	}
	return c.merger.count(piece)
}
