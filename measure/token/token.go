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
// remembers the count of each short stretch, and leaves to tiktoken-go the
// merging of pieces that it has not met.
package token

// blockSize is how many bytes are scanned for cuts at a time. It is a power of
// two, so masking an index with blockMask spares a bounds check.
const (
	blockSize = 2048
	blockMask = blockSize - 1
)

// A Counter counts tokens. It uses a fixed amount of memory, gets faster as it
// is used, and is not safe for concurrent use. The zero Counter is ready to use.
type Counter struct {
	cache  *cache
	merger *merger // made when first needed, since it waits for the vocabulary

	// These describe the chunks of the block that is being counted. cuts.go
	// explains cuts and chunks.
	cuts   [blockSize]uint16 // the offset at which each chunk ends
	probes [blockSize]probe  // where each would be in the cache
	misses [blockSize]uint16 // the indexes of those that lookUp did not find
}

// A probe is the search for one chunk in the cache.
type probe struct {
	key      slot
	first    slot // a copy of the first slot in the key's set
	setIndex uint64
}

// NewCounter returns a Counter. The vocabulary is loaded when first needed.
func NewCounter() *Counter {
	return &Counter{}
}

// Count returns the number of o200k_base tokens in text. Special tokens such as
// <|endoftext|> are ordinary text.
func (c *Counter) Count(text []byte) int {
	if c.cache == nil {
		c.cache = new(cache)
	}
	total := 0
	// A key is made by loading slotBytes from a chunk's start, so blocks stop that
	// far from the end. A block needs two bytes to have a cut.
	for len(text) >= slotBytes+2 {
		block := text[:min(len(text)-slotBytes, blockSize+1)]
		chunks := findCuts(block, &c.cuts)
		var end int
		if chunks > 0 {
			end = int(c.cuts[chunks-1])
			total += c.countChunks(text, chunks)
		} else {
			end = nextCut(text)
			total += c.countPieces(text[:end])
		}
		text = text[end:]
	}
	return total + c.countPieces(text)
}

// countChunks counts the first n chunks of text, whose ends are in c.cuts.
func (c *Counter) countChunks(text []byte, n int) int {
	total, missed := c.lookUp(text, n)
	for _, i := range c.misses[:missed] {
		chunk := text[:c.cuts[i]]
		if i > 0 {
			chunk = chunk[c.cuts[i-1]:]
		}
		if len(chunk) <= maxShort {
			total += c.countShort(c.probes[i].key, chunk)
		} else {
			total += c.countPieces(chunk)
		}
	}
	return total
}

// lookUp is the fast path for the first n chunks of text. It adds up the counts
// of those that come first in their sets, and lists the others in c.misses.
func (c *Counter) lookUp(text []byte, n int) (total, missed int) {
	probes := c.probes[:n]
	start := 0
	for i, end := range c.cuts[:n] {
		size := min(int(end)-start, slotBytes)
		key := keyOf((*[slotBytes]byte)(text[start:start+slotBytes]), size)
		probes[i].key = key
		probes[i].setIndex = key.setIndex()
		start = int(end)
	}

	// Waiting for memory would take most of the time. This loop does nothing but
	// fetch, so the processor can wait for dozens of slots at once.
	sets := c.cache
	for i := range probes {
		probes[i].first = sets[probes[i].setIndex%cacheSets][0]
	}

	// Misses cannot be predicted, so this loop does not branch on them. It lists
	// every chunk, and moves on in the list only after a count of zero.
	for i := range probes {
		p := &probes[i]
		count := 0
		if p.first.holds(p.key) {
			count = p.first.count()
		}
		total += count
		c.misses[missed&blockMask] = uint16(i)
		missed += int(uint64(count-1) >> 63) // 1 if count is zero, else 0
	}
	return total, missed
}

// countPieces counts any text by splitting it as the o200k pattern does.
func (c *Counter) countPieces(text []byte) int {
	total := 0
	for len(text) > 0 {
		size := pieceLen(text)
		if size <= maxShort {
			var padded [slotBytes]byte
			copy(padded[:], text)
			total += c.countShort(keyOf(&padded, size), text[:size])
		} else {
			total += c.merge(text[:size])
		}
		text = text[size:]
	}
	return total
}

// countShort counts a chunk or a piece of at most maxShort bytes, and caches the count.
func (c *Counter) countShort(key slot, text []byte) int {
	set := &c.cache[key.setIndex()]
	count, ok := set.get(key)
	if ok {
		return count
	}
	if pieceLen(text) == len(text) {
		count = c.merge(text)
	} else {
		count = c.countPieces(text)
	}
	set.put(key, count)
	return count
}

func (c *Counter) merge(piece []byte) int {
	if c.merger == nil {
		c.merger = newMerger()
	}
	return c.merger.count(piece)
}
