package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// shownSlices is how many roles, models, projects or users get a row of their own.
const shownSlices = 10

// shownOnOnePage is how many rows a table has on the review's first page.
const shownOnOnePage = 5

// breakdownTable has the most expensive slices, with the rest added up.
func (d reviewPage) breakdownTable(by doc.Column, all []spend.Slice) *doc.Table {
	if shown := d.rowsToShow(len(all), shownSlices); shown < len(all) {
		rest := spend.Combine(fmt.Sprintf("%d others", len(all)-shown), all[shown:])
		all = append(all[:shown:shown], rest)
	}
	return d.slicesTable(by, all, d.Total.Cost.Value)
}

// comparedTable is a breakdownTable with the period before, if that has any spend.
// What spent only then has a row too, and the cause of the change always has its own.
func (d reviewPage) comparedTable(by doc.Column, all, earlierSlices []spend.Slice) *doc.Table {
	all = slices.Clone(all)
	earlier := map[string]measure.Amount{}
	now := map[string]bool{}
	for _, s := range all {
		now[s.Name] = true
	}
	for _, s := range earlierSlices {
		earlier[s.Name] = s.Cost
		if !now[s.Name] {
			all = append(all, spend.Combine(s.Name, nil))
		}
	}
	shown := d.rowsToShow(len(all), shownSlices)
	cause := cmp.Or(d.Change, &spend.Change{}).Project
	i := slices.IndexFunc(all, func(s spend.Slice) bool { return s.Name == cause })
	if by.Name == "Project" && i >= shown { // the project that explains the change is always shown
		all[shown-1], all[i] = all[i], all[shown-1]
	}
	t := d.breakdownTable(by, all)
	if len(earlier) == 0 {
		return t
	}

	before := make([]measure.Sum, len(t.Rows))
	for i, s := range all {
		if cost, spent := earlier[s.Name]; spent {
			before[min(i, shown)].Add(cost)
		}
	}
	beforeBar := len(t.Columns) - 1
	t.Columns = slices.Insert(t.Columns, beforeBar, doc.Column{Name: "Before", Kind: doc.FigureColumn})
	for i := range t.Rows {
		t.Rows[i] = slices.Insert(t.Rows[i], beforeBar, d.Dollars(before[i].Amount()))
		if by.Name != "User" || i >= shown {
			continue
		}
		// Without any of a person's data, it is not known that they spent nothing.
		if _, spent := earlier[all[i].Name]; !spent {
			t.Rows[i][beforeBar] = doc.NotApplicable
		}
		for column := 1; column < beforeBar && !now[all[i].Name]; column++ {
			t.Rows[i][column] = doc.NotApplicable
		}
	}
	return t
}

func (d reviewPage) coverageTable() *doc.Table {
	t := &doc.Table{
		Title: "Who is covered",
		Columns: []doc.Column{
			{Name: "User", Kind: doc.ProseColumn}, {Name: "First day"}, {Name: "Last day"}, {Name: "Days", Kind: doc.FigureColumn},
		},
		Note: "Days are those with any spend. Whoever is not listed has no stored run in it, and is in no total.",
	}
	for _, c := range d.Coverage {
		t.AddRow(doc.TextCell(c.User), doc.TextCell(cmp.Or(c.First, "no data")), doc.TextCell(c.Last), doc.IntegerCell(c.Days))
	}
	return t
}

// slicesTable has a row for each slice, which is named in the column by. fullBar is the cost that fills a bar.
func (d reviewPage) slicesTable(by doc.Column, all []spend.Slice, fullBar float64) *doc.Table {
	t := &doc.Table{
		Title: "By " + strings.ToLower(by.Name),
		Columns: []doc.Column{
			by,
			{Name: "Requests", Kind: doc.FigureColumn},
			{Name: "Tokens", Kind: doc.FigureColumn},
			{Name: "Cost", Kind: doc.FigureColumn},
			{Name: "Share", Kind: doc.FigureColumn},
			{Kind: doc.BarColumn, Optional: true},
		},
	}
	for _, s := range all {
		cost := d.Dollars(s.Cost)
		var share doc.Cell
		if s.Cost.Known() {
			share = doc.ShareCell(s.Cost.Value, d.Total.Cost.Value)
		} else if s.Usage.Processed() > 0 {
			cost.Text = "unpriced" // the tokens are known, so it is the price that is missing
		}
		t.AddRow(
			doc.TextCell(s.Name),
			d.Count(requestCount(&s.Usage)),
			d.Compact(s.Usage.Tokens()),
			cost,
			share,
			doc.BarCell(s.Cost.Value, fullBar),
		)
	}
	return t
}

