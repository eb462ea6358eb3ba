package report

import (
	"cmp"
	"fmt"
	"math"
	pathlib "path"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/transcript"
)

// ReviewOptions say what a review covers besides its period, and where it looked.
type ReviewOptions struct {
	Filters  []string // such as "project web"
	Searched []string // folders, or the database
	Months   []string // that have data
	All      bool     // trim no table
}

// shownSlices is how many rows a breakdown has before the rest are added up.
const shownSlices = 10

type reviewDocument struct {
	*Document
	*spend.Review
	ReviewOptions
	projects map[string]string // short names
}

// Review returns the cost review of a period.
func Review(r *spend.Review, o ReviewOptions) *Document {
	d := reviewDocument{newDocument("Agent cost review: " + periodName(r.Period)), r, o, shortNames(r.ByProject())}
	d.subtitle = fmt.Sprintf("List prices of %s, not a bill. Days are in %s.", r.Prices.Date, zoneName(r.Period.Zone, r.Now))
	if r.Prices.Override != "" {
		d.subtitle += " Prices from " + r.Prices.Override + " are laid over them."
	}
	if o.Filters != nil {
		d.subtitle += " Only " + strings.Join(o.Filters, ", ") + "."
	}
	d.scaleDollars(r.Total.Cost().Value)
	d.Warn(r.Warnings()...)
	d.data = d.json
	if r.Runs == 0 {
		d.empty()
		return d.Document
	}
	d.opening()
	d.add(d.tiles(), dailyChart(d), d.breakdown("Role", prose, r.ByRole()))
	d.roles()
	d.add(d.breakdown("Model", prose, r.ByModel()), d.breakdown("Project", path, r.ByProject()), d.breakdown("User", prose, r.ByUser()))
	d.add(d.classes(), d.dearest(), d.days())
	return d.Document
}

func periodName(p spend.Period) string {
	const day = "2 January 2006"
	switch last := p.Until.AddDate(0, 0, -1); {
	case p.IsMonth():
		return p.From.Format("January 2006")
	case p.IsAll():
		return "all time"
	case p.Until.IsZero():
		return "since " + p.From.Format(day)
	case p.From.IsZero():
		return "up to " + last.Format(day)
	default:
		return p.From.Format(day) + " to " + last.Format(day)
	}
}

func zoneName(zone *time.Location, at time.Time) string {
	if zone == time.Local {
		return at.In(zone).Format("local time (MST)")
	}
	return zone.String()
}

// shortNames names each project by its folder, where no other has the same.
func shortNames(projects []spend.Slice) map[string]string {
	names, uses := map[string]string{}, map[string]int{}
	for _, s := range projects {
		uses[pathlib.Base(s.Name)]++
	}
	for _, s := range projects {
		if uses[pathlib.Base(s.Name)] == 1 {
			names[s.Name] = pathlib.Base(s.Name)
		}
	}
	return names
}

func (d reviewDocument) project(name string) string { return cmp.Or(d.projects[name], name) }

func (d reviewDocument) empty() {
	d.say(lead, "No requests were found for %s.", periodName(d.Period))
	d.say(plain, "Searched:")
	d.add(bullets(d.Searched))
	hint := "No month has data yet."
	if d.Months != nil {
		hint = "Months with data: " + strings.Join(d.Months, ", ") + "."
		d.say(plain, "%s", hint)
		d.add(command{"For the latest", "ctxstat report --month " + d.Months[len(d.Months)-1]})
	} else {
		d.add(command{hint + " To add transcripts from another folder", "ctxstat import FOLDER"})
	}
}

// underWay reports whether the period has begun and not yet ended.
func (d reviewDocument) underWay() bool {
	return !d.Period.IsAll() && d.Period.Has(transcript.Time(d.Now.UnixMilli()))
}

func (d reviewDocument) opening() {
	total, soFar := d.Total.Cost(), ""
	if d.underWay() {
		soFar = " so far"
	}
	if !total.Known() {
		d.say(lead, "The cost of %s is unknown: none of their requests could be priced.", plural(d.Runs, "run"))
		return
	}
	d.say(lead, "Coding agents cost %s%s, in %s.", d.dollars(total).text, soFar, plural(d.Runs, "run"))
	if before, ok := d.Before(); ok {
		d.trend(before.From.Format("January"))
	}
	delegations, replayed, paid := d.delegationCounts()
	if delegations == 0 {
		d.say(plain, "Nothing was delegated to subagents.")
		return
	}
	sentence := fmt.Sprintf("Subagents took %s of it: %s in %s.", d.delegatedShare().text, d.dollars(d.Delegated.Cost()).text, plural(delegations, "delegation"))
	if replayed > 0 {
		sentence += fmt.Sprintf(" By the model, %s of the %s that could be replayed cost less than working inline.", spellCount(float64(paid)), spellCount(float64(replayed)))
	}
	d.say(plain, "%s", sentence)
}

