package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/chart"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// A timeline shows how a run's windows filled: a stepped line for each, with a
// step at each request. Its time is elapsed time, so a pause for lunch takes no room.

// maxNamedLines is the most subagents that a timeline names beside their lines.
const maxNamedLines = 6

var (
	spawnMarker      = chart.Marker{Class: "spawn", Shape: chart.TriangleDown}
	returnMarker     = chart.Marker{Class: "return", Shape: chart.TriangleUp}
	compactionMarker = chart.Marker{Class: "compaction", Shape: chart.Cross}
	missMarker       = chart.Marker{Class: "miss", Shape: chart.Ring}
)

// A timelineScale is how far the axes must reach. Runs that are drawn to one scale can be compared by eye.
type timelineScale struct {
	tokens  float64
	seconds float64
}

func scaleToFit(runs ...*profile.Profile) timelineScale {
	var scale timelineScale
	for _, p := range runs {
		scale.seconds = max(scale.seconds, p.Elapsed.Value)
		for _, w := range p.Windows {
			if w.Kind != transcript.Side {
				scale.tokens = max(scale.tokens, w.Peak.Value)
			}
		}
	}
	return scale
}

// addTimeline adds a run's timeline, if its log has sizes in tokens and times.
func (d *Page) addTimeline(title string, p *profile.Profile, scale timelineScale) {
	hasLine := func(w *profile.Window) bool { return len(plottedRequests(w)) > 0 }
	if p.Lines || scale.seconds == 0 || !slices.ContainsFunc(p.Windows, hasLine) {
		return
	}
	d.AddChart(&chart.Chart{
		Title:   title,
		Caption: "Tokens in each request, over the time in which any agent was working.",
		Key:     timelineKey(p),
		Draw:    func(width float64) *chart.Canvas { return drawTimeline(p, scale, width) },
	})
}

func canPlot(r *transcript.Request) bool { return r.Sized() && r.Time > 0 }

// plottedRequests returns the requests that make up a window's line. A side window has no line.
func plottedRequests(w *profile.Window) []*transcript.Request {
	if w.Kind == transcript.Side {
		return nil
	}
	var requests []*transcript.Request
	for i := range w.Requests {
		if r := &w.Requests[i]; canPlot(r) {
			requests = append(requests, r)
		}
	}
	return requests
}

func timelineKey(p *profile.Profile) []chart.KeyEntry {
	key := []chart.KeyEntry{{Label: "main window", Swatch: chart.LineSwatch("main-line")}}
	if len(p.Delegations()) > 0 {
		key = append(key,
			chart.KeyEntry{Label: "subagent", Swatch: chart.LineSwatch("child-line")},
			chart.KeyEntry{Label: "spawn", Swatch: chart.MarkerSwatch(spawnMarker)},
			chart.KeyEntry{Label: "return", Swatch: chart.MarkerSwatch(returnMarker)},
		)
	}
	if slices.ContainsFunc(p.Windows, wasCompacted) {
		key = append(key, chart.KeyEntry{Label: "compaction", Swatch: chart.MarkerSwatch(compactionMarker)})
	}
	if slices.ContainsFunc(p.Windows, func(w *profile.Window) bool { return w.Misses != nil }) {
		key = append(key, chart.KeyEntry{Label: "cache miss", Swatch: chart.MarkerSwatch(missMarker)})
	}
	return key
}

func wasCompacted(w *profile.Window) bool {
	return slices.ContainsFunc(w.Requests, func(r transcript.Request) bool { return r.Break == transcript.Compaction })
}

// A timeline is one drawing in the making.
type timeline struct {
	chart.Plot
	run            *profile.Profile
	names          map[*profile.Window]string
	secondsAtRight float64 // the time at which the horizontal axis ends

	overlay   chart.Canvas  // markers and names, which go on top of all lines
	namedEnds []chart.Point // the ends of the lines that have a name beside them
}

func drawTimeline(run *profile.Profile, scale timelineScale, width float64) *chart.Canvas {
	const headroom = 1.06 // for a name above the highest line
	height := 170 + width/12
	t := &timeline{
		Plot:  chart.NewPlot(width, height, scale.tokens*headroom, chart.FormatTick),
		run:   run,
		names: windowNames(run),
	}
	t.drawTimeAxis(scale.seconds)
	// The main window is drawn last, so that nothing hides it.
	for _, w := range slices.Backward(run.Windows) {
		t.drawWindow(w)
	}
	t.markDelegations()
	t.Body.WriteString(t.overlay.Body.String())
	return t.Canvas
}

