package report

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// This file words the facts about one run that several documents show.

func describeRun(p *measure.Profile, zone *time.Location) string {
	if p.SnapshotsOnly() {
		return "/context snapshots"
	}
	return fmt.Sprintf("run %s%s, %s", p.ShortID(), p.Turns, spellTime(p.Start, zone, minuteLayout))
}

// unitOf returns what a profile's sizes are in.
func unitOf(p *measure.Profile) string {
	if p.Lines {
		return "line"
	}
	return "token"
}

func clientCost(p *measure.Profile) measure.Amount {
	if p.ClientUSD == nil {
		return measure.Amount{}
	}
	return reported(*p.ClientUSD)
}

// clientGap explains how the client's own total differs from ours, or returns "".
func (d *Document) clientGap(p *measure.Profile) string {
	gap := clientCost(p).Value - p.Cost.Value
	switch {
	case p.ClientUSD == nil || p.Cost.Known() && d.spellDollars(*p.ClientUSD) == d.spellDollars(p.Cost.Value):
		return ""
	case !p.Cost.Known():
		return fmt.Sprintf("The client's own total is %s.", d.spellDollars(*p.ClientUSD))
	}
	cause := "requests that no transcript holds, such as titles"
	if gap < 0 || p.Headless {
		cause = "it uses its own prices, and may count from another point"
	} else if len(p.Inherited) > 0 {
		cause = "it includes the run that this one was forked from"
	}
	return fmt.Sprintf("The client's own total is %s, %s %s: %s.", d.spellDollars(*p.ClientUSD), d.spellDollars(max(gap, -gap)), either(gap, "more", "less"), cause)
}

// payback says in a sentence what a delegation kept out and when that pays.
func (d *Document) payback(p *measure.Profile, w *measure.Window) string {
	name, in := windowNames(p)[w], w.Inline
	if !w.KeptOut.Known() && !w.Returned.Known() {
		return fmt.Sprintf("The log does not show what %s read or returned.", name)
	} else if !w.KeptOut.Known() || w.KeptOut.AtLeast && w.KeptOut.Value <= 0 {
		return fmt.Sprintf("What %s kept out is unknown; it returned %s %ss.", name, d.count(w.Returned).text, unitOf(p))
	}
	sentence := fmt.Sprintf("%s kept out %s %ss", name, d.count(w.KeptOut).text, unitOf(p))
	if w.KeptOut.Value < 0 {
		sentence = fmt.Sprintf("%s's brief and report were %s %ss more than it read", name, d.count(magnitude(w.KeptOut)).text, unitOf(p))
	}
	switch {
	case in.Overflows:
		sentence += "; done inline, the work would not have fitted its parent's window"
	case in.Never:
		sentence += "; it never pays for itself"
	case in.Modelled() && in.BreakEven.Value == 0:
		sentence += "; it was cheaper than working inline from the start"
	case in.Modelled():
		sentence += fmt.Sprintf("; it pays for itself after %s%s, and this run made %d",
			d.mark(in.BreakEven), plural(int64(in.BreakEven.Value), "more request"), in.Followed)
	}
	return sentence + "."
}

// summarize says in a sentence what all of a run's delegations did.
func (d *Document) summarize(p *measure.Profile) string {
	replayed, paid := 0, 0
	for _, w := range p.Delegations() {
		if w.Inline.Modelled() {
			if replayed++; w.Inline.PaidBack() {
				paid++
			}
		}
	}
	sentence := fmt.Sprintf("%s kept out %s %ss", plural(len(p.Delegations()), "delegation"), d.count(p.KeptOut).text, unitOf(p))
	if !p.KeptOut.Known() {
		sentence = fmt.Sprintf("What its %s kept out is unknown", plural(len(p.Delegations()), "delegation"))
	}
	if replayed > 0 {
		sentence += fmt.Sprintf("; modelled against working inline, %d of %d paid back", paid, replayed)
	}
	return sentence + "."
}

// byRole groups windows by role, in order of first appearance.
func byRole(windows []*measure.Window) [][]*measure.Window {
	var groups [][]*measure.Window
	for _, w := range windows {
		if i := slices.IndexFunc(groups, func(g []*measure.Window) bool { return g[0].Role == w.Role }); i >= 0 {
			groups[i] = append(groups[i], w)
		} else {
			groups = append(groups, []*measure.Window{w})
		}
	}
	return groups
}

// addShare adds to the share with the same source and name.
func addShare(shares []measure.Share, s measure.Share) []measure.Share {
	i := slices.IndexFunc(shares, func(t measure.Share) bool { return t.Source == s.Source && t.Name == s.Name })
	if i < 0 {
		return append(shares, s)
	}
	shares[i].Count, shares[i].Tokens, shares[i].Carry = shares[i].Count+s.Count, shares[i].Tokens+s.Tokens, shares[i].Carry+s.Carry
	return shares
}

// windowNames numbers the windows of a role that has several.
func windowNames(p *measure.Profile) map[*measure.Window]string {
	names, total, seen := map[*measure.Window]string{}, map[string]int{}, map[string]int{}
	for _, w := range p.Windows {
		total[w.Role]++
	}
	for _, w := range p.Windows {
		if names[w] = spokenRole(w.Role); total[w.Role] > 1 {
			seen[w.Role]++
			names[w] += " " + strconv.Itoa(seen[w.Role])
		}
	}
	return names
}

// spokenRole returns a role as the subject of a sentence.
func spokenRole(role string) string {
	if role == transcript.UnknownRole {
		return "unnamed subagent"
	}
	return role
}
