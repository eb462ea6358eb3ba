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

// is reports whether c has any of the given classes.
func (c class) is(classes class) bool { return c&classes != 0 }

var asciiClass = func() (table [utf8.RuneSelf]class) {
	for r := range table {
		table[r] = classOf(rune(r))
	}
	return table
}()

// pageClass has the classes of U+0000 to U+FFFF, in pages of 256 that are filled when first needed.
// That spares a search of the Unicode tables. Some clients put such a rune, "→", on every line of a file.
var pageClass = func() (pages [256]func() *[256]class) {
	for page := range pages {
		pages[page] = sync.OnceValue(func() *[256]class {
			var table [256]class
			for i := range table {
				table[i] = classOf(rune(page<<8 | i))
			}
			return &table
		})
	}
	return pages
}()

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
	if page := int(r >> 8); page < len(pageClass) {
		return pageClass[page]()[byte(r)], width
	}
	return classOf(r), width
}

// skip returns the end of the run of runes in class c that starts at i.
func skip(text []byte, i int, c class) int {
	for i < len(text) {
		// ASCII is handled here, since classAt is too large to be inlined.
		if b := text[i]; b < utf8.RuneSelf {
			if !asciiClass[b].is(c) {
				break
			}
			i++
			continue
		}
		next, width := classAt(text, i)
		if !next.is(c) {
			break
		}
		i += width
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
	if first.is(number) {
		return numberLen(text)
	}
	if end := symbolsLen(text); end > 0 {
		return end
	}
	return spaceLen(text)
}

// wordLen returns the length of the word that text opens with, prefix included,
// or 0. first and firstWidth describe the first rune.
func wordLen(text []byte, first class, firstWidth int) int {
	start := 0
	if !first.is(letter | number | newline) {
		start = firstWidth // a prefix
	}

	// Take upper*. A rune without case, such as 日, is both upper and lower.
	end := start
	afterCaseless := 0
	next, width := classAt(text, end)
	for next.is(upper) {
		end += width
		if next.is(lower) {
			afterCaseless = end
		}
		next, width = classAt(text, end)
	}

	switch {
	case next.is(lower): // "Word"
		return skip(text, end, lower)
	case afterCaseless > 0: // the pattern backs up to find its lower+: "日本" in "日本GO"
		return afterCaseless
	case first.is(lower): // a combining mark is a word by itself before it is a prefix of capitals
		return firstWidth
	case end > start: // "WORD"
		return end
	}
	return 0
}

// contractionLen returns the length of the 's, 't, 'm, 'd, 're, 've or 'll that
// text opens with, in either case, or 0.
func contractionLen(text []byte) int {
	if len(text) < 2 || text[0] != '\'' {
		return 0
	}
	const lowerCaseBit = 'a' - 'A'
	var second byte
	if len(text) > 2 {
		second = text[2] | lowerCaseBit
	}
	switch text[1] | lowerCaseBit {
	case 's', 't', 'm', 'd':
		return 2
	case 'r', 'v':
		if second == 'e' {
			return 3
		}
	case 'l':
		if second == 'l' {
			return 3
		}
	}
	return 0
}

// numberLen returns the length of the up to three digits that text opens with.
func numberLen(text []byte) int {
	end := 0
	for range 3 {
		next, width := classAt(text, end)
		if !next.is(number) {
			break
		}
		end += width
	}
	return end
}

// symbolsLen returns the length of the run of symbols that text opens with, or 0.
// The run takes one space before it, and the line breaks and slashes after it.
func symbolsLen(text []byte) int {
	start := 0
	if text[0] == ' ' {
		start = 1
	}
	end := skip(text, start, symbol)
	if end == start {
		return 0
	}
	for end < len(text) && (text[end] == '\r' || text[end] == '\n' || text[end] == '/') {
		end++
	}
	return end
}

// spaceLen returns the length of the piece of white space that text opens with.
func spaceLen(text []byte) int {
	var end, lastRune, afterNewline int // offsets in text
	for {
		next, width := classAt(text, end)
		if !next.is(space) {
			break
		}
		lastRune = end
		end += width
		if next.is(newline) {
			afterNewline = end
		}
	}
	switch {
	case afterNewline > 0:
		return afterNewline
	case end < len(text) && lastRune > 0: // the last space goes with what follows
		return lastRune
	}
	return end
}
