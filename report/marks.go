package report

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// fewestToHoist is the number of marked figures from which a column's mark is said once.
const fewestToHoist = 3

// withMarksHoisted returns a copy of a table in which a mark that holds for a whole
// column is said once, in its note.
func (t *table) withMarksHoisted() *table {
	out := *t
	out.rows = mapList(t.rows, slices.Clone)
	columnsOf := map[string][]string{} // by mark
	for i, c := range t.columns {
		mark := t.commonMark(i)
		if mark == "" || c.name == "" || c.optional { // a note must not name a column that is left out
			continue
		}
		columnsOf[mark] = append(columnsOf[mark], c.name)
		for _, row := range out.rows {
			if row[i].mark == mark {
				row[i].text = row[i].number
			}
		}
	}
	var notes []string
	say := func(mark, meaning string) {
		if names := columnsOf[mark]; names != nil {
			notes = append(notes, meaning+": "+english.WordSeries(names, "and")+".")
		}
	}
	say(markFloor, "At least")
	say(markEstimated, "Estimated")
	say(markModelled, "Modelled")
	out.note = joinNonEmpty(" ", append(notes, t.note)...)
	return &out
}

// commonMark returns the mark that all the known figures of a column have, or "".
func (t *table) commonMark(column int) string {
	var marks []string
	for _, row := range t.rows {
		if row[column].number != "" {
			marks = append(marks, row[column].mark)
		}
	}
	if len(marks) < fewestToHoist || len(slices.Compact(slices.Clone(marks))) > 1 {
		return ""
	}
	return marks[0]
}

// shows reports whether a mark stands anywhere in the document.
func (d *Document) shows(mark string) bool {
	has := func(text string) bool { return strings.Contains(text, mark) }
	return slices.ContainsFunc(d.blocks, func(b block) bool {
		switch b := b.(type) {
		case paragraph:
			return has(b.text)
		case bullets:
			return slices.ContainsFunc(b, has)
		case cards:
			return slices.ContainsFunc(b, func(c card) bool { return has(c.Figure) })
		case tiles:
			return slices.ContainsFunc(b, func(t tile) bool { return has(t.Value + t.Note) })
		case *table:
			return has(b.note) || slices.ContainsFunc(slices.Concat(b.rows...), func(c cell) bool { return has(c.text) })
		}
		return false
	})
}
