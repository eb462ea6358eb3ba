package report

import (
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
)

// A panel is one measure in the paired chart.
type panel struct {
	title string
	of    func(experiment.Cell) measure.Amount
	ticks func(most float64, count int) []float64
	tick  func(float64) string
	spell func(measure.Amount) cell
}

// pairedChart returns each task's two results, joined by a line.
func pairedChart(v verdict) *chart {
	panels := []panel{
		{"Elapsed time", func(c experiment.Cell) measure.Amount { return c.Elapsed }, timeTicks, spellTimeTick, v.seconds},
		{"Accepted findings", func(c experiment.Cell) measure.Amount { return c.Accepted }, ticks, spellCount, v.count},
		{"Cost", func(c experiment.Cell) measure.Amount { return c.Cost }, ticks, spellDollarTick, v.dollars},
	}
	const row, head, foot, gap, margin, longestName = 26.0, 28.0, 30.0, 52.0, 22.0, 18
	names := 0.0
	for _, p := range v.Pairs {
		names = max(names, float64(min(widths.StringWidth(Clean(p.Task)), longestName))*charWidth+18)
	}
	height := head + row*float64(len(v.Pairs)) + foot
	return &chart{
		title: "Each task in both arms",
		key:   []keyEntry{{v.result.Baseline, markSample("baseline", shapeCircle)}, {v.Arm, markSample("candidate", shapeDiamond)}},
		draw: func(width float64) *canvas {
			c, across := &canvas{width: width, height: height}, float64(len(panels))
			if width < wideChart {
				c.height, across = height*across, 1
			}
			size := (width-names+gap-margin)/across - gap
			for i, panel := range panels {
				left, top := names+float64(i)*(size+gap), 0.0
				if across == 1 {
					left, top = names, float64(i)*height
				}
				for n, p := range v.Pairs {
					if left == names {
						c.text("name", 0, top+head+row*(float64(n)+0.5)+4, widths.Truncate(Clean(p.Task), longestName, "…"))
					}
				}
				c.text("panel", left, top+14, panel.title)
				panel.draw(c, v, left, top+head, size, row)
			}
			return c
		},
	}
}

func (p panel) draw(c *canvas, v verdict, left, top, width, row float64) {
	most, bottom := 0.0, top+row*float64(len(v.Pairs))
	for _, pair := range v.Pairs {
		most = max(most, p.of(pair.Baseline).Value, p.of(pair.Candidate).Value)
	}
	values := p.ticks(most, 3)
	x := func(value float64) float64 { return left + width*value/values[len(values)-1] }
	for _, value := range values {
		c.line("grid", x(value), top, x(value), bottom)
		c.text("tick middle", x(value), bottom+16, p.tick(value))
	}
	for n, pair := range v.Pairs {
		y, a, b := top+row*(float64(n)+0.5), p.of(pair.Baseline), p.of(pair.Candidate)
		if a.Known() && b.Known() {
			c.line("link", x(a.Value), y, x(b.Value), y)
		} else {
			c.text("tick", left+width+4, y+4, markUnknown)
		}
		if b.Known() {
			c.mark("candidate", shapeDiamond, x(b.Value), y, v.Arm+": "+p.spell(b).text)
		}
		if a.Known() {
			c.mark("baseline", shapeCircle, x(a.Value), y, v.result.Baseline+": "+p.spell(a).text)
		}
	}
}