func (d reviewPage) tokenKindsTable() *doc.Table {
	t := &doc.Table{
		Title: "By kind of token",
		Columns: []doc.Column{
			{Name: "Kind"},
			{Name: "Tokens", Kind: doc.FigureColumn},
			{Name: "Cost", Kind: doc.FigureColumn},
			{Name: "Share", Kind: doc.FigureColumn},
			{Kind: doc.BarColumn},
		},
	}
	const unsplit = "Stated as a whole"
	// Each part is known as well as its total is, so it takes the total's basis.
	total := d.Total
	spent := d.review.InPeriod().Total()
	tokens := func(n int64) doc.Cell {
		part := total.Usage.Tokens()
		part.Value = float64(n)
		return d.Compact(part)
	}
	addRow := func(name string, tokens doc.Cell, dollars float64) {
		part := measure.Amount{Value: dollars, Basis: total.Cost.Basis, AtLeast: total.Cost.AtLeast}
		part = part.AtLeastIf(spent.Stated > 0 && name != unsplit)
		whole := total.Cost.Value
		if dollars == 0 && spent.Stated > 0 {
			t.AddRow(doc.TextCell(name), tokens, d.Unknown(), doc.TextCell(""), doc.BarCell(0, whole))
			return
		}
		t.AddRow(doc.TextCell(name), tokens, d.Dollars(part), doc.ShareCell(dollars, whole), doc.BarCell(dollars, whole))
	}

	usage := total.Usage
	costs := spent.Parts
	addRow("Cache reads", tokens(usage.Read), costs.Read)
	addRow("Cache writes", tokens(usage.Write+usage.Write1h), costs.Write)
	addRow("Uncached input", tokens(usage.Input), costs.Input)
	addRow("Output", tokens(usage.Output), costs.Output)
	if costs.Searches > 0 {
		addRow("Web searches", doc.NotApplicable, costs.Searches)
	}
	if spent.Stated > 0 {
		addRow(unsplit, doc.NotApplicable, spent.Stated)
	}
	return t
}

func (d reviewPage) costliestRunsTable() *doc.Table {
	r := d.review
	t := &doc.Table{
		Title: "The most expensive runs",
		Columns: []doc.Column{
			{Name: "Run"},
			{Name: "Day"},
			{Name: "Project", Kind: doc.PathColumn},
			{Name: "User", Kind: doc.ProseColumn, Optional: true},
			{Name: "Title", Kind: doc.ProseColumn},
			{Name: "Cost", Kind: doc.FigureColumn},
			turnsColumn,
		},
		Note:    "Look into one with",
		Command: transcript.NewCommand("profile", profile.ShortID(d.MostExpensive[0].ID)+d.MostExpensive[0].Range.String()),
	}
	var shownCost float64
	for _, run := range d.MostExpensive {
		shownCost += run.Cost.Value
		t.AddRow(
			doc.TextCell(profile.ShortID(run.ID)+run.Range.String()),
			doc.TextCell(show.Time(run.Start, r.Period.Zone, time.DateOnly)),
			doc.TextCell(run.Project),
			doc.TextCell(run.User),
			doc.TextCell(run.Title),
			d.Dollars(run.Cost),
			d.turnsCell(run.Turns, run.MostExpensive),
		)
	}
	if total := d.Total.Cost.Value; total > 0 && len(d.MostExpensive) < d.Runs {
		t.Note = "These are " + show.Share(shownCost/total) + " of the cost. " + t.Note
	}
	if r.Redacts() {
		t.DeleteColumn("Title")
	}
	return t
}
