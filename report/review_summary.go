package report

import (
	"cmp"
	"fmt"
	"math"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
)

// addSummary adds the sentences with which a review begins: the total, how it
// moved, and what it paid for.
func (d reviewDocument) addSummary() {
	r := d.review
	total := r.Total.Cost()
	runs := plural(r.Runs, "run")
	if !total.Known() {
		d.say(lead, "The cost of %s is unknown: none of their requests could be priced.", runs)
		return
	}
	soFar := ""
	if r.UnderWay() {
		soFar = " so far"
	}
	d.say(lead, "Coding agents cost %s%s, in %s.", d.dollarsAndLikely(total), soFar, runs)
	if before, ok := r.Before(); ok {
		d.say(plain, "%s", d.describeTrend(before.From.Format("January")))
	}
	d.say(plain, "%s", d.describeBudget())
	d.say(plain, "%s", d.describeSources())
}

// describeTrend compares the month with the one before, which it is given the name of.
func (d reviewDocument) describeTrend(previousMonth string) string {
	r := d.review
	previous := r.Previous.Cost()
	toDate := r.Comparable.Cost() // all of previous, once this month is over
	if previous.Value == 0 || !toDate.Known() {
		return fmt.Sprintf("There is no cost for %s to compare it with.", previousMonth)
	}

	diff := r.Total.Cost().Minus(toDate)
	percent := d.changeInBrackets(toDate, r.Total.Cost())
	text := fmt.Sprintf("That is %s %s than", d.dollars(magnitude(diff)).text, moreOrLess(diff.Value))
	if r.UnderWay() {
		text += fmt.Sprintf(" by the same day of %s%s, which ended at %s.",
			previousMonth, percent, d.dollars(previous).text)
	} else {
		text += fmt.Sprintf(" the %s of %s%s.", d.dollars(previous).text, previousMonth, percent)
	}
	trend := r.Trend()
	if trend.Others != nil {
		text = d.describeTrendAmongBoth(trend, previousMonth)
	}
	if trend.Project != "" {
		direction := "up"
		if trend.Change < 0 {
			direction = "down"
		}
		text += fmt.Sprintf(" The largest cause is the project %s, %s %s.",
			trend.Project, direction, d.formatDollars(math.Abs(trend.Change)))
	}
	return text
}

// describeTrendAmongBoth is for when someone's data is in only one of the two months.
func (d reviewDocument) describeTrendAmongBoth(t spend.Trend, previousMonth string) string {
	const named = 3
	if d.review.UnderWay() {
		previousMonth += " to date"
	}
	if t.Both == 0 {
		return fmt.Sprintf("Nobody has data both here and in %s, so the change is not known.", previousMonth)
	}
	diff := t.Now.Minus(t.Before)
	return fmt.Sprintf("Among the %s with data in both months, that is %s %s than in %s%s; %s %s in only one.",
		plural(t.Both, "user"), d.dollars(magnitude(diff)).text, moreOrLess(diff.Value), previousMonth,
		d.changeInBrackets(t.Before, t.Now), firstFew(t.Others, named), english.PluralWord(len(t.Others), "is", "are"))
}

func (d reviewDocument) budgetUsed() cell {
	return d.percent(d.review.Total.Cost().Times(1 / d.options.Budget))
}

func (d reviewDocument) describeBudget() string {
	budget := d.options.Budget
	if budget == 0 {
		return ""
	}
	text := fmt.Sprintf("It has used %s of the budget of %s.", d.budgetUsed().text, d.formatDollars(budget))
	if heading := d.review.Heading(); heading.Known() {
		text += fmt.Sprintf(" At this pace it ends at %s (%s).", d.dollars(heading).text, formatShare(heading.Value/budget))
	}
	return text
}

func (d reviewDocument) describeDelegating() string {
	counts := d.countDelegations()
	if counts.all == 0 {
		return "No delegation to a subagent is on record."
	}
	cost := d.review.Delegated.Cost()
	delegations := plural(counts.all, "delegation")
	text := fmt.Sprintf("Subagents took %s of it: %s in %s.",
		d.delegatedShare().text, d.dollars(cost).text, delegations)
	if !cost.Known() {
		text = fmt.Sprintf("The total leaves out %s, whose cost is unknown.", delegations)
	}
	return joinNonEmpty(" ", text, d.replaysSentence(counts.Replays))
}

type delegationCounts struct {
	all int
	profile.Replays
}

func (d reviewDocument) countDelegations() delegationCounts {
	var counts delegationCounts
	for _, role := range d.review.Roles() {
		counts.all += role.Delegations
		counts.Merge(role.Replays)
	}
	return counts
}

// delegatedShare shows the part of the cost that subagents took.
func (d reviewDocument) delegatedShare() cell {
	delegated := d.review.Delegated.Cost()
	total := d.review.Total.Cost()
	if total.Value <= 0 {
		return d.unknownFigure()
	}
	basis := total.Minus(delegated).Basis // a ratio is known as well as a difference is
	return d.percent(measure.Amount{Value: delegated.Value / total.Value, Basis: basis})
}

func (d reviewDocument) addTiles() {
	r := d.review
	total := r.Total.Cost()
	label := "Cost at list price"
	if r.Prices.Paid() < 1 {
		label = "Cost after discount"
	}
	row := tiles{{
		Label: label,
		Value: d.dollars(total).text,
		Note:  d.compact(tokensProcessed(r.Total)).text + " tokens",
	}}

	trend := r.Trend()
	if before, ok := r.Before(); ok && trend.Before.Value > 0 {
		label := "Against " + before.From.Format("January")
		if r.UnderWay() {
			label += " to date"
		}
		note := "from " + d.dollars(trend.Before).text
		if trend.Others != nil {
			note += ", for " + plural(trend.Both, "user")
		}
		row = append(row, tile{Label: label, Value: cmp.Or(d.change(trend.Before, trend.Now).text, markUnknown), Note: note})
	}
	if budget := d.options.Budget; budget > 0 {
		row = append(row, tile{Label: "Budget used", Value: d.budgetUsed().text, Note: "of " + d.formatDollars(budget)})
	}

	counts := d.countDelegations()
	row = append(row, tile{
		Label: "Delegated",
		Value: d.delegatedShare().text,
		Note:  "of cost, in " + plural(counts.all, "delegation"),
	})
	if counts.Replayed > 0 {
		row = append(row, tile{
			Label: "Paid back",
			Value: paidBackOf(counts.Replays),
			Note:  "replayed, which " + d.savedOrLost(counts.NetSaving()),
		})
	}
	d.add(row)
}
