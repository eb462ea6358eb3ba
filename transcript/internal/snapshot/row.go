package snapshot

import (
	"encoding/csv"
	"slices"
	"strings"
)

const (
	// number matches anything that may be a figure. parseNumber decides whether it is.
	number = `-?\d+(?:[.,'’]\d+|[ \x{202f}]\d{3}\b)*(?:e\+?\d\d?\b)?(?: ?[km]\b)?`
	// label captures a row's name without any list marks before it. It may end in
	// a note, such as "(deferred)" or "(41)".
	label = `(?:[•>+-] *|\d\d?[.)] +)*(\pL[\pL /_-]*?(?: ?\([^)]*\))?)`
)

var (
	// colonRow matches "Messages: 667 tokens", and captures both sides.
	colonRow = lazyRegexp(`^` + label + ` *[:=]\s*(.*)$`)
	// spacedRow does the same for "Messages 667" and "Messages - ~667 (0.2%)".
	spacedRow = lazyRegexp(`(?i)^` + label + ` +(?:[-–—] +)?([~<≈]? ?` + number + `(?:[ (].*)?)$`)
	// openingFigure captures the figure that opens a text, unless it is a percentage.
	// Its unit, its share or a remark may follow.
	openingFigure = lazyRegexp(`(?i)^(?:[~<≈]|about|approx\.?|ca\.)? ?(` + number + `)` +
		`(?:$|[(;\t]|[,.](?: |$)|tokens?\b| +(?:$|[^% ]))`)
	scaleInWords = lazyRegexp(`(?i)^ *(?:thousand|million|mio)`)
	tokensColumn = lazyRegexp(`(?i)^(?:tokens?|token count|tokens used)$`)
)

// An entry is a line that has the shape of a row.
type entry struct {
	label string
	// figure is empty if the line has none, or several and no way to choose.
	figure string
	// separator is ':' in the grid, ' ' if there is none, or else that of a table's cells.
	separator rune
}

// figureIn returns the figure that a text opens with, or "".
func figureIn(text string) string {
	m := openingFigure().FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return ""
	}
	figure := m[1]
	_, after, _ := strings.Cut(text, figure)
	if scaleInWords().MatchString(after) {
		return "" // "2 thousand" is not 2
	}
	if _, ok := parseNumber(figure); !ok {
		return ""
	}
	return figure
}

// A table is what the latest line of column names says of the rows below it.
type table struct {
	separator    rune
	columns      int
	tokensColumn int // the index of the column of tokens
}

// entry reads a line as a row, if it has the shape of one. A line of column
// names has not, and is remembered instead.
func (t *table) entry(line string) (entry, bool) {
	trimmed := strings.TrimSpace(line)
	colon := colonRow().FindStringSubmatch(trimmed)
	if colon != nil && figureIn(colon[2]) != "" {
		return textEntry(colon[1], colon[2], ':'), true
	}
	spaced := spacedRow().FindStringSubmatch(trimmed)
	if spaced != nil && figureIn(spaced[2]) != "" {
		return textEntry(spaced[1], spaced[2], ' '), true
	}
	if cellEnd := strings.IndexAny(line, "|\t;,"); cellEnd >= 0 {
		// After a colon, cells start at once, as in "Messages: | 667". A mark that
		// comes later is part of a sentence.
		inSentence := colon != nil && cellEnd > len(colon[1])+len(": ")
		separator := cellSeparator(line)
		if cells, err := splitCells(line, separator); err == nil && !inSentence {
			return t.cellsEntry(cells, separator)
		}
	}
	if colon != nil {
		return entry{label: colon[1], separator: ':'}, true
	}
	return entry{}, false
}

// textEntry returns the entry of a line without cells, in which "(deferred)" can follow the figure.
func textEntry(label, rest string, separator rune) entry {
	if strings.Contains(rest, "(deferred)") {
		label += " (deferred)"
	}
	return entry{label: label, figure: figureIn(rest), separator: separator}
}

// cellSeparator returns the likeliest one in a line: a comma can also be part of a number.
func cellSeparator(line string) rune {
	for _, r := range "|\t;" {
		if strings.ContainsRune(line, r) {
			return r
		}
	}
	return ','
}

// splitCells returns the cells of a line, without the spaces around them.
func splitCells(line string, separator rune) ([]string, error) {
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma = separator
	reader.LazyQuotes = true
	reader.TrimLeadingSpace = !strings.Contains(line, "\t") // which would swallow empty cells
	cells, err := reader.Read()
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells, err
}

// cellsEntry reads a line of a table, whose columns may be in any order.
func (t *table) cellsEntry(cells []string, separator rune) (entry, bool) {
	// The label is the first cell that names a category, or else the first with words.
	e := entry{separator: separator}
	hasCategory := false
	var figures []string
	for _, cell := range cells {
		if _, ok := category(cell); ok && !hasCategory {
			e.label = cell
			hasCategory = true
			continue
		}
		if figure := figureIn(cell); figure != "" {
			figures = append(figures, figure)
			continue
		}
		isBlank := strings.Trim(cell, "-: ") == "" // or part of a rule, as in |---|
		if e.label == "" && !isBlank && !strings.HasSuffix(cell, "%") {
			e.label = cell
		}
	}

	column := slices.IndexFunc(cells, tokensColumn().MatchString)
	if column >= 0 && len(figures) == 0 && !hasCategory {
		*t = table{separator: separator, columns: len(cells), tokensColumn: column}
		return entry{}, false
	}
	fitsTable := separator == t.separator && t.tokensColumn < len(cells) && len(cells) <= t.columns
	switch {
	case fitsTable:
		e.figure = figureIn(cells[t.tokensColumn])
	case len(figures) == 1:
		e.figure = figures[0]
	}
	return e, e.label != ""
}
