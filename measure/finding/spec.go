package finding

import (
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/internal/lazy"
)

// SpecIDs returns the ids that lead the list items, headings and table rows of a
// spec. It reads by the line, so that odd indentation cannot hide a criterion.
func SpecIDs(spec string) []string {
	spec = markup.WithoutComments(markup.Tidy(spec))
	// A code block that is never closed must not hide the criteria after it.
	if closesAllFences(spec) {
		spec = markup.WithoutFences(spec)
	}
	var ids []string
	seen := map[string]bool{}
	lines := strings.Split(spec, "\n")
	for i, line := range lines {
		text, hasMarker := cutSpecMarker(line)
		leading, rest := cutIDs(text)
		isUnderlined := i+1 < len(lines) && markup.OpensWith(lines[i+1], "==", "---")
		isRow := strings.HasPrefix(rest, "|")
		for _, id := range leading {
			upper := strings.ToUpper(id)
			isLabel := id == upper && strings.HasPrefix(rest, ":") // as in "AC1: ..."
			if (hasMarker || isUnderlined || isRow || isLabel) && !seen[upper] {
				seen[upper] = true
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// closesAllFences reports whether a line after some Markdown would stand outside its code blocks.
func closesAllFences(source string) bool {
	const line = "\n."
	return strings.HasSuffix(markup.WithoutFences(source+line), line)
}

// itemMark is a bullet, a number or a letter before a list item, or the marks of a heading.
const itemMark = `[-*+•◦▪–]` +
	`|\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+` + // "1.", "1.2"
	`|\(?(?:\d+|[A-Za-z]|[ivx]+)\)|(?:[A-Za-z]|[ivx]+)\.` + // "(b)", "iv."
	`|#{1,6}`

var (
	// specMarker is what opens a list item, heading or table row, at any depth and in a quotation.
	specMarker = lazy.Regexp(`^[\s>]*(?:` +
		`(?:` + itemMark + `)[\s\p{Zs}]+` +
		`|\|[\s\p{Zs}]*` + // a row
		`|\[[^\]\d]\][\s\p{Zs}]*` + // a check box
		`)+`)
	htmlItem   = lazy.Regexp(`<(?:li|td|h[1-6])\b[^>]*>`)
	htmlMarkup = lazy.Regexp(`</?(?:a|b|i|em|strong|code|span|mark|p|ul|ol|tr|summary|details)\b[^>]*>`)
	// numberCell is a table's first column, where that only counts the rows.
	numberCell = lazy.Regexp(`^\d*\s*\|`)
)

// cutSpecMarker returns the start of a line without the Markdown or HTML that
// makes it an item, a heading or a row, and whether it had any.
func cutSpecMarker(line string) (text string, found bool) {
	line = markup.Clip(line, markup.MaxTitle)
	line = htmlItem().ReplaceAllString(line, "- ")
	line = htmlMarkup().ReplaceAllString(line, "")
	marker := specMarker().FindString(line)
	text = strings.TrimLeft(line[len(marker):], " \t")
	if strings.Contains(marker, "|") {
		text = text[len(numberCell().FindString(text)):]
	}
	return text, marker != ""
}

var (
	leadingToken = lazy.Regexp(`^[^\pL\d~]*([\pL\d]+(?:[._#-][\pL\d]+)*)`)
	// idShape fits ids, and not words such as "utf8.go" and "x86-based".
	idShape = lazy.Regexp(`^(?:` +
		`[A-Za-z][A-Za-z_.-]*\d+(?:[._-]\d+)*[a-z]?` + // letters and then numbers: ac1, FR-1.3b
		`|\p{Lu}[\p{Lu}\d._#-]*(?:[._-]?[a-z])?` + // no small letters but a suffix: E2E-1, US1-AC3.a
		`)$`)
	capitalFirst = lazy.Regexp(`^\d*\p{Lu}`)
)

// cutIDs returns the id that a text opens with, or several as in "AC4/AC5", and the rest.
func cutIDs(text string) (ids []string, rest string) {
	rest = text
	for ids == nil || strings.HasPrefix(rest, "/") {
		m := leadingToken().FindStringSubmatch(rest)
		if m == nil {
			break
		}
		token := m[1]
		after := strings.TrimLeft(rest[len(m[0]):], "*_`")
		if !isID(token, after) {
			break
		}
		ids = append(ids, token)
		rest = after
	}
	return ids, strings.TrimLeft(rest, " ")
}

// isID reports whether a token is an id, given the text after it.
func isID(token, after string) bool {
	if !strings.ContainsAny(token, "0123456789") {
		return false
	}
	if capitalFirst().MatchString(token) {
		// A colon vouches for an id of any shape, such as "AC6-neg".
		return idShape().MatchString(token) || markup.OpensWith(after, ":")
	}
	// "a1/b" is a path.
	return idShape().MatchString(token) && !markup.OpensWith(after, "/", "+")
}
