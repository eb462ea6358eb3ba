package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
)

// This file words how much was spent, and why that changed.

func (d reviewPage) addSummary() {
	total := d.Total.Cost
	runs := show.Plural(d.Runs, "conversation")
	if d.Total.Usage.Requests == 0 {
		runs = show.Plural(d.Runs, "record") // as of a usage export
	}
	if !total.Known() {
		d.Say(doc.Lead, "The cost of %s is unknown: none of their requests could be priced.", runs)
		return
	}
	when := ""
	if d.review.UnderWay() {
		when = " so far"
	}
	if onPlans := d.review.InPeriod().Where(charge.Payer, string(transcript.OnPlan)).Total().Cost(); onPlans.Value > total.Value/2 {
		d.Say(doc.Lead, "Coding agents would have cost %s at list prices%s. Subscriptions paid for %s of it.",
			d.DollarsAndLikely(total), when, show.Share(onPlans.Value/total.Value))
	} else {
		d.Say(doc.Lead, "Coding agents cost %s%s.", d.DollarsAndLikely(total), when)
	}
	people, days := 0, 0
	for _, cover := range d.Coverage {
		people += list.OneIf(cover.Days > 0)
		days += cover.Days
	}
	text := "That is " + runs + "."
	if days > 0 {
		text = fmt.Sprintf("That is %s by %s, and %s for a day of one person's work.",
			runs, english.Plural(people, "person", "people"), d.PlainDollars(total.Value/float64(days)))
	}
	if total.AtLeast {
		text += " The logs leave out some usage."
	}
	d.Say(doc.Plain, "%s", show.JoinNonEmpty(" ", text, d.describeBudget()))
	d.addLimits()
}

func (d reviewPage) describeBudget() string {
	if d.Budget == 0 {
		return ""
	}
	used := d.Percent(d.Total.Cost.Times(1 / d.Budget))
	text := fmt.Sprintf("It has used %s of the budget of %s.", used.Text, d.PlainDollars(d.Budget))
	if heading := d.Heading; heading.Known() {
		text += fmt.Sprintf(" At this pace it ends at %s (%s).", d.Dollars(heading).Text, show.Share(heading.Value/d.Budget))
	}
	return text
}

// addLimits says how often a plan stopped the work, and which runs filled it the longest time.
func (d reviewPage) addLimits() {
	var stops []spend.Limit
	var wait measure.Sum
	highest := -1.0
	for _, l := range d.Limits {
		if l.Stopped {
			stops = append(stops, l)
			wait.Add(l.Wait)
		}
		if l.Percent != nil {
			highest = max(highest, *l.Percent)
		}
	}
	if stops == nil {
		if highest >= 0 {
			d.Say(doc.Plain, "No log shows a subscription's limit stopping the work; the highest reading was %.0f%%.", highest)
		}
		return
	}
	text := "A subscription's limit stopped the work " + show.Plural(len(stops), "time")
	if wait.Amount().Known() {
		text += ", with " + d.Seconds(wait.Amount()).Text + " in all until it reset"
	}
	longest := slices.MaxFunc(stops, func(a, b spend.Limit) int { return cmp.Compare(a.Wait.Value, b.Wait.Value) })
	if longest.Runs == nil {
		d.Say(doc.Plain, "%s.", text)
		return
	}
	d.Suggest(text+". What filled it before the longest stop", append([]string{"profile"}, list.Map(longest.Runs, profile.ShortID)...)...)
}

