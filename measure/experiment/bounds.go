package experiment

import "github.com/ctxstat/ctxstat/measure"

// These stand for infinity, but are finite so that they can be averaged and compared.
const (
	unbounded = 1e15 // the upper limit of a figure that has none
	forever   = 1e30 // the time of a run that was never accepted: longer than any unknown one
)

// bounds are the least and the most that a figure can turn out to be.
type bounds struct{ low, high float64 }

func exactly(value float64) bounds { return bounds{low: value, high: value} }

func (b bounds) uncertain() bool { return b.low != b.high }

// boundsOf returns the bounds of an amount. A lower bound has no upper limit, and an
// unknown amount is anything from zero up.
func boundsOf(a measure.Amount) bounds {
	if a.Exact() {
		return exactly(a.Value)
	}
	return bounds{low: a.Value, high: unbounded}
}

// boundsOfCount returns the bounds of a count that a person's judgments decide.
// With 2 findings accepted and 3 unjudged, it will come to between 2 and 5.
func boundsOfCount(count measure.Amount, unjudged int) bounds {
	if unjudged > 0 {
		return bounds{low: count.Value, high: count.Value + float64(unjudged)}
	}
	return boundsOf(count)
}

// figureBounds are the bounds of each figure that the rules look at.
type figureBounds struct {
	elapsed     bounds
	wall        bounds // time that includes waiting for a person
	withWaiting bounds // elapsed time and the waiting within turns
	cost        bounds
	accepted    bounds
	defects     bounds
}

func (t Trial) bounds() figureBounds {
	b := figureBounds{
		elapsed:     boundsOf(t.Elapsed),
		wall:        boundsOf(t.Elapsed), // a sheet has only one time
		withWaiting: boundsOf(t.Elapsed),
		cost:        boundsOf(t.Cost),
		accepted:    boundsOf(t.Accepted),
		defects:     boundsOf(t.Defects),
	}
	if p := t.profile; p != nil {
		b.wall = boundsOf(p.Wall)
		b.accepted = boundsOfCount(t.Accepted, p.Unjudged)
		b.defects = boundsOfCount(t.Defects, p.UnjudgedDefects)
		if p.DefectsUnseen {
			b.defects.high = unbounded
		}
		b.withWaiting.low += p.Waiting.Value
		b.withWaiting.high += p.Waiting.Value
	}
	if t.NeverAccepted {
		b.elapsed = exactly(forever)
		b.wall = exactly(forever)
		b.withWaiting = exactly(forever)
		b.accepted = exactly(0)
	}
	return b
}

// averageBounds returns the bounds of the mean or the median of some figures.
func averageBounds(average func([]float64) float64, all []bounds) bounds {
	return bounds{
		low:  average(collect(all, func(b bounds) float64 { return b.low })),
		high: average(collect(all, func(b bounds) float64 { return b.high })),
	}
}
