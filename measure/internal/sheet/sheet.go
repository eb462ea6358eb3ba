// Package sheet reads a table as people type it and spreadsheets save it: any
// common separator, a title above the header, empty rows, and numbers and days
// in several conventions. What could be read in two ways is an error.
package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// A Layout says which columns a kind of sheet has.
type Layout struct {
	// Column returns the name of the column with a header, or "" to ignore it.
	Column func(header string) string
	// Required are the columns that name a row. A header has all of them, and
	// at least two known columns, so that a title is not taken for it.
	Required []string
}

// A Sheet is the rows below a header.
type Sheet struct {
	Name string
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
	Line  int
	cells []string
}

func (r Row) cell(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// ErrNoHeader says that no line names the required columns.
var ErrNoHeader = errors.New("no header")

// maxTitleRows is how far down the header may be.
const maxTitleRows = 50

var (
	// comment leaves "# 12" to be the name of a ticket.
	comment     = regexp.MustCompile(`^(?:# \D|` + "```" + `)`)
	colourCode  = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	emphasis    = regexp.MustCompile("^(?:\\*\\*|`)([^`]+?)(?:\\*\\*|`)$")
	startsValue = regexp.MustCompile(`^[$~]? ?[.,]?\d`)
	noUnit      = regexp.MustCompile(startsValue.String() + `|\w-\w`) // a figure, or a name such as a model's
	unknownCell = regexp.MustCompile(`(?i)^(?:[-–—?]*|#?n/?a|n\.a\.|null|nan|tbd|unknown)$`)
)

// Read finds the header and returns the rows below it. name is for messages.
func Read(text []byte, name string, layout Layout) (*Sheet, error) {
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	for _, separator := range ",;\t|" {
		s := &Sheet{Name: name, layout: layout, separator: separator}
		if err := s.read(text); !errors.Is(err, ErrNoHeader) {
			return s, err
		}
	}
	return nil, fmt.Errorf("%s: %w names %s, in cells parted by commas, semicolons, tabs or bars",
		name, ErrNoHeader, strings.Join(layout.Required, " and "))
}

func (s *Sheet) newReader(text []byte, lazyQuotes bool) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = s.separator, -1, lazyQuotes, s.separator != '\t'
	return reader
}

func (s *Sheet) read(text []byte) error {
	reader := s.newReader(text, true)
	for n := 0; s.columns != nil || n < maxTitleRows; n++ {
		start := reader.InputOffset()
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
		row := Row{}
		row.Line, _ = reader.FieldPos(0)
		for _, cell := range cells {
			row.cells = append(row.cells, tidy(cell))
		}
		if s.columns == nil {
			err = s.tryHeader(row)
		} else if err = s.checkText(row, text[start:reader.InputOffset()]); err == nil {
			err = s.add(row)
		}
		if err != nil {
			return err
		}
	}
	if s.columns == nil {
		return ErrNoHeader
	}
	return s.checkShifts()
}

// tidy drops what a person does not see in a cell, or sees as its style.
func tidy(cell string) string {
	cell = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !unicode.IsSpace(r) || strings.ContainsRune("\u200b\u200e\u200f\u2060\ufeff\u00ad", r) {
			return -1
		}
		return r
	}, colourCode.ReplaceAllString(cell, ""))
	cell = strings.Join(strings.Fields(norm.NFC.String(width.Fold.String(cell))), " ")
	return emphasis.ReplaceAllString(cell, "$1")
}

// checkText checks a row as it was written. A stray quote within a line is
// harmless, but one that is left open swallows the rows below it.
func (s *Sheet) checkText(row Row, written []byte) error {
	if !utf8.Valid(written) {
		return s.Errorf(row, `the text is not UTF-8; save the sheet as "CSV UTF-8"`)
	}
	if bytes.ContainsRune(bytes.TrimSpace(written), '\n') {
		if _, err := s.newReader(written, false).Read(); err != nil {
			return s.Errorf(row, "a quote is not closed where its cell ends; close it or remove it")
		}
	}
	return nil
}

