package token

import (
	"sync"
	"unicode"
	"unicode/utf8"
)

// A class is the set of character classes of the o200k pattern that a rune is in.
type class uint8

const (
	letter  class = 1 << iota // \p{L}
	upper                     // Lu, Lt, Lm, Lo, M: may open a word
	lower                     // Ll, Lm, Lo, M: may close a word
	number                    // \p{N}
	space                     // \s
	newline                   // \r, \n
	symbol                    // none of letter, number and space
)

var asciiClass = func() (table [utf8.RuneSelf]class) {
	for r := range table {
		table[r] = classOf(rune(r))
	}
	return table
}()

// planeClass spares a search of the Unicode tables for the first plane, which has
// the arrow that some clients put on every line of a file.
var planeClass = sync.OnceValue(func() *[1 << 16]class {
	table := new([1 << 16]class)
	for r := range table {
		table[r] = classOf(rune(r))
	}
	return table
})

func classOf(r rune) class {
	switch {
	case r == '\r' || r == '\n':
		return space | newline
	case unicode.IsLower(r):
		return letter | lower
	case unicode.IsUpper(r) || unicode.IsTitle(r):
		return letter | upper
	case unicode.IsLetter(r):
		return letter | upper | lower
	case unicode.IsMark(r):
		return symbol | upper | lower
	case unicode.IsNumber(r):
		return number
	case unicode.IsSpace(r):
		return space
	}
	return symbol
}

// classAt returns the class and width of the rune at i: both zero at the end.
func classAt(text []byte, i int) (class, int) {
	if i >= len(text) {
		return 0, 0
	}
	if b := text[i]; b < utf8.RuneSelf {
		return asciiClass[b], 1
	}
	r, width := utf8.DecodeRune(text[i:])
	if table := planeClass(); int(r) < len(table) {
		return table[r], width
	}
	return classOf(r), width
}

// skip returns the end of the run of runes in class c that starts at i.
func skip(text []byte, i int, c class) int {
	for i < len(text) {
		if b := text[i]; b < utf8.RuneSelf {
			if asciiClass[b]&c == 0 {
				break
			}
			i++
		} else if got, width := classAt(text, i); got&c != 0 {
			i += width
		} else {
			break
		}
	}
	return i
}

// pieceLen returns the length of the first match of the o200k pattern in text,
// which is not empty. The pattern's alternatives, in order of preference, are
//
//	prefix? upper* lower+ contraction?
//	prefix? upper+ lower* contraction?
//	number{1,3}
//	" "? symbol+ [\r\n/]*
//	space* newline+
//	space+, leaving its last rune to a non-space that follows
//
// where a prefix is any rune but a letter, number or newline.
func pieceLen(text []byte) int {
	first, width := classAt(text, 0)
	if end := wordLen(text, first, width); end > 0 {
		return end + contractionLen(text[end:])
	}
	if first&number != 0 {
		end := width
		for range 2 {
			if c, w := classAt(text, end); c&number != 0 {
				end += w
			}
		}
		return end
	}
	start := 0
	if text[0] == ' ' {
		start = 1
	}
	if end := skip(text, start, symbol); end > start {
		for end < len(text) && (text[end] == '\r' || text[end] == '\n' || text[end] == '/') {
			end++
		}
		return end
	}
	return spaceLen(text)
}

// wordLen returns the end of the word that text opens with, or 0.
func wordLen(text []byte, first class, width int) int {
	start := 0
	if first&(letter|number|newline) == 0 {
		start = width
	}
	end, lastLower := start, 0
	for {
		c, w := classAt(text, end)
		if c&upper == 0 {
			if c&lower != 0 {
				return skip(text, end, lower)
			}
			break
		}
		if end += w; c&lower != 0 {
			lastLower = end
		}
	}
	switch {
	case lastLower > 0:
		return lastLower
	case first&lower != 0: // a mark is a word by itself before it is a prefix of capitals
		return width
	case end > start:
		return end
	}
	return 0
}

func contractionLen(text []byte) int {
	if len(text) < 2 || text[0] != '\'' {
		return 0
	}
	const toLower = 'a' - 'A'
	var second byte
	if len(text) > 2 {
		second = text[2] | toLower
	}
	switch first := text[1] | toLower; {
	case first == 's' || first == 't' || first == 'm' || first == 'd':
		return 2
	case (first == 'r' || first == 'v') && second == 'e', first == 'l' && second == 'l':
		return 3
	}
	return 0
}

func spaceLen(text []byte) int {
	end, lastRune, afterNewline := 0, 0, 0
	for {
		c, w := classAt(text, end)
		if c&space == 0 {
			break
		}
		if lastRune, end = end, end+w; c&newline != 0 {
			afterNewline = end
		}
	}
	switch {
	case afterNewline > 0:
		return afterNewline
	case end < len(text) && lastRune > 0:
		return lastRune
	}
	return end
}
