package token

import (
	"encoding/binary"
	"unicode/utf8"
)

// A cut is a place where two neighbouring bytes prove, whatever surrounds them,
// that one piece ends and the next begins. The text between two cuts, a chunk,
// has the same count alone as in its place, so its count can be remembered.
// For example, "x := f(10)" is cut into "x", " :=", " f", "(", "10" and ")".
//
// Not every end of a piece is a cut, so a chunk may hold several pieces.
// Finding cuts takes no branch per byte, which makes it several times faster
// than splitting exactly.

// isCut is 1 for a pair of bytes with a cut between them, and otherwise 0. Its
// index is the pair as a little-endian number.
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

// cutsBetween reports whether a piece always ends between two ASCII characters.
func cutsBetween(before, after byte) bool {
	left, right := asciiClass[before], asciiClass[after]
	switch {
	case left.is(lower) && right.is(upper):
		pair := string([]byte{before, after})
		return pair != "lL" && pair != "rE" && pair != "vE" // these may end a contraction
	case left.is(letter):
		return !right.is(letter) && after != '\'' // an apostrophe may start a contraction
	case left.is(number):
		return !right.is(number)
	case left.is(newline):
		return !right.is(space) && after != '/' // punctuation takes the breaks and slashes after it
	case left.is(space):
		return false // a space may open a word
	default:
		// A symbol may open a word, and takes the line breaks after it.
		return right.is(number) || (right.is(space) && !right.is(newline))
	}
}

// blockLen returns the length of the block that text opens with: as many chunks as
// fit in blockSize bytes or, if the first is longer, that one.
func blockLen(text []byte) int {
	if len(text) <= blockSize {
		return len(text)
	}
	for end := blockSize; end > 0; end-- {
		if isCut[binary.LittleEndian.Uint16(text[end-1:])] != 0 {
			return end
		}
	}
	return nextCut(text)
}

// findCuts stores the offset at which each chunk of a block ends, and returns their number.
//
// To avoid a branch, it stores every offset, and moves on in cuts only if that
// offset was a cut.
func findCuts(block []byte, cuts *[blockSize]uint16) int {
	n, i := 0, 0
	// Eight bytes hold seven pairs. Unrolled by hand, this takes half the time.
	for ; i+8 <= len(block); i += 7 {
		eight := binary.LittleEndian.Uint64(block[i:])
		at := uint16(i)
		cuts[n&blockMask] = at + 1
		n += int(isCut[uint16(eight)])
		cuts[n&blockMask] = at + 2
		n += int(isCut[uint16(eight>>8)])
		cuts[n&blockMask] = at + 3
		n += int(isCut[uint16(eight>>16)])
		cuts[n&blockMask] = at + 4
		n += int(isCut[uint16(eight>>24)])
		cuts[n&blockMask] = at + 5
		n += int(isCut[uint16(eight>>32)])
		cuts[n&blockMask] = at + 6
		n += int(isCut[uint16(eight>>40)])
		cuts[n&blockMask] = at + 7
		n += int(isCut[uint16(eight>>48)])
	}
	for ; i+2 <= len(block); i++ {
		cuts[n&blockMask] = uint16(i + 1)
		n += int(isCut[binary.LittleEndian.Uint16(block[i:])])
	}
	cuts[n&blockMask] = uint16(len(block))
	return n + 1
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

// nextLineCut is nextCut for the two cuts that take more than a pair of bytes to prove: before
// an indented line, and after a line's number. Without them, no chunk of a listed file
// would ever come again. They cut " {\n    12→\tif" into " {\n", "    12" and "→\tif".
func nextLineCut(text []byte) int {
	for i := 1; i < len(text); i++ {
		switch before := text[i-1]; {
		case before == '\n' && opensIndentedLine(text[i:]):
			return i
		case text[i] >= utf8.RuneSelf && before >= '0' && before <= '9':
			if next, _ := classAt(text, i); !next.is(number) {
				return i
			}
		}
	}
	return len(text)
}

// opensIndentedLine reports whether text opens with spaces or tabs, and then what is not white space.
// Only a further line break could join them to the piece before.
func opensIndentedLine(text []byte) bool {
	end := 0
	for end < len(text) && (text[end] == ' ' || text[end] == '\t') {
		end++
	}
	next, width := classAt(text, end)
	return end > 0 && width > 0 && !next.is(space)
}
