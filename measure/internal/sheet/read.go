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
	"unicode/utf8"
)

// ErrNoHeader says that no line names the required columns.
var ErrNoHeader = errors.New("no header")

// maxTitleRows is how far down the header may be.
const maxTitleRows = 50

// Read finds the header and returns the rows below it. name is for messages.
func Read(text []byte, name string, layout Layout) (*Sheet, error) {
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	// The separator is the first of these under which some line is a header.
	for _, separator := range ",;\t|" {
		s := &Sheet{Name: name, layout: layout, separator: separator}
		if err := s.read(text); !errors.Is(err, ErrNoHeader) {
			return s, err
		}
	}
	return nil, fmt.Errorf("%s: %w names %s, in cells parted by commas, semicolons, tabs or bars",
		name, ErrNoHeader, strings.Join(layout.Required, " and "))
}

func (s *Sheet) read(text []byte) error {
	reader := s.newReader(text)
	reader.LazyQuotes = true // as in: 5" disk
	if err := s.findHeader(reader); err != nil {
		return err
	}
	for {
		start := reader.InputOffset()
		row, err := s.nextRow(reader)
		if errors.Is(err, io.EOF) {
			return s.checkShifts()
		}
		if err != nil {
			return err
		}
		if err := s.checkText(row, text[start:reader.InputOffset()]); err != nil {
			return err
		}
		if err := s.add(row); err != nil {
			return err
		}
	}
}

func (s *Sheet) newReader(text []byte) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = s.separator
	reader.FieldsPerRecord = -1                   // rows may differ in length
	reader.TrimLeadingSpace = s.separator != '\t' // trimming tabs would drop empty cells
	return reader
}

// nextRow reads one row. After the last, its error wraps io.EOF.
func (s *Sheet) nextRow(reader *csv.Reader) (Row, error) {
	cells, err := reader.Read()
	if err != nil {
		return Row{}, fmt.Errorf("%s: %w", s.Name, err)
	}
	for i, cell := range cells {
		cells[i] = tidy(cell)
	}
	line, _ := reader.FieldPos(0)
	return Row{Line: line, cells: cells}, nil
}

// findHeader reads past any title, up to and including the header.
func (s *Sheet) findHeader(reader *csv.Reader) error {
	for range maxTitleRows {
		row, err := s.nextRow(reader)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if err := s.tryHeader(row); err != nil {
			return err
		}
		if s.columns != nil {
			return nil
		}
	}
	return ErrNoHeader
}

// checkText checks a row as it was written. A stray quote within a line is
// harmless, but one that is left open swallows the rows below it.
func (s *Sheet) checkText(row Row, written []byte) error {
	if !utf8.Valid(written) && s.usesDamagedCell(row) {
		return s.Errorf(row, `the text is not UTF-8; save the sheet as "CSV UTF-8"`)
	}
	spansLines := bytes.ContainsRune(bytes.TrimSpace(written), '\n')
	if !spansLines {
		return nil
	}
	if _, err := s.newReader(written).Read(); err != nil {
		return s.Errorf(row, "a quote is not closed where its cell ends; close it or remove it")
	}
	return nil
}

// usesDamagedCell reports whether a cell that is read has lost a character. One in a remark does no harm.
func (s *Sheet) usesDamagedCell(row Row) bool {
	for column, i := range s.columns {
		if strings.ContainsRune(row.cell(i), utf8.RuneError) && !slices.Contains(s.layout.Remarks, column) {
			return !row.isDecoration()
		}
	}
	return false
}

// add takes in a row from below the header, which need not be data.
func (s *Sheet) add(row Row) error {
	switch {
	case row.isDecoration():
		return nil
	case s.isHeader(row):
		// Sheets that were joined end to end repeat their header.
		if !slices.EqualFunc(row.trimmed(), s.header.trimmed(), strings.EqualFold) {
			return s.Errorf(row,
				"a second header differs from the one on line %d; give all rows the same columns", s.header.Line)
		}
	case len(row.trimmed()) > len(s.header.cells):
		return s.tooWide(row)
	case s.isUnits(row):
		s.units = row
	default:
		s.Rows = append(s.Rows, row)
	}
	return nil
}

// comment matches "# a remark" and a Markdown fence. It leaves "# 12" to be the name of a ticket.
var comment = regexp.MustCompile("^(?:# \\D|```)")

// isDecoration reports whether a row is empty, a rule such as |:--|--:|, or a comment.
func (r Row) isDecoration() bool {
	content := strings.Trim(strings.Join(r.cells, ""), "-=:+_ ")
	return content == "" || comment.MatchString(r.cells[0])
}

// isHeader reports whether a row names the required columns where the header does.
func (s *Sheet) isHeader(row Row) bool {
	for _, column := range s.layout.Required {
		if s.layout.Column(s.Cell(row, column)) != column {
			return false
		}
	}
	return true
}

// hyphenated matches a name such as a model's.
var hyphenated = regexp.MustCompile(`\w-\w`)

// isUnits reports whether a row continues the header with units, as in ",(x1000),[min]".
func (s *Sheet) isUnits(row Row) bool {
	followsHeader := s.Rows == nil && s.units.cells == nil
	if !s.layout.Units || !followsHeader {
		return false
	}
	for _, cell := range row.cells {
		if startsWithFigure.MatchString(cell) || hyphenated.MatchString(cell) {
			return false
		}
	}
	// Where a row of data has its name, this one has nothing, a bracket or a dash.
	for _, column := range s.layout.Required {
		if cell := s.Cell(row, column); cell != "" && !strings.ContainsAny(cell[:1], "([-") {
			return false
		}
	}
	return true
}

// checkShifts finds a row whose empty last cell hides that an unquoted comma
// moved the others: "b,0,5," under a header of three cells. Rows that all end
// in a spare comma are as they seem.
func (s *Sheet) checkShifts() error {
	width := len(s.header.cells)
	someRowFits := slices.ContainsFunc(s.Rows, func(row Row) bool { return len(row.cells) == width })
	if s.separator != ',' || !someRowFits {
		return nil
	}
	for _, row := range s.Rows {
		if len(row.cells) > width && row.cells[width-1] != "" {
			return s.tooWide(row)
		}
	}
	return nil
}

func (s *Sheet) tooWide(row Row) error {
	return s.Errorf(row,
		"more cells than the header has; remove the spare %q, or put quotes around the value that holds it",
		s.separator)
}
