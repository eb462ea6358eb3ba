package finding

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
)

// An excerpt is the lines of a file around a citation, as far as some source shows them.
type excerpt struct {
	lines  map[int]string // by number
	length int            // of the whole file in lines, or unknownLength
}

const unknownLength = -1

// The lines of a range, and the bytes of a line, that are searched for a quotation.
const (
	maxRange = 200
	maxLine  = 2000
)

// around returns the first and last line of the excerpt for a citation.
func (c Citation) around() (first, last int) {
	first = max(c.Line-nearLines, 1)
	last = min(c.last(), c.Line+maxRange) + nearLines
	return first, last
}

// check returns a citation with the state that the excerpt proves, if it proves any.
// quotes are the code that the citation's finding quotes.
func (e excerpt) check(c Citation, quotes []string) Citation {
	complete := e.length != unknownLength
	outside := c.Line < 1 || c.Line > e.length || c.End > e.length+nearLines
	if complete && outside {
		return c.refuted(e.length)
	}
	if _, shown := e.lines[c.Line]; shown || complete {
		c.State = Exists
	}
	if len(quotes) == 0 {
		return c
	}
	for number, line := range e.lines {
		if !hasQuote(line, quotes) {
			continue
		}
		if c.Line <= number && number <= c.last() {
			c.State = Matches
			return c
		}
		c.State = Near
	}
	return c
}

func hasQuote(line string, quotes []string) bool {
	line = markup.Squeeze(markup.Clip(line, maxLine))
	return slices.ContainsFunc(quotes, func(quote string) bool { return strings.Contains(line, quote) })
}
