// Package words looks for phrases in a text, whatever its letter case and punctuation.
package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Words is a text as lower-case words, each with a space on both sides.
// "Don't re-use it!" is " dont re use it ".
type Words string

// Of returns the words of a text.
func Of(text string) Words {
	b := append(make([]byte, 0, len(text)+2), ' ')
	for _, r := range text {
		switch {
		case r >= 'a' && r <= 'z': // as most are
			b = append(b, byte(r))
		case IsAlphanumeric(r):
			b = utf8.AppendRune(b, unicode.ToLower(r))
		case b[len(b)-1] != ' ' && r != '\'' && r != '’':
			b = append(b, ' ')
		}
	}
	if b[len(b)-1] != ' ' {
		b = append(b, ' ')
	}
	return Words(b)
}

// IsAlphanumeric reports whether r is a letter or a digit, of any script.
func IsAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Has reports whether any of the phrases stands in w.
func (w Words) Has(phrases ...string) bool {
	for i := range len(w) {
		if w[i] == ' ' && w[i:].Opens(phrases...) {
			return true
		}
	}
	return false
}

// Opens reports whether w begins with one of the phrases.
func (w Words) Opens(phrases ...string) bool {
	for _, phrase := range phrases {
		end := len(phrase) + 1
		if end < len(w) && w[end] == ' ' && string(w[1:end]) == phrase {
			return true
		}
	}
	return false
}

// Empty reports whether w has no words.
func (w Words) Empty() bool { return len(w) <= 1 }

// Count returns the number of words.
func (w Words) Count() int { return max(strings.Count(string(w), " ")-1, 0) }

// First returns the first word of w, which must have one.
func (w Words) First() string {
	word, _, _ := strings.Cut(string(w[1:]), " ")
	return word
}

// Rest returns w without its first word. It must have one.
func (w Words) Rest() Words { return w[len(w.First())+1:] }

// Last returns w without all but its last word.
func (w Words) Last() Words {
	start := strings.LastIndexByte(strings.TrimSuffix(string(w), " "), ' ')
	return w[max(start, 0):]
}
