package show

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

const (
	// TextWidth is the width of text in columns, unless the terminal is known to be wider.
	TextWidth = 80
	// LongestLine is the width beyond which sentences get hard to read. Only tables are wider.
	LongestLine = 110
)

// Widths measures text in columns, the same way whatever the locale.
var Widths = &runewidth.Condition{}

// Clean returns text that is safe to show on one line of a terminal: control
// characters and those that reorder text are spelled out.
func Clean(text string) string {
	// Invalid UTF-8 decodes as the replacement character, and is written as one below.
	needsCleaning := func(r rune) bool { return movesText(r) || r == unicode.ReplacementChar }
	if !strings.ContainsFunc(text, needsCleaning) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '\n' || r == '\r' || r == '\t':
			b.WriteByte(' ')
		case movesText(r):
			escape := fmt.Sprintf("%+q", r) // such as '\x1b'
			b.WriteString(strings.Trim(escape, "'"))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// movesText reports whether a character can move the cursor, break the line or reorder what follows.
func movesText(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Cut cleans one line and cuts it to fit a terminal.
func Cut(line string) string { return Widths.Truncate(Clean(line), TextWidth, "…") }

// Wrap cleans text and breaks it into lines that fit a terminal. The first
// begins with marker, and the others are indented as far.
func Wrap(marker, text string) []string { return WrapTo(TextWidth, marker, text) }

// WrapTo is Wrap for a terminal of some width.
func WrapTo(width int, marker, text string) []string {
	words := splitWords(Clean(text))
	if len(words) == 0 {
		return nil
	}
	indent := strings.Repeat(" ", Widths.StringWidth(marker))
	var lines []string
	line := marker + words[0]
	for _, word := range words[1:] {
		if Widths.StringWidth(line+" "+word) > width {
			lines = append(lines, line)
			line = indent + word
		} else {
			line += " " + word
		}
	}
	return append(lines, line)
}

// splitWords returns the pieces between which a line may break. A command at the
// end of the text is one piece, so that it can be copied.
func splitWords(text string) []string {
	colon := strings.LastIndex(text, ": ctxstat ")
	endsInCommand := colon >= 0 && !strings.Contains(text[colon:], ". ")
	if !endsInCommand {
		return strings.Fields(text)
	}
	sentence := text[:colon+len(":")]
	command := text[colon+len(": "):]
	return append(strings.Fields(sentence), command)
}
