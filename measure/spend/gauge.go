package spend

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend/internal/replay"
	"github.com/ctxstat/ctxstat/transcript"
)

// compactSizes are the sizes in tokens at which compacting is tried. They are choices.
var compactSizes = [...]int64{100_000, 150_000, 200_000, 400_000}

// Gauges are figures that a change would move, so that the next period shows whether it worked.
type Gauges struct {
	over     [len(compactSizes)]float64 // dollars in requests over each size
	expired  float64                    // the extra cost of misses after a pause
	idleLong float64                    // that of those that a fresh start is for
	hourly   float64                    // what writing for an hour cost over five minutes

	startUps, mainWindows int64
}

// miss returns the charge's miss, if it is one.
func (c Charge) miss() (profile.Miss, bool) {
	byRequest := func(m profile.Miss, request int) int { return cmp.Compare(m.Request, request) }
	if i, found := slices.BinarySearchFunc(c.Window.Misses, c.index, byRequest); found {
		return c.Window.Misses[i], true
	}
	return profile.Miss{}, false
}

func (g *Gauges) add(c Charge) {
	if !c.Sized() {
		return
	}
	for i, size := range compactSizes {
		if c.Size() > size {
			g.over[i] += c.Bill.Cost.Value
		}
	}
	g.hourly += float64(c.Write1h) * (c.Bill.Rates.Write1h - c.Bill.Rates.Write)
	miss, _ := c.miss()
	if miss.Cause == profile.MissIdle || miss.Cause == profile.MissSlowCall {
		g.expired += miss.Extra.Value
	}
	if miss.Cause == profile.MissIdle && c.Size() > replay.FreshStartFrom {
		g.idleLong += miss.Extra.Value
	}
	if c.index == 0 && c.Window.Kind == transcript.Main && !c.Window.Inherits {
		g.startUps += c.Size()
		g.mainWindows++
	}
}

func (g *Gauges) merge(h Gauges) {
	for i := range g.over {
		g.over[i] += h.over[i]
	}
	g.expired += h.expired
	g.idleLong += h.idleLong
	g.hourly += h.hourly
	g.startUps += h.startUps
	g.mainWindows += h.mainWindows
}

// A Gauge is one figure in the period, and in the comparable one before. Either may be unknown.
type Gauge struct {
	Name        string
	InTokens    bool // else it is a share of the cost
	Now, Before measure.Amount
}

// share returns a gauge of the dollars that a function picks, against the total.
func (r *Review) share(name string, dollars func(period int) float64) Gauge {
	var shares [2]measure.Amount
	for i, total := range []Slice{r.Total, r.Comparable} {
		if whole := total.Cost().Value; whole > 0 {
			shares[i] = measure.Amount{Value: dollars(i) / whole, Basis: measure.Reported}
		}
	}
	return Gauge{Name: name, Now: shares[0], Before: shares[1]}
}

func (r *Review) overGauge(size int64) Gauge {
	name := fmt.Sprintf("Cost in requests over %dk tokens", size/1000)
	return r.share(name, func(i int) float64 { return r.gauges[i].over[slices.Index(compactSizes[:], size)] })
}

func (r *Review) expiredGauge() Gauge {
	return r.share("Cost of cache misses after a pause", func(i int) float64 { return r.gauges[i].expired })
}

func (r *Review) hourlyGauge() Gauge {
	return r.share("Extra cost of caching for an hour", func(i int) float64 { return r.gauges[i].hourly })
}

func (r *Review) idleGauge() Gauge {
	return r.share("Cost of resuming over 100k tokens cold", func(i int) float64 { return r.gauges[i].idleLong })
}

func (r *Review) delegatedGauge() Gauge {
	delegated := [2]Slice{r.Delegated, r.delegatedBefore}
	return r.share("Cost in subagents", func(i int) float64 { return delegated[i].Cost().Value })
}

// roleGauge is the share of a role or, unless model is empty, of its requests to other models than that.
func (r *Review) roleGauge(role, model string) Gauge {
	name := "Cost in " + role
	if model != "" {
		name += ", not on " + model
	}
	return r.share(name, func(i int) (dollars float64) {
		for _, spent := range r.roleModels[i][role].sorted() {
			if spent.Name != model {
				dollars += spent.Cost().Value
			}
		}
		return dollars
	})
}

func (r *Review) startUpGauge() Gauge {
	var means [2]measure.Amount
	for i, g := range r.gauges {
		if g.mainWindows > 0 {
			means[i] = measure.Amount{Value: float64(g.startUps / g.mainWindows), Basis: measure.Reported}
		}
	}
	return Gauge{Name: "Mean start-up of a main window", InTokens: true, Now: means[0], Before: means[1]}
}

// Gauges returns the gauges that every review has. They stay when the advice that moved them is gone.
func (r *Review) Gauges() []Gauge {
	var all []Gauge
	for _, size := range compactSizes {
		all = append(all, r.overGauge(size))
	}
	return append(all, r.expiredGauge(), r.idleGauge(), r.hourlyGauge(), r.delegatedGauge(), r.startUpGauge())
}
