package prose

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/severity"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
	"github.com/ctxstat/ctxstat/measure/internal/lazy"
)

// A sectionKind is what a section's title says about the entries in it.
// It is the best cue to a finding.
type sectionKind int

const (
	unknownSection   sectionKind = iota // "Parser": it says nothing
	problemSection                      // "Issues": they are findings unless they say otherwise
	ambiguousSection                    // "Findings": problems in a review, facts in an exploration
	summarySection                      // "Next steps": they repeat findings, if the report has any elsewhere
	harmlessSection                     // "Strengths": praise, passed checks, descriptions and finished work
)

func (k sectionKind) announcesFindings() bool { return k == problemSection || k == ambiguousSection }

// longTitle is the number of words beyond which a title is a sentence.
const longTitle = 8

// sectionKindOf classifies a title. Many titles fit several cases, and the first decides.
func sectionKindOf(title string) sectionKind {
	name := nameOf(title)
	namesFindings := problemTitles.In(name) || ambiguousTitles.In(name)
	switch {
	case nothingFound.Opens(name):
		return harmlessSection
	case stillOpenTitles.In(name) && (namesFindings || isCategory(name)):
		return problemSection
	case harmlessTitles.In(name), describingTitles.Opens(name) && !namesFindings, titlePraises(name):
		return harmlessSection
	case summaryTitles.Opens(name) && !namesFindings:
		return summarySection
	case name.Count() > longTitle && !pluralProblems.In(name) && !name.Has("findings"):
		return unknownSection // a sentence that only happens to have one of the words
	case problemTitles.In(name), severity.In(name) != "" && isCategory(name): // "Issues", "Critical"
		return problemSection
	case ambiguousTitles.In(name):
		return ambiguousSection
	case summaryTitles.In(name) && !name.Last().Has("assessment"): // "Design assessment" is a topic
		return summarySection
	}
	return unknownSection
}

// titlePraises reports whether a title is like "Edge cases covered". Its last word is
// its subject, so "Verified findings" is no praise.
func titlePraises(name words.Words) bool {
	if !praiseTitles.In(name) || name.Has("not", "missing") {
		return false
	}
	subject := name.Last()
	return !problemTitles.In(subject) && !subject.Has("findings")
}

// nameOf returns the words of a title, without its number, code and asides.
func nameOf(title string) words.Words {
	title = titleOf(title)
	if label, rest, _ := cutNumber(title); label == "" {
		title = rest
	}
	title = markup.WithoutAsides(markup.WithoutCode(title))
	if strings.HasSuffix(title, ":") {
		title = lastSentence(title) // only that leads in to the list
	}
	return words.Of(title)
}

// isCategory reports whether a title only names a class of things, as "Minor
// issues" does and "Missing test for expired tokens" does not.
func isCategory(name words.Words) bool {
	vocabulary := []words.Lexicon{
		categoryWords, problemTitles, singularProblems, ambiguousTitles,
		summaryTitles, praiseTitles, harmlessTitles, stillOpenTitles,
	}
	for rest := name; !rest.Empty(); rest = rest.Rest() {
		word := rest.First()
		isKnown := slices.ContainsFunc(vocabulary, func(l words.Lexicon) bool { return l.Opens(rest) })
		isNumber := strings.Trim(word, "0123456789") == ""
		if !isKnown && !isNumber && !severity.IsName(word) {
			return false
		}
	}
	return true
}

// titleNumber finds what numbers a title.
var titleNumber = lazy.Regexp(`^[^\pL\d\[]*(?:` +
	`[A-Z][.)] ` + // "B."
	`|\d+(?:\.\d+)+\.? ` + // "1.2"
	`|(?:(\pL[\pL ]{0,24}?)[ -]?#?)?\d+[a-z]?(?:[.):](?:\s|$)|\s+[-–—(]|$)` + // "1.", "Issue 2:", "HIGH-01", "H1:"
	`)`)

// cutNumber splits "Issue 2: Title" into its label, "Issue", and the rest. A
// bare number or letter has no label.
func cutNumber(title string) (label, rest string, numbered bool) {
	m := titleNumber().FindStringSubmatch(markup.Clip(title, maxTag))
	if m == nil {
		return "", title, false
	}
	return m[1], title[len(m[0]):], true
}

// opensEntry reports whether a title is that of one entry in a series, such as
// "2. The lock is lost" or "High: the lock is lost".
func opensEntry(title string) bool {
	title = titleOf(title)
	if severity.Opens(title) && !isCategory(nameOf(title)) {
		return true
	}
	label, _, numbered := cutNumber(title)
	return numbered && (label == "" || labelsFinding(label) || words.Of(label).Has("finding"))
}

// labelsFinding reports whether the label before a number says that a finding follows, as in
// "Issue 2" and "SEC-1". "Step 2" and "AC1" do not, and a map of the code has its "Finding 1" too.
func labelsFinding(label string) bool {
	const longestCode = 4 // bytes
	w := words.Of(label)
	isCode := label != "" && len(label) <= longestCode && label == strings.ToUpper(label)
	return singularProblems.In(w) || isCode && !w.Has("pr", "ac", "req", "fr", "rfc")
}
