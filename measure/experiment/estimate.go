package experiment

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ctxstat/ctxstat/measure"
)

// An Estimate is the change in one measure from the baseline to another arm, over the pairs in which it is known.
//
// The change is the mean m of the pairs' differences d. Its 95% interval is a moderated t interval, which
// borrows four degrees of freedom from the noise s0 that agents are known to have:
//
//	s² = (4·s0² + Σ(d − m)²) / (n + 3)        m ± t(n + 3) · s / √n
//
// So three tasks that happen to agree prove little, and even one pair has an interval.
type Estimate struct {
	Pairs int
	// Baseline and Candidate are means. For time and cost they are geometric, and the change is that of their logarithms.
	Baseline, Candidate measure.Amount
	Change              float64

	noise  float64 // s0
	spread float64 // the mean of (d − m)²
}

const (
	borrowedDegrees = 4
	// The noise of a difference between two real runs of one set-up.
	logNoise   = 0.3
	scoreNoise = 0.3
	// A count is like tosses of a coin, whose noise is the root of their mean. This is the least that is assumed.
	leastCountNoise = 0.7

	// FewestPairs is the number of pairs below which nothing is clear.
	FewestPairs = 3
	// epsilon keeps the rounding of binary fractions from deciding anything.
	epsilon = 1e-9
)

// A reading is one figure of a pair, in the baseline and in the other arm.
type reading struct{ baseline, candidate measure.Amount }

func (r reading) known() bool { return r.baseline.Exact() && r.candidate.Exact() }

// differenceOf estimates the difference between two arms, on the scale to which a function takes their figures.
func differenceOf(readings []reading, scale func(float64) float64) Estimate {
	var baselines, candidates, differences []float64
	basis := measure.Reported
	for _, r := range readings {
		baseline, candidate := scale(r.baseline.Value), scale(r.candidate.Value)
		if !r.known() || math.IsInf(baseline, 0) || math.IsInf(candidate, 0) {
			continue
		}
		baselines = append(baselines, baseline)
		candidates = append(candidates, candidate)
		differences = append(differences, candidate-baseline)
		basis = measure.Weaker(basis, measure.Weaker(r.baseline.Basis, r.candidate.Basis))
	}
	if differences == nil {
		return Estimate{}
	}
	return Estimate{
		Pairs:     len(differences),
		Baseline:  measure.Amount{Value: stat.Mean(baselines, nil), Basis: basis},
		Candidate: measure.Amount{Value: stat.Mean(candidates, nil), Basis: basis},
		Change:    stat.Mean(differences, nil),
		spread:    stat.Moment(2, differences, nil),
	}
}

func unscaled(value float64) float64 { return value }

func countEstimate(readings []reading) Estimate {
	e := differenceOf(readings, unscaled)
	e.noise = max(math.Sqrt((e.Baseline.Value+e.Candidate.Value)/2), leastCountNoise)
	return e
}

func scoreEstimate(readings []reading) Estimate {
	e := differenceOf(readings, unscaled)
	e.noise = scoreNoise
	return e
}

// ratioEstimate is for time and cost, of which 0 counts as unknown.
func ratioEstimate(readings []reading) Estimate {
	e := differenceOf(readings, math.Log)
	e.noise = logNoise
	if e.Known() {
		e.Baseline.Value = math.Exp(e.Baseline.Value)
		e.Candidate.Value = math.Exp(e.Candidate.Value)
	}
	return e
}

// OnePair returns what a single pair of runs says of the change in their time, or in their cost.
func OnePair(baseline, candidate measure.Amount) Estimate {
	return ratioEstimate([]reading{{baseline: baseline.Likely(), candidate: candidate.Likely()}})
}

// Known reports whether any pair has the measure in both arms.
func (e Estimate) Known() bool { return e.Pairs > 0 }

// Interval returns the 95% interval of the change, which must be known.
func (e Estimate) Interval() (low, high float64) {
	n := float64(e.Pairs)
	degrees := n - 1 + borrowedDegrees
	variance := (borrowedDegrees*e.noise*e.noise + n*e.spread) / degrees
	reach := distuv.StudentsT{Sigma: 1, Nu: degrees}.Quantile(0.975) * math.Sqrt(variance/n)
	return e.Change - reach, e.Change + reach
}

// ClearlyAbove reports whether the whole interval lies above a change.
func (e Estimate) ClearlyAbove(change float64) bool {
	if e.Pairs < FewestPairs {
		return false
	}
	low, _ := e.Interval()
	return low > change
}

// ClearlyBelow reports whether the whole interval lies below a change.
func (e Estimate) ClearlyBelow(change float64) bool {
	if e.Pairs < FewestPairs {
		return false
	}
	_, high := e.Interval()
	return high < change
}

// withMore returns the estimate after more pairs with the same mean and spread.
func (e Estimate) withMore(pairs int) Estimate {
	if e.Known() {
		e.Pairs += pairs
	}
	return e
}

// bounds returns the interval for JSON, on the scale to which a function takes it, or nil if it is unknown.
func (e Estimate) bounds(scale func(float64) float64) *[2]float64 {
	if !e.Known() {
		return nil
	}
	const largest = 1e15 // so that no ratio is infinite
	rounded := func(bound float64) float64 { return measure.Amount{Value: min(scale(bound), largest)}.Rounded() }
	low, high := e.Interval()
	return &[2]float64{rounded(low), rounded(high)}
}

// ratio returns the candidate's time or cost over the baseline's.
func (e Estimate) ratio() measure.Amount {
	if !e.Known() {
		return measure.Amount{}
	}
	return measure.Amount{Value: math.Exp(e.Change), Basis: e.Baseline.Basis}
}
