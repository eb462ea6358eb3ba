package review

import (
	"slices"
	"strings"
)

// Same reports whether two findings are one finding, perhaps reworded.
func Same(a, b Finding) bool { return a.Key == b.Key || same(gistOf(a), gistOf(b)) }

// maxRecent is how many of the latest findings a new one is held against for
// rewording. A word-for-word repeat is found at any distance.
const maxRecent = 200

// An index holds findings, to tell whether another repeats one of them.
type index struct {
	gists []gist
	byKey map[string]int
	ids   map[string]bool // the report's own names for them
}

func newIndex(findings []Finding) *index {
	x := &index{byKey: map[string]int{}, ids: map[string]bool{}}
	for _, f := range findings {
		x.add(f, gistOf(f))
	}
	return x
}

func (x *index) add(f Finding, g gist) {
	x.byKey[f.Key], x.gists = len(x.gists), append(x.gists, g)
	if id := idOf(f); id != "" {
		x.ids[id] = true
	}
}

// find returns the position of the finding that f repeats, or rewords among the first n.
func (x *index) find(f Finding, g gist, n int) (int, bool) {
	i, known := x.byKey[f.Key]
	for earlier := n - 1; !known && earlier >= max(n-maxRecent, 0); earlier-- {
		i, known = earlier, same(g, x.gists[earlier])
	}
	return i, known
}

// A gist is what is compared to tell whether a finding is restated.
type gist struct {
	all, opening []string // sorted content words
	citations    []Citation
}

// openingWords is about the length of a title.
const openingWords = 12

func gistOf(f Finding) gist {
	words := contentWords(withoutPlaces(f.Text))
	sorted := func(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }
	return gist{sorted(words), sorted(words[:min(len(words), openingWords)]), f.Citations[:min(len(f.Citations), maxCitations)]}
}

// The shares of the shorter wording that two findings must have in common.
const (
	sharedAtSamePlace = 0.4
	sharedAnywhere    = 0.8
	fewestWords       = 3 // for a match that no citation supports
)

func same(a, b gist) bool {
	if len(a.citations) > 0 && len(b.citations) > 0 {
		meet := slices.ContainsFunc(a.citations, b.citations[0].overlaps) || slices.ContainsFunc(b.citations, a.citations[0].overlaps)
		return meet && max(shared(a.opening, b.all), shared(b.opening, a.all)) >= sharedAtSamePlace
	}
	return min(len(a.all), len(b.all)) >= fewestWords && shared(a.opening, b.opening) >= sharedAnywhere
}

// shared returns the share of the shorter of two sorted lists that is in both.
func shared(a, b []string) float64 {
	both := 0
	for _, word := range a {
		if _, found := slices.BinarySearch(b, word); found {
			both++
		}
	}
	return float64(both) / float64(max(min(len(a), len(b)), 1))
}

func contentWords(text string) []string {
	var words []string
	for _, word := range strings.Fields(string(wordsOf(text))) {
		if _, severity := severities[word]; len(word) > 2 && !severity && !strings.Contains(stopWords, " "+word+" ") {
			words = append(words, strings.TrimSuffix(word, "s"))
		}
	}
	return words
}

const stopWords = " the and for with that this are not but its has have was from can when into than then must should fix "
