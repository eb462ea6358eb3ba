package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

// sourceWords has, for a reader who knows no client, what the money of some sources paid for.
var sourceWords = map[string]string{
	profile.SourceSystem:       "the agent's built-in instructions",
	profile.SourceInstructions: "project instructions and skills",
	profile.SourceReplies:      "re-sending earlier replies",
	profile.SourceThinking:     "re-sending earlier reasoning",
	profile.SourcePrompts:      "people's messages",
	profile.SourceNotices:      "automatic notices",
	profile.SourceUnattributed: "text that the logs do not show",
	profile.SourceAssignments:  "instructions to subagents",
	charge.Output:              "writing replies",
	charge.Undivided:           "usage that cannot be divided",
}

func sourceInWords(source string) string {
	if sourceWords[source] == "" && profile.IsTool(source) {
		return "re-sending what the tool " + source + " returned"
	}
	return cmp.Or(sourceWords[source], source)
}

// largestSourcesTable is sourcesTable for the first page.
func (d reviewPage) largestSourcesTable() *doc.Table {
	t := &doc.Table{Title: "Where the money went", Columns: []doc.Column{
		{Name: "On", Kind: doc.ProseColumn}, {Name: "Cost", Kind: doc.FigureColumn}, {Name: "Share", Kind: doc.FigureColumn}, {Kind: doc.BarColumn},
	}}
	total := d.Total.Cost
	if total.Value <= 0 {
		return t
	}
	add := func(name string, dollars float64) {
		t.AddRow(doc.TextCell(name), d.Dollars(doc.Estimated(dollars)), doc.ShareCell(dollars, total.Value), doc.BarCell(dollars, total.Value))
	}
	sources := d.pricedSources()
	shown := rowsToShow(len(sources), shownOnOnePage, false)
	rest := total.Value
	for _, s := range sources[:shown] {
		add(upperFirst(sourceInWords(s.Name)), s.Cost.Value)
		rest -= s.Cost.Value
	}
	if shown < len(sources) {
		add("Everything else", rest)
	}
	return t
}

// pricedSources leaves out those that only unpriced models held, of which no cost is known.
func (d reviewPage) pricedSources() []spend.Source {
	return slices.DeleteFunc(slices.Clone(d.BySource), func(s spend.Source) bool { return s.Cost.Value <= 0 })
}

func (d reviewPage) sourcesTable() *doc.Table {
	t := &doc.Table{
		Title: "Where it went",
		Columns: []doc.Column{
			{Name: "Source", Kind: doc.ProseColumn},
			{Name: "Tokens", Kind: doc.FigureColumn},
			{Name: "Cost", Kind: doc.FigureColumn},
			{Name: "Share", Kind: doc.FigureColumn},
			{Kind: doc.BarColumn, Optional: true},
		},
		Note: "Tokens entered once. Their cost is that of sending them with every request that held them.",
	}
	total := d.Total.Cost
	addRow := func(name string, tokens, cost measure.Amount) {
		t.AddRow(doc.TextCell(name), d.Compact(tokens), d.Dollars(cost), knownShareCell(cost, total), doc.BarCell(cost.Value, total.Value))
	}
	sources := d.BySource
	shown := d.rowsToShow(len(sources), shownSlices)
	for _, s := range sources[:shown] {
		addRow(s.Name, s.Tokens, s.Cost)
	}
	var tokens, cost measure.Sum
	for _, s := range sources[shown:] {
		tokens.Add(doc.Estimated(s.Tokens.Value))
		cost.Add(measure.Amount{Value: s.Cost.Value, Basis: measure.Weaker(s.Cost.Basis, measure.Estimated)})
	}
	if shown < len(sources) {
		addRow(fmt.Sprintf("%d others", len(sources)-shown), tokens.Amount(), cost.Amount())
	}
	return t
}

func (d reviewPage) rowsToShow(n, limit int) int { return rowsToShow(n, limit, d.All) }

// shownItems is how many of the most expensive things of a kind a reader is shown.
const shownItems = 5

// itemTables returns a table of the most expensive things of each kind.
func (d reviewPage) itemTables() (tables []*doc.Table) {
	for _, kind := range spend.ListedKinds {
		t := &doc.Table{
			Title: "The most expensive " + kind + "s",
			Columns: []doc.Column{
				{Name: upperFirst(kind), Kind: doc.PathColumn},
				{Name: "Project", Kind: doc.PathColumn, Optional: true},
				{Name: "Tokens", Kind: doc.FigureColumn},
				{Name: "Cost", Kind: doc.FigureColumn},
				{Name: "Share", Kind: doc.FigureColumn},
			},
		}
		items := slices.DeleteFunc(slices.Clone(d.Items), func(item spend.Item) bool { return item.Kind != kind })
		shown := d.rowsToShow(len(items), shownItems)
		for _, item := range items[:shown] {
			t.AddRow(doc.TextCell(item.Name), doc.TextCell(item.Project), d.Compact(doc.Estimated(item.Tokens)),
				d.Dollars(item.Cost), doc.ShareCell(item.Cost.Value, d.Total.Cost.Value))
		}
		if kind == charge.Command || kind == charge.Server {
			t.DeleteColumn("Project")
		}
		if shown < d.ItemCounts[kind] {
			t.Note = fmt.Sprintf("These are %d of %s.", shown, show.Count(float64(d.ItemCounts[kind])))
		}
		tables = append(tables, t)
	}
	return tables
}
