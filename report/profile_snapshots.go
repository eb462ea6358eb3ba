package report

import (
	"slices"

	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/transcript"
)

// addSnapshots shows a run of which only /context output is known: its one
// snapshot, or its first beside its last.
func (d profilePage) addSnapshots() {
	t := &doc.Table{Totals: 1, Note: "Free space, buffers and deferred tools are not in the window."}
	snapshots := d.run.Snapshots
	if len(snapshots) == 1 {
		t.Columns = []doc.Column{
			{Name: "Category"},
			{Name: "Tokens", Kind: doc.FigureColumn},
		}
	} else {
		snapshots = []transcript.Snapshot{snapshots[0], snapshots[len(snapshots)-1]}
		t.Columns = []doc.Column{
			{Name: "Category"},
			{Name: "Before", Kind: doc.FigureColumn},
			{Name: "After", Kind: doc.FigureColumn},
		}
	}

	for _, category := range contentCategories(snapshots) {
		row := []doc.Cell{doc.TextCell(category)}
		for _, s := range snapshots {
			row = append(row, d.categoryTokens(s, category))
		}
		t.AddRow(row...)
	}
	total := []doc.Cell{doc.TextCell("In the window")}
	for _, s := range snapshots {
		total = append(total, d.Count(doc.Estimated(s.Used())))
	}
	t.AddRow(total...)
	d.AddTable(t)

	if growth := d.run.Main().Growth; growth.Known() {
		d.Say(doc.Lead, "The main window grew by %s tokens.", d.Count(growth).Text)
	}
}

// contentCategories returns the categories that take up room in any of the
// snapshots, in order of first appearance.
func contentCategories(snapshots []transcript.Snapshot) []string {
	var categories []string
	for _, s := range snapshots {
		for _, row := range s.Rows {
			if row.Class == transcript.Content && !slices.Contains(categories, row.Label) {
				categories = append(categories, row.Label)
			}
		}
	}
	return categories
}

func (d profilePage) categoryTokens(s transcript.Snapshot, category string) doc.Cell {
	for _, row := range slices.Backward(s.Rows) {
		if row.Class == transcript.Content && row.Label == category {
			return d.Count(doc.Estimated(row.Tokens))
		}
	}
	return doc.NotApplicable
}
