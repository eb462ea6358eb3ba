// Package sheet reads a table as people type it and spreadsheets save it: any
// common separator, a title above the header, empty rows, and numbers in either
// decimal convention.
package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Sheet is the rows below a header.
type Sheet struct {
	Name string
	Rows []Row

	headers   map[string]header
	separator rune
	decimal   rune // the decimal mark, if the sheet shows which it uses
}

type header struct {
	index int
	text  string
}

// A Row is one line of cells.
type Row struct {
	Line  int
	cells []string
}

// ErrNoHeader says that no line names the required columns.
var ErrNoHeader = errors.New("no header")

// maxTitleRows is how far down the header may be.
const maxTitleRows = 50

// Read finds the header and returns the rows below it. column maps the words of
// a header cell to a column's name, or to "" for a column that is ignored.
func Read(text []byte, name string, column func(words []string) string, required ...string) (*Sheet, error) {
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	for _, separator := range ",;\t|" {
		s := &Sheet{Name: name, separator: separator}
		reader := csv.NewReader(bytes.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = separator, -1, true, separator != '\t'
		if err := s.read(reader, column, required); !errors.Is(err, ErrNoHeader) {
			return s, err
		}
	}
	return nil, fmt.Errorf("%s: %w with the columns %s", name, ErrNoHeader, strings.Join(required, " and "))
}

func (s *Sheet) read(reader *csv.Reader, column func([]string) string, required []string) error {
	width := 0
	for n := 0; s.headers != nil || n < maxTitleRows; n++ {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
		row := Row{cells: cells}
		row.Line, _ = reader.FieldPos(0)
		for i, cell := range cells {
			if s.headers != nil && !utf8.ValidString(cell) {
				return s.Errorf(row, "the text is not UTF-8; save the sheet as \"CSV UTF-8\"")
			}
			cells[i] = strings.TrimSpace(norm.NFKC.String(cell))
		}
		switch {
		case s.headers == nil:
			width = len(cells)
			if err := s.tryHeader(row, column, required); err != nil {
				return err
			}
		case strings.Trim(strings.Join(cells, ""), "-=:+_ ") == "" || strings.HasPrefix(cells[0], "# "): // empty, a rule or a comment
		case len(cells) > width && strings.Join(cells[width:], "") != "":
			return s.Errorf(row, "more cells than the header has; put quotes around a value that holds %q", s.separator)
		default:
			s.Rows = append(s.Rows, row)
		}
	}
	if s.headers == nil {
		return ErrNoHeader
	}
	return nil
}

func (s *Sheet) tryHeader(row Row, column func([]string) string, required []string) error {
	headers, twice := map[string]header{}, ""
	for i, cell := range row.cells {
		if name := column(Words(cell)); name != "" {
			if earlier, ok := headers[name]; ok {
				twice = fmt.Sprintf("%q and %q both look like the %s column; rename one", earlier.text, cell, name)
			}
			headers[name] = header{i, cell}
		}
	}
	if slices.ContainsFunc(required, func(name string) bool { return headers[name].text == "" }) {
		return nil
	}
	if s.headers = headers; twice != "" {
		return s.Errorf(row, "%s", twice)
	}
	return nil
}

// Words returns the runs of letters and digits in a text, in lower case.
func Words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Header returns a column's header as written, or "" if the sheet lacks it.
func (s *Sheet) Header(column string) string { return s.headers[column].text }

// Cell returns a row's text in a column, or "" if the sheet lacks it.
func (s *Sheet) Cell(row Row, column string) string {
	if h, ok := s.headers[column]; ok && h.index < len(row.cells) {
		return row.cells[h.index]
	}
	return ""
}

// Errorf returns an error that names the file and the row's line.
func (s *Sheet) Errorf(row Row, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", s.Name, row.Line, fmt.Errorf(format, args...))
}
