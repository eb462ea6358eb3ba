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
	// The cache of short texts is 2^17 sets of four slots, each a cache line: 8 MiB.
	cacheBits = 17
	ways      = 4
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
	short *[1 << cacheBits][ways]slot
	// Of the block being counted: where its chunks end, where each would be cached, and which are not.
	cuts   [blockSize]uint16
	probes [blockSize]probe
	misses [blockSize]uint16
}

// A probe is a chunk's key, the index of its set of slots, and the first of those.
type probe struct {
	key, first slot
	index      uint64
}

// NewCounter returns a Counter. The vocabulary is loaded when first needed.
func NewCounter() *Counter {
	return &Counter{short: new([1 << cacheBits][ways]slot)}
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
		text = text[c.cuts[n-1]:]
	}
	return total + c.countPieces(text)
}

// lookUp adds up the counts of the chunks before the first n cuts that come
// first in their sets, and lists the others in c.misses.
//
// Waiting for the cache's memory would take most of the time, so the middle loop
// does nothing but fetch: it is short enough to wait for dozens of slots at once.
func (c *Counter) lookUp(text []byte, n int) (total, missed int) {
	probes, cache := c.probes[:n], c.short
	start := 0
	for i, end := range c.cuts[:n] {
		key := keyOf((*[16]byte)(text[start:start+16]), min(int(end)-start, maxShort+1))
		probes[i].key, probes[i].index, start = key, key.index(), int(end)
	}
	for i := range probes {
		probes[i].first = cache[probes[i].index%(1<<cacheBits)][0]
	}
	for i := range probes {
		p := &probes[i]
		var count uint64
		if p.first.lo^p.key.lo|(p.first.hi^p.key.hi)<<(64-countShift) == 0 {
			count = p.first.hi >> countShift
		}
		c.misses[missed&(blockSize-1)] = uint16(i)
		total, missed = total+int(count), missed+int((count-1)>>63)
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
			total += merge(text[:size])
		}
		text = text[size:]
	}
	return total
}

// countShort counts a chunk or a piece of at most maxShort bytes. Each set of
// slots keeps the texts that were added last, and the one used last comes first.
func (c *Counter) countShort(key slot, text []byte) int {
	set := &c.short[key.index()]
	for i := range set {
		if s := set[i]; s.lo == key.lo && s.hi&keyMask == key.hi {
			set[0], set[i] = s, set[0]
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
		copy(set[1:], set[:])
		set[0] = slot{key.lo, key.hi | uint64(n)<<countShift}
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
