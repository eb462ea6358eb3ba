package report

import (
	"slices"

	"github.com/ctxstat/ctxstat/report/chart"
	"github.com/ctxstat/ctxstat/report/show"
)

// The chart of intervals has a row for each measure, around a line at no change:
//
//	Known bugs found        ├────┼──◆──────┤
//	Elapsed time                 │├─◆─┤
//	                      -50%   0   +50%

// mostDrawn is the largest rise that the axis shows, as a share. A longer interval runs off its end.
const mostDrawn = 3

// intervalsChart returns nil if no change can be given as a share of the baseline.
func (d verdictPage) intervalsChart() *chart.Chart {
	changes := slices.DeleteFunc(d.changes(), func(c change) bool { return c.isBlank() || c.relative == nil })
	if len(changes) == 0 {
		return nil
	}
	return &chart.Chart{
		Title:   d.verdict.Arm + " against " + d.Baseline,
		Caption: "Each bar is the 95% interval of a change. It is clear only if the bar does not cross the line.",
		Key: []chart.KeyEntry{
			{Label: "clearly better", Swatch: chart.LineSwatch("interval better")},
			{Label: "clearly worse", Swatch: chart.LineSwatch("interval worse")},
			{Label: "could be luck", Swatch: chart.LineSwatch("interval")},
		},
		Draw: func(width float64) *chart.Canvas { return drawIntervals(changes, width) },
	}
}

func drawIntervals(changes []change, width float64) *chart.Canvas {
	const namesWidth, rightMargin, rowHeight, axisHeight = 124.0, 20.0, 34.0, 24.0
	lowest, highest := -0.25, 0.25
	for _, c := range changes {
		low, high := c.Interval()
		lowest = min(lowest, c.relative(low))
		highest = max(highest, min(c.relative(high), mostDrawn))
	}
	x := func(share float64) float64 {
		return namesWidth + (width-namesWidth-rightMargin)*(min(share, highest)-lowest)/(highest-lowest)
	}
	bottom := rowHeight * float64(len(changes))
	canvas := &chart.Canvas{Width: width, Height: bottom + axisHeight}

	step := chart.RoundTicks(highest-lowest, int(width/100))[1]
	for tick := step * float64(int(lowest/step)); tick <= highest; tick += step {
		canvas.Line("grid", x(tick), 0, x(tick), bottom)
		canvas.Text("tick middle", x(tick), bottom+16, show.Change(tick))
	}
	canvas.Line("axis", x(0), 0, x(0), bottom)
	for n, c := range changes {
		y := rowHeight * (float64(n) + 0.5)
		low, high := c.Interval()
		canvas.Text("name", 0, y+chart.TextDrop, c.name)
		canvas.Line(c.class(), x(c.relative(low)), y, x(c.relative(high)), y)
		tip := c.name + ": " + c.cell(c.Change).Text + ", " + c.interval()
		canvas.Marker(chart.Marker{Class: "estimate", Shape: chart.Diamond}, chart.Point{X: x(c.relative(c.Change)), Y: y}, tip)
	}
	return canvas
}

func (c change) class() string {
	switch {
	case c.clearly() == "":
		return "interval"
	case c.Change > 0 == c.higherIsBetter:
		return "interval better"
	}
	return "interval worse"
}
