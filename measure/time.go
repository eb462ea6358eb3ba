package measure

import (
	"cmp"
	"slices"
	"sort"

	"github.com/ctxstat/ctxstat/transcript"
)

// A workClock runs only while some agent works, so parallel agents count once.
type workClock struct {
	spans  []transcript.Span // disjoint and in order
	before []transcript.Time // the time worked before each
}

func newWorkClock(spans []transcript.Span) workClock {
	spans = slices.Clone(spans)
	slices.SortFunc(spans, func(a, b transcript.Span) int { return cmp.Compare(a.Start, b.Start) })
	var c workClock
	var worked transcript.Time
	for _, span := range spans {
		if n := len(c.spans); n == 0 || span.Start > c.spans[n-1].End {
			c.spans = append(c.spans, transcript.Span{Start: span.Start, End: span.Start})
			c.before = append(c.before, worked)
		}
		// Only what reaches past the last span is more work.
		if last := &c.spans[len(c.spans)-1]; span.End > last.End {
			worked += span.End - last.End
			last.End = span.End
		}
	}
	return c
}

// at returns the seconds worked up to a time.
func (c workClock) at(t transcript.Time) float64 {
	i := sort.Search(len(c.spans), func(i int) bool { return c.spans[i].Start > t }) - 1
	if i < 0 {
		return 0
	}
	return float64(c.before[i]+min(t, c.spans[i].End)-c.spans[i].Start) / 1000
}

// totals returns the seconds worked, and those from the first start to the last end.
func (c workClock) totals() (elapsed, wall Amount) {
	if len(c.spans) == 0 {
		return Amount{}, Amount{}
	}
	end := c.spans[len(c.spans)-1].End
	elapsed = Amount{Value: c.at(end), Basis: Reported}
	wall = Amount{Value: float64(end-c.spans[0].Start) / 1000, Basis: Reported}
	return elapsed, wall
}

func (p *Profile) totalTime() {
	var spans []transcript.Span
	for _, w := range p.Windows {
		if w.Kind != transcript.Side {
			spans = append(spans, w.Spans...)
		}
	}
	p.clock = newWorkClock(spans)
	elapsed, wall := p.clock.totals()
	mainIsMissing := p.Main().Coverage == transcript.Missing
	p.Elapsed = elapsed.Floor(mainIsMissing)
	p.Wall = wall.Floor(mainIsMissing)
}

// Worked returns the run's elapsed time, in seconds, at a moment of it.
func (p *Profile) Worked(at transcript.Time) float64 { return p.clock.at(at) }
