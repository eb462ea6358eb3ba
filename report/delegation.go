package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
)

// This file words what delegations did. One run cannot tell what they saved, so its replay is only ever a what-if.

var endingPhrase = map[transcript.Ending]string{
	transcript.Killed:   "was stopped before it finished",
	transcript.APIError: "was ended by an API error",
}

// delegationSentence says what one delegation cost, read and returned.
func (d *Page) delegationSentence(p *profile.Profile, w *profile.Window) string {
	name := windowNames(p)[w]
	atLeastNothing := w.KeptOut.AtLeast && w.KeptOut.Value <= 0
	switch {
	case w.Ending != "":
		return fmt.Sprintf("%s %s, so it has no break-even. It cost %s.", name, endingPhrase[w.Ending], d.Dollars(w.Cost).Text)
	case !w.KeptOut.Known() && !w.Returned.Known():
		return fmt.Sprintf("The log does not show what %s read or returned.", name)
	case !w.KeptOut.Known() || atLeastNothing:
		return fmt.Sprintf("What %s kept out is unknown; it returned %s.", name, d.size(p, w.Returned))
	}
	return d.handoverSentence(p, name, roleGroup{windows: []*profile.Window{w}}, w.KeptOut)
}

// allDelegationsSentence says what a run's delegations did together.
func (d *Page) allDelegationsSentence(p *profile.Profile) string {
	subagents := show.Plural(len(p.Delegations()), "subagent")
	if !p.KeptOut.Known() {
		return fmt.Sprintf("What its %s kept out is unknown.", subagents)
	}
	return d.handoverSentence(p, subagents, roleGroup{windows: p.Delegations()}, p.KeptOut)
}

func (d *Page) handoverSentence(p *profile.Profile, subject string, group roleGroup, keptOut measure.Amount) string {
	var read, repeated, returned, reread measure.Sum
	for _, w := range group.windows {
		read.Add(w.Read)
		repeated.Add(w.Repeated)
		returned.Add(w.Returned)
		reread.Add(w.Reread)
	}
	text := subject
	if cost := group.cost(); cost.Known() {
		text += " cost " + d.Dollars(cost).Text + ","
	}
	text += " read " + d.size(p, read.Amount())
	if again := repeated.Amount(); again.Value > 0 {
		text += fmt.Sprintf(" (%s of them in files that the run already had)", d.Count(again).Text)
	}
	text += " and returned " + d.Count(returned.Amount()).Text + "."
	if keptOut.Value <= 0 {
		return text + " Net of the instructions, nothing was kept out."
	}
	text += " Net of the instructions, that kept out " + d.Count(keptOut).Text
	if again := reread.Amount(); again.Value > 0 {
		text += ", and the parent then read " + d.Count(again).Text + " again"
	}
	return text + "."
}

// addWhatIf adds the price of a run's steps without its subagents, and the command that would tell what they are worth.
func (d *Page) addWhatIf(p *profile.Profile) {
	groups := groupByRole(p.Delegations())
	if len(groups) == 0 {
		return
	}
	whatIf := d.whatIfSentence(p.Replays(), len(p.Delegations()))
	if whatIf == "" && slices.ContainsFunc(p.Delegations(), func(w *profile.Window) bool { return w.Without.Overflows }) {
		whatIf = "What if one agent had taken the same steps? They would not have fitted its window."
	}
	d.Say(doc.Plain, "%s", whatIf)
	role := slices.MaxFunc(groups, func(a, b roleGroup) int { return cmp.Compare(a.cost().Value, b.cost().Value) }).role
	if !client.CanAskFor(role) {
		role = "ROLE"
	}
	d.Suggest("A single agent takes other steps, so only doing a task both ways tells what delegating is worth", "run", "--role", role, "PROMPT")
}

// whatIfSentence gives the replays among so many delegations, or is empty if there are none.
func (d *Page) whatIfSentence(r profile.Replays, delegations int) string {
	if r.Replayed == 0 {
		return ""
	}
	which := "the same steps"
	if r.Replayed < delegations {
		which = fmt.Sprintf("the same steps as %d of them", r.Replayed)
	}
	saving := r.NetSaving()
	text := fmt.Sprintf("What if one agent had taken %s? That would cost %s %s",
		which, d.Dollars(doc.Magnitude(saving)).Text, show.MoreOrLess(saving.Value))
	if discount := r.Summary().ModelDiscount; discount.Rounded() != 0 {
		text += fmt.Sprintf(", and its model alone %s %s", d.Dollars(doc.Magnitude(discount)).Text, show.MoreOrLess(discount.Value))
	}
	return text + "."
}

// aheadCell shows "35 of 42": the delegations that broke even, of those that were replayed. A spreadsheet gets the share.
func (d *Page) aheadCell(r profile.Replays) doc.Cell {
	c := d.Percent(r.Summary().PaidBack)
	if r.Replayed > 0 {
		c = doc.Cell{Text: show.Count(float64(r.PaidBack)) + " of " + show.Count(float64(r.Replayed)), Raw: c.Raw, Basis: c.Basis}
	}
	return c
}

// The columns of a what-if, and their note.
var (
	aheadColumn  = doc.Column{Name: "Broke even", CSVName: "Paid back", Kind: doc.FigureColumn}
	whatIfColumn = doc.Column{Name: "What-if", CSVName: "Saved", Kind: doc.FigureColumn}
)

const whatIfNote = "What-if is how much more the same steps would cost in one window, and broke even counts where that is " +
	"above zero. It is no saving: a single agent takes other steps."

// readingsSentence holds what a person read off /context against the growth.
func (d *Page) readingsSentence(r profile.Reconciled) string {
	rise := r.After.Minus(r.Before)
	return fmt.Sprintf("/context read %s, then %s. The rise of %s is the growth of %s, %s that entered with the "+
		"first prompt (it, /context's own output and the client's notes), and %s from /context's estimating.",
		show.Compact(r.Before.Value), show.Compact(r.After.Value), show.Count(rise.Value),
		show.Count(r.Growth.Value), show.SignedCount(r.Entered.Value), show.SignedCount(r.Error.Value))
}

// wrappingSentence says how much of what subagents returned was not their reports, or "".
func (d *Page) wrappingSentence(p *profile.Profile) string {
	var returned, wrapping measure.Sum
	for _, w := range p.Delegations() {
		if w.Wrapping.Known() {
			returned.Add(w.Returned)
			wrapping.Add(w.Wrapping)
		}
	}
	if wrapping.Amount().Value == 0 {
		return ""
	}
	return fmt.Sprintf("Of the %s returned, %s are the client's wrapping and notices, not the report.",
		d.size(p, returned.Amount()), d.Count(wrapping.Amount()).Text)
}
