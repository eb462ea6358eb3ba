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

// shows reports whether a mark stands anywhere in the document.
func (d *Document) shows(mark string) bool {
	// A user's text may have the same character, but seldom before a figure.
	marked := regexp.MustCompile(regexp.QuoteMeta(mark) + `[\d$<]`)
	has := func(text string) bool {
		return marked.MatchString(text) || mark == MarkUnknown && strings.Contains(text, mark)
	}
	return slices.ContainsFunc(d.Blocks, func(b Block) bool {
		switch b := b.(type) {
		case paragraph:
			return has(b.text)
		case Bullets:
			return slices.ContainsFunc(b, has)
		case Cards:
			return slices.ContainsFunc(b, func(c Card) bool { return has(c.Figure) })
		case Tiles:
			return slices.ContainsFunc(b, func(t Tile) bool { return has(t.Value + t.Note) })
		case *Table:
			return has(b.Note) || slices.ContainsFunc(slices.Concat(b.Rows...), func(c Cell) bool { return has(c.Text) })
		}
		return false
	})
}
