// Package sheet reads a table as people type it and spreadsheets save it: any
// common separator, a title above the header, empty rows, and numbers and days
// in several conventions. This is a sheet of one row:
//
//	Results for March            a title
//	Task;Arm;Cost (USD)          the header: the first line that names the required columns
//	login;single;0,41
//
// The caller says which columns it knows, in a [Layout], and reads each cell as what it
// expects there. A value that could be read in two ways, such as 1,234 or 3/4/2026, is read
// as the sheet's other cells suggest. If they do not settle it, it is an error, never a guess.
package sheet

import "fmt"

// A Layout says which columns a kind of sheet has.
type Layout struct {
	// Column returns the name of the column with a header, or "" to ignore it.
	Column func(header string) string
	// Required are the columns that name a row. A header has all of them, and
	// at least two known columns, so that a title is not taken for it.
	Required []string
	// Remarks are the known columns whose cells are never read.
	Remarks []string
	// Units says that a second row of the header may give units.
	Units bool
}

// A Sheet is the rows below a header.
type Sheet struct {
	Name string // of the file, for messages
	Rows []Row

	layout    Layout
	header    Row
	units     Row            // a second header row, if there is one
	columns   map[string]int // the index of each known column
	separator rune
	decimal   rune   // the decimal mark, if the sheet shows which it uses
	dayLayout string // of days with slashes, if the sheet shows their order
}

// A Row is one line of cells.
type Row struct {
	Line  int // in the file, from 1
	cells []string
}

func (r Row) cell(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// trimmed returns the cells without the empty ones at the end.
func (r Row) trimmed() []string {
	cells := r.cells
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// Cell returns a row's text in a column, or "" if the sheet lacks the column.
func (s *Sheet) Cell(row Row, column string) string {
	if i, ok := s.columns[column]; ok {
		return row.cell(i)
	}
	return ""
}

// cellsIn returns the text of every row in some columns.
func (s *Sheet) cellsIn(columns []string) []string {
	var cells []string
	for _, row := range s.Rows {
		for _, column := range columns {
			cells = append(cells, s.Cell(row, column))
		}
	}
	return cells
}

// convention returns the one of two ways of writing that some texts show to be in use:
// a text fits it and not the other, and no text says the opposite. Otherwise it returns
// the zero value. "15/1/2026" shows that days come first, and "4/3/2026" shows nothing.
func convention[T any](texts []string, a, b T, fits func(way T, text string) bool) (way T) {
	var sawA, sawB bool
	for _, text := range texts {
		fitsA, fitsB := fits(a, text), fits(b, text)
		sawA = sawA || fitsA && !fitsB
		sawB = sawB || fitsB && !fitsA
	}
	switch {
	case sawA && !sawB:
		return a
	case sawB && !sawA:
		return b
	}
	return way
}

// HeaderErrorf returns an error that names the file and the header's line.
func (s *Sheet) HeaderErrorf(format string, args ...any) error {
	return s.Errorf(s.header, format, args...)
}

// Errorf returns an error that names the file and the row's line.
func (s *Sheet) Errorf(row Row, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", s.Name, row.Line, fmt.Errorf(format, args...))
}
