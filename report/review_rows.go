package report

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/list"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
)

// addRows adds the one table of a review by some dimensions. It has no totals and no gaps, so it can be pivoted.
func (d reviewPage) addRows() {
	d.OnlyTables = true
	t := &doc.Table{}
	for _, dimension := range d.review.By {
		name := string(dimension)
		t.Columns = append(t.Columns, doc.Column{Name: strings.ToUpper(name[:1]) + name[1:], Kind: doc.ProseColumn})
	}
	t.Columns = append(t.Columns,
		doc.Column{Name: "Requests", Kind: doc.FigureColumn},
		doc.Column{Name: "Tokens", Kind: doc.FigureColumn},
		doc.Column{Name: "Cost", Kind: doc.FigureColumn})
	bySource := slices.Contains(d.review.By, spend.BySource)
	for _, row := range d.review.Rows() {
		tokens := tokensProcessed(row.Slice)
		if bySource {
			tokens = d.entered(row)
		}
		names := list.Map(row.Values, doc.TextCell)
		t.AddRow(append(names, d.Count(requestCount(&row.Usage)), d.Compact(tokens), d.Dollars(row.Cost()))...)
	}
	if bySource {
		t.DeleteColumn("Requests") // each holds many sources
	}
	d.Add(t)
}

func (d reviewPage) entered(row spend.Row) measure.Amount {
	name := row.Values[slices.Index(d.review.By, spend.BySource)]
	return sourceTokens(spend.Source{Name: name, Tokens: row.Entered})
}

type rowJSON struct {
	Values []string       `json:"values"`
	Usage  *usageJSON     `json:"usage"`
	Cost   measure.Amount `json:"cost_usd"`
}

func (d reviewPage) newRowJSON(row spend.Row) rowJSON {
	out := rowJSON{Values: row.Values, Cost: row.Cost()}
	if !slices.Contains(d.review.By, spend.BySource) {
		out.Usage = newUsageJSON(&row.Usage)
	}
	return out
}
