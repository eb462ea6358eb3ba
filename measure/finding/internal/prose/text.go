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
var clauseBreaks = strings.NewReplacer(": ", "\n", ". ", "\n", "; ", "\n", " -- ", "\n", " - ", "\n", " – ", "\n", "—", "\n")

// clauses splits one line of text: "The retry: fine" gives "The retry" and "fine". There is at least one.
func clauses(text string) []string { return strings.Split(clauseBreaks.Replace(text), "\n") }

func firstClause(text string) string { return clauses(text)[0] }

// opensAny reports whether one of some clauses begins with a phrase of l.
func opensAny(l words.Lexicon, clauses []string) bool {
	return slices.ContainsFunc(clauses, func(clause string) bool { return l.Opens(words.Of(clause)) })
}

func lastSentence(text string) string {
	stop := strings.LastIndex(strings.TrimRight(text, ". "), ". ")
	return text[stop+1:]
}