func (t *timeline) drawTimeAxis(seconds float64) {
	const (
		tickSpacing = 110
		halfLabel   = 20
	)
	// The axis ends with the run, not at the next round time.
	t.secondsAtRight = seconds
	for _, tick := range chart.ClockTicks(seconds, int(t.Width/tickSpacing)) {
		if x := t.x(tick); x < t.Right-halfLabel {
			t.LabelBelow(x, chart.FormatClockTick(tick))
		}
	}
}

func (t *timeline) x(seconds float64) float64 {
	return t.Left + (t.Right-t.Left)*seconds/t.secondsAtRight
}

func (t *timeline) pointOf(r *transcript.Request) chart.Point {
	return chart.Point{X: t.x(t.run.Worked(r.Time)), Y: t.Y(float64(r.Size()))}
}

func (t *timeline) drawWindow(w *profile.Window) {
	// Each step is drawn a little late, so that a line of one request has a length.
	const stub = 2

	requests := plottedRequests(w)
	if len(requests) == 0 {
		return
	}
	for _, miss := range w.Misses {
		tip := fmt.Sprintf("cache miss of %s tokens, %s", show.Compact(float64(miss.Tokens)), missWords[miss.Cause])
		if miss.Extra.Known() {
			tip += fmt.Sprintf(": $%.2f extra", miss.Extra.Value)
		}
		t.markRequest(missMarker, w, miss.Request, tip)
	}
	var commands strings.Builder
	var end chart.Point // of the line so far
	for i, r := range requests {
		next := t.pointOf(r)
		if r.Break == transcript.Compaction {
			t.overlay.Marker(compactionMarker, chart.Point{X: next.X, Y: end.Y}, t.names[w]+" compacted")
		}
		// A long run has many more requests than the chart has pixels.
		invisible := next.X-end.X < 1 && math.Abs(next.Y-end.Y) < 2
		if i == 0 {
			fmt.Fprintf(&commands, "M%.1f %.1fh%d", next.X, next.Y, stub)
		} else if invisible && i < len(requests)-1 {
			continue
		}
		fmt.Fprintf(&commands, "H%.1fV%.1f", next.X+stub, next.Y)
		end = next
	}

	if w.Kind == transcript.Main {
		t.Path("main-line", chart.Point{}, commands.String(), "main window")
		return
	}
	t.Path("child-line", chart.Point{}, commands.String(), t.names[w])
	if len(t.run.Delegations()) <= maxNamedLines {
		t.nameLine(t.names[w], end)
	}
}

// nameLine writes a name above the end of its line, unless another name is in the way.
func (t *timeline) nameLine(name string, end chart.Point) {
	const nameWidth, nameHeight = 110, 14
	for _, other := range t.namedEnds {
		if math.Abs(other.X-end.X) < nameWidth && math.Abs(other.Y-end.Y) < nameHeight {
			return
		}
	}
	right := max(end.X, t.Left+chart.LabelWidth(name)) // clear of the vertical axis
	t.overlay.Text("name end", right, end.Y-nameHeight/2, name)
	t.namedEnds = append(t.namedEnds, end)
}

// markDelegations marks, on each parent's line, where a subagent was spawned and where it returned.
func (t *timeline) markDelegations() {
	byID := map[string]*profile.Window{}
	for _, w := range t.run.Windows {
		byID[w.ID] = w
	}
	for _, w := range t.run.Delegations() {
		parent := byID[w.Parent]
		spawned, returned := w.Link()
		t.markRequest(spawnMarker, parent, spawned, "spawn of "+t.names[w])
		t.markRequest(returnMarker, parent, returned, "return of "+t.names[w])
	}
}

// markRequest marks the request at an index, which is negative if it is not known.
func (t *timeline) markRequest(m chart.Marker, w *profile.Window, index int, tip string) {
	if index >= 0 && canPlot(&w.Requests[index]) {
		t.overlay.Marker(m, t.pointOf(&w.Requests[index]), tip)
	}
}
