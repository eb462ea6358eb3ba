package experiment

import (
	"math"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
)

// A Cell is the trials of one task in one arm, reduced: by the median for time,
// tokens and cost, and by the mean for counts.
type Cell struct {
	Measures
	Repeats       int `doc:"repeats"`
	NeverAccepted int `doc:"never_accepted"` // how many of the repeats

	trials []Trial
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
		Elapsed:  medianAmount(list.Map(trials, elapsedTime)),
		Tokens:   medianAmount(list.Map(trials, func(t Trial) measure.Amount { return t.Tokens })),
		Cost:     medianAmount(list.Map(trials, func(t Trial) measure.Amount { return t.Cost })),
		Accepted: meanAmount(list.Map(trials, Trial.countedFindings)),
		Rejected: meanAmount(list.Map(trials, func(t Trial) measure.Amount { return t.Rejected })),
		Defects:  meanAmount(list.Map(trials, func(t Trial) measure.Amount { return t.Defects })),
		Score:    meanAmount(list.Map(trials, func(t Trial) measure.Amount { return t.quality(ByScore) })),
	}
	return c
}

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

// sumOfCells adds up each figure, and averages the scores. Without any cells, all are unknown.
func sumOfCells(cells []Cell) Measures {
	if len(cells) == 0 {
		return Measures{}
	}
	return Measures{
		Elapsed:  sumAmount(list.Map(cells, func(c Cell) measure.Amount { return c.Elapsed })),
		Tokens:   sumAmount(list.Map(cells, func(c Cell) measure.Amount { return c.Tokens })),
		Cost:     sumAmount(list.Map(cells, func(c Cell) measure.Amount { return c.Cost })),
		Accepted: sumAmount(list.Map(cells, func(c Cell) measure.Amount { return c.Accepted })),
		Rejected: sumAmount(list.Map(cells, func(c Cell) measure.Amount { return c.Rejected })),
		Defects:  sumAmount(list.Map(cells, func(c Cell) measure.Amount { return c.Defects })),
		Score:    meanAmount(list.Map(cells, func(c Cell) measure.Amount { return c.Score })),
	}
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
	var least, most []float64
	for _, a := range amounts {
		least = append(least, a.Value)
		if a.Exact() {
			most = append(most, a.Value)
		} else {
			most = append(most, math.Inf(1))
		}
	}
	low := median(least)
	uncertain := low != median(most)
	if uncertain && low == 0 {
		return measure.Amount{}
	}
	weakestBasis := sumAmount(amounts).Basis
	return measure.Amount{Value: low, Basis: weakestBasis, AtLeast: uncertain}
}

// median sorts values, and returns the middle one or the mean of the middle two.
func median(values []float64) float64 {
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}
