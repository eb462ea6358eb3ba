package review

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// severities are the words that grade a finding, and whether each does so even
// without brackets or a colon.
var severities = map[string]bool{
	"must fix": true, "should fix": true, "nit": true, "nitpick": true, "p0": true, "p1": true, "p2": true, "p3": true, "p4": true,
	"blocker": false, "blocking": false, "critical": false, "high": false, "major": false, "important": false, "medium": false,
	"moderate": false, "low": false, "minor": false, "trivial": false, "suggestion": false, "warning": false, "bug": false,
	"info": false, "informational": false, "nice to have": false, "could fix": true,
}

var severityNames = lexiconOf(strings.Join(slices.Collect(maps.Keys(severities)), ","))

// maxTag bounds the bytes in which a grade or a number is looked for.
const maxTag = 80

var (
	// leadingTag finds a short tag at the start: "[P1]", "High:", "must fix,", "(minor)", "Medium / style —".
	leadingTag = regexp.MustCompile(`(?i)^[^\pL\d\[(]*(?:\d+[.)] *)?(?:severity: *)?([\[(]?)([a-z]+\d?(?:[ _-](?:fix|to[ -]have))?)` +
		`(?:[ -](?:severity|priority))?([\])]| *[:,/(|]| +[-–—]| |$)`)
	// trailingTag finds one at the end of a title: "(high)", "— low".
	trailingTag = regexp.MustCompile(`(?i)(?:[(\[]|[-–—] )(?:severity: *)?([a-z]+\d?(?: fix)?)(?: (?:severity|priority))?[)\]]?\.?$`)
	// ordinal finds what numbers a title: "1.", "1.2", "B.", "Issue 2:", "Critical #1", "HIGH-01", "H1:".
	ordinal = regexp.MustCompile(`^[^\pL\d\[]*(?:[A-Z][.)] |\d+(?:\.\d+)+\.? |(?:(\pL[\pL ]{0,24}?)[ -]?#?)?\d+[a-z]?(?:[.):](?:\s|$)|\s+[-–—(]|$))`)
)

// leadingSeverity returns the grade that a text opens with, and whether the
// word is a grade and nothing else, as "nit" is and "important" is not.
func leadingSeverity(text string) (severity string, certain bool) {
	if severityIn(wordsOf(clip(text, maxTag/2))) == "" {
		return "", false
	}
	m := leadingTag.FindStringSubmatch(clip(text, maxTag))
	if m == nil {
		return "", false
	}
	severity = strings.TrimSpace(string(wordsOf(m[2])))
	always, known := severities[severity]
	if !known || !always && strings.TrimSpace(m[3]) == "" && m[2] != strings.ToUpper(m[2]) {
		return "", false
	}
	return severity, always || m[1] == "["
}

// gradeOf is leadingSeverity for a title, whose grade may also follow the place
// that it opens with, or stand last.
func gradeOf(title string) (severity string, certain bool) {
	if severity, certain = leadingSeverity(title); severity != "" {
		return severity, certain
	}
	if severity, certain = leadingSeverity(afterCitation(title)); severity != "" {
		return severity, certain
	}
	if end := title[max(len(title)-maxTag/2, 0):]; severityIn(wordsOf(end)) != "" {
		if m := trailingTag.FindStringSubmatch(end); m != nil {
			return severityIn(wordsOf(m[1])), false
		}
	}
	return "", false
}

// severityIn returns the first grade anywhere in a short text, or "".
func severityIn(w words) string {
	for i := range len(w) {
		if w[i] == ' ' {
			if phrase := severityNames.opening(w[i:]); phrase != "" {
				return strings.TrimSpace(phrase)
			}
		}
	}
	return ""
}

// cutOrdinal splits "Issue 2: Title" into its label, "Issue", and the rest. A
// bare number or letter has no label.
func cutOrdinal(title string) (label, rest string, numbered bool) {
	// Few titles have a digit or a stop straight after their first words, and the pattern is slow.
	first := strings.TrimLeftFunc(clip(title, maxTag), func(r rune) bool { return !unicode.IsLetter(r) && (r < '0' || r > '9') })
	next := strings.TrimLeftFunc(first, func(r rune) bool { return unicode.IsLetter(r) || r == ' ' || r == '-' || r == '#' })
	if next == "" || len(first)-len(next) != 1 && !unicode.IsDigit(rune(next[0])) {
		return "", title, false
	}
	m := ordinal.FindStringSubmatch(clip(title, maxTag))
	if m == nil {
		return "", title, false
	}
	return m[1], title[len(m[0]):], true
}

// namesFinding reports whether the label before a number says that a finding follows.
func namesFinding(label string) bool {
	const longestCode = 4 // as in "SEC-1"
	w := wordsOf(label)
	return w.count() <= 2 && (problemNames.in(w) || w.has("finding") || severityIn(w) != "") ||
		label != "" && len(label) <= longestCode && label == strings.ToUpper(label) && !w.has("pr", "ac", "req", "fr", "rfc")
}
