package doc

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/report/show"
)

// fewestToHoist is the number of marked figures from which a column's mark is said once.
const fewestToHoist = 3

// withMarksHoisted returns a copy of a table in which a mark that holds for a whole
// column is said once, in its note.
func (t *Table) withMarksHoisted() *Table {
	out := *t
	out.Rows = list.Map(t.Rows, slices.Clone)
	columnsOf := map[string][]string{} // by mark
	for i, c := range t.Columns {
		mark := t.commonMark(i)
		if mark == "" || c.Name == "" || c.Optional { // a note must not name a column that is left out
			continue
		}
		columnsOf[mark] = append(columnsOf[mark], c.Name)
		for _, row := range out.Rows {
			if row[i].mark == mark {
				row[i].Text = row[i].number
			}
		}
	}
	var notes []string
	say := func(mark, meaning string) {
		if names := columnsOf[mark]; names != nil {
			notes = append(notes, "The figures under "+english.WordSeries(names, "and")+" are "+meaning+".")
		}
	}
	say(markAtLeast, "lower bounds")
	say(markEstimated, "estimated")
	say(markModelled, "modelled")
	out.Note = show.JoinNonEmpty(" ", append(notes, t.Note)...)
	return &out
}

// commonMark returns the mark that all the known figures of a column have, or "".
func (t *Table) commonMark(column int) string {
	var marks []string
	for _, row := range t.Rows {
		if row[column].number != "" {
			marks = append(marks, row[column].mark)
		}
	}
	if len(marks) < fewestToHoist || len(slices.Compact(slices.Clone(marks))) > 1 {
		return ""
	}
	return marks[0]
}

// hasMark reports whether a mark stands in a text. A user's words may have the same character, but seldom in its place.
func hasMark(text, mark string) bool {
	pattern := regexp.QuoteMeta(mark) + `[\d$<]`
	if mark == MarkUnknown {
		pattern = `(^|[\s(])\?`
	}
	return regexp.MustCompile(pattern).MatchString(text)
}

// words returns all the document's text in which a figure may stand.
func (d *Document) words() string {
	var lines []string
	for _, b := range d.Blocks {
		switch b := b.(type) {
		case paragraph:
			lines = append(lines, b.text)
		case Bullets:
			lines = append(lines, b...)
		case Cards:
			lines = append(lines, list.Map(b, func(c Card) string { return c.Figure })...)
		case Tiles:
			lines = append(lines, list.Map(b, func(t Tile) string { return t.Value + " " + t.Note })...)
		case *Table:
			lines = append(lines, b.Note)
			lines = append(lines, list.Map(slices.Concat(b.Rows...), func(c Cell) string { return c.Text })...)
		}
	}
	return strings.Join(lines, "\n")
}
