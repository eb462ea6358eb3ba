package report

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/report/doc"
)

// addRows adds the one table of a review by some labels. It has no totals and no gaps, so it can be pivoted.
func (d reviewPage) addRows() {
	d.OnlyTables = true
	t := &doc.Table{}
	for _, label := range d.By {
		name := label.String()
		t.Columns = append(t.Columns, doc.Column{Name: strings.ToUpper(name[:1]) + name[1:], Kind: doc.ProseColumn})
	}
	t.Columns = append(t.Columns,
		doc.Column{Name: "Requests", Kind: doc.FigureColumn},
		doc.Column{Name: "Tokens", Kind: doc.FigureColumn},
		doc.Column{Name: "Cost", Kind: doc.FigureColumn})
	bySource := slices.Contains(d.By, charge.Source)
	for _, row := range d.Rows {
		tokens := row.Entered
		if !bySource {
			tokens = row.Usage.Tokens()
		}
		names := list.Map(row.Values, doc.TextCell)
		t.AddRow(append(names, d.Count(requestCount(row.Usage)), d.Compact(tokens), d.Dollars(row.Cost))...)
	}
	if bySource {
		t.DeleteColumn("Requests") // each holds many sources
	}
	d.Add(t)
}
