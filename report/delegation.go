package report

import (
	"fmt"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// This file words what delegations kept out, and whether that paid.

var endingPhrase = map[transcript.Ending]string{
	transcript.Killed:   "was stopped before it finished",
	transcript.APIError: "was ended by an API error",
}

// delegationSentence says what one delegation kept out, and when that pays.
func (d *Document) delegationSentence(p *profile.Profile, w *profile.Window) string {
	name := windowNames(p)[w]
	emptyFloor := w.KeptOut.AtLeast && w.KeptOut.Value <= 0 // "at least nothing"
	switch {
	case w.Ending != "":
		return fmt.Sprintf("%s %s, so it has no break-even. It cost %s.", name, endingPhrase[w.Ending], d.dollars(w.Cost).text)
	case !w.KeptOut.Known() && !w.Returned.Known():
		return fmt.Sprintf("The log does not show what %s read or returned.", name)
	case !w.KeptOut.Known() || emptyFloor:
		return fmt.Sprintf("What %s kept out is unknown; it returned %s.", name, d.size(p, w.Returned))
	}

	sentence := fmt.Sprintf("%s kept out %s", name, d.size(p, w.KeptOut))
	switch {
	case w.KeptOut.Value < 0:
		sentence = fmt.Sprintf("%s's brief and report were %s more than it read", name, d.size(p, magnitude(w.KeptOut)))
	case w.Reread.Value >= w.KeptOut.Value && w.Reread.Value > 0:
		sentence += ", all of which its parent read again"
	case w.Reread.Value > 0:
		sentence += fmt.Sprintf(", of which its parent read %s again", d.count(w.Reread).text)
	}
	switch inline := w.Without; {
	case inline.Overflows:
		sentence += "; done inline, the work would not have fitted its parent's window"
	case inline.Never:
		sentence += "; it never pays for itself"
	case inline.Modelled() && inline.BreakEven.Value == 0:
		sentence += "; it was cheaper than working inline from the start"
	case inline.Modelled():
		requests := d.mark(inline.BreakEven) + plural(int64(inline.BreakEven.Value), "more request")
		sentence += fmt.Sprintf("; it pays for itself after %s, and this run made %d", requests, inline.Followed)
	}
	var replay profile.Replays
	replay.Add(w)
	return joinNonEmpty(" ", sentence+".", d.discountSentence(replay))
}

// allDelegationsSentence says what a run's delegations did together.
func (d *Document) allDelegationsSentence(p *profile.Profile) string {
	var reread measure.Sum
	for _, w := range p.Delegations() {
		if w.Reread.Known() {
			reread.Add(w.Reread)
		}
	}
	delegations := plural(len(p.Delegations()), "delegation")
	sentence := fmt.Sprintf("%s kept out %s", delegations, d.size(p, p.KeptOut))
	if !p.KeptOut.Known() {
		sentence = fmt.Sprintf("What its %s kept out is unknown", delegations)
	} else if reread.Amount().Value > 0 {
		sentence += fmt.Sprintf(", of which %s were read again", d.count(reread.Amount()).text)
	}
	return joinNonEmpty(" ", sentence+".", d.replaysSentence(p.Replays()))
}

// replaysSentence says how many delegations were replayed, and what they gained or lost.
func (d *Document) replaysSentence(r profile.Replays) string {
	if r.Replayed == 0 {
		return ""
	}
	sentence := fmt.Sprintf("Against working inline, %s paid back, and together they %s.",
		paidBackOf(r)+" replayed", d.savedOrLost(r.NetSaving()))
	return joinNonEmpty(" ", sentence, d.discountSentence(r))
}

// discountSentence parts a saving into the model's and the window's, if the model made a difference.
func (d *Document) discountSentence(r profile.Replays) string {
	if r.ModelDiscount().Rounded() == 0 {
		return ""
	}
	return fmt.Sprintf("The choice of model %s, and the separate window %s.",
		d.savedOrLost(r.ModelDiscount()), d.savedOrLost(r.WindowSaving()))
}

func (d *Document) savedOrLost(saving measure.Amount) string {
	if saving.Value < 0 {
		return "lost " + d.dollars(magnitude(saving)).text
	}
	return "saved " + d.dollars(saving).text
}

// paidBackOf returns "35 of 42": the delegations that paid back, of those that were replayed.
func paidBackOf(r profile.Replays) string {
	return formatCount(float64(r.PaidBack)) + " of " + formatCount(float64(r.Replayed))
}

// paidBackCell shows paidBackOf. A spreadsheet gets the share.
func (d *Document) paidBackCell(r profile.Replays) cell {
	c := d.percent(paidBackShare(r))
	if r.Replayed > 0 {
		c = cell{text: paidBackOf(r), raw: c.raw, basis: c.basis}
	}
	return c
}

func paidBackShare(r profile.Replays) measure.Amount {
	if r.Replayed == 0 {
		return unknown
	}
	return measure.Amount{Value: float64(r.PaidBack) / float64(r.Replayed), Basis: measure.Modelled}
}

// paidBackNote explains the two columns that paidBackCell and a net saving make.
const paidBackNote = "Paid back counts the delegations that cost no more than working inline, " +
	"of those that could be replayed; saved is their sum, and a loss is negative."

// readingsSentence holds what a person read off /context against the growth.
func (d *Document) readingsSentence(r profile.Readings) string {
	rise := r.After.Minus(r.Before)
	return fmt.Sprintf("/context read %s, then %s. The rise of %s is the growth of %s, %s that entered with the "+
		"first prompt (it, /context's own output and the client's notes), and %s from /context's estimating.",
		formatCompact(r.Before.Value), formatCompact(r.After.Value), formatCount(rise.Value),
		formatCount(r.Growth.Value), formatSignedCount(r.Entered.Value), formatSignedCount(r.Error.Value))
}

// wrappingSentence says how much of what subagents returned was not their reports, or "".
func (d *Document) wrappingSentence(p *profile.Profile) string {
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
		d.size(p, returned.Amount()), d.count(wrapping.Amount()).text)
}
