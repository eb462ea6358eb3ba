package doc

import (
	"cmp"
	"encoding/csv"
	"io"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/report/show"
)

// writeCSV writes the document's tables one below the other, and then its
// sentences and warnings as one more. An empty row parts each from the next.
func (d *Document) writeCSV(w io.Writer) error {
	var rows [][]string
	addTable := func(table [][]string) {
		if len(rows) > 0 {
			rows = append(rows, nil)
		}
		rows = append(rows, table...)
	}
	for _, section := range d.sections() {
		first, last := section.csvTables()
		for _, t := range first {
			addTable(csvTable(t))
		}
		if notes := csvNotes(section); len(notes) > 0 && !d.OnlyTables {
			addTable([][]string{{"Note", "Text"}})
			rows = append(rows, notes...)
		}
		for _, t := range last {
			addTable(csvTable(t))
		}
	}
	padRows(rows)
	return csv.NewWriter(w).WriteAll(rows)
}

// csvTables returns the tables that come before the notes, and those that come after.
func (d *Document) csvTables() (first, last []*Table) {
	place := func(t *Table) int { return slices.Index(d.CSVOrder, t.Title) }
	for _, b := range d.Blocks {
		if t, isTable := b.(*Table); isTable && !t.LateInCSV && (d.CSVOrder == nil || place(t) >= 0) {
			first = append(first, t)
		} else if isTable {
			last = append(last, t)
		}
	}
	slices.SortStableFunc(first, func(a, b *Table) int { return place(a) - place(b) })
	return first, last
}

// padRows makes all rows as long as the longest, which strict readers of CSV require.
func padRows(rows [][]string) {
	longest := 0
	for _, row := range rows {
		longest = max(longest, len(row))
	}
	for i, row := range rows {
		rows[i] = append(row, make([]string, longest-len(row))...)
	}
}

// csvTable returns a table's header and rows. Figures are plain numbers, so what
// their marks would have said goes into a "basis" column beside them.
func csvTable(t *Table) [][]string {
	var header []string
	rows := make([][]string, len(t.Rows))
	for i, c := range t.Columns {
		if c.Kind == BarColumn {
			continue
		}
		name := CSVText(cmp.Or(c.CSVName, c.Name, t.Title, "Measure"))
		header = append(header, name)
		for n, cells := range t.Rows {
			rows[n] = append(rows[n], csvValue(cells[i]))
		}

		hasBasis := slices.ContainsFunc(t.Rows, func(cells []Cell) bool { return cells[i].Basis != "" })
		if hasBasis {
			header = append(header, name+" basis")
			for n, cells := range t.Rows {
				rows[n] = append(rows[n], cells[i].Basis)
			}
		}
	}
	return slices.Insert(rows, 0, header)
}

// csvValue returns a figure's number, which is empty if it is unknown, or any other cell's text.
func csvValue(c Cell) string {
	if c.Raw != "" || c.Basis != "" {
		return c.Raw
	}
	return CSVText(c.Text)
}

// csvNotes returns a row for each sentence and warning: its kind or code, and its text.
func csvNotes(d *Document) [][]string {
	var rows [][]string
	add := func(kind, text string) {
		rows = append(rows, []string{CSVText(kind), CSVText(text)})
	}
	if d.Subtitle != "" {
		add("title", d.Title)
		add("note", d.Subtitle)
	}
	for _, b := range d.Blocks {
		switch b := b.(type) {
		case paragraph:
			add("note", b.text)
		case Cards:
			for _, c := range b {
				add("advice", c.headline()+". "+strings.Join(c.Lines, " "))
			}
		case Bullets:
			for _, item := range b {
				add("note", item)
			}
		}
	}
	for _, warning := range d.warnings {
		add(warning.Code, warning.Message)
	}
	return rows
}

// CSVText cleans text, and keeps a spreadsheet from taking it for a formula.
func CSVText(text string) string {
	text = show.Clean(text)
	looksLikeFormula := strings.IndexAny(strings.TrimLeft(text, " "), "=+-@") == 0
	if looksLikeFormula {
		return "'" + text
	}
	return text
}
