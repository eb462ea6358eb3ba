package report

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/spend"
)

// addRows adds the one table of a review by some dimensions. It has no totals and no gaps, so it can be pivoted.
func (d reviewDocument) addRows() {
	d.onlyTables = true
	t := &table{}
	for _, dimension := range d.review.By {
		name := string(dimension)
		t.columns = append(t.columns, column{name: strings.ToUpper(name[:1]) + name[1:], kind: proseColumn})
	}
	t.columns = append(t.columns,
		column{name: "Requests", kind: figureColumn},
		column{name: "Tokens", kind: figureColumn},
		column{name: "Cost", kind: figureColumn})
	bySource := slices.Contains(d.review.By, spend.BySource)
	for _, row := range d.review.Rows() {
		tokens := tokensProcessed(row.Slice)
		if bySource {
			tokens = d.entered(row)
		}
		names := mapList(row.Values, textCell)
		t.addRow(append(names, d.count(requestCount(&row.Usage)), d.compact(tokens), d.dollars(row.Cost()))...)
	}
	if bySource {
		t.deleteColumn("Requests") // each holds many sources
	}
	d.add(t)
}

func (d reviewDocument) entered(row spend.Row) measure.Amount {
	name := row.Values[slices.Index(d.review.By, spend.BySource)]
	return sourceTokens(spend.Source{Name: name, Tokens: row.Entered})
}

type rowJSON struct {
	Values []string       `json:"values"`
	Usage  *usageJSON     `json:"usage"`
	Cost   measure.Amount `json:"cost_usd"`
}

func (d reviewDocument) newRowJSON(row spend.Row) rowJSON {
	out := rowJSON{Values: row.Values, Cost: row.Cost()}
	if !slices.Contains(d.review.By, spend.BySource) {
		out.Usage = newUsageJSON(&row.Usage)
	}
	return out
}
