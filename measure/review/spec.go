package review

import (
	"regexp"
	"strings"
)

var (
	// specMarker is what opens a list item, heading or table row, at any depth and in a quotation.
	specMarker = regexp.MustCompile(`^[\s>]*(?:(?:[-*+•◦▪–]|\d+(?:\.\d+)*[.)]|\(\d+\)|[a-z][.)]|#{1,6})[\s\p{Zs}]+|` +
		`\|[\s\p{Zs}]*|\[[ xX]\][\s\p{Zs}]*)+`)
	// specID is a leading token of letters and then a digit: AC1, REQ-2, FR-1.3.
	specID = regexp.MustCompile(`^[^\pL\d~]*([A-Za-z][A-Za-z_.-]*\d+(?:[._-]\d+)*[a-z]?)` +
		`(?:$|[^\pL\d.+/-]|\.(?:$|[^\pL\d])|-(?:$|[\s-]))`)
	// numberCell is a table's first column, where that only counts the rows.
	numberCell = regexp.MustCompile(`^\d*\s*\|`)
)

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
	lines := strings.FieldsFunc(spec, func(r rune) bool { return r == '\n' })
	for i, line := range lines {
		line = clip(line, maxTitle)
		marker := specMarker.FindString(line)
		rest := strings.TrimLeft(line[len(marker):], " \t")
		if strings.Contains(marker, "|") {
			rest = rest[len(numberCell.FindString(rest)):]
		}
		m := specID.FindStringSubmatch(rest)
		if m == nil || seen[strings.ToUpper(m[1])] {
			continue
		}
		// Without a marker, a line counts if it is a row, is underlined, or is the id and a colon.
		after := strings.TrimLeft(rest[strings.Index(rest, m[1])+len(m[1]):], "*_` ")
		underlined := i+1 < len(lines) && strings.HasPrefix(lines[i+1], "==")
		if marker != "" || underlined || strings.HasPrefix(after, "|") || strings.HasPrefix(after, ":") && m[1] == strings.ToUpper(m[1]) {
			seen[strings.ToUpper(m[1])], ids = true, append(ids, m[1])
		}
	}
	return ids
}