func (d reviewPage) limitsTable() *doc.Table {
	t := &doc.Table{
		Title: "The fullest limits",
		Columns: []doc.Column{
			{Name: "Resets"}, {Name: "Hours", Kind: doc.FigureColumn}, {Name: "Peak", Kind: doc.FigureColumn},
			{Name: "Stopped for", Kind: doc.FigureColumn}, {Name: "Cost", Kind: doc.FigureColumn},
			{Name: "Largest runs", Kind: doc.ProseColumn}, {Name: "User", Kind: doc.ProseColumn, Optional: true},
		},
		Note: "The cost is what was logged within the limit's period. Use that is in no log fills it too.",
	}
	peakOf := func(l spend.Limit) measure.Amount {
		if l.Percent == nil {
			return doc.Unknown
		}
		return doc.Reported(*l.Percent / 100)
	}
	fullest := slices.Clone(d.Limits)
	slices.SortStableFunc(fullest, func(a, b spend.Limit) int {
		return cmp.Or(list.OneIf(b.Stopped)-list.OneIf(a.Stopped), cmp.Compare(peakOf(b).Value, peakOf(a).Value))
	})
	for _, l := range fullest[:d.rowsToShow(len(fullest), shownSlices)] {
		wait, hours := doc.NotApplicable, d.Unknown()
		if l.Stopped {
			wait = d.Seconds(l.Wait)
		}
		if l.Minutes > 0 {
			hours = d.Count(doc.Reported(float64(l.Minutes) / 60))
		}
		t.AddRow(doc.TextCell(show.Time(l.Resets, d.review.Period.Zone, show.MinuteLayout)), hours, d.Percent(peakOf(l)), wait,
			d.Dollars(l.Cost), doc.TextCell(strings.Join(list.Map(l.Runs, profile.ShortID), " ")), doc.TextCell(l.User))
	}
	return t
}

// addChange says why the cost differs from that of the month before.
func (d reviewPage) addChange() {
	month, isMonth := d.review.MonthBefore()
	if !isMonth || !d.Total.Cost.Known() {
		return
	}
	name := month.From.Format("January")
	c := d.Change
	if c == nil {
		d.Say(doc.Plain, "There is no cost for %s to compare it with.", name)
		return
	}
	if d.review.UnderWay() {
		name += " up to the same day"
	}
	before := d.review.Earlier().Total().Cost()
	difference := d.Total.Cost.Minus(before)
	text := fmt.Sprintf("It is %s %s than the %s of %s.",
		d.Dollars(doc.Magnitude(difference)).Text, show.MoreOrLess(difference.Value), d.Dollars(before).Text, name)
	if c.Project != "" {
		verb := "rose"
		if c.ProjectChange < 0 {
			verb = "fell"
		}
		text += fmt.Sprintf(" The project %s %s most, by %s.", c.Project, verb, d.PlainDollars(math.Abs(c.ProjectChange)))
	}
	d.Add(doc.Heading("Why it changed"))
	if c.IsPartial {
		d.Say(doc.Plain, "That cannot be told: too much of this month or of %s (%s) has no price.", name, d.Dollars(before).Text)
		return
	}
	d.Say(doc.Plain, "%s", text)

	t := &doc.Table{Columns: []doc.Column{{Name: "Cause"}, {Name: "Change", Kind: doc.FigureColumn}}}
	add := func(dollars float64, up, down string) {
		if dollars > 0 {
			t.AddRow(doc.TextCell(up), d.signedDollars(dollars))
		} else if dollars < 0 {
			t.AddRow(doc.TextCell(down), d.signedDollars(dollars))
		}
	}
	people := fmt.Sprintf("People: %d new, %d without data now", c.Came, c.Went)
	add(c.People, people, people)
	add(c.Requests, "More requests to the models", "Fewer requests to the models")
	add(c.Context, "More text sent with each request", "Less text sent with each request")
	add(c.Price, "Higher price for that text (models, caching)", "Lower price for that text (models, caching)")
	d.addLateTable(t)
}

func (d *Page) signedDollars(dollars float64) doc.Cell {
	c := d.Dollars(doc.Reported(dollars))
	if dollars > 0 {
		c.Text = "+" + c.Text
	}
	return c
}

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
		t.AddRow(doc.TextCell(role.Name), doc.IntegerCell(role.Delegations), d.Dollars(role.Cost), doc.IntegerCell(role.Judged.All),
			accepted, doc.TextCell(verdict))
	}
	if cost := d.Delegated.Cost; cost.Known() && d.Total.Cost.Value > 0 {
		t.Note = "Subagents are helpers that an agent hands work to. They took " + show.Share(cost.Value/d.Total.Cost.Value) + " of the cost."
	}
	if untested != nil {
		t.Note = show.JoinNonEmpty(" ", t.Note, "To plan a test of one")
		t.Command = planOf(roleFlags(untested.Name, untested.Judged.All)...)
	}
	return t
}
