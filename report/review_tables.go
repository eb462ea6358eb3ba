package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/transcript"
)

func processed(s spend.Slice) measure.Amount {
	if s.Usage.Processed() == 0 && s.Usage.Uncounted {
		return measure.Amount{}
	}
	return reported(s.Usage.Processed()).Floor(s.Usage.Uncounted && s.Cost().AtLeast)
}

func (d reviewDocument) sliceRow(name string, s spend.Slice, full float64) []cell {
	percent, _ := share(s.Cost().Value, d.Total.Cost().Value)
	_, bar := share(s.Cost().Value, full)
	cost := d.dollars(s.Cost())
	if !s.Cost().Known() {
		if percent = (cell{}); s.Usage.Processed() > 0 {
			cost.text = "unpriced"
		}
	}
	return []cell{text(name), d.count(requestsOf(&s.Usage)), d.compact(processed(s)), cost, percent, bar}
}

func sliceTable(by string, kind columnKind) *table {
	return &table{title: "By " + strings.ToLower(by), columns: []column{
		{name: by, kind: kind}, {name: "Requests", kind: figure}, {name: "Tokens", kind: figure}, {name: "Cost", kind: figure},
		{name: "Share", kind: figure}, {kind: barOnly, spare: true},
	}}
}

func (d reviewDocument) breakdown(by string, kind columnKind, all []spend.Slice) *table {
	if len(all) > shownSlices+1 && !d.All {
		all = append(all[:shownSlices], spend.Combine(fmt.Sprintf("%d others", len(all)-shownSlices), all[shownSlices:]))
	}
	t := sliceTable(by, kind)
	for _, s := range all {
		if kind == path {
			s.Name = d.project(s.Name)
		}
		t.rows = append(t.rows, d.sliceRow(s.Name, s, d.Total.Cost().Value))
	}
	return t
}

// maxDays is the longest period that is shown day by day.
const maxDays = 62

// calendar returns the spend by day or, over a long period, by month.
func (d reviewDocument) calendar() (unit string, all []spend.Slice) {
	days := d.ByDay()
	dated := slices.DeleteFunc(slices.Clone(days), func(s spend.Slice) bool { return s.Name == spend.Undated })
	if len(dated) == 0 || parseDay(dated[len(dated)-1].Name).Sub(parseDay(dated[0].Name)) <= maxDays*24*time.Hour {
		return "Day", days
	}
	for _, day := range days {
		month := day.Name[:len("2006-01")] // "undated" is as long
		if n := len(all); n > 0 && all[n-1].Name == month {
			all[n-1] = spend.Combine(month, []spend.Slice{all[n-1], day})
		} else {
			all = append(all, spend.Combine(month, []spend.Slice{day}))
		}
	}
	return "Month", all
}

func parseDay(name string) time.Time {
	day, _ := time.Parse(time.DateOnly, name)
	return day
}

func (d reviewDocument) days() *table {
	unit, all := d.calendar()
	if d.All {
		unit, all = "Day", d.ByDay()
	}
	t := sliceTable(unit, label)
	most := slices.MaxFunc(all, func(a, b spend.Slice) int { return cmp.Compare(a.Cost().Value, b.Cost().Value) }).Cost().Value
	for _, s := range all {
		t.rows = append(t.rows, d.sliceRow(s.Name, s, most))
	}
	return t
}

func (d reviewDocument) roles() {
	bought := &table{title: "What delegating bought", columns: []column{
		{name: "Role", kind: prose}, {name: "Delegations", kind: figure}, {name: "Start-up", kind: figure}, {name: "Kept out", kind: figure},
		{name: "Paid back", kind: figure}, {name: "Per finding", kind: figure},
	}, note: "Start-up is the median first prompt, and kept out the total, in tokens. Paid back is the share that cost less than working inline. " +
		"Per finding is the cost per accepted finding, in the runs that a person has judged."}
	cheaper := &table{title: "On a cheaper model", columns: []column{
		{name: "Role", kind: prose}, {name: "Moved to", kind: prose},
		{name: "Cost now", kind: figure}, {name: "Would cost", kind: figure}, {name: "Saving", kind: figure},
	}, note: "The same requests at the other model's prices. It may read more or find less, so try it in an experiment before you move."}
	for _, role := range d.Roles() {
		if role.Delegations == 0 {
			continue
		}
		if len(bought.rows) == shownSlices && !d.All {
			bought.note += " These are the dearest roles; --all shows every one."
			break
		}
		perFinding := notApplicable
		if role.Findings > 0 {
			perFinding = d.dollars(role.CostPerAccepted())
		}
		bought.rows = append(bought.rows, []cell{
			text(role.Name), integer(role.Delegations), d.compact(role.StartUp()), d.compact(role.KeptOut()),
			d.paidBack(role.PaidBack, role.Replayed), perFinding,
		})
		if cost := role.CheaperCost(); cost.Known() {
			cheaper.rows = append(cheaper.rows, []cell{
				text(role.Name), text(strings.Join(role.CheaperModels, ", ")), d.dollars(role.Cost), d.dollars(cost), d.dollars(role.Cost.Minus(cost)),
			})
		}
	}
	for _, t := range []*table{bought, cheaper} {
		if t.rows != nil {
			d.add(t)
		}
	}
}

func (d reviewDocument) classes() *table {
	t := &table{title: "By kind of token", columns: []column{
		{name: "Kind"}, {name: "Tokens", kind: figure}, {name: "Cost", kind: figure}, {name: "Share", kind: figure}, {kind: barOnly},
	}}
	u, c, total := d.Total.Usage, d.Classes, d.Total.Cost()
	row := func(name string, tokens cell, dollars float64) {
		cost := total
		cost.Value = dollars
		percent, bar := share(dollars, total.Value)
		t.rows = append(t.rows, []cell{text(name), tokens, d.dollars(cost), percent, bar})
	}
	tokens := func(n int64) cell {
		a := processed(d.Total)
		a.Value = float64(n)
		return d.compact(a)
	}
	row("Cache reads", tokens(u.Read), c.Read)
	row("Cache writes", tokens(u.Write+u.Write1h), c.Write)
	row("Uncached input", tokens(u.Input), c.Input)
	if row("Output", tokens(u.Output), c.Output); c.Fees > 0 {
		row("Web searches", notApplicable, c.Fees)
	}
	return t
}

func (d reviewDocument) dearest() *table {
	t := &table{title: "The dearest runs", columns: []column{
		{name: "Run"}, {name: "Day"}, {name: "Project", kind: path}, {name: "User", kind: prose, spare: true}, {name: "Title", kind: prose}, {name: "Cost", kind: figure},
	}}
	var shown float64
	for _, run := range d.Dearest {
		shown += run.Cost.Value
		t.rows = append(t.rows, []cell{
			text(measure.ShortID(run.ID)), text(spellTime(run.Start, d.Period.Zone, time.DateOnly)), text(d.project(run.Project)), text(run.User),
			text(run.Title), d.dollars(run.Cost),
		})
	}
	t.note = "Look into one with"
	t.next = transcript.NewCommand("profile", measure.ShortID(d.Dearest[0].ID))
	if percent, _ := share(shown, d.Total.Cost().Value); len(d.Dearest) < d.Runs && percent.text != "" {
		t.note = "These are " + percent.text + " of the cost. " + t.note
	}
	return t
}
