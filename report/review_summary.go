package report

import (
	"cmp"
	"fmt"
	"math"
	"path"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/transcript"
)

// addSummary adds the sentences with which a review begins: the total, how it
// moved, and the part that subagents took.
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
	d.say(plain, "%s", d.describeDelegating())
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
	if cause := r.LargestCause(); cause.Change != 0 {
		text += " " + d.describeCause(cause)
	}
	return text
}

func (d reviewDocument) describeCause(cause spend.Cause) string {
	who := "the " + cause.Role + " role"
	if cause.Role == transcript.MainID {
		who = "the main agent"
	}
	direction := "up"
	if cause.Change < 0 {
		direction = "down"
	}
	project := path.Base(cause.Project)
	dollars := d.formatDollars(math.Abs(cause.Change))
	return fmt.Sprintf("The largest cause is %s in %s, %s %s.", who, project, direction, dollars)
}

func (d reviewDocument) describeDelegating() string {
	counts := d.countDelegations()
	if counts.all == 0 {
		return "Nothing was delegated to subagents."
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
	measure.Replays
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
	row := tiles{{
		Label: "Cost at list price",
		Value: d.dollars(total).text,
		Note:  d.compact(tokensProcessed(r.Total)).text + " tokens",
	}}

	toDate := r.Comparable.Cost()
	if before, ok := r.Before(); ok && toDate.Value > 0 {
		label := "Against " + before.From.Format("January")
		if r.UnderWay() {
			label += " to date"
		}
		row = append(row, tile{
			Label: label,
			Value: cmp.Or(d.change(toDate, total).text, markUnknown),
			Note:  "from " + d.dollars(toDate).text,
		})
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
