package prose

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
	"github.com/ctxstat/ctxstat/measure/internal/lazy"
)

// A reportKind is what a report's opening and its last line say about the whole.
type reportKind struct {
	isReview       bool // "I reviewed the change."
	countsProblems bool // "I found two real problems."
	tellsOfWork    bool // "I fixed all three issues."
	foundNothing   bool // "No actionable findings."
}

// mayFindFault reports whether the report is a review that has not given the all-clear.
func (k reportKind) mayFindFault() bool { return k.isReview && !k.foundNothing }

// A report's opening is its first lines that have words. It may call itself a review later than that.
const (
	openingLines = 2
	reviewLines  = 12
)

func reportKindOf(lines []string) reportKind {
	var kind reportKind
	underProblems := false // "No issues" below such a title is about that section alone
	count := 0
	for _, line := range lines {
		w := openingWords(line)
		if w.Empty() {
			continue
		}
		count++
		if count <= openingLines {
			if countsProblems(w) {
				kind.countsProblems = true
				kind.isReview = true
			}
			if !isEntryLine(line) {
				kind.foundNothing = kind.foundNothing || !underProblems && givesAllClear(w)
				kind.tellsOfWork = kind.tellsOfWork || tellsOfWork(line, w)
			}
			underProblems = count < openingLines && sectionKindOf(line) == problemSection
		}
		kind.isReview = kind.isReview || reviewWords.In(w)
		if count == reviewLines {
			break
		}
	}
	kind.foundNothing = kind.foundNothing || endsWithAllClear(lines)
	return kind
}

// problemCount is a review's count of what it found: "two real problems".
var problemCount = lazy.Regexp(` (?:[1-9]\d?|two|three|four|five|six|seven|eight|nine|several|few) ` +
	`(?:\pL+ ){0,2}` +
	`(?:issues|problems|bugs|concerns|nits|suggestions|(?:small|minor) (?:notes|things|points|comments)) `)

func countsProblems(w words.Words) bool {
	mayCount := pluralProblems.In(w) || w.Has("small", "minor") // cheaper than the pattern
	return mayCount && problemCount().MatchString(string(w))
}

// isEntryLine reports whether a line is a list item or a table's row, and so speaks only of itself.
func isEntryLine(line string) bool {
	return strings.HasPrefix(line, "|") || !strings.HasPrefix(line, "#") && markup.Marker(line) != ""
}

// givesAllClear reports whether a line is like "No issues", and not like "No issues elsewhere".
func givesAllClear(w words.Words) bool {
	return allClear.In(w) &&
		!w.Has("other", "otherwise", "else", "elsewhere", "beyond", "but", "apart", "rest", "except")
}

// endsWithAllClear reports whether the last line with words stands alone and gives the all-clear.
func endsWithAllClear(lines []string) bool {
	for i, line := range slices.Backward(lines) {
		w := openingWords(line)
		if w.Empty() {
			continue
		}
		standsAlone := i == 0 || strings.TrimSpace(lines[i-1]) == ""
		return standsAlone && !isEntryLine(line) && givesAllClear(w)
	}
	return false
}

// tellsOfWork reports whether a line, whose words are w, says that changes were made.
func tellsOfWork(line string, w words.Words) bool {
	if w.Has("review of", "reviewed", "my review", "the review of") {
		return false
	}
	text := markup.WithoutCode(markup.Clip(line, maxTitle))
	for sentence := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '.' || r == '!' }) {
		s := words.Of(sentence)
		// "I have now fixed it" is "Fixed it".
		for _, filler := range []string{"i", "ive", "have", "now", "successfully"} {
			if s.Opens(filler) {
				s = s.Rest()
			}
		}
		// "Done reviewing" is no work on the code, but "Addressed the review" is.
		if workVerbs.Opens(s) && !s.Has("review", "reviewing") || s.Opens("fixed", "addressed", "applied") {
			return true
		}
	}
	return workDone.In(w) && !w.Has("not", "but", "remain", "remains", "remaining")
}
