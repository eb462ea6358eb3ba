// Package experiment pairs the runs of a team's trial by task, and applies the
// two rules: whether to keep a role, and whether to move it to a cheaper model.
// An outcome is given only if no unknown could change it.
package experiment

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure"
)

// A Label places a run, or some of its turns, in an experiment.
type Label struct {
	Experiment, Task, Arm string
	Turns                 measure.Turns
	// NeverAccepted marks a run that did not reach an accepted result.
	NeverAccepted bool
}

// Measures are the figures of one trial, or the reduction of several.
type Measures struct {
	Elapsed  measure.Amount `json:"elapsed_s"`
	Tokens   measure.Amount `json:"tokens"`
	Cost     measure.Amount `json:"cost_usd"`
	Accepted measure.Amount `json:"accepted"`
	Rejected measure.Amount `json:"rejected"`
	Defects  measure.Amount `json:"defects"`
}

// A Trial is one attempt at a task in one arm: a run, or a row of a sheet.
type Trial struct {
	Label
	Measures
	// Sheet and Line are where a row came from.
	Sheet string
	Line  int
	// Path is the sheet's file, as it would be given to import. A teammate's sheet has none.
	Path string
	// Reimport says, for a sheet without a Path, how to store it again.
	Reimport string

	profile *measure.Profile
}

// FromProfile returns the trial that a run makes.
func FromProfile(label Label, p *measure.Profile) Trial {
	return Trial{Label: label, profile: p, Measures: Measures{p.Elapsed, p.Processed, p.Cost, p.Accepted, p.Rejected, p.DefectCount}}
}

// unbounded stands for no upper limit, and never for a run that has no end.
// Both are finite, so that they can be averaged and compared.
const (
	unbounded = 1e15
	never     = 1e30
)

// bounds are the least and the most that a figure can turn out to be.
type bounds struct{ low, high float64 }

func (b bounds) open() bool { return b.low != b.high }

// boundsOf returns the bounds of an amount that can rise by at most pending, if that is positive.
func boundsOf(a measure.Amount, pending int) bounds {
	switch {
	case pending > 0:
		return bounds{a.Value, a.Value + float64(pending)}
	case a.Exact():
		return bounds{a.Value, a.Value}
	}
	return bounds{a.Value, unbounded}
}

// decisive are the figures that the rules look at.
type decisive struct{ elapsed, wall, cost, accepted, defects bounds }

func (t Trial) decisive() decisive {
	wall, unjudged, unjudgedDefects := t.Elapsed, 0, 0
	if p := t.profile; p != nil {
		wall, unjudged, unjudgedDefects = p.Wall, p.Unjudged, p.UnjudgedDefects
	}
	d := decisive{
		boundsOf(t.Elapsed, 0), boundsOf(wall, 0), boundsOf(t.Cost, 0), boundsOf(t.Accepted, unjudged), boundsOf(t.Defects, unjudgedDefects),
	}
	if t.NeverAccepted {
		d.elapsed, d.wall, d.accepted = bounds{never, never}, bounds{never, never}, bounds{}
	}
	return d
}

// A Cell is the trials of one task in one arm, reduced: by the median for time,
// tokens and cost, and by the mean for counts.
type Cell struct {
	Measures
	Repeats       int `json:"repeats"`
	NeverAccepted int `json:"never_accepted"`

	trials []Trial
	decisive
}

func reduce(trials []Trial) Cell {
	c := Cell{Repeats: len(trials), trials: trials}
	amounts := func(of func(Trial) measure.Amount) (all []measure.Amount) {
		for _, t := range trials {
			all = append(all, of(t))
		}
		return all
	}
	c.Measures = Measures{
		Elapsed:  medianAmount(amounts(func(t Trial) measure.Amount { return t.Elapsed })),
		Tokens:   medianAmount(amounts(func(t Trial) measure.Amount { return t.Tokens })),
		Cost:     medianAmount(amounts(func(t Trial) measure.Amount { return t.Cost })),
		Accepted: meanAmount(amounts(Trial.countedFindings)),
		Rejected: meanAmount(amounts(func(t Trial) measure.Amount { return t.Rejected })),
		Defects:  meanAmount(amounts(func(t Trial) measure.Amount { return t.Defects })),
	}
	over := func(average func([]float64) float64, of func(decisive) bounds) bounds {
		var lows, highs []float64
		for _, t := range trials {
			b := of(t.decisive())
			lows, highs = append(lows, b.low), append(highs, b.high)
		}
		return bounds{average(lows), average(highs)}
	}
	c.decisive = decisive{
		elapsed:  over(median, func(d decisive) bounds { return d.elapsed }),
		wall:     over(median, func(d decisive) bounds { return d.wall }),
		cost:     over(median, func(d decisive) bounds { return d.cost }),
		accepted: over(mean, func(d decisive) bounds { return d.accepted }),
		defects:  over(mean, func(d decisive) bounds { return d.defects }),
	}
	for _, t := range trials {
		if t.NeverAccepted {
			c.NeverAccepted++
		}
	}
	if c.NeverAccepted > 0 && !c.failed() {
		// As in the rules, a repeat without an end is the slowest, however early it was given up.
		c.Elapsed = medianAmount(amounts(func(t Trial) measure.Amount {
			if t.NeverAccepted {
				return measure.Amount{Value: never, Basis: measure.Reported}
			}
			return t.Elapsed
		}))
	}
	return c
}

// countedFindings returns the accepted findings, of which a run that was never accepted has none.
func (t Trial) countedFindings() measure.Amount {
	if t.NeverAccepted {
		return measure.Amount{Basis: measure.Entered}
	}
	return t.Accepted
}

// medianAmount returns the least that the median can be: a floor if an unknown
// repeat could raise it, and unknown if it could be anything.
func medianAmount(amounts []measure.Amount) measure.Amount {
	var all measure.Sum
	var lows, highs []float64
	for _, a := range amounts {
		all.Add(a)
		b := boundsOf(a, 0)
		lows, highs = append(lows, b.low), append(highs, b.high)
	}
	b := bounds{median(lows), median(highs)}
	if b.open() && b.low == 0 {
		return measure.Amount{}
	}
	return measure.Amount{Value: b.low, Basis: all.Amount().Basis, AtLeast: b.open()}
}

// failed reports whether at least half of the repeats never reached an accepted result.
func (c Cell) failed() bool { return 2*c.NeverAccepted >= c.Repeats }

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

func meanAmount(amounts []measure.Amount) measure.Amount {
	var sum measure.Sum
	for _, a := range amounts {
		sum.Add(a)
	}
	total := sum.Amount()
	total.Value /= float64(len(amounts))
	return total
}

// sumOf adds up one arm's cells.
func sumOf(pairs []Pair, arm func(Pair) Cell) Measures {
	var sums [6]measure.Sum
	for _, pair := range pairs {
		m := arm(pair).Measures
		for i, a := range [...]measure.Amount{m.Elapsed, m.Tokens, m.Cost, m.Accepted, m.Rejected, m.Defects} {
			sums[i].Add(a)
		}
	}
	if pairs == nil {
		return Measures{}
	}
	return Measures{sums[0].Amount(), sums[1].Amount(), sums[2].Amount(), sums[3].Amount(), sums[4].Amount(), sums[5].Amount()}
}
