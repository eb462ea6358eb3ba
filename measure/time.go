package measure

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/transcript"
)

// workingTime returns the union of spans, so that parallel agents count once,
// and the time from the first start to the last end, both in seconds.
func workingTime(spans []transcript.Span) (elapsed, wall Amount) {
	if len(spans) == 0 {
		return Amount{}, Amount{}
	}
	spans = slices.SortedFunc(slices.Values(spans), func(a, b transcript.Span) int { return cmp.Compare(a.Start, b.Start) })
	var worked transcript.Time
	end := spans[0].Start
	for _, span := range spans {
		worked, end = worked+max(span.End-max(span.Start, end), 0), max(end, span.End)
	}
	seconds := func(ms transcript.Time) Amount { return Amount{Value: float64(ms) / 1000, Basis: Reported} }
	return seconds(worked), seconds(end - spans[0].Start)
}