func (d reviewDocument) delegationCounts() (delegations, replayed, paid int) {
	for _, role := range d.Roles() {
		delegations, replayed, paid = delegations+role.Delegations, replayed+role.Replayed, paid+role.PaidBack
	}
	return delegations, replayed, paid
}

func (d reviewDocument) delegatedShare() cell {
	part, total := d.Delegated.Cost(), d.Total.Cost()
	if total.Value <= 0 {
		return d.figure(measure.Amount{}, nil)
	}
	return d.figure(measure.Amount{Value: part.Value / total.Value, Basis: total.Minus(part).Basis}, spellShare)
}

// trend compares the month with the one before.
func (d reviewDocument) trend(month string) {
	previous := d.Previous.Cost()
	if previous.Value == 0 {
		d.say(plain, "There is no cost for %s to compare it with.", month)
		return
	}
	diff := d.Total.Cost().Minus(previous)
	sentence := fmt.Sprintf("That is %s %s than the %s of %s", d.dollars(magnitude(diff)).text, either(diff.Value, "more", "less"), d.dollars(previous).text, month)
	if d.underWay() {
		sentence += fmt.Sprintf(", which had reached %s by this day.", d.spellDollars(d.PreviousSoFar))
	} else {
		sentence += fmt.Sprintf(" (%s).", spellChange(diff.Value/previous.Value))
	}
	if cause := d.LargestCause(); cause.Change != 0 {
		who := "the " + cause.Role + " role"
		if cause.Role == transcript.MainID {
			who = "the main agent"
		}
		sentence += fmt.Sprintf(" The largest cause is %s in %s, %s %s.", who, cmp.Or(d.projects[cause.Project], pathlib.Base(cause.Project)),
			either(cause.Change, "up", "down"), d.spellDollars(math.Abs(cause.Change)))
	}
	d.say(plain, "%s", sentence)
}

func (d reviewDocument) tiles() tiles {
	all := tiles{{"Cost at list price", d.dollars(d.Total.Cost()).text, d.compact(processed(d.Total)).text + " tokens"}}
	if before, ok := d.Before(); ok && d.Previous.Cost().Value > 0 {
		label, previous := "Against "+before.From.Format("January"), d.Previous.Cost()
		if d.underWay() {
			label, previous.Value = label+" to date", d.PreviousSoFar
		}
		all = append(all, tile{label, cmp.Or(d.change(previous, d.Total.Cost()).text, markUnknown), "from " + d.dollars(previous).text})
	}
	delegations, replayed, paid := d.delegationCounts()
	all = append(all, tile{"Delegated", d.delegatedShare().text, "of cost, in " + plural(delegations, "delegation")})
	if replayed > 0 {
		all = append(all, tile{"Paid back", d.paidBack(paid, replayed).text, "of delegations, by the model"})
	}
	return all
}

func (d *Document) paidBack(paid, replayed int) cell {
	return d.figure(paidShare(paid, replayed), spellShare)
}

func paidShare(paid, replayed int) measure.Amount {
	if replayed == 0 {
		return measure.Amount{}
	}
	return measure.Amount{Value: float64(paid) / float64(replayed), Basis: measure.Modelled}
}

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
		{name: "Role", kind: prose}, {name: "Model", kind: prose}, {name: "Cost now", kind: figure}, {name: "Would cost", kind: figure}, {name: "Saving", kind: figure},
	}, note: "The same requests at the other model's prices. It may read more or find less, so try it in an experiment before you move."}
	for _, role := range d.Roles() {
		if role.Delegations == 0 || len(bought.rows) >= shownSlices && !d.All {
			continue
		}
		bought.rows = append(bought.rows, []cell{
			text(role.Name), integer(role.Delegations), d.compact(role.StartUp()), d.compact(role.KeptOut()),
			d.paidBack(role.PaidBack, role.Replayed), d.dollars(role.CostPerAccepted()),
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
	t.note = "Look into one with: ctxstat profile " + measure.ShortID(d.Dearest[0].ID)
	if percent, _ := share(shown, d.Total.Cost().Value); len(d.Dearest) < d.Runs && percent.text != "" {
		t.note = "These are " + percent.text + " of the cost. " + t.note
	}
	return t
}
