package prose

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
)

const (
	maxTitle = markup.MaxTitle
	maxTag   = markup.MaxTag
)

// titleOf returns the start of some Markdown as plain text.
func titleOf(source string) string { return markup.PlainTitle(markup.Clip(source, maxTitle)) }

// ownText returns Markdown as plain text without code, which says nothing of a finding.
func ownText(source string) string { return markup.WithoutCode(markup.PlainText(source)) }

// ownWords returns the words of a text outside its inline code.
func ownWords(text string) words.Words { return words.Of(markup.WithoutCode(text)) }

// openingWords is ownWords for the start of a text.
func openingWords(text string) words.Words { return ownWords(markup.Clip(text, maxTitle)) }

// clauseBreaks part a title or a place from what is said of it.
var clauseBreaks = []string{": ", ". ", "; ", " - ", " -- ", " – ", "—"}

// allClauses, as the n of clauses, sets no limit.
const allClauses = -1

// clauses returns the first n clauses of one line of text. There is at least one.
func clauses(text string, n int) []string {
	isLetter := func(i int) bool { return i < len(text) && 'A' <= text[i] && text[i] <= 'z' }
	var found []string
	start := 0
	for i := 0; i < len(text) && len(found) != n; i++ {
		if isLetter(i) || text[i] == ' ' && isLetter(i+1) {
			continue // most of a text, and the start of no break
		}
		for _, mark := range clauseBreaks {
			if i >= start && strings.HasPrefix(text[i:], mark) {
				found = append(found, text[start:i])
				start = i + len(mark)
			}
		}
	}
	if len(found) != n {
		found = append(found, text[start:])
	}
	return found
}

func firstClause(text string) string { return clauses(text, 1)[0] }

func lastClause(text string) string {
	all := clauses(text, allClauses)
	return all[len(all)-1]
}

// opensClause reports whether one of the first n clauses of a text begins with a phrase of l.
func opensClause(l words.Lexicon, text string, n int) bool {
	return slices.ContainsFunc(clauses(text, n), func(clause string) bool { return l.Opens(words.Of(clause)) })
}

func lastSentence(text string) string {
	stop := strings.LastIndex(strings.TrimRight(text, ". "), ". ")
	return text[stop+1:]
}
