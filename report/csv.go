package report

import (
	"cmp"
	"encoding/csv"
	"io"
	"slices"
	"strings"
)

// csvText keeps a spreadsheet from taking text for a formula.
func csvText(text string) string {
	if text = Clean(text); strings.IndexAny(strings.TrimLeft(text, " "), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

// writeCSV writes the tables one below the other, with plain numbers and a
// basis beside each, and then the sentences and warnings. All rows have the
// same number of cells.
func (d *Document) writeCSV(w io.Writer) error {
	var rows [][]string
	for _, part := range d.sections() {
		notes := [][]string{{"Note", "Text"}}
		if part.subtitle != "" {
			notes = append(notes, []string{"title", csvText(part.title)}, []string{"note", csvText(part.subtitle)})
		}
		for _, b := range part.blocks {
			switch b := b.(type) {
			case *table:
				rows = append(append(rows, csvTable(b)...), nil)
			case paragraph:
				notes = append(notes, []string{"note", csvText(b.text)})
			case bullets:
				for _, item := range b {
					notes = append(notes, []string{"note", csvText(item)})
				}
			}
		}
		for _, warning := range part.warnings {
			notes = append(notes, []string{csvText(warning.Code), csvText(warning.Message)})
		}
		if len(notes) > 1 {
			rows = append(append(rows, notes...), nil)
		}
	}
	rows = rows[:max(len(rows)-1, 0)]
	width := 0
	for _, row := range rows {
		width = max(width, len(row))
	}
	for i, row := range rows {
		rows[i] = append(row, make([]string, width-len(row))...)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func csvTable(t *table) [][]string {
	rows := make([][]string, len(t.rows)+1)
	for i, c := range t.columns {
		if c.kind == barOnly {
			continue
		}
		name := csvText(cmp.Or(c.name, t.title, "Measure"))
		hasBasis := slices.ContainsFunc(t.rows, func(row []cell) bool { return row[i].basis != "" })
		if rows[0] = append(rows[0], name); hasBasis {
			rows[0] = append(rows[0], name+" basis")
		}
		for n, row := range t.rows {
			value := row[i].raw
			if value == "" && row[i].basis == "" {
				value = csvText(row[i].text)
			}
			if rows[n+1] = append(rows[n+1], value); hasBasis {
				rows[n+1] = append(rows[n+1], row[i].basis)
			}
		}
	}
	return rows
}
