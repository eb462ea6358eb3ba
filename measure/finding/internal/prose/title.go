package prose

import (
	"slices"
	"strings"
	"unicode"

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

// toBeDone is the demand in "issues that must be fixed", which is not work done.
var toBeDone = lazy.Regexp(` be (?:fixed|addressed|resolved) `)

// sectionKindOf classifies a title. Many titles fit several cases, and the first decides.
func sectionKindOf(title string) sectionKind {
	if strings.HasSuffix(strings.TrimRight(title, "* "), "?") {
		return unknownSection
	}
	name := nameOf(title)
	if name.Has("be") {
		name = words.Words(toBeDone().ReplaceAllString(string(name), " "))
	}
	namesFindings := problemTitles.In(name) || ambiguousTitles.In(name)
	switch {
	case nothingFound.Opens(name):
		return harmlessSection
	case stillOpenTitles.In(name) && (namesFindings || isCategory(name)):
		return problemSection
	case harmlessTitles.In(name), titleDescribes(name), titlePraises(name):
		return harmlessSection
	case summaryTitles.Opens(name) && !namesFindings, name.Opens("verdict"):
		return summarySection
	case name.Count() > longTitle && !pluralProblems.In(name) && !name.Has("findings"):
		return unknownSection
	case titleNamesProblems(title, name):
		return problemSection
	case ambiguousTitles.In(name), singularProblems.In(name.Last()) && isCategory(name):
		return ambiguousSection
	case summaryTitles.In(name) && !name.Last().Has("assessment"):
		return summarySection
	}
	return unknownSection
}

// titleDescribes reports whether a title is like "How it works".
func titleDescribes(name words.Words) bool {
	return describingTitles.Opens(name) && !problemTitles.In(name) && !isSentence(name)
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

// titleNamesProblems reports whether a title is like "Issues", "Critical" or "Observations (minor)".
func titleNamesProblems(title string, name words.Words) bool {
	if problemTitles.In(name) || countsProblems(name) {
		return true
	}
	isSeverity := severity.In(name) != "" && isCategory(name)
	if isSeverity && !name.Opens("important details", "important notes", "important things") {
		return true
	}
	withAsides := words.Of(markup.Clip(title, maxTitle))
	return withAsides.Has("action needed", "action required") ||
		ambiguousTitles.In(name) && severity.In(withAsides) != ""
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

// isSentence reports whether a title is one, as "Context is dropped" is and "Context" is not.
func isSentence(name words.Words) bool {
	if name.Opens("i", "we", "this", "it") {
		return true
	}
	return !name.Opens("what", "how") && name.Has("is", "are", "not", "never", "can")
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
	start := markup.Clip(title, maxTag)
	if !mayBeNumbered(start) {
		return "", title, false
	}
	m := titleNumber().FindStringSubmatch(start)
	if m == nil {
		return "", title, false
	}
	return m[1], title[len(m[0]):], true
}

// mayBeNumbered saves most titles the cost of titleNumber: few open with a
// single letter, or have a digit straight after their first words.
func mayBeNumbered(title string) bool {
	text := strings.TrimLeftFunc(title, func(r rune) bool { return !unicode.IsLetter(r) && (r < '0' || r > '9') })
	afterWords := strings.TrimLeftFunc(text, func(r rune) bool {
		return unicode.IsLetter(r) || r == ' ' || r == '-' || r == '#'
	})
	if afterWords == "" {
		return false
	}
	singleLetter := len(text)-len(afterWords) == 1
	return singleLetter || unicode.IsDigit(rune(afterWords[0]))
}

// labelsFinding reports whether the label before a number says that a finding
// follows, as in "Issue 2", "Critical #1" and "SEC-1".
func labelsFinding(label string) bool {
	const longestCode = 4 // bytes
	w := words.Of(label)
	if w.Count() <= 2 && (singularProblems.In(w) || w.Has("finding") || severity.In(w) != "") {
		return true
	}
	isCode := label != "" && len(label) <= longestCode && label == strings.ToUpper(label)
	return isCode && !w.Has("pr", "ac", "req", "fr", "rfc")
}

// opensEntry reports whether a title is that of one entry in a series, such as
// "2. The lock is lost" or "High: the lock is lost".
func opensEntry(title string) bool {
	title = titleOf(title)
	if severity.Opens(title) && !isCategory(nameOf(title)) {
		return true
	}
	label, _, numbered := cutNumber(title)
	return numbered && (label == "" || labelsFinding(label))
}
