package snapshot

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// categories are the labels of the rows, as the client writes them.
var categories = []transcript.Row{
	{Label: "System prompt", Class: transcript.Content},
	{Label: "System tools", Class: transcript.Content},
	{Label: "MCP tools", Class: transcript.Content},
	{Label: "MCP server instructions", Class: transcript.Content},
	{Label: "Custom agents", Class: transcript.Content},
	{Label: "Memory files", Class: transcript.Content},
	{Label: "Skills", Class: transcript.Content},
	{Label: "Messages", Class: transcript.Content},
	{Label: "Autocompact buffer", Class: transcript.Buffer},
	{Label: "Compact buffer", Class: transcript.Buffer},
	{Label: "Reserved", Class: transcript.Buffer},
	{Label: "Free space", Class: transcript.Uncounted},
}

const (
	number = `-?\d+(?:[.,'’]\d+|[ \x{202f}]\d{3}\b)*(?:e\+?\d\d?\b)?(?: ?[km]\b)?`
	// label may end in a note, such as "(deferred)" or "(41)".
	label = `(?:[•>+-] *|\d\d?[.)] +)*(\pL[\pL /_-]*?(?: ?\([^)]*\))?)`
)

var (
	spacedRow = regexp.MustCompile(`(?i)^` + label + ` +(?:[-–—] +)?([~<≈]? ?` + number + `(?:[ (].*)?)$`)
	colonRow  = regexp.MustCompile(`^` + label + ` *[:=]\s*(.*)$`)
	// value is a figure with perhaps its unit, share or a remark after it.
	value      = regexp.MustCompile(`(?i)^(?:[~<≈]|about|approx\.?|ca\.)? ?(` + number + `)(?:$|[(;\t]|[,.](?: |$)|tokens?\b| +(?:$|[^% ]))`)
	inWords    = regexp.MustCompile(`(?i)^ *(?:thousand|million|mio)`)
	note       = regexp.MustCompile(`\([^)]*\)|deferred$`)
	labelMarks = strings.NewReplacer(" ", "", "-", "", "_", "", ":", "")
	totalLabel = regexp.MustCompile(`(?i)^(?:totale?s?|sum|summe|gesamt|used|total used|total tokens|tokens)(?: ?\(.*\))?:?$`)
)

func labelKey(label string) string {
	return strings.TrimSuffix(labelMarks.Replace(strings.ToLower(label)), "s")
}

// category returns the row that a label names, however it is spaced or capitalised.
func category(label string) (transcript.Row, bool) {
	label = strings.ToLower(label)
	bare := labelKey(note.ReplaceAllString(label, ""))
	i := slices.IndexFunc(categories, func(c transcript.Row) bool { return labelKey(c.Label) == bare })
	if i < 0 {
		return transcript.Row{}, false
	}
	row := categories[i]
	if strings.HasSuffix(strings.TrimRight(label, "): "), "deferred") {
		row.Label, row.Class = row.Label+" (deferred)", transcript.Uncounted
	}
	return row, true
}

// An entry is a line that has the shape of a row.
type entry struct {
	label string
	// figure is empty if the line has none, or several and no way to choose.
	figure string
	// shape is the separator: ':' in the grid, ' ' for none.
	shape rune
}

func figureIn(text string) string {
	if m := value.FindStringSubmatch(strings.TrimSpace(text)); m != nil && !inWords.MatchString(text[strings.Index(text, m[1])+len(m[1]):]) {
		if _, ok := parseNumber(m[1]); ok {
			return m[1]
		}
	}
	return ""
}

// A table remembers the header above a table's rows.
type table struct {
	shape         rune
	width, tokens int // tokens is the index of that column
}

var tokensHeader = regexp.MustCompile(`(?i)^(?:tokens?|token count|tokens used)$`)

// entry reads a line as a row. A table's header is noted, and is none.
func (t *table) entry(line string) (entry, bool) {
	colon := colonRow.FindStringSubmatch(strings.TrimSpace(line))
	if colon != nil && figureIn(colon[2]) != "" {
		return freeEntry(colon[1], colon[2], ':'), true
	}
	if m := spacedRow.FindStringSubmatch(strings.TrimSpace(line)); m != nil && figureIn(m[2]) != "" {
		return freeEntry(m[1], m[2], ' '), true
	}
	if i := strings.IndexAny(line, "|\t;,"); i >= 0 {
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator(line), true, !strings.Contains(line, "\t")
		if cells, err := reader.Read(); err == nil && (colon == nil || len(colon[1]) >= i-2) {
			return t.tableEntry(cells, reader.Comma)
		}
	}
	if colon != nil {
		return entry{label: colon[1], shape: ':'}, true
	}
	return entry{}, false
}

// freeEntry returns the entry of a line without cells, in which "(deferred)" can follow the figure.
func freeEntry(label, rest string, shape rune) entry {
	if strings.Contains(rest, "(deferred)") {
		label += " (deferred)"
	}
	return entry{label, figureIn(rest), shape}
}

// separator returns the likeliest one in a line: a comma can also be part of a number.
func separator(line string) rune {
	for _, r := range "|\t;" {
		if strings.ContainsRune(line, r) {
			return r
		}
	}
	return ','
}

func (t *table) tableEntry(cells []string, shape rune) (entry, bool) {
	e := entry{shape: shape}
	var figures []string
	known := false
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
		if _, ok := category(cells[i]); ok && !known {
			e.label, known = cells[i], true
		} else if figure := figureIn(cells[i]); figure != "" {
			figures = append(figures, figure)
		} else if e.label == "" && strings.Trim(cells[i], "-: ") != "" && !strings.HasSuffix(cells[i], "%") {
			e.label = cells[i]
		}
	}
	switch at := slices.IndexFunc(cells, tokensHeader.MatchString); {
	case at >= 0 && figures == nil && !known:
		*t = table{shape, len(cells), at}
		return entry{}, false
	case t.shape == shape && t.tokens < len(cells) && len(cells) <= t.width:
		e.figure = figureIn(cells[t.tokens])
	case len(figures) == 1:
		e.figure = figures[0]
	}
	return e, e.label != ""
}

// Row returns the row of a category that a client reported as an exact number.
func Row(label, kind string, tokens int64) transcript.Row {
	row := transcript.Row{Label: label, Class: transcript.Uncounted, Printed: transcript.Printed{Tokens: tokens}}
	switch kind {
	case "used":
		row.Class = transcript.Content
	case "buffer":
		row.Class = transcript.Buffer
	}
	return row
}
