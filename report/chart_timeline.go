package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// maxLabelled is the most subagents that a timeline names beside their lines.
const maxLabelled = 6

// timelines returns a chart of window sizes over time for each run that has
// both. They share their axes, so that they can be compared by eye.
func timelines(names []string, runs ...*measure.Profile) []block {
	var peak, longest float64
	for _, p := range runs {
		longest = max(longest, p.Elapsed.Value)
		for _, w := range p.Windows {
			if w.Kind != transcript.Side {
				peak = max(peak, w.Peak.Value)
			}
		}
	}
	var charts []block
	for i, p := range runs {
		if p.Lines || longest == 0 || !slices.ContainsFunc(p.Windows, func(w *measure.Window) bool { return len(plotted(w)) > 0 }) {
			continue
		}
		c := &chart{title: "Size of each window", draw: func(width float64) *canvas { return drawTimeline(p, width, peak, longest) }}
		if names[i] != "" {
			c.title = names[i] + ": size of each window"
		}
		c.caption = "Tokens in each request, over the time in which any agent was working."
		c.key = timelineKey(p)
		charts = append(charts, c)
	}
	return charts
}

// plotted returns the indexes of the requests that have a size and a time.
func plotted(w *measure.Window) []int {
	var all []int
	for i := range w.Requests {
		if r := &w.Requests[i]; r.Sized() && r.Time > 0 && w.Kind != transcript.Side {
			all = append(all, i)
		}
	}
	return all
}

func timelineKey(p *measure.Profile) []keyEntry {
	line := func(class string) *canvas { return sample(func(c *canvas) { c.line(class, 0, 7, 20, 7) }) }
	key := []keyEntry{{"main window", line("main-line")}}
	if len(p.Delegations()) > 0 {
		key = append(key, keyEntry{"subagent", line("child-line")}, keyEntry{"spawn", markSample("spawn", shapeDown)}, keyEntry{"return", markSample("return", shapeUp)})
	}
	if slices.ContainsFunc(p.Windows, func(w *measure.Window) bool {
		return slices.ContainsFunc(w.Requests, func(r transcript.Request) bool { return r.Break == transcript.Compaction })
	}) {
		key = append(key, keyEntry{"compaction", markSample("compaction", shapeCross)})
	}
	return key
}

func drawTimeline(run *measure.Profile, width, peak, longest float64) *canvas {
	p := newPlot(width, 170+width/12, peak*1.06, spellTick)
	times := timeTicks(longest, int(width/110))
	span := max(longest, times[len(times)-2])
	x := func(seconds float64) float64 { return p.left + (p.right-p.left)*seconds/span }
	for _, t := range times {
		if t <= span && x(t) < p.right-20 {
			p.text("tick middle", x(t), p.bottom+18, spellTimeTick(t))
		}
	}
	names := windowNames(run)
	at := func(w *measure.Window, request int) (float64, float64) {
		return x(run.Worked(w.Requests[request].Time)), p.y(float64(w.Requests[request].Size()))
	}
	byID := map[string]*measure.Window{}
	var marks canvas // drawn last, above the lines
	var labelled [][2]float64
	for _, w := range slices.Backward(run.Windows) {
		byID[w.ID] = w
		requests := plotted(w)
		if len(requests) == 0 {
			continue
		}
		var d strings.Builder
		var lastX, lastY float64
		for n, i := range requests {
			px, py := at(w, i)
			if w.Requests[i].Break == transcript.Compaction {
				marks.mark("compaction", shapeCross, px, lastY, names[w]+" compacted")
			}
			if n == 0 {
				fmt.Fprintf(&d, "M%.1f %.1fh2", px, py)
			} else if px-lastX < 1 && max(py-lastY, lastY-py) < 2 && n < len(requests)-1 {
				continue // too near to be seen
			}
			fmt.Fprintf(&d, "H%.1fV%.1f", px+2, py)
			lastX, lastY = px, py
		}
		if w.Kind == transcript.Main {
			p.mark("main-line", d.String(), 0, 0, "main window")
			continue
		}
		p.mark("child-line", d.String(), 0, 0, names[w])
		crowded := slices.ContainsFunc(labelled, func(l [2]float64) bool { return max(l[0]-lastX, lastX-l[0]) < 110 && max(l[1]-lastY, lastY-l[1]) < 14 })
		if len(run.Delegations()) <= maxLabelled && !crowded {
			marks.text("name end", max(lastX, p.left+float64(len(names[w]))*charWidth), lastY-7, names[w])
			labelled = append(labelled, [2]float64{lastX, lastY})
		}
	}
	for _, w := range run.Delegations() {
		spawn, back := w.Link()
		for _, m := range []struct {
			request     int
			what, shape string
		}{{spawn, "spawn", shapeDown}, {back, "return", shapeUp}} {
			if parent := byID[w.Parent]; m.request >= 0 && parent.Requests[m.request].Sized() && parent.Requests[m.request].Time > 0 {
				px, py := at(parent, m.request)
				marks.mark(m.what, m.shape, px, py, m.what+" of "+names[w])
			}
		}
	}
	p.body.WriteString(marks.body.String())
	return p.canvas
}
