package words

import (
	"math"
	"strings"
)

// A Lexicon is a set of phrases. It is a hash table on their first two bytes,
// so that trying a long list at every word of a report stays cheap.
type Lexicon [][]string

func bucketOf(first, second byte) byte { return first*29 + second }

// NewLexicon reads phrases between commas. They are spelled as in [Words], and one
// that ends in "*" matches any ending: "leak*" matches "leaks" and "leaked".
func NewLexicon(list string) Lexicon {
	l := make(Lexicon, math.MaxUint8+1)
	for phrase := range strings.SplitSeq(list, ",") {
		phrase, anyEnding := strings.CutSuffix(strings.TrimSpace(phrase), "*")
		if !anyEnding {
			phrase += " "
		}
		bucket := bucketOf(phrase[0], phrase[1])
		l[bucket] = append(l[bucket], phrase)
	}
	return l
}

// opening returns the phrase of l that w begins with, or "".
func (l Lexicon) opening(w Words) string {
	if len(w) > 2 {
		for _, phrase := range l[bucketOf(w[1], w[2])] {
			if strings.HasPrefix(string(w[1:]), phrase) {
				return phrase
			}
		}
	}
	return ""
}

// Opens reports whether w begins with a phrase of l.
func (l Lexicon) Opens(w Words) bool { return l.opening(w) != "" }

// In reports whether a phrase of l stands anywhere in w.
func (l Lexicon) In(w Words) bool { return l.FirstIn(w) != "" }

// FirstIn returns the first phrase of l that stands in w, or "".
func (l Lexicon) FirstIn(w Words) string {
	for i := range len(w) {
		if w[i] != ' ' {
			continue
		}
		if phrase := l.opening(w[i:]); phrase != "" {
			return strings.TrimSpace(phrase)
		}
	}
	return ""
}

// AssertedIn is like In, but passes over a phrase that one of the two words
// before it denies, as in "no real leak".
func (l Lexicon) AssertedIn(w Words) bool {
	var twoBack, oneBack int // where those words begin
	for i := range len(w) {
		if w[i] != ' ' {
			continue
		}
		if l.Opens(w[i:]) && !w[twoBack:i+1].Has("no", "without") {
			return true
		}
		twoBack = oneBack
		oneBack = i
	}
	return false
}

// Set returns the words of a list, which white space separates, as they are spelled.
func Set(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}
