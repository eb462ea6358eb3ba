package token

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
	n := 0
	for i := 1; i < len(block); i++ {
		cuts[n&(blockSize-1)] = uint16(i)
		n += int(isCut[uint16(block[i-1])|uint16(block[i])<<8])
	}
	return n
}