func (s *Sheet) add(row Row) error {
	size := len(s.header.cells)
	switch {
	case strings.Trim(strings.Join(row.cells, ""), "-=:+_ ") == "" || comment.MatchString(row.cells[0]): // empty, a rule or a comment
	case s.everyRequired(row, func(column, cell string) bool { return s.layout.Column(cell) == column }):
		if !slices.EqualFunc(trimEmpty(row.cells), trimEmpty(s.header.cells), strings.EqualFold) {
			return s.Errorf(row, "a second header differs from the one on line %d; give all rows the same columns", s.header.Line)
		}
	case len(trimEmpty(row.cells)) > size:
		return s.tooWide(row)
	case s.Rows == nil && s.units.cells == nil && !slices.ContainsFunc(row.cells, noUnit.MatchString) &&
		s.everyRequired(row, func(_, cell string) bool { return cell == "" || strings.ContainsAny(cell[:1], "([-") }):
		s.units = row
	default:
		s.Rows = append(s.Rows, row)
	}
	return nil
}

func (s *Sheet) everyRequired(row Row, holds func(column, cell string) bool) bool {
	return !slices.ContainsFunc(s.layout.Required, func(column string) bool { return !holds(column, s.Cell(row, column)) })
}

func trimEmpty(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// checkShifts finds a row whose empty last cell hides that an unquoted comma
// moved the others. Rows that all end in a spare comma are as they seem.
func (s *Sheet) checkShifts() error {
	size := len(s.header.cells)
	wide := slices.IndexFunc(s.Rows, func(row Row) bool { return len(row.cells) > size && row.cells[size-1] != "" })
	if s.separator == ',' && wide >= 0 && slices.ContainsFunc(s.Rows, func(row Row) bool { return len(row.cells) == size }) {
		return s.tooWide(s.Rows[wide])
	}
	return nil
}

func (s *Sheet) tooWide(row Row) error {
	return s.Errorf(row, "more cells than the header has; remove the spare %q, or put quotes around the value that holds it", s.separator)
}

func (s *Sheet) tryHeader(row Row) error {
	found := map[string][]int{}
	var names []string
	for i, cell := range row.cells {
		if name := s.layout.Column(cell); name != "" {
			found[name], names = append(found[name], i), append(names, name)
		}
	}
	if len(found) < 2 || slices.ContainsFunc(s.layout.Required, func(name string) bool { return found[name] == nil }) {
		return nil
	}
	s.header, s.columns = row, map[string]int{}
	for _, name := range names {
		// "Elapsed (min)" is meant when it stands beside "Wall time".
		all := found[name]
		exact := slices.DeleteFunc(slices.Clone(all), func(i int) bool {
			bare, _, _ := strings.Cut(row.cells[i], "(")
			return strings.Join(Words(bare), "_") != name
		})
		if len(exact) == 1 {
			all = exact
		}
		if len(all) > 1 {
			return s.Errorf(row, "%q and %q both look like the %s column; rename one", row.cells[all[0]], row.cells[all[1]], name)
		}
		s.columns[name] = all[0]
	}
	return nil
}

// Words returns the runs of letters and digits in a text, in lower case.
func Words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Header returns a column's header with any unit below it, or "" if the sheet lacks the column.
func (s *Sheet) Header(column string) string {
	return strings.TrimSpace(s.Cell(s.header, column) + " " + s.Cell(s.units, column))
}

// Cell returns a row's text in a column, or "" if the sheet lacks the column.
func (s *Sheet) Cell(row Row, column string) string {
	if i, ok := s.columns[column]; ok {
		return row.cell(i)
	}
	return ""
}

// Unknown reports whether a cell is empty, or says that its value is not known.
func Unknown(cell string) bool { return unknownCell.MatchString(cell) }

// Unread returns the headers of the columns that the layout does not know, but that hold a number or a day.
func (s *Sheet) Unread() []string {
	var headers []string
	for i, header := range s.header.cells {
		if known, ok := s.columns[s.layout.Column(header)]; (!ok || known != i) &&
			slices.ContainsFunc(s.Rows, func(row Row) bool { return startsValue.MatchString(row.cell(i)) }) {
			headers = append(headers, header)
		}
	}
	return headers
}

// HeaderErrorf returns an error that names the file and the header's line.
func (s *Sheet) HeaderErrorf(format string, args ...any) error {
	return s.Errorf(s.header, format, args...)
}

// Errorf returns an error that names the file and the row's line.
func (s *Sheet) Errorf(row Row, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", s.Name, row.Line, fmt.Errorf(format, args...))
}
