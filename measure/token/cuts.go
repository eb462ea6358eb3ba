package token

import "encoding/binary"

// A cut is a place where two neighbouring bytes prove, whatever surrounds them,
// that one piece ends and the next begins. The text between two cuts, a chunk,
// has the same count alone as in its place, so its count can be remembered.
// Finding cuts takes no branch per byte, which makes it several times faster
// than splitting exactly.

// isCut is indexed by a byte plus 256 times the byte after it.
var isCut = func() (table [1 << 16]uint8) {
	for before := range 128 {
		for after := range 128 {
			if cutsBetween(byte(before), byte(after)) {
				table[before|after<<8] = 1
			}
		}
	}
	return table
}()

func cutsBetween(before, after byte) bool {
	b, a := asciiClass[before], asciiClass[after]
	switch {
	case b&lower != 0 && a&upper != 0:
		pair := string([]byte{before, after})
		return pair != "lL" && pair != "rE" && pair != "vE" // these may end a contraction
	case b&letter != 0:
		return a&letter == 0 && after != '\'' // an apostrophe may start a contraction
	case b&number != 0:
		return a&number == 0
	case b&newline != 0:
		return a&space == 0 && after != '/' // punctuation takes the breaks and slashes after it
	case b&space != 0:
		return false
	default:
		return a&number != 0 || a&(space|newline) == space
	}
}

// findCuts stores the offset of each cut in block, which is at most
// blockSize+1 bytes long, and returns their number.
func findCuts(block []byte, cuts *[blockSize]uint16) int {
	const mask = blockSize - 1
	n, i := 0, 0
	// Unrolled by hand, this takes half the time.
	for ; i+8 <= len(block); i += 7 {
		eight, at := binary.LittleEndian.Uint64(block[i:]), uint16(i)
		cuts[n&mask] = at + 1
		n += int(isCut[uint16(eight)])
		cuts[n&mask] = at + 2
		n += int(isCut[uint16(eight>>8)])
		cuts[n&mask] = at + 3
		n += int(isCut[uint16(eight>>16)])
		cuts[n&mask] = at + 4
		n += int(isCut[uint16(eight>>24)])
		cuts[n&mask] = at + 5
		n += int(isCut[uint16(eight>>32)])
		cuts[n&mask] = at + 6
		n += int(isCut[uint16(eight>>40)])
		cuts[n&mask] = at + 7
		n += int(isCut[uint16(eight>>48)])
	}
	for ; i+2 <= len(block); i++ {
		cuts[n&mask] = uint16(i + 1)
		n += int(isCut[binary.LittleEndian.Uint16(block[i:])])
	}
	return n
}

// nextCut returns the offset of the first cut in text, or else its length.
func nextCut(text []byte) int {
	for i := 1; i < len(text); i++ {
		if isCut[binary.LittleEndian.Uint16(text[i-1:])] != 0 {
			return i
		}
	}
	return len(text)
}
