package cite

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
	"github.com/ctxstat/ctxstat/measure/internal/lazy"
)

// A candidate is something in the form of a place, by its offsets in a text.
// It may yet turn out to be a host and its port, or a version.
type candidate struct {
	start, pathEnd int // of its path; equal for a bare ":N"
	number         int // where its line number begins
}

func (c candidate) hasPath() bool { return c.start < c.pathEnd }

// end returns the offset after its line number or range.
func (c candidate) end(text string) int {
	return c.number + len(lineRange().FindString(text[c.number:]))
}

// separator ties a line number to the path before it: ":", "#L", " at line ".
var separator = lazy.Regexp(`(?::L?|#L|` + "`?" + `(?:\*\*)?,? \(?(?:at |on |around )?~?[Ll]ines? ~?)$`)

// The longest path and separator that are looked for, in bytes.
const (
	maxPath      = 1024
	maxSeparator = 24
)

// candidatesIn works back from each number, which is many times faster than a
// pattern that is tried at every byte.
func candidatesIn(text string) []candidate {
	var candidates []candidate
	for i := 1; i < len(text); i++ {
		isDigit := '0' <= text[i] && text[i] <= '9'
		if !isDigit || strings.IndexByte(":L ~", text[i-1]) < 0 {
			continue
		}
		before := text[max(i-maxSeparator, 0):i]
		pathEnd := i
		switch {
		case text[i-1] == ':':
			pathEnd--
		case text[i-1] == 'L' || strings.Contains(before, "ine"): // "line" or "Line"
			pathEnd -= len(separator().FindString(before))
		default:
			continue
		}
		c := candidate{start: pathStart(text, pathEnd), pathEnd: pathEnd, number: i}
		separated := pathEnd < i
		if separated && c.hasPath() || strings.HasSuffix(before, "`:") {
			candidates = append(candidates, c)
		}
	}
	return candidates
}

// pathStart returns where the path that ends at an offset begins. Brackets belong
// to it only in pairs, as in "app/(shop)/[id].tsx".
func pathStart(text string, end int) int {
	start := end
	balanced := end // the earliest start that leaves no bracket unpaired
	unpaired := 0
	for start > max(end-maxPath, 0) {
		r, size := utf8.DecodeLastRuneInString(text[:start])
		switch {
		case (r == ')' || r == ']') && start < end:
			unpaired++
		case (r == '(' || r == '[') && unpaired > 0:
			unpaired--
		case r == ':' && isDrive(text, start):
			return start - len("C:")
		case !words.IsAlphanumeric(r) && !strings.ContainsRune(`_./\@~+-$%`, r):
			return balanced
		}
		start -= size
		if unpaired == 0 {
			balanced = start
		}
	}
	return balanced
}

// isDrive reports whether the colon before an offset is that of a drive, as in `C:\src`:
// a slash follows it, and a single letter precedes it.
func isDrive(text string, slash int) bool {
	if text[slash] != '/' && text[slash] != '\\' {
		return false
	}
	isLetter := func(i int) bool { return i >= 0 && unicode.IsLetter(rune(text[i])) }
	return isLetter(slash-2) && !isLetter(slash-3)
}
