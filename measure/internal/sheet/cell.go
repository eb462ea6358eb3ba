package sheet

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

var (
	// colourCode matches what a terminal's output leaves in pasted text.
	colourCode = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	// emphasis matches a cell that is all **bold** or `code` in Markdown.
	emphasis = regexp.MustCompile("^(?:\\*\\*|`)([^`]+?)(?:\\*\\*|`)$")
	// startsWithFigure matches "12", "$ .5", "~40k" and "2026-03-04".
	startsWithFigure = regexp.MustCompile(`^[$~]? ?[.,]?\d`)
	unknownCell      = regexp.MustCompile(`(?i)^(?:[-–—?]*|#?n/?a|n\.a\.|null|nan|tbd|unknown)$`)
)

// Unknown reports whether a cell is empty, or says that its value is not known.
func Unknown(cell string) bool { return cell == "" || !Plain(cell) && unknownCell.MatchString(cell) }

// Plain reports whether a cell is a number of the simplest kind, such as 15 or 0.30. Most are, and
// need none of the patterns, which every command would otherwise try on each built-in price.
func Plain(cell string) bool { return cell != "" && strings.Trim(cell, "0123456789.") == "" }

// tidy drops what a person does not see in a cell, or sees as its style.
func tidy(cell string) string {
	if cell == "" || Plain(cell) {
		return cell
	}
	cell = colourCode.ReplaceAllString(cell, "")
	cell = strings.Map(dropInvisible, cell)
	cell = width.Fold.String(cell) // "２" becomes "2"
	cell = norm.NFC.String(cell)
	cell = strings.Join(strings.Fields(cell), " ")
	return emphasis.ReplaceAllString(cell, "$1")
}

// invisible has the zero-width space, the two direction marks, the word joiner,
// the byte order mark and the soft hyphen.
const invisible = "\u200b\u200e\u200f\u2060\ufeff\u00ad"

func dropInvisible(r rune) rune {
	isControl := unicode.IsControl(r) && !unicode.IsSpace(r)
	if isControl || strings.ContainsRune(invisible, r) {
		return -1
	}
	return r
}
