// Package statement holds what a report says of one problem, before anything is
// checked, and tells whether two reports say the same.
package statement

import (
	"html"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/severity"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Statement is a finding as its report words it.
type Statement struct {
	// Key is a hash of the words of Text. It is stored, so it must not change.
	Key      string
	Text     string // on one line, without Markdown
	Severity string // in the report's own word, or empty
	Line     int    // where it starts in its report, from 1
	Places   []cite.Place
	Quotes   []string // code that it quotes, which should be at those places
	Whole    string   // Text before it was shortened

	// ID is what the contract calls it, such as "F1".
	ID string
	// Identity is the same each time that a structured list repeats it, though its
	// line may have moved. Outcome is what such a list says became of it.
	Identity, Outcome string
}

// MaxText is the length of the longest Text, in runes: room for a title and a few sentences.
const MaxText = 500

// New returns the statement in a piece of Markdown. The caller sets its Line.
func New(source string) Statement {
	source = html.UnescapeString(markup.Tidy(source))
	whole := markup.PlainText(source)
	text := shorten(whole)
	leading, _ := severity.Leading(text)
	return Statement{
		Key:      transcript.Digest(string(words.Of(text))),
		Text:     text,
		Whole:    whole,
		Severity: leading,
		Places:   cite.InMarkdown(source),
		Quotes:   quotesIn(source),
	}
}

func shorten(text string) string {
	runes := []rune(markup.Clip(text, utf8.UTFMax*(MaxText+1)))
	if len(runes) <= MaxText {
		return text
	}
	return string(runes[:MaxText-1]) + "…"
}

// Distinct drops the statements that repeat an earlier one word for word.
func Distinct(statements []Statement) []Statement {
	seen := map[string]bool{}
	return slices.DeleteFunc(statements, func(s Statement) bool {
		repeated := seen[s.Key]
		seen[s.Key] = true
		return repeated
	})
}

// The bounds on the quotations of one statement: their number, and the runes of each.
const (
	maxQuotes      = 50
	maxQuoteLength = 200
)

// quotesIn returns what stands between backticks or double quotes within a line.
func quotesIn(source string) []string {
	var quotes []string
	for len(quotes) < maxQuotes {
		start := strings.IndexAny(source, "`\"")
		if start < 0 {
			break
		}
		mark := source[start : start+1]
		source = source[start+1:]
		quote, rest, closed := strings.Cut(source, mark)
		if closed && isQuotation(quote, mark) {
			// `close()` names a function, which the code calls with its arguments.
			quotes = append(quotes, markup.Squeeze(strings.TrimSuffix(quote, "()")))
			source = rest
		}
	}
	return slices.DeleteFunc(quotes, func(quote string) bool { return len(quote) < 2 })
}

// isQuotation reports whether the text between two marks can single out a line of code.
func isQuotation(text, mark string) bool {
	shortest := 2
	if mark == `"` {
		shortest = 3
	}
	length := utf8.RuneCountInString(text)
	return shortest <= length && length <= maxQuoteLength && !strings.Contains(text, "\n")
}
