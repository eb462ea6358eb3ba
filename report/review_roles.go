package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript/client"
)

// rolesTable says what the most expensive subagents cost and found, and what is known of whether they pay.
func (d reviewPage) rolesTable() *doc.Table {
	t := &doc.Table{Title: "Subagents", Columns: []doc.Column{
		{Name: "Role", Kind: doc.PathColumn},
		{Name: "Uses", Kind: doc.FigureColumn},
		{Name: "Cost", Kind: doc.FigureColumn},
		{Name: "Findings", Kind: doc.FigureColumn},
		{Name: "Accepted", Kind: doc.FigureColumn},
		{Name: "Worth it?", Kind: doc.ProseColumn},
	}}
	roles := slices.DeleteFunc(slices.Clone(d.Roles), func(r *spend.Role) bool { return r.Delegations == 0 })
	var untested *spend.Role
	for _, role := range roles[:d.rowsToShow(len(roles), shownOnOnePage-1)] {
		verdict := "not tested"
		if v, tested := d.Verdicts[strings.ToLower(role.Name)]; tested {
			verdict = fmt.Sprintf("%s (%s)", v.Outcome, v.Experiment)
		} else if client.CanAskFor(role.Name) {
			untested = cmp.Or(untested, role)
		}
		accepted := doc.NotApplicable
		if role.Judged.All > 0 {
			accepted = d.Count(judgedCount(role.Judged, role.Judged.Accepted))
		}
		t.AddRow(doc.TextCell(role.Name), doc.IntegerCell(role.Delegations), d.Dollars(role.Cost), d.Count(role.Findings()),
			accepted, doc.TextCell(verdict))
	}
	if cost := d.Delegated.Cost; cost.Known() && d.Total.Cost.Value > 0 {
		share := doc.Reported(cost.Value / d.Total.Cost.Value).AtLeastIf(d.Delegated.Usage.Uncounted && cost.AtLeast)
		t.Note = "Subagents are helpers that an agent hands work to. They took " + d.Percent(share).Text + " of the cost."
	}
	if untested != nil {
		t.Note = show.JoinNonEmpty(" ", t.Note, "To plan a test of one")
		t.Command = planOf(roleFlags(untested.Name, untested.Judged.All)...)
	}
	return t
}

// delegatingTables have what the most expensive subagent roles gave for their cost, and what they could cost instead.
func (d reviewPage) delegatingTables() (benefits, cheaper *doc.Table) {
	var roles []*spend.Role
	for _, role := range d.Roles {
		if role.Delegations > 0 {
			roles = append(roles, role)
		}
	}
	shown := roles[:d.rowsToShow(len(roles), shownSlices)]
	benefits = d.benefitsTable(shown)
	if len(shown) < len(roles) {
		benefits.Note += " These are the most expensive roles; --all shows every one."
	}
	return benefits, d.cheaperModelTable(shown)
}

func (d reviewPage) benefitsTable(roles []*spend.Role) *doc.Table {
	t := &doc.Table{
		Title: "What delegating bought",
		Columns: []doc.Column{
			{Name: "Role", Kind: doc.ProseColumn},
			{Name: "Delegations", Kind: doc.FigureColumn},
			{Name: "Start-up", Kind: doc.FigureColumn, Optional: true, Note: "Start-up is the median first prompt."},
			{Name: "Kept out", Kind: doc.FigureColumn},
			aheadColumn,
			{
				Name: "Per finding", Kind: doc.FigureColumn, Optional: true,
				Note: "Per finding is the cost per accepted finding, in the runs whose findings are all judged.",
			},
			whatIfColumn,
		},
		Note: "Kept out is the total, in tokens. " + whatIfNote,
	}
	for _, role := range roles {
		perFinding := doc.NotApplicable
		if role.Judged.All > 0 {
			perFinding = d.Dollars(role.CostPerAccepted)
		}
		t.AddRow(
			doc.TextCell(role.Name),
			doc.IntegerCell(role.Delegations),
			d.Compact(role.StartUp),
			d.Compact(role.KeptOut),
			d.aheadCell(role.Replays),
			perFinding,
			d.Dollars(role.NetSaving),
		)
	}
	return t
}

func (d reviewPage) cheaperModelTable(roles []*spend.Role) *doc.Table {
	t := &doc.Table{
		Title: "On a cheaper model",
		Columns: []doc.Column{
			{Name: "Role", Kind: doc.ProseColumn},
			{Name: "Moved to", Kind: doc.ProseColumn},
			{Name: "Cost now", Kind: doc.FigureColumn},
			{Name: "Would cost", Kind: doc.FigureColumn},
			{Name: "Saving", Kind: doc.FigureColumn},
		},
		Note: "The same requests at the other model's prices. " +
			"It may read more or find less, so try it in an experiment before you move.",
	}
	for _, role := range roles {
		cheaper := role.CheaperCost
		if !cheaper.Known() {
			continue
		}
		t.AddRow(
			doc.TextCell(role.Name),
			doc.TextCell(strings.Join(role.CheaperModels, ", ")),
			d.Dollars(role.Cost),
			d.Dollars(cheaper),
			d.Dollars(role.Cost.Minus(cheaper)),
		)
	}
	return t
}
