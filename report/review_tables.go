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
	"github.com/ctxstat/ctxstat/transcript"
)

// shownSlices is how many roles, models, projects or users get a row of their own.
const shownSlices = 10

// tokensProcessed is unknown, or a floor, where the log lacks the tokens of some requests.
func tokensProcessed(s spend.Slice) measure.Amount {
	tokens := s.Usage.Processed()
	if tokens == 0 && s.Usage.Uncounted {
		return unknown
	}
	return reported(tokens).AtLeastIf(s.Usage.Uncounted && s.Cost().AtLeast)
}

// breakdownTable has the dearest slices, with the rest added up.
func (d reviewDocument) breakdownTable(by column, all []spend.Slice) *table {
	if shown := d.rowsToShow(len(all), shownSlices); shown < len(all) {
		rest := spend.Combine(fmt.Sprintf("%d others", len(all)-shown), all[shown:])
		all = append(all[:shown:shown], rest)
	}
	return d.slicesTable(by, all, d.review.Total.Cost().Value)
}

// comparedTable is a breakdownTable with the period before, if that has any spend.
// What spent only then has a row too, and the cause of the change always has its own.
func (d reviewDocument) comparedTable(by column, all []spend.Slice, dimension spend.Dimension) *table {
	earlier := map[string]measure.Amount{}
	now := map[string]bool{}
	for _, s := range all {
		now[s.Name] = true
	}
	for _, s := range d.review.Earlier(dimension) {
		earlier[s.Name] = s.Cost()
		if !now[s.Name] {
			all = append(all, spend.Slice{Name: s.Name})
		}
	}
	shown := d.rowsToShow(len(all), shownSlices)
	cause := d.review.Trend().Project
	i := slices.IndexFunc(all, func(s spend.Slice) bool { return s.Name == cause })
	if dimension == spend.ByProject && i >= shown { // the project that explains the change is always shown
		all[shown-1], all[i] = all[i], all[shown-1]
	}
	t := d.breakdownTable(by, all)
	if len(earlier) == 0 {
		return t
	}

	before := make([]measure.Sum, len(t.rows))
	for i, s := range all {
		if cost, spent := earlier[s.Name]; spent {
			before[min(i, shown)].Add(cost)
		}
	}
	beforeBar := len(t.columns) - 1
	t.columns = slices.Insert(t.columns, beforeBar, column{name: "Before", kind: figureColumn})
	for i := range t.rows {
		t.rows[i] = slices.Insert(t.rows[i], beforeBar, d.dollars(before[i].Amount()))
		// Without any of a person's data, it is not known that they spent nothing.
		if _, spent := earlier[all[i].Name]; dimension == spend.ByUser && i < shown && !spent {
			t.rows[i][beforeBar] = notApplicable
		}
	}
	return t
}

func (d reviewDocument) coverageTable() *table {
	t := &table{
		title: "Who is covered",
		columns: []column{
			{name: "User", kind: proseColumn}, {name: "First day"}, {name: "Last day"}, {name: "Days", kind: figureColumn},
		},
		note: "Days are those with any spend. Whoever is not listed has no stored run in it, and is in no total.",
	}
	for _, c := range d.review.Coverage() {
		t.addRow(textCell(c.User), textCell(cmp.Or(c.First, "no data")), textCell(c.Last), integerCell(c.Days))
	}
	return t
}

// slicesTable has a row for each slice, which is named in the column by. fullBar is the cost that fills a bar.
func (d reviewDocument) slicesTable(by column, all []spend.Slice, fullBar float64) *table {
	t := &table{
		title: "By " + strings.ToLower(by.name),
		columns: []column{
			by,
			{name: "Requests", kind: figureColumn},
			{name: "Tokens", kind: figureColumn},
			{name: "Cost", kind: figureColumn},
			{name: "Share", kind: figureColumn},
			{kind: barColumn, optional: true},
		},
	}
	for _, s := range all {
		cost := d.dollars(s.Cost())
		var share cell
		if s.Cost().Known() {
			share = shareCell(s.Cost().Value, d.review.Total.Cost().Value)
		} else if s.Usage.Processed() > 0 {
			cost.text = "unpriced" // the tokens are known, so it is the price that is missing
		}
		t.addRow(
			textCell(s.Name),
			d.count(requestCount(&s.Usage)),
			d.compact(tokensProcessed(s)),
			cost,
			share,
			barCell(s.Cost().Value, fullBar),
		)
	}
	return t
}

// delegatingTables have what the dearest subagent roles gave for their cost, and what they could cost instead.
func (d reviewDocument) delegatingTables() (benefits, cheaper *table) {
	var roles []*spend.Role
	for _, role := range d.review.Roles() {
		if role.Delegations > 0 {
			roles = append(roles, role)
		}
	}
	trimmed := len(roles) > shownSlices && !d.options.All
	if trimmed {
		roles = roles[:shownSlices]
	}
	benefits = d.benefitsTable(roles)
	if trimmed {
		benefits.note += " These are the dearest roles; --all shows every one."
	}
	return benefits, d.cheaperModelTable(roles)
}

