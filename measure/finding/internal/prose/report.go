package prose

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
)

// A reportKind is what a report's opening and its last line say about the whole.
type reportKind struct {
	isReview     bool // "I reviewed the change."
	tellsOfWork  bool // "I fixed all three issues."
	foundNothing bool // "No actionable findings."
}

// A report's opening is its first lines that have words. It may call itself a review later than that.
const (
	openingLines = 2
	reviewLines  = 12
)

// reportKindOf reads the start and the end of a report, where an author says what it is.
func reportKindOf(lines []string) reportKind {
	var kind reportKind
	count := 0
	for _, line := range lines {
		w := openingWords(line)
		if w.Empty() {
			continue
		}
		count++
		if count <= openingLines && !isEntryLine(line) {
			kind.foundNothing = kind.foundNothing || givesAllClear(w)
			kind.tellsOfWork = kind.tellsOfWork || tellsOfWork(w)
		}
		kind.isReview = kind.isReview || reviewWords.In(w)
		if count == reviewLines {
			break
		}
	}
	kind.foundNothing = kind.foundNothing || endsWithAllClear(lines)
	return kind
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

// tellsOfWork reports whether a line says that changes were made: "Fixed all three",
// "I added a test" or "The issues have been addressed".
func tellsOfWork(w words.Words) bool {
	if w.Has("review of", "reviewed", "reviewing", "my review") {
		return false // a review may well say that something is done
	}
	if w.Opens("i", "ive") {
		w = w.Rest()
	}
	return workVerbs.Opens(w) || workDone.In(w) && !w.Has("not", "but", "remain", "remains", "remaining")
}
