package report

import (
	"slices"

	"github.com/ctxstat/ctxstat/transcript"
)

// addSnapshots shows a run of which only /context output is known: its one
// snapshot, or its first beside its last.
func (d profileDocument) addSnapshots() {
	t := &table{totals: 1, note: "Free space, buffers and deferred tools are not in the window."}
	snapshots := d.run.Snapshots
	if len(snapshots) == 1 {
		t.columns = []column{
			{name: "Category"},
			{name: "Tokens", kind: figureColumn},
		}
	} else {
		snapshots = []transcript.Snapshot{snapshots[0], snapshots[len(snapshots)-1]}
		t.columns = []column{
			{name: "Category"},
			{name: "Before", kind: figureColumn},
			{name: "After", kind: figureColumn},
		}
	}

	for _, category := range contentCategories(snapshots) {
		row := []cell{textCell(category)}
		for _, s := range snapshots {
			row = append(row, d.categoryTokens(s, category))
		}
		t.addRow(row...)
	}
	total := []cell{textCell("In the window")}
	for _, s := range snapshots {
		total = append(total, d.count(estimated(s.Used())))
	}
	t.addRow(total...)
	d.addTable(t)

	if growth := d.run.Main().Growth; growth.Known() {
		d.say(lead, "The main window grew by %s tokens.", d.count(growth).text)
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

func (d profileDocument) categoryTokens(s transcript.Snapshot, category string) cell {
	for _, row := range slices.Backward(s.Rows) {
		if row.Class == transcript.Content && row.Label == category {
			return d.count(estimated(row.Tokens))
		}
	}
	return notApplicable
}