func (d reviewDocument) benefitsTable(roles []*spend.Role) *table {
	t := &table{
		title: "What delegating bought",
		columns: []column{
			{name: "Role", kind: proseColumn},
			{name: "Delegations", kind: figureColumn},
			{name: "Start-up", kind: figureColumn, optional: true},
			{name: "Kept out", kind: figureColumn},
			{name: "Paid back", kind: figureColumn},
			{name: "Per finding", kind: figureColumn, optional: true},
			{name: "Saved", kind: figureColumn},
		},
		note: "Start-up is the median first prompt, and kept out the total, in tokens. " +
			paidBackNote + " Per finding is the cost per accepted finding, in the runs whose findings are all judged.",
	}
	for _, role := range roles {
		perFinding := notApplicable
		if role.Findings > 0 {
			perFinding = d.dollars(role.CostPerAccepted())
		}
		t.addRow(
			textCell(role.Name),
			integerCell(role.Delegations),
			d.compact(role.StartUp()),
			d.compact(role.KeptOut()),
			d.paidBackCell(role.Replays),
			perFinding,
			d.dollars(role.Replays.NetSaving()),
		)
	}
	return t
}

func (d reviewDocument) cheaperModelTable(roles []*spend.Role) *table {
	t := &table{
		title: "On a cheaper model",
		columns: []column{
			{name: "Role", kind: proseColumn},
			{name: "Moved to", kind: proseColumn},
			{name: "Cost now", kind: figureColumn},
			{name: "Would cost", kind: figureColumn},
			{name: "Saving", kind: figureColumn},
		},
		note: "The same requests at the other model's prices. " +
			"It may read more or find less, so try it in an experiment before you move.",
	}
	for _, role := range roles {
		cheaper := role.CheaperCost()
		if !cheaper.Known() {
			continue
		}
		t.addRow(
			textCell(role.Name),
			textCell(strings.Join(role.CheaperModels, ", ")),
			d.dollars(role.Cost),
			d.dollars(cheaper),
			d.dollars(role.Cost.Minus(cheaper)),
		)
	}
	return t
}

func (d reviewDocument) tokenKindsTable() *table {
	t := &table{
		title: "By kind of token",
		columns: []column{
			{name: "Kind"},
			{name: "Tokens", kind: figureColumn},
			{name: "Cost", kind: figureColumn},
			{name: "Share", kind: figureColumn},
			{kind: barColumn},
		},
	}
	const unsplit = "Stated as a whole"
	// Each part is known as well as its total is, so it takes the total's basis.
	total := d.review.Total
	tokens := func(n int64) cell {
		part := tokensProcessed(total)
		part.Value = float64(n)
		return d.compact(part)
	}
	addRow := func(name string, tokens cell, dollars float64) {
		part := measure.Amount{Value: dollars, Basis: total.Cost().Basis, AtLeast: total.Cost().AtLeast}
		part = part.AtLeastIf(d.review.Classes.Unsplit > 0 && name != unsplit)
		whole := total.Cost().Value
		if dollars == 0 && d.review.Classes.Unsplit > 0 {
			t.addRow(textCell(name), tokens, d.unknownFigure(), textCell(""), barCell(0, whole))
			return
		}
		t.addRow(textCell(name), tokens, d.dollars(part), shareCell(dollars, whole), barCell(dollars, whole))
	}

	usage := total.Usage
	costs := d.review.Classes
	addRow("Cache reads", tokens(usage.Read), costs.Read)
	addRow("Cache writes", tokens(usage.Write+usage.Write1h), costs.Write)
	addRow("Uncached input", tokens(usage.Input), costs.Input)
	addRow("Output", tokens(usage.Output), costs.Output)
	if costs.Fees > 0 {
		addRow("Web searches", notApplicable, costs.Fees)
	}
	if costs.Unsplit > 0 {
		addRow(unsplit, notApplicable, costs.Unsplit)
	}
	return t
}

func (d reviewDocument) dearestRunsTable() *table {
	r := d.review
	t := &table{
		title: "The dearest runs",
		columns: []column{
			{name: "Run"},
			{name: "Day"},
			{name: "Project", kind: pathColumn},
			{name: "User", kind: proseColumn, optional: true},
			{name: "Title", kind: proseColumn},
			{name: "Cost", kind: figureColumn},
		},
		note:    "Look into one with",
		command: transcript.NewCommand("profile", profile.ShortID(r.Dearest[0].ID)),
	}
	var shownCost float64
	for _, run := range r.Dearest {
		shownCost += run.Cost.Value
		t.addRow(
			textCell(profile.ShortID(run.ID)),
			textCell(formatTime(run.Start, r.Period.Zone, time.DateOnly)),
			textCell(run.Project),
			textCell(run.User),
			textCell(run.Title),
			d.dollars(run.Cost),
		)
	}
	if total := r.Total.Cost().Value; total > 0 && len(r.Dearest) < r.Runs {
		t.note = "These are " + formatShare(shownCost/total) + " of the cost. " + t.note
	}
	if r.Redacts() {
		t.deleteColumn("Title")
	}
	return t
}
