package experiment

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
)

// A Cell is the trials of one task in one arm, reduced: by the median for time,
// tokens and cost, and by the mean for counts.
type Cell struct {
	Measures
	Repeats       int `doc:"repeats"`
	NeverAccepted int `doc:"never_accepted"` // how many of the repeats

	trials []Trial
	bounds figureBounds
}

// newCell reduces one or more trials.
func newCell(trials []Trial) Cell {
	c := Cell{Repeats: len(trials), trials: trials}
	for _, t := range trials {
		if t.NeverAccepted {
			c.NeverAccepted++
		}
	}

	c.Measures = Measures{
		Elapsed:  medianAmount(collect(trials, Trial.rankedTime)),
		Tokens:   medianAmount(collect(trials, func(t Trial) measure.Amount { return t.Tokens })),
		Cost:     medianAmount(collect(trials, func(t Trial) measure.Amount { return t.Cost })),
		Accepted: meanAmount(collect(trials, Trial.countedFindings)),
		Rejected: meanAmount(collect(trials, func(t Trial) measure.Amount { return t.Rejected })),
		Defects:  meanAmount(collect(trials, func(t Trial) measure.Amount { return t.Defects })),
	}
	if c.failed() {
		// The median would be forever, so show how long the runs went on.
		c.Elapsed = medianAmount(collect(trials, func(t Trial) measure.Amount { return t.Elapsed }))
	}

	each := collect(trials, Trial.bounds)
	c.bounds = figureBounds{
		elapsed:     averageBounds(median, collect(each, func(b figureBounds) bounds { return b.elapsed })),
		wall:        averageBounds(median, collect(each, func(b figureBounds) bounds { return b.wall })),
		withWaiting: averageBounds(median, collect(each, func(b figureBounds) bounds { return b.withWaiting })),
		cost:        averageBounds(median, collect(each, func(b figureBounds) bounds { return b.cost })),
		accepted:    averageBounds(mean, collect(each, func(b figureBounds) bounds { return b.accepted })),
		defects:     averageBounds(mean, collect(each, func(b figureBounds) bounds { return b.defects })),
	}
	return c
}

// failed reports whether at least half of the repeats never reached an accepted result.
func (c Cell) failed() bool { return 2*c.NeverAccepted >= c.Repeats }

// profiles returns those of the cell's trials that are runs.
func (c Cell) profiles() []*profile.Profile {
	var all []*profile.Profile
	for _, t := range c.trials {
		if t.profile != nil {
			all = append(all, t.profile)
		}
	}
	return all
}

// sumOfCells adds up each figure. Without any cells, all are unknown.
func sumOfCells(cells []Cell) Measures {
	if len(cells) == 0 {
		return Measures{}
	}
	return Measures{
		Elapsed:  sumAmount(collect(cells, func(c Cell) measure.Amount { return c.Elapsed })),
		Tokens:   sumAmount(collect(cells, func(c Cell) measure.Amount { return c.Tokens })),
		Cost:     sumAmount(collect(cells, func(c Cell) measure.Amount { return c.Cost })),
		Accepted: sumAmount(collect(cells, func(c Cell) measure.Amount { return c.Accepted })),
		Rejected: sumAmount(collect(cells, func(c Cell) measure.Amount { return c.Rejected })),
		Defects:  sumAmount(collect(cells, func(c Cell) measure.Amount { return c.Defects })),
	}
}

// collect returns one part of each element of a list.
func collect[T, Part any](list []T, part func(T) Part) []Part {
	parts := make([]Part, len(list))
	for i, element := range list {
		parts[i] = part(element)
	}
	return parts
}

func sumAmount(amounts []measure.Amount) measure.Amount {
	var sum measure.Sum
	for _, a := range amounts {
		sum.Add(a)
	}
	return sum.Amount()
}

func meanAmount(amounts []measure.Amount) measure.Amount {
	a := sumAmount(amounts)
	a.Value /= float64(len(amounts))
	return a
}

// medianAmount returns the least that the median can be: a lower bound if an unknown
// repeat could raise it, and unknown if it could be anything. The median of 5, 5
// and an unknown is exactly 5; that of 5 and an unknown is at least 2.5.
func medianAmount(amounts []measure.Amount) measure.Amount {
	b := averageBounds(median, collect(amounts, boundsOf))
	if b.uncertain() && b.low == 0 {
		return measure.Amount{}
	}
	weakestBasis := sumAmount(amounts).Basis
	return measure.Amount{Value: b.low, Basis: weakestBasis, AtLeast: b.uncertain()}
}

// median sorts values, and returns the middle one or the mean of the middle two.
func median(values []float64) float64 {
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}

func mean(values []float64) float64 {
	var sum float64
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}
