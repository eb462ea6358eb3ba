package review

import (
	"regexp"
	"strings"
)

var (
	// specMarker is what opens a list item, heading or table row, at any depth and in a quotation.
	specMarker = regexp.MustCompile(`^[\s>]*(?:(?:[-*+•◦▪–]|\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+|\(?(?:\d+|[A-Za-z]|[ivx]+)\)|(?:[A-Za-z]|[ivx]+)\.|#{1,6})` +
		`[\s\p{Zs}]+|\|[\s\p{Zs}]*|\[[^\]\d]\][\s\p{Zs}]*)+`)
	htmlItem   = regexp.MustCompile(`<(?:li|td|h[1-6])\b[^>]*>`)
	htmlMarkup = regexp.MustCompile(`</?(?:a|b|i|em|strong|code|span|mark|p|ul|ol|tr|summary|details)\b[^>]*>`)
	// numberCell is a table's first column, where that only counts the rows.
	numberCell = regexp.MustCompile(`^\d*\s*\|`)

	leadingToken = regexp.MustCompile(`^[^\pL\d~]*([\pL\d]+(?:[._#-][\pL\d]+)*)`)
	// idShape is letters and then numbers, as in ac1 and FR-1.3b, or has no small
	// letters but a suffix, as in E2E-1 and US1-AC3.a. "utf8.go" and "x86-based" are words.
	idShape = regexp.MustCompile(`^(?:[A-Za-z][A-Za-z_.-]*\d+(?:[._-]\d+)*[a-z]?|\p{Lu}[\p{Lu}\d._#-]*(?:[._-]?[a-z])?)$`)
	// labelShape is enough for a token that a colon follows.
	labelShape = regexp.MustCompile(`^\d*\p{Lu}`)
)

// leadingIDs returns the id that a text opens with, or those joined by slashes, and the rest.
func leadingIDs(text string) (ids []string, rest string) {
	for rest = text; ids == nil || strings.HasPrefix(rest, "/"); {
		m := leadingToken.FindStringSubmatch(rest)
		if m == nil || !strings.ContainsAny(m[1], "0123456789") {
			break
		}
		after := strings.TrimLeft(rest[len(m[0]):], "*_`")
		capital := labelShape.MatchString(m[1])
		if isWord := !idShape.MatchString(m[1]) || !capital && opensWithAny(after, "/", "+"); isWord && (!capital || !opensWithAny(after, ":", " |")) {
			break
		}
		ids, rest = append(ids, m[1]), after
	}
	return ids, strings.TrimLeft(rest, " ")
}

// SpecIDs returns the ids that lead the list items, headings and table rows of a
// spec. It reads by the line, so that odd indentation cannot hide a criterion.
func SpecIDs(spec string) []string {
	var ids []string
	seen := map[string]bool{}
	spec = replaceBetween(tidy(spec), "<!--", "-->", "")
	// A code block that is never closed must not hide the criteria after it.
	if strings.HasSuffix(withoutFences(spec+"\n."), "\n.") {
		spec = withoutFences(spec)
	}
	lines := strings.Split(spec, "\n")
	for i, line := range lines {
		line = htmlMarkup.ReplaceAllString(htmlItem.ReplaceAllString(clip(line, maxTitle), "- "), "")
		marker := specMarker.FindString(line)
		rest := strings.TrimLeft(line[len(marker):], " \t")
		if strings.Contains(marker, "|") {
			rest = rest[len(numberCell.FindString(rest)):]
		}
		leading, after := leadingIDs(rest)
		underlined := i+1 < len(lines) && opensWithAny(lines[i+1], "==", "---")
		for _, id := range leading {
			// Without a marker, a line counts if it is a row, is underlined, or is the id and a colon.
			counts := marker != "" || underlined || strings.HasPrefix(after, "|") || strings.HasPrefix(after, ":") && id == strings.ToUpper(id)
			if counts && !seen[strings.ToUpper(id)] {
				seen[strings.ToUpper(id)], ids = true, append(ids, id)
			}
		}
	}
	return ids
}
