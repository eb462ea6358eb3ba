// Package markup takes Markdown's marks, and other noise, out of pieces of a report.
package markup

import (
	"regexp"
	"slices"
	"strings"
)

// How much of a text is searched for what can only stand at its start, in bytes.
// A line can be megabytes long, and the patterns are slow.
const (
	MaxTitle = 300 // for a title
	MaxTag   = 80  // for a severity, a number or a label
)

// Clip returns at most the first n bytes of a text.
func Clip(text string, n int) string { return text[:min(len(text), n)] }

// OpensWith reports whether a text, after any white space, begins with one of the prefixes.
func OpensWith(text string, prefixes ...string) bool {
	text = strings.TrimSpace(text)
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

var (
	colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m")
	oddSpaces  = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")
)

// Tidy returns text without what a terminal or an editor adds to it: colour codes,
// carriage returns and no-break spaces. Its lines keep their numbers.
func Tidy(text string) string {
	if !strings.Contains(text, "\x1b") && !strings.Contains(text, "\r") && !strings.Contains(text, "\u00a0") {
		return text
	}
	return oddSpaces.Replace(colourCode.ReplaceAllString(text, ""))
}

var (
	listMarker = regexp.MustCompile(`^\s*(?:[-*+•]|\d+[.)]|#{1,6})\s+(?:\[[ xX]\]\s+)?(?:\*\*\d+[.)]\s*)?`)
	link       = regexp.MustCompile(`\[([^\]\n]*)\]\([^)\s]*\)`)
)

// Marker returns the marker of a list item or a heading that a text opens with,
// such as "- [ ] " or "## ", or "".
func Marker(text string) string {
	return listMarker.FindString(Clip(text, MaxTitle))
}

// PlainText returns Markdown as one line, without its marker, bold marks, code blocks and link targets.
func PlainText(source string) string {
	return PlainTitle(source[len(Marker(source)):])
}

// PlainTitle is PlainText for a text whose leading number is part of it.
func PlainTitle(source string) string {
	source = WithoutFences(source)
	if strings.Contains(source, "](") { // cheaper than the pattern
		source = link.ReplaceAllString(source, "$1")
	}
	return Squeeze(strings.ReplaceAll(source, "**", ""))
}

// Squeeze returns text with one space between its words, and none around them.
func Squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// WithoutFences returns Markdown without its fenced code blocks.
func WithoutFences(source string) string {
	if !strings.Contains(source, "```") {
		return source
	}
	var b strings.Builder
	fenced := false
	for line := range strings.Lines(source) {
		if IsFence(line) {
			fenced = !fenced
		} else if !fenced {
			b.WriteString(line)
		}
	}
	return b.String()
}

// IsFence reports whether a line opens or closes a code block.
func IsFence(line string) bool {
	info, ok := strings.CutPrefix(strings.TrimLeft(line, " \t"), "```")
	return ok && !strings.Contains(strings.TrimLeft(info, "`"), "`")
}

// WithoutCode returns text with an "x" for each piece of inline code. That leaves
// the author's own words: a function named `fail` is no complaint.
func WithoutCode(text string) string { return replaceBetween(text, "`", "`", "x") }

// WithoutAsides returns text without what stands in round brackets.
func WithoutAsides(text string) string { return replaceBetween(text, "(", ")", "") }

// WithoutComments returns text without its HTML comments.
func WithoutComments(text string) string { return replaceBetween(text, "<!--", "-->", "") }

// replaceBetween returns text with all from one mark to another replaced, marks included.
func replaceBetween(text, from, to, replacement string) string {
	var b strings.Builder
	for {
		before, rest, opened := strings.Cut(text, from)
		_, after, closed := strings.Cut(rest, to)
		if !opened || !closed {
			return b.String() + text
		}
		b.WriteString(before)
		b.WriteString(replacement)
		text = after
	}
}
