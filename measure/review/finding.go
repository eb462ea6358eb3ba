// Package review finds the findings in agents' reports, checks their
// citations, and decides whether a verdict passes the merge gate. It only
// collects and checks: accepting a finding is left to a person.
package review

import (
	"html"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// A Finding is one problem that a report raises.
type Finding struct {
	// Key is a digest of the wording, and so the same at every import.
	Key       string     `json:"key"`
	Text      string     `json:"text"`
	Severity  string     `json:"severity"` // in the report's own word, or empty
	Line      int        `json:"line"`     // where it starts in its report
	Citations []Citation `json:"citations"`
	// Mentions are where it was raised: first by its author, then once per later turn.
	Mentions []Mention `json:"mentions,omitempty"`

	quotes []string // code that it quotes
}

// A Mention is a window's report in a turn.
type Mention struct {
	Window string `json:"window"`
	Turn   int    `json:"turn"`
}

// maxText is the length of a finding's text in runes: its title and the gist.
const maxText = 500

// NewFinding returns the finding that a piece of Markdown states.
func NewFinding(source string) Finding {
	source = html.UnescapeString(source)
	f := Finding{Text: plainText(source), Citations: findCitations(source), quotes: findQuotes(source)}
	if text := []rune(f.Text); len(text) > maxText {
		f.Text = string(text[:maxText-1]) + "…"
	}
	f.Severity, _ = leadingSeverity(f.Text)
	f.Key = transcript.Digest(string(wordsOf(f.Text)))
	return f
}

// Extract returns the findings in a report, each once: structured findings and
// verdicts first, then "id | BLOCKED | evidence" lines, then prose.
func Extract(report string) []Finding { return read(report).findings }

// A reading is all that is taken from one report.
type reading struct {
	findings []Finding
	criteria []Criterion
	verdict  bool // it holds a verdict, perhaps without criteria
	// structured says that findings or a verdict came as JSON, and damaged that
	// some JSON with criteria in it could not be read.
	structured, damaged bool
}

func read(report string) reading {
	r := readJSON(report)
	if !r.structured {
		r.readCriterionLines(report)
	}
	if !r.structured && !r.verdict {
		r.findings = readProse(report)
	}
	return r
}

// Same reports whether two findings are one finding, perhaps reworded.
func Same(a, b Finding) bool { return a.Key == b.Key || same(gistOf(a), gistOf(b)) }

// A gist is what is compared to tell whether a finding is restated.
type gist struct {
	all, opening []string // sorted content words
	citations    []Citation
}

// openingWords is about the length of a title.
const openingWords = 12

func gistOf(f Finding) gist {
	words := contentWords(citationPattern.ReplaceAllString(f.Text, " "))
	sorted := func(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }
	return gist{sorted(words), sorted(words[:min(len(words), openingWords)]), f.Citations}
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
