package advice

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/replay"
)

// An Indicator is a figure that a change would move, so that the next period shows whether it worked.
type Indicator struct {
	Name     string         `doc:"name"`
	Now      measure.Amount `doc:"now"`
	Before   measure.Amount `doc:"before"`
	Plain    string         // the name for someone who knows nothing of agents
	InTokens bool           // else it is a share of the cost
}

type requests = charge.Selection[charge.Spend]

// indicators holds the requests of a period, and of the one that it is held against.
type indicators struct {
	after, before      requests
	total, totalBefore charge.Spend
}

// newIndicators goes by the users who are in both periods, if there are any. A newcomer would move every figure.
func newIndicators(c *charge.Charges) (in indicators) {
	in.after, in.before = c.AmongBoth()
	if in.after.Empty() {
		in.after = c.Requests.Where(charge.When, charge.Now)
	}
	in.total = in.after.Total()
	in.totalBefore = in.before.Total()
	return in
}

// Indicators returns those that every review has. They stay when the advice that moved them is gone.
func Indicators(c *charge.Charges) (all []Indicator) {
	in := newIndicators(c)
	for _, size := range charge.Sizes {
		all = append(all, in.costOver(size).called(fmt.Sprintf("The share spent in conversations over %dk tokens", size/1000)))
	}
	return append(all,
		in.expiredCache().called("The share lost to pauses"),
		in.coldResumes().called("The share lost to resuming long conversations"),
		in.hourlyCache().called("The share spent on caching for an hour"),
		in.inSubagents().called("The share spent on subagents"),
		in.meanStartUp().called("The size of a new conversation, in tokens,"))
}

func (in Indicator) called(plain string) Indicator {
	in.Plain = plain
	return in
}

// Moved returns those of [Indicators] that moved enough to say so. Of the sizes, which overlap, it has the one that moved most.
func Moved(all []Indicator) (moved []Indicator) {
	// These are choices: points of the cost, and a share of the tokens.
	const leastOfCost, leastOfTokens = 0.03, 0.1
	distance := func(in Indicator) float64 { return math.Abs(in.Now.Value - in.Before.Value) }
	sizes := len(charge.Sizes)
	size := slices.MaxFunc(all[:sizes], func(a, b Indicator) int { return cmp.Compare(distance(a), distance(b)) })
	for _, in := range append([]Indicator{size}, all[sizes:]...) {
		least := leastOfCost
		if in.InTokens {
			least = leastOfTokens * in.Before.Value
		}
		if in.Now.Exact() && in.Before.Exact() && distance(in) >= least {
			moved = append(moved, in)
		}
	}
	return moved
}

// share returns the indicator of some dollars against all that was spent. Totals alone do not tell it.
func (in indicators) share(name string, dollars func(requests) float64) Indicator {
	of := func(r requests, total charge.Spend) measure.Amount {
		if total.Cost().Value <= 0 || total.Sized == 0 {
			return measure.Amount{}
		}
		return measure.Amount{Value: dollars(r) / total.Cost().Value, Basis: measure.Reported}
	}
	return Indicator{Name: name, Now: of(in.after, in.total), Before: of(in.before, in.totalBefore)}
}

// over returns the requests that are over one of charge.Sizes.
func over(r requests, size int64) requests {
	var passed []string
	for _, larger := range charge.Sizes {
		if larger >= size {
			passed = append(passed, strconv.FormatInt(larger, 10))
		}
	}
	return r.Where(charge.Over, passed...)
}

func (in indicators) costOver(size int64) Indicator {
	name := fmt.Sprintf("Cost in requests over %dk tokens", size/1000)
	return in.share(name, func(r requests) float64 { return over(r, size).Total().Cost().Value })
}

func (in indicators) expiredCache() Indicator {
	return in.share("Cost of cache misses after a pause", func(r requests) float64 {
		return r.Where(charge.Miss, string(profile.MissIdle), string(profile.MissSlowCall)).Total().MissExtra().Value
	})
}

func (in indicators) coldResumes() Indicator {
	return in.share("Cost of resuming over 100k tokens cold", func(r requests) float64 {
		return over(r, replay.FreshStartFrom).Where(charge.Miss, string(profile.MissIdle)).Total().MissExtra().Value
	})
}

func (in indicators) hourlyCache() Indicator {
	return in.share("Extra cost of caching for an hour", func(r requests) float64 { return r.Total().HourlyExtra })
}

// inSubagents is no better known than their cost. Some clients' logs of them are often gone.
func (in indicators) inSubagents() Indicator {
	spent := func(r requests) charge.Spend { return r.Where(charge.Subagent, charge.Yes).Total() }
	qualify := func(share measure.Amount, s charge.Spend) measure.Amount {
		if !s.Cost().Known() {
			return measure.Amount{}
		}
		return share.AtLeastIf(s.Usage.Uncounted)
	}
	indicator := in.share("Cost in subagents", func(r requests) float64 { return spent(r).Cost().Value })
	indicator.Now = qualify(indicator.Now, spent(in.after))
	indicator.Before = qualify(indicator.Before, spent(in.before))
	return indicator
}

// inRole is the share of a role or, unless model is empty, of its requests to other models than that.
func (in indicators) inRole(role, model string) Indicator {
	name := "Cost in " + role
	if model != "" {
		name += ", not on " + model
	}
	isOther := func(used string) bool { return used != model }
	return in.share(name, func(r requests) float64 {
		return r.Where(charge.Role, role).WhereFunc(charge.Model, isOther).Total().Cost().Value
	})
}

func (in indicators) meanStartUp() Indicator {
	mean := func(r requests) measure.Amount {
		first := r.Where(charge.StartUp, charge.Yes).Total()
		if first.Sized == 0 {
			return measure.Amount{}
		}
		return measure.Count(first.Size/first.Sized, measure.Reported)
	}
	return Indicator{Name: "Mean start-up of a main window", InTokens: true, Now: mean(in.after), Before: mean(in.before)}
}
