package experiment

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/internal/lazy"
)

var wordBreak = lazy.Regexp(`[\s_\p{Pd}]+`)

// closingMarks may end a name without being part of it.
const closingMarks = ".,:;"

// Fold returns what the spellings of one name have in common: "Rate-limiter."
// and "rate_limiter" are both "rate limiter".
func Fold(name string) string {
	words := wordBreak().ReplaceAllString(strings.ToLower(name), " ")
	return strings.TrimRight(strings.TrimSpace(words), closingMarks)
}

// A nameList lists names in the order and the spelling in which they first came.
type nameList struct {
	names     []string
	spellings map[string]string // by folded name
}

// add adds a name if it is new, and returns its first spelling.
func (l *nameList) add(name string) string {
	key := Fold(name)
	if spelling, known := l.spellings[key]; known {
		return spelling
	}
	if l.spellings == nil {
		l.spellings = map[string]string{}
	}
	spelling := cmp.Or(strings.TrimRight(name, closingMarks), name)
	l.spellings[key] = spelling
	l.names = append(l.names, spelling)
	return spelling
}

// find returns the list's spelling of a name.
func (l *nameList) find(name string) (string, bool) {
	i := slices.IndexFunc(l.names, func(listed string) bool { return Fold(listed) == Fold(name) })
	if i < 0 {
		return "", false
	}
	return l.names[i], true
}
