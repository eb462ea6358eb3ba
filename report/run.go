package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// This file has the facts about one run that several documents show.

// A measuredRun is a profile with what its charges add to it. It is the Run of docs/json.md.
type measuredRun struct {
	*profile.Profile
	Misses charge.Misses `doc:"cache_misses"`
}

func measureRun(p *profile.Profile) measuredRun {
	for i, d := range p.Defects {
		p.Defects[i].Description = DescribeDefect(p, d, time.UTC)
	}
	return measuredRun{Profile: p, Misses: charge.MissesIn(p)}
}

// oneRun is the result of a command that is about one run.
type oneRun struct {
	Run measuredRun `doc:"run"`
}

// describeRun returns a phrase such as "run e0e0fb5523@2, 2026-12-22 09:34".
func describeRun(p *profile.Profile, zone *time.Location) string {
	if p.SnapshotsOnly() {
		return "/context snapshots"
	}
	return fmt.Sprintf("run %s%s, %s", p.ShortID(), p.Turns, show.Time(p.Start, zone, show.MinuteLayout))
}

// sizeUnit returns what a profile's sizes are in.
func sizeUnit(p *profile.Profile) string {
	if p.Lines {
		return "lines"
	}
	return "tokens"
}

// size returns one of a profile's sizes for a sentence: "~2,472 tokens".
func (d *Page) size(p *profile.Profile, a measure.Amount) string {
	return d.Count(a).Text + " " + sizeUnit(p)
}

// requestCount is a lower bound if the log gives only the tokens of some requests.
func requestCount(u *measure.Usage) measure.Amount {
	if u == nil || (u.Requests == 0 && u.Uncounted) {
		return doc.Unknown
	}
	return doc.Reported(u.Requests).AtLeastIf(u.Uncounted)
}

// clientCost returns the total that the client itself logged for a run.
func clientCost(p *profile.Profile) measure.Amount {
	if p.ClientUSD == nil {
		return doc.Unknown
	}
	return doc.Reported(*p.ClientUSD)
}

// clientCostDiffers reports whether the client logged a total that a reader could tell from ours.
func (d *Page) clientCostDiffers(p *profile.Profile) bool {
	if p.ClientUSD == nil {
		return false
	}
	return !p.Cost.Known() || d.PlainDollars(*p.ClientUSD) != d.PlainDollars(p.Cost.Value)
}

// clientCostSentence holds the client's own total, which the run must have, against ours.
func (d *Page) clientCostSentence(p *profile.Profile) string {
	if !d.clientCostDiffers(p) {
		return "The client's own total is the same."
	}
	total := d.PlainDollars(*p.ClientUSD)
	if !p.Cost.Known() {
		return fmt.Sprintf("The client's own total is %s.", total)
	}
	excess := *p.ClientUSD - p.Cost.Value
	var cause string
	switch {
	case excess < 0 || p.Headless:
		cause = "it uses its own prices, and may count from another point"
	case len(p.Inherited) > 0:
		cause = "it includes the run that this one was forked from"
	default:
		cause = "requests that no transcript holds, such as titles"
	}
	return fmt.Sprintf("The client's own total is %s, %s %s: %s.",
		total, d.PlainDollars(math.Abs(excess)), show.MoreOrLess(excess), cause)
}

// A roleGroup is the windows of one role in a run.
type roleGroup struct {
	role    string
	windows []*profile.Window
}

// groupByRole returns the groups in order of first appearance.
func groupByRole(windows []*profile.Window) []roleGroup {
	var groups []roleGroup
	for _, w := range windows {
		i := slices.IndexFunc(groups, func(g roleGroup) bool { return g.role == w.Role })
		if i < 0 {
			i = len(groups)
			groups = append(groups, roleGroup{role: w.Role})
		}
		groups[i].windows = append(groups[i].windows, w)
	}
	return groups
}

func (g roleGroup) cost() measure.Amount {
	var cost measure.Sum
	for _, w := range g.windows {
		cost.Add(w.Cost)
	}
	return cost.Amount()
}

// addShare adds s to the share with the same source and name, or else appends it.
func addShare(shares []profile.Share, s profile.Share) []profile.Share {
	i := slices.IndexFunc(shares, func(t profile.Share) bool { return t.Source == s.Source && t.Name == s.Name })
	if i < 0 {
		return append(shares, s)
	}
	shares[i].Count += s.Count
	shares[i].Tokens += s.Tokens
	shares[i].Cost += s.Cost
	return shares
}

// windowNames names each window by its role, with a number if the role has several: "reviewer 2".
func windowNames(p *profile.Profile) map[*profile.Window]string {
	names := map[*profile.Window]string{}
	for _, group := range groupByRole(p.Windows) {
		for i, w := range group.windows {
			names[w] = roleName(group.role)
			if len(group.windows) > 1 {
				names[w] += " " + strconv.Itoa(i+1)
			}
		}
	}
	return names
}

// roleName returns a role in a form that can be the subject of a sentence.
func roleName(role string) string {
	if role == transcript.UnknownRole {
		return "unnamed subagent"
	}
	return role
}
