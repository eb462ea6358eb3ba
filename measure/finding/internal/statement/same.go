package statement

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/measure/finding/internal/severity"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
)

// Same reports whether two statements are of one problem, perhaps in other words.
func Same(a, b Statement) bool {
	return a.Key == b.Key || FingerprintOf(a).resembles(FingerprintOf(b))
}

// SameProblem is Same for two reviewers, who have words of their own: it is enough
// that they point at nearly the same line.
func SameProblem(a, b Statement) bool {
	return Same(a, b) || FingerprintOf(a).isBeside(FingerprintOf(b))
}

// A Fingerprint is the parts of a statement that survive rewording. "The lock is lost at
// tx.go:51" and "High: tx.go:51 loses its lock" have the same place, and the word "lock".
type Fingerprint struct {
	key, identity string
	all           []string // its content words, sorted
	opening       []string // the first of them, sorted
	places        []cite.Place
}

// MaxPlaces bounds the places of a statement that are compared, checked and stored.
const MaxPlaces = 50

// openingWords is about the length of a title.
const openingWords = 12

// FingerprintOf returns the fingerprint of a statement.
func FingerprintOf(s Statement) Fingerprint {
	content := contentWords(cite.Strip(s.Text))
	return Fingerprint{
		key:      s.Key,
		identity: s.Identity,
		all:      sortedSet(content),
		opening:  sortedSet(content[:min(len(content), openingWords)]),
		places:   s.Places[:min(len(s.Places), MaxPlaces)],
	}
}

func sortedSet(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

const stopWords = " the and for with that this are not but its has have was from can when into than then" +
	" must should fix "

// contentWords returns the words that tell one problem from another, without a final "s".
func contentWords(text string) []string {
	var content []string
	for word := range strings.FieldsSeq(string(words.Of(text))) {
		if len(word) > 2 && !severity.IsName(word) && !strings.Contains(stopWords, " "+word+" ") {
			content = append(content, strings.TrimSuffix(word, "s"))
		}
	}
	return content
}

// What two statements of one problem have in common, as shares of the shorter wording.
const (
	sharedAtSamePlace = 0.4
	sharedAnywhere    = 0.8
	fewestWords       = 3 // for a match that no place supports
)

// resembles reports whether two statements are of one problem. If both name places,
// those must meet, and then less of the wording needs to.
func (f Fingerprint) resembles(g Fingerprint) bool {
	if len(f.places) == 0 || len(g.places) == 0 {
		return min(len(f.all), len(g.all)) >= fewestWords && shared(f.opening, g.opening) >= sharedAnywhere
	}
	placesMeet := slices.ContainsFunc(f.places, g.places[0].Overlaps) ||
		slices.ContainsFunc(g.places, f.places[0].Overlaps)
	if placesMeet {
		return max(shared(f.opening, g.all), shared(g.opening, f.all)) >= sharedAtSamePlace
	}
	// Lines move when a file is edited, so nearly the same words about one file will do.
	return f.places[0].InFileOf(g.places[0]) && min(len(f.all), len(g.all)) >= 2*fewestWords &&
		shared(f.all, g.all) >= sharedAnywhere
}

// NearLines allows for models being a line or so off.
const NearLines = 3

// isBeside reports whether the first places of two statements begin within NearLines of each other.
func (f Fingerprint) isBeside(g Fingerprint) bool {
	if len(f.places) == 0 || len(g.places) == 0 {
		return false
	}
	p, q := f.places[0], g.places[0]
	return p.InFileOf(q) && max(p.Line-q.Line, q.Line-p.Line) <= NearLines
}

// shared returns the share of the shorter of two sorted lists that is in both.
func shared(a, b []string) float64 {
	both := 0
	for _, word := range a {
		if _, found := slices.BinarySearch(b, word); found {
			both++
		}
	}
	shorter := min(len(a), len(b))
	return float64(both) / float64(max(shorter, 1))
}

// An Index holds fingerprints in order, to tell whether another repeats one of them.
// The zero Index is empty.
type Index struct {
	fingerprints []Fingerprint
	byKey        map[string]int
}

// Add appends a fingerprint.
func (x *Index) Add(f Fingerprint) {
	if x.byKey == nil {
		x.byKey = map[string]int{}
	}
	x.byKey[f.key] = len(x.fingerprints)
	if f.identity != "" {
		x.byKey[f.identity] = len(x.fingerprints)
	}
	x.fingerprints = append(x.fingerprints, f)
}

// maxRecent is how many of the latest statements a new one is compared with for
// rewording. A word-for-word repeat is found at any distance.
const maxRecent = 200

// Find returns the position of the statement that f repeats, or that it rewords among the first n.
func (x *Index) Find(f Fingerprint, n int) (position int, found bool) {
	for _, key := range []string{f.key, f.identity} {
		if i, repeated := x.byKey[key]; repeated {
			return i, true
		}
	}
	return x.findRecent(n, func(i int) bool { return f.resembles(x.fingerprints[i]) })
}

// FindBeside returns the position of a statement among the first n that is free, and that points where f does.
func (x *Index) FindBeside(f Fingerprint, n int, free func(position int) bool) (position int, found bool) {
	return x.findRecent(n, func(i int) bool { return f.isBeside(x.fingerprints[i]) && free(i) })
}

func (x *Index) findRecent(n int, fits func(position int) bool) (position int, found bool) {
	for i := n - 1; i >= max(n-maxRecent, 0); i-- {
		if fits(i) {
			return i, true
		}
	}
	return 0, false
}
