// Package severity finds the word with which a report rates a finding, such as
// "high", "nit" or "P1". It returns that word in lower case, and maps it to no scale.
package severity

import (
	"maps"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
	"github.com/ctxstat/ctxstat/measure/internal/lazy"
)

// unambiguous has every severity, and says whether it is one wherever it stands.
// The others are everyday words too, as in "High load loses the lock".
var unambiguous = map[string]bool{
	"must fix": true, "should fix": true, "could fix": true, "nit": true, "nitpick": true,
	"p0": true, "p1": true, "p2": true, "p3": true, "p4": true,

	"blocker": false, "blocking": false, "critical": false, "high": false, "major": false, "important": false,
	"medium": false, "moderate": false, "low": false, "minor": false, "trivial": false, "suggestion": false,
	"warning": false, "bug": false, "info": false, "informational": false, "nice to have": false,
}

var names = words.NewLexicon(strings.Join(slices.Collect(maps.Keys(unambiguous)), ","))

// IsName reports whether a lower-case word is a severity.
func IsName(word string) bool {
	_, known := unambiguous[word]
	return known
}

// In returns the first severity anywhere in a short text, or "".
func In(w words.Words) string { return names.FirstIn(w) }

// maxOffset is how far from the end of a title its severity can stand, in bytes.
const maxOffset = markup.MaxTag / 2

var (
	// leadingTag finds a short tag at the start: "[P1]", "High:", "must fix,", "(minor)", "Medium / style —".
	leadingTag = lazy.Regexp(`(?i)^[^\pL\d\[(]*(?:\d+[.)] *)?(?:severity: *)?` +
		`([\[(]?)` + // its opening bracket
		`([a-z]+\d?(?:[ _-](?:fix|to[ -]have))?)(?:[ -](?:severity|priority))?` + // its name
		`([\])]| *[:,/(|]| +[-–—]| |$)`) // what ends it
	// trailingTag finds one at the end of a title: "(high)", "— low".
	trailingTag = lazy.Regexp(`(?i)(?:[(\[]|[-–—] )(?:severity: *)?` +
		`([a-z]+\d?(?: fix)?)(?: (?:severity|priority))?[)\]]?\.?$`)
)

// Leading returns the severity that a text opens with, or "". It is certain if it
// can be nothing else, as "nit" and "[High]" cannot, and "Important:" can.
func Leading(text string) (name string, certain bool) {
	m := leadingTag().FindStringSubmatch(markup.Clip(text, markup.MaxTag))
	if m == nil {
		return "", false
	}
	bracket, spelling, ending := m[1], m[2], m[3]
	name = strings.TrimSpace(string(words.Of(spelling)))
	// An everyday word must be set apart, by punctuation or by capitals.
	setApart := strings.TrimSpace(ending) != "" || spelling == strings.ToUpper(spelling)
	if !IsName(name) || !unambiguous[name] && !setApart {
		return "", false
	}
	return name, unambiguous[name] || bracket == "["
}

// Opens reports whether a text opens with a severity.
func Opens(text string) bool {
	name, _ := Leading(text)
	return name != ""
}

// OfTitle is Leading for a title, whose severity may also follow the place
// that it opens with, or stand last.
func OfTitle(title string) (name string, certain bool) {
	if name, certain := Leading(title); name != "" {
		return name, certain
	}
	if name, certain := Leading(cite.AfterLeading(title)); name != "" {
		return name, certain
	}
	end := title[max(len(title)-maxOffset, 0):]
	if m := trailingTag().FindStringSubmatch(end); m != nil {
		return In(words.Of(m[1])), false
	}
	return "", false
}
