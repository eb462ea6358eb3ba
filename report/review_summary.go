package report

import (
	"cmp"
	"fmt"
	"math"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

// addSummary adds the sentences with which a review begins: the total, how it
// moved, and what it paid for.
func (d reviewPage) addSummary() {
	r := d.review
	total := d.Total.Cost
	runs := show.Plural(d.Runs, "run")
	if !total.Known() {
		d.Say(doc.Lead, "The cost of %s is unknown: none of their requests could be priced.", runs)
		return
	}
	soFar := ""
	if r.UnderWay() {
		soFar = " so far"
	}
	d.Say(doc.Lead, "Coding agents cost %s%s, in %s.", d.DollarsAndLikely(total), soFar, runs)
	if before, ok := r.MonthBefore(); ok {
		d.Say(doc.Plain, "%s", d.describeTrend(before.From.Format("January")))
	}
	d.Say(doc.Plain, "%s", d.describeBudget())
	d.Say(doc.Plain, "%s", d.describeSources())
}

// describeTrend compares the month with the one before, which it is given the name of.
func (d reviewPage) describeTrend(previousMonth string) string {
	r := d.review
	previous := d.Previous.Cost
	toDate := r.Earlier().Total().Cost() // all of previous, once this month is over
	if previous.Value == 0 || !toDate.Known() {
		return fmt.Sprintf("There is no cost for %s to compare it with.", previousMonth)
	}

	diff := d.Total.Cost.Minus(toDate)
	percent := d.ChangeInBrackets(toDate, d.Total.Cost)
	text := fmt.Sprintf("That is %s %s than", d.Dollars(doc.Magnitude(diff)).Text, show.MoreOrLess(diff.Value))
	if r.UnderWay() {
		text += fmt.Sprintf(" by the same day of %s%s, which ended at %s.",
			previousMonth, percent, d.Dollars(previous).Text)
	} else {
		text += fmt.Sprintf(" the %s of %s%s.", d.Dollars(previous).Text, previousMonth, percent)
	}
	trend := d.trend
	if trend.Others != nil {
		text = d.describeTrendAmongBoth(trend, previousMonth)
	}
	if trend.Project != "" {
		direction := "up"
		if trend.Change < 0 {
			direction = "down"
		}
		text += fmt.Sprintf(" The largest cause is the project %s, %s %s.",
			trend.Project, direction, d.PlainDollars(math.Abs(trend.Change)))
	}
	return text
}

// describeTrendAmongBoth is for when someone's data is in only one of the two months.
func (d reviewPage) describeTrendAmongBoth(t spend.Trend, previousMonth string) string {
	const named = 3
	if d.review.UnderWay() {
		previousMonth += " to date"
	}
	if t.Both == 0 {
		return fmt.Sprintf("Nobody has data both here and in %s, so the change is not known.", previousMonth)
	}
	diff := t.Now.Minus(t.Before)
	return fmt.Sprintf("Among the %s with data in both months, that is %s %s than in %s%s; %s %s in only one.",
		show.Plural(t.Both, "user"), d.Dollars(doc.Magnitude(diff)).Text, show.MoreOrLess(diff.Value), previousMonth,
		d.ChangeInBrackets(t.Before, t.Now), show.FirstFew(t.Others, named), english.PluralWord(len(t.Others), "is", "are"))
}

func (d reviewPage) budgetUsed() doc.Cell {
	return d.Percent(d.Total.Cost.Times(1 / d.Budget))
}

func (d reviewPage) describeBudget() string {
	budget := d.Budget
	if budget == 0 {
		return ""
	}
	text := fmt.Sprintf("It has used %s of the budget of %s.", d.budgetUsed().Text, d.PlainDollars(budget))
	if heading := d.Summary.Heading; heading.Known() {
		text += fmt.Sprintf(" At this pace it ends at %s (%s).", d.Dollars(heading).Text, show.Share(heading.Value/budget))
	}
	return text
}

func (d reviewPage) describeDelegating() string {
	counts := d.countDelegations()
	if counts.all == 0 {
		return "No delegation to a subagent is on record."
	}
	cost := d.Delegated.Cost
	delegations := show.Plural(counts.all, "delegation")
	text := fmt.Sprintf("Subagents took %s of it: %s in %s.",
		d.delegatedShare().Text, d.Dollars(cost).Text, delegations)
	if !cost.Known() {
		text = fmt.Sprintf("The total leaves out %s, whose cost is unknown.", delegations)
	}
	return show.JoinNonEmpty(" ", text, d.replaysSentence(counts.Replays))
}

type delegationCounts struct {
	all int
	profile.Replays
}

func (d reviewPage) countDelegations() delegationCounts {
	var counts delegationCounts
	for _, role := range d.Roles {
		counts.all += role.Delegations
		counts.Merge(role.Replays)
	}
	return counts
}

// delegatedShare shows the part of the cost that subagents took.
func (d reviewPage) delegatedShare() doc.Cell {
	delegated := d.Delegated.Cost
	total := d.Total.Cost
	if total.Value <= 0 {
		return d.Unknown()
	}
	basis := total.Minus(delegated).Basis // a ratio is known as well as a difference is
	return d.Percent(measure.Amount{Value: delegated.Value / total.Value, Basis: basis})
}

func (d reviewPage) addTiles() {
	r := d.review
	total := d.Total.Cost
	label := "Cost at list price"
	if r.Prices.Paid() < 1 {
		label = "Cost after discount"
	}
	row := doc.Tiles{{
		Label: label,
		Value: d.Dollars(total).Text,
		Note:  d.Compact(tokensProcessed(d.Total)).Text + " tokens",
	}}

	trend := d.trend
	if before, ok := r.MonthBefore(); ok && trend.Before.Value > 0 {
		label := "Against " + before.From.Format("January")
		if r.UnderWay() {
			label += " to date"
		}
		note := "from " + d.Dollars(trend.Before).Text
		if trend.Others != nil {
			note += ", for " + show.Plural(trend.Both, "user")
		}
		row = append(row, doc.Tile{Label: label, Value: cmp.Or(d.Change(trend.Before, trend.Now).Text, doc.MarkUnknown), Note: note})
	}
	if budget := d.Budget; budget > 0 {
		row = append(row, doc.Tile{Label: "Budget used", Value: d.budgetUsed().Text, Note: "of " + d.PlainDollars(budget)})
	}

	counts := d.countDelegations()
	row = append(row, doc.Tile{
		Label: "Delegated",
		Value: d.delegatedShare().Text,
		Note:  "of cost, in " + show.Plural(counts.all, "delegation"),
	})
	if counts.Replayed > 0 {
		row = append(row, doc.Tile{
			Label: "Paid back",
			Value: paidBackOf(counts.Replays),
			Note:  "replayed, which " + d.savedOrLost(counts.NetSaving()),
		})
	}
	d.Add(row)
}
