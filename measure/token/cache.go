package token

import "encoding/binary"

// A cache has the token counts of short texts, in 4 MiB. A text's hash chooses
// one set, and the text may be in any slot of that set.
type cache [cacheSets]set

// A set is as large as a line of the processor's cache. The slot that was used
// last comes first.
type set [4]slot

// A slot holds a short text and its count in 16 bytes, little-endian:
//
//	bytes 0-14  the text, padded with zeros
//	byte  15    its length in the low four bits, its count in the high four
//
// A key is a slot whose count is zero.
type slot struct{ lo, hi uint64 }

const (
	cacheBits = 16
	cacheSets = 1 << cacheBits

	slotBytes = 16
	maxShort  = slotBytes - 1 // the greatest length, and count, that a slot holds

	// These locate the length and the count in slot.hi.
	lengthShift = 56
	countShift  = 60
	keyMask     = 1<<countShift - 1
)

// fetch brings some sets into the processor's own cache. Waiting for memory would take
// most of the time. A loop that does nothing else can wait for dozens of sets at once.
// Its result is of no use, but keeps the compiler from dropping the loop.
//
//go:noinline
func (c *cache) fetch(indexes []uint16) (sum uint64) {
	for _, i := range indexes {
		sum += c[i][0].lo
	}
	return sum
}

// textMasks[n] keeps the first n bytes of a slot.
var textMasks = func() (masks [maxShort + 1]slot) {
	for n := range masks {
		masks[n] = slot{
			lo: 1<<(8*min(n, 8)) - 1,
			hi: 1<<(8*max(n-8, 0)) - 1,
		}
	}
	return masks
}()

// keyOf returns the key of the first size bytes of text. A size of slotBytes
// stands for any text that is too long. It gets the key of an empty slot, whose
// count is zero, so it is never found.
func keyOf(text *[slotBytes]byte, size int) slot {
	size &= maxShort
	mask := &textMasks[size]
	return slot{
		lo: binary.LittleEndian.Uint64(text[:8]) & mask.lo,
		hi: binary.LittleEndian.Uint64(text[8:])&mask.hi | uint64(size)<<lengthShift,
	}
}

// keyAt is keyOf for a text of any length.
func keyAt(text []byte, size int) slot {
	if len(text) >= slotBytes {
		return keyOf((*[slotBytes]byte)(text), size)
	}
	var padded [slotBytes]byte
	copy(padded[:], text)
	return keyOf(&padded, size)
}

// hash is multiplicative, so its highest bits are the best. The constants are arbitrary odd numbers.
func (s slot) hash() uint64 { return s.lo*0x9E3779B97F4A7C15 + (s.hi^s.hi>>32)*0xD6E8FEB86659FD93 }

func (s slot) setIndex() uint16 { return uint16(s.hash() >> (64 - cacheBits)) }

// holds reports whether s has the text of key. It is one comparison, not two,
// so that a caller's "if" can compile to a conditional move.
func (s slot) holds(key slot) bool {
	return (s.lo^key.lo)|(s.hi^key.hi)&keyMask == 0
}

func (s slot) count() int { return int(s.hi >> countShift) }

// get returns the count for a key, and moves its slot to the front.
func (s *set) get(key slot) (count int, ok bool) {
	for i := range s {
		if s[i].holds(key) {
			s[0], s[i] = s[i], s[0]
			return s[0].count(), true
		}
	}
	return 0, false
}

// put adds a count at the front, and drops the last slot.
func (s *set) put(key slot, count int) {
	if count > maxShort {
		return // invalid UTF-8 can take more tokens than bytes
	}
	s[3] = s[2] // which is several times faster than copy
	s[2] = s[1]
	s[1] = s[0]
	s[0] = slot{lo: key.lo, hi: key.hi | uint64(count)<<countShift}
}
