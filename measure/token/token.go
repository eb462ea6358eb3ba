// Package token counts text: in o200k_base tokens, exactly as tiktoken-go does,
// and in lines. It also scales a count to the tokenizer of a given model.
//
// tiktoken-go as shipped counts about 2 MB a second, most of it spent in a
// backtracking regular expression. A Counter splits the text itself, remembers
// the count of each short stretch, and leaves to tiktoken-go the merges of
// pieces that it has not met. The vocabulary is embedded; nothing is downloaded.
package token

import "encoding/binary"

const (
	// maxShort is the longest text, in bytes, that fits a cache slot beside its
	// length and count.
	maxShort = 15
	// cacheBits sizes the cache of short texts: 2^17 pairs of slots, 4 MiB.
	cacheBits = 17
	// maxLongCached bounds the number of longer pieces that are remembered.
	maxLongCached = 1 << 15
	// blockSize is how many bytes are scanned for cuts at a time.
	blockSize = 2048
)

// A slot holds a text of up to maxShort bytes, zero-padded. The top byte of hi
// has the length in its low half and the token count in its high half.
type slot struct{ lo, hi uint64 }

const (
	countShift = 60
	keyMask    = 1<<countShift - 1
)

// A Counter counts tokens. It uses a fixed amount of memory, gets faster as it
// is used, and is not safe for concurrent use.
type Counter struct {
	short *[1 << cacheBits][2]slot
	long  map[string]int
	// Of the block being counted: where its chunks end, and start<<16 | end of those not cached.
	cuts   [blockSize]uint16
	misses [blockSize]uint32
}

// NewCounter returns a Counter. The vocabulary is loaded when first needed.
func NewCounter() *Counter {
	return &Counter{short: new([1 << cacheBits][2]slot), long: map[string]int{}}
}

// Count returns the number of o200k_base tokens in text. Special tokens such as
// <|endoftext|> are ordinary text.
func (c *Counter) Count(text []byte) int {
	total := 0
	// The last bytes are left out so that 16 can be loaded from any chunk's start.
	for len(text) > 17 {
		n := findCuts(text[:min(len(text)-16, blockSize+1)], &c.cuts)
		if n == 0 {
			end := nextCut(text)
			total, text = total+c.countPieces(text[:end]), text[end:]
			continue
		}
		known, missed := c.lookUp(text, n)
		total += known
		for _, chunk := range c.misses[:missed] {
			start, end := chunk>>16, chunk&0xffff
			if size := int(end - start); size <= maxShort {
				total += c.countShort(keyOf((*[16]byte)(text[start:]), size), text[start:end])
			} else {
				total += c.countPieces(text[start:end])
			}
		}
		text = text[c.cuts[n-1]:]
	}
	return total + c.countPieces(text)
}

// lookUp adds up the cached counts of the chunks before the first n cuts, and
// lists the others in c.misses. It takes no branch on what it finds, so that the
// processor can fetch many slots at once.
func (c *Counter) lookUp(text []byte, n int) (total, missed int) {
	var start uint32
	for _, cut := range c.cuts[:n] {
		end := uint32(cut)
		key := keyOf((*[16]byte)(text[start:]), min(int(end-start), maxShort+1))
		pair := &c.short[key.index()]
		var count uint64
		if first := pair[0].hi; pair[0].lo^key.lo|(first^key.hi)<<(64-countShift) == 0 {
			count = first >> countShift
		}
		if second := pair[1].hi; pair[1].lo^key.lo|(second^key.hi)<<(64-countShift) == 0 {
			count = second >> countShift
		}
		c.misses[missed&(blockSize-1)] = start<<16 | end
		total, missed, start = total+int(count), missed+int((count-1)>>63), end
	}
	return total, missed
}

// countPieces counts any text by splitting it as the o200k pattern does.
func (c *Counter) countPieces(text []byte) int {
	total := 0
	for len(text) > 0 {
		size := pieceLen(text)
		if size <= maxShort {
			var padded [16]byte
			copy(padded[:], text)
			total += c.countShort(keyOf(&padded, size), text[:size])
		} else {
			total += c.countLong(text[:size])
		}
		text = text[size:]
	}
	return total
}

// countShort counts a chunk or a piece of at most maxShort bytes. Each pair of
// slots keeps the two texts that were used last.
func (c *Counter) countShort(key slot, text []byte) int {
	pair := &c.short[key.index()]
	for i, s := range pair {
		if s.lo == key.lo && s.hi&keyMask == key.hi {
			pair[0], pair[i] = s, pair[0]
			return int(s.hi >> countShift)
		}
	}
	var n int
	if pieceLen(text) == len(text) {
		n = merge(text)
	} else {
		n = c.countPieces(text)
	}
	if n <= maxShort { // invalid UTF-8 can take more tokens than bytes
		pair[0], pair[1] = slot{key.lo, key.hi | uint64(n)<<countShift}, pair[0]
	}
	return n
}

func (c *Counter) countLong(piece []byte) int {
	n, ok := c.long[string(piece)]
	if ok {
		return n
	}
	n = merge(piece)
	if len(piece) <= maxLibraryPiece {
		if len(c.long) == maxLongCached {
			clear(c.long)
		}
		c.long[string(piece)] = n
	}
	return n
}

// keyMasks[n] keeps the first n bytes of a slot. A text of maxShort+1 bytes gets
// the key of an empty slot, whose count is zero, so it is never found.
var keyMasks = func() (masks [maxShort + 1]slot) {
	for n := range masks {
		masks[n] = slot{1<<(8*min(n, 8)) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

func keyOf(text *[16]byte, size int) slot {
	size &= maxShort
	mask := &keyMasks[size]
	return slot{
		binary.LittleEndian.Uint64(text[:8]) & mask.lo,
		binary.LittleEndian.Uint64(text[8:])&mask.hi | uint64(size)<<56,
	}
}

// index is a multiplicative hash; the constants are arbitrary odd numbers.
func (s slot) index() uint64 {
	return (s.lo*0x9E3779B97F4A7C15 + (s.hi^s.hi>>32)*0xD6E8FEB86659FD93) >> (64 - cacheBits)
}
