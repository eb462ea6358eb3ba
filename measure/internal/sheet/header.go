package sheet

import (
	"slices"
	"strings"
	"unicode"
)

// tryHeader takes a row as the header if it has the columns that the layout asks for.
func (s *Sheet) tryHeader(row Row) error {
	var columns []string             // from left to right
	candidates := map[string][]int{} // the indexes of the cells that name each column
	for i, cell := range row.cells {
		if column := s.layout.Column(cell); column != "" {
			columns = append(columns, column)
			candidates[column] = append(candidates[column], i)
		}
	}
	if len(candidates) < 2 {
		return nil
	}
	for _, column := range s.layout.Required {
		if candidates[column] == nil {
			return nil
		}
	}

	s.header = row
	s.columns = map[string]int{}
	for _, column := range columns {
		indexes := preferExact(row, candidates[column], column)
		if len(indexes) > 1 {
			first, second := row.cells[indexes[0]], row.cells[indexes[1]]
			return s.Errorf(row, "%q and %q both look like the %s column; rename one", first, second, column)
		}
		s.columns[column] = indexes[0]
	}
	return nil
}

// preferExact narrows the cells that could head a column to the one that has its
// very name, if just one has. "Elapsed (min)" is meant when it stands beside "Wall time".
func preferExact(header Row, indexes []int, column string) []int {
	var exact []int
	for _, i := range indexes {
		withoutUnit, _, _ := strings.Cut(header.cells[i], "(")
		if strings.Join(Words(withoutUnit), "_") == column {
			exact = append(exact, i)
		}
	}
	if len(exact) == 1 {
		return exact
	}
	return indexes
}

// Words returns the runs of letters and digits in a text, in lower case.
func Words(text string) []string {
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.FieldsFunc(strings.ToLower(text), isBreak)
}

// Header returns a column's header with any unit below it, or "" if the sheet lacks the column.
func (s *Sheet) Header(column string) string {
	return strings.TrimSpace(s.Cell(s.header, column) + " " + s.Cell(s.units, column))
}

// Unknown returns the headers of the columns that the layout does not know.
func (s *Sheet) Unknown() []string {
	isKnown := func(header string) bool { return header == "" || s.layout.Column(header) != "" }
	return slices.DeleteFunc(slices.Clone(s.header.cells), isKnown)
}

// Unread returns the headers of the columns that the layout does not know, but that hold a
// number or a day. Such a header may be misspelt, as "Tokns" is, and deserves a warning.
func (s *Sheet) Unread() []string {
	var headers []string
	for i, header := range s.header.cells {
		if index, ok := s.columns[s.layout.Column(header)]; ok && index == i {
			continue
		}
		hasFigure := func(row Row) bool { return startsWithFigure.MatchString(row.cell(i)) }
		if slices.ContainsFunc(s.Rows, hasFigure) {
			headers = append(headers, header)
		}
	}
	return headers
}
