package report

import (
	"fmt"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// This file words what delegations kept out, and whether that paid.

var endingPhrase = map[transcript.Ending]string{
	transcript.Killed:   "was stopped before it finished",
	transcript.APIError: "was ended by an API error",
}

// delegationSentence says what one delegation kept out, and when that pays.
func (d *Page) delegationSentence(p *profile.Profile, w *profile.Window) string {
	name := windowNames(p)[w]
	atLeastNothing := w.KeptOut.AtLeast && w.KeptOut.Value <= 0 // "at least nothing"
	switch {
	case w.Ending != "":
		return fmt.Sprintf("%s %s, so it has no break-even. It cost %s.", name, endingPhrase[w.Ending], d.Dollars(w.Cost).Text)
	case !w.KeptOut.Known() && !w.Returned.Known():
		return fmt.Sprintf("The log does not show what %s read or returned.", name)
	case !w.KeptOut.Known() || atLeastNothing:
		return fmt.Sprintf("What %s kept out is unknown; it returned %s.", name, d.size(p, w.Returned))
	}

	sentence := fmt.Sprintf("%s kept out %s", name, d.size(p, w.KeptOut))
	switch {
	case w.KeptOut.Value < 0:
		sentence = fmt.Sprintf("%s's instructions and report were %s more than it read", name, d.size(p, doc.Magnitude(w.KeptOut)))
	case w.Reread.Value >= w.KeptOut.Value && w.Reread.Value > 0:
		sentence += ", all of which its parent read again"
	case w.Reread.Value > 0:
		sentence += fmt.Sprintf(", of which its parent read %s again", d.Count(w.Reread).Text)
	}
	switch without := w.Without; {
	case without.Overflows:
		sentence += "; without it, the work would not have fitted its parent's window"
	case without.Never:
		sentence += "; it never pays for itself"
	case without.Modelled() && without.BreakEven.Value == 0:
		sentence += "; it was cheaper than working without a subagent from the start"
	case without.Modelled():
		requests := d.Mark(without.BreakEven) + show.Plural(int64(without.BreakEven.Value), "more request")
		sentence += fmt.Sprintf(". It would have paid for itself after %s, but the run ended %s", requests, endedAfter(*without.Followed))
	}
	var replay profile.Replays
	replay.Add(w)
	return show.JoinNonEmpty(" ", sentence+".", d.discountSentence(replay))
}

// allDelegationsSentence says what a run's delegations did together.
func (d *Page) allDelegationsSentence(p *profile.Profile) string {
	var reread measure.Sum
	for _, w := range p.Delegations() {
		if w.Reread.Known() {
			reread.Add(w.Reread)
		}
	}
	delegations := show.Plural(len(p.Delegations()), "delegation")
	sentence := fmt.Sprintf("%s kept out %s", delegations, d.size(p, p.KeptOut))
	if !p.KeptOut.Known() {
		sentence = fmt.Sprintf("What its %s kept out is unknown", delegations)
	} else if reread.Amount().Value > 0 {
		sentence += fmt.Sprintf(", of which %s were read again", d.Count(reread.Amount()).Text)
	}
	return show.JoinNonEmpty(" ", sentence+".", d.replaysSentence(p.Replays()))
}

// replaysSentence says how many delegations were replayed, and what they gained or lost.
func (d *Page) replaysSentence(r profile.Replays) string {
	if r.Replayed == 0 {
		return ""
	}
	sentence := fmt.Sprintf("Against working without them, %s paid back, and together they %s.",
		paidBackOf(r)+" replayed", d.savedOrLost(r.NetSaving()))
	return show.JoinNonEmpty(" ", sentence, d.discountSentence(r))
}

// discountSentence parts a saving into the model's and the window's, if the model made a difference.
func (d *Page) discountSentence(r profile.Replays) string {
	if r.Summary().ModelDiscount.Rounded() == 0 {
		return ""
	}
	return fmt.Sprintf("The choice of model %s, and the separate window %s.",
		d.savedOrLost(r.Summary().ModelDiscount), d.savedOrLost(r.NetSaving().Minus(r.Summary().ModelDiscount)))
}

func (d *Page) savedOrLost(saving measure.Amount) string {
	if saving.Value < 0 {
		return "lost " + d.Dollars(doc.Magnitude(saving)).Text
	}
	return "saved " + d.Dollars(saving).Text
}

// paidBackOf returns "35 of 42": the delegations that paid back, of those that were replayed.
func paidBackOf(r profile.Replays) string {
	return show.Count(float64(r.PaidBack)) + " of " + show.Count(float64(r.Replayed))
}

// paidBackCell shows paidBackOf. A spreadsheet gets the share.
func (d *Page) paidBackCell(r profile.Replays) doc.Cell {
	c := d.Percent(r.Summary().PaidBack)
	if r.Replayed > 0 {
		c = doc.Cell{Text: paidBackOf(r), Raw: c.Raw, Basis: c.Basis}
	}
	return c
}

// paidBackNote explains the two columns that paidBackCell and a net saving make.
const paidBackNote = "Paid back counts the delegations that cost no more than working without a subagent, " +
	"of those that could be replayed; saved is their sum, and a loss is negative."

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

// endedAfter completes "the run ended" with the number of requests that followed a delegation.
func endedAfter(requests int) string {
	if requests == 0 {
		return "there"
	}
	return "after " + show.Count(float64(requests))
}
