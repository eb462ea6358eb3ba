package report

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// This file words how much was spent, and why that changed.

func (d reviewPage) addSummary() {
	total := d.Total.Cost
	runs := show.Plural(d.Runs, "conversation")
	if !total.Known() {
		cause := "none of their requests could be priced"
		if d.Total.Unpriced.Processed() == 0 {
			cause = "the logs do not have their usage"
		}
		d.Say(doc.Lead, "The cost of %s is unknown: %s.", runs, cause)
		return
	}
	if d.Total.Usage.Requests == 0 {
		runs = show.Plural(d.Runs, "record") // as of a usage export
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
		change := measure.Amount{Value: c.ProjectChange, Basis: difference.Basis}
		verb := "rose"
		if c.ProjectChange < 0 {
			verb = "fell"
		}
		text += fmt.Sprintf(" The project %s %s most, by %s.", c.Project, verb, d.Dollars(doc.Magnitude(change)).Text)
	}
	d.Add(doc.Heading("Why it changed"))
	if c.IsPartial {
		d.Say(doc.Plain, "That cannot be told: too much of this month or of %s (%s) has no price.", name, d.Dollars(before).Text)
		return
	}
	d.Say(doc.Plain, "%s", text)

	t := &doc.Table{Columns: []doc.Column{{Name: "Cause"}, {Name: "Change", Kind: doc.FigureColumn}}}
	add := func(dollars float64, up, down string) {
		part := measure.Amount{Value: dollars, Basis: difference.Basis}
		if dollars > 0 {
			t.AddRow(doc.TextCell(up), d.Figure(part, func(v float64) string { return "+" + d.PlainDollars(v) }))
		} else if dollars < 0 {
			t.AddRow(doc.TextCell(down), d.Dollars(part))
		}
	}
	people := fmt.Sprintf("People: %d new, %d without data now", c.Came, c.Went)
	add(c.People, people, people)
	if c.IsUnsplit {
		add(c.Requests, "More text sent to the models, in all", "Less text sent to the models, in all")
	} else {
		add(c.Requests, "More requests to the models", "Fewer requests to the models")
	}
	add(c.Context, "More text sent with each request", "Less text sent with each request")
	add(c.Price, "Higher price for that text (models, caching)", "Lower price for that text (models, caching)")
	d.addLateTable(t)
}
