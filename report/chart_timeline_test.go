package report

import (
	"testing"

	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// A reading is the size of a request, at a second of the run's elapsed time.
type reading struct{ seconds, tokens float64 }

// timedProfile returns a run of ten minutes' work, with an idle hour after the
// fifth. The main window has three requests, the last after a compaction. A
// subagent, if it has readings, is spawned by the first and returns to the second.
func timedProfile(main, subagent []reading) *profile.Profile {
	l := ledgerWith("reviewer", 1)
	at := func(seconds float64) transcript.Time {
		if seconds > 300 {
			seconds += 3600
		}
		return l.Start + transcript.Time(seconds*1000)
	}
	l.Windows[0].Spans = []transcript.Span{{Start: at(0), End: at(300)}, {Start: at(300) + 3600_000, End: at(600)}}
	for w, readings := range [][]reading{main, subagent} {
		for i, r := range readings {
			l.Windows[w].Requests[i].Time = at(r.seconds)
			l.Windows[w].Requests[i].Usage = transcript.Usage{Read: int64(r.tokens) - 500, Write: 500, Output: 100}
		}
	}
	if subagent == nil {
		l.Windows = l.Windows[:1]
	}
	return profile.Of(l, profile.Options{Prices: price.Builtin()})
}

func checkSteps(t *testing.T, chart svgImage, class string, want []reading) {
	t.Helper()
	corners := chart.all(t, class, 1)[0].corners(t)
	if len(corners) != len(want) {
		t.Fatalf("%s has %d steps, want %d", class, len(corners), len(want))
	}
	for i, corner := range corners {
		// Steps are two pixels late, so that a lone request has a visible length.
		chart.horizontalAxis(t).check(t, class+"'s time", corner.x-2, want[i].seconds)
		chart.verticalAxis(t).check(t, class+"'s size", corner.y, want[i].tokens)
	}
}
