package report

import (
	"testing"
	"time"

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

func TestTimelineShowsEachRequestAtItsTimeAndSize(t *testing.T) {
	main := []reading{{10, 20_000}, {280, 91_000}, {550, 33_000}}
	subagent := []reading{{40, 8_000}, {200, 64_000}}
	d := Profile(timedProfile(main, subagent), ProfileOptions{Zone: time.UTC})
	atBothWidths(t, d, 1, func(t *testing.T, charts []svgImage) {
		t.Helper()
		chart := charts[0]
		checkSteps(t, chart, "main-line", main)
		checkSteps(t, chart, "child-line", subagent)
		// A compaction is marked at the size from which the window fell.
		for class, want := range map[string]reading{"spawn": main[0], "return": main[1], "compaction": {550, 91_000}} {
			centre := chart.all(t, class, 1)[0].centre(t)
			chart.horizontalAxis(t).check(t, class+"'s time", centre.x, want.seconds)
			chart.verticalAxis(t).check(t, class+"'s size", centre.y, want.tokens)
		}
	})
}

func TestComparedTimelinesShareTheirAxes(t *testing.T) {
	large := []reading{{10, 20_000}, {280, 180_000}, {550, 33_000}}
	small := []reading{{10, 20_000}, {250, 26_000}, {400, 12_000}}
	result := profile.Compare(timedProfile(large, nil), timedProfile(small, []reading{{40, 8_000}, {200, 30_000}}))
	atBothWidths(t, Compare(result, time.UTC), 2, func(t *testing.T, charts []svgImage) {
		t.Helper()
		checkSteps(t, charts[0], "main-line", large)
		checkSteps(t, charts[1], "main-line", small)
		a, b := charts[0], charts[1]
		if a.verticalAxis(t) != b.verticalAxis(t) || a.horizontalAxis(t) != b.horizontalAxis(t) {
			t.Error("the two charts have different scales")
		}
	})
}
