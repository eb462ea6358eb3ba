package report

import (
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
)

// The paired chart has a panel for each measure, and in it a row for each task,
// in which a line joins the results of the two arms:
//
//	          Elapsed time        Cost
//	auth         ◆────●            ●───◆
//	billing   ●──◆                ●─◆

// The layout of the paired chart.
const (
	panelHead   = 28.0 // the height of a panel's title
	panelFoot   = 30.0 // the height of its axis
	panelGap    = 52.0 // between panels that are side by side
	panelMargin = 22.0 // right of the last panel, for half a label
	rowHeight   = 26.0

	taskNameGap       = 18.0 // between the names and the first panel
	maxTaskNameLength = 18   // in characters
)

var (
	baselineMarker  = marker{class: "baseline", shape: circle}
	candidateMarker = marker{class: "candidate", shape: diamond}
)

// A panel is one measure in the paired chart.
type panel struct {
	title      string
	amount     func(experiment.Cell) measure.Amount
	ticks      func(highest float64, count int) []float64
	formatTick func(float64) string
	figure     figureFunc // for tips
}

func (d verdictDocument) pairedChart() *chart {
	return &chart{
		title: "Each task in both arms",
		key: []keyEntry{
			{label: d.baseline, swatch: markerSwatch(baselineMarker)},
			{label: d.verdict.Arm, swatch: markerSwatch(candidateMarker)},
		},
		draw: d.drawPairs,
	}
}

func (d verdictDocument) panels() []panel {
	return []panel{
		{
			title:      "Elapsed time",
			amount:     func(c experiment.Cell) measure.Amount { return c.Elapsed },
			ticks:      clockTicks,
			formatTick: formatClockTick,
			figure:     d.seconds,
		},
		{
			title:      "Accepted findings",
			amount:     func(c experiment.Cell) measure.Amount { return c.Accepted },
			ticks:      roundTicks,
			formatTick: formatCount,
			figure:     d.count,
		},
		{
			title:      "Cost",
			amount:     func(c experiment.Cell) measure.Amount { return c.Cost },
			ticks:      roundTicks,
			formatTick: formatDollarTick,
			figure:     d.dollars,
		},
	}
}

// drawPairs puts the panels side by side on a wide page, and one below the other on a phone.
func (d verdictDocument) drawPairs(width float64) *canvas {
	panels := d.panels()
	across := len(panels)
	if width < wideChart {
		across = 1
	}
	down := len(panels) / across

	namesWidth := d.taskNamesWidth()
	rowsHeight := rowHeight * float64(len(d.verdict.Pairs))
	panelHeight := panelHead + rowsHeight + panelFoot
	panelWidth := (width-namesWidth+panelGap-panelMargin)/float64(across) - panelGap

	c := &canvas{width: width, height: panelHeight * float64(down)}
	for i, p := range panels {
		left := namesWidth + float64(i%across)*(panelWidth+panelGap)
		top := float64(i/across) * panelHeight
		rows := rectangle{left: left, top: top + panelHead, width: panelWidth, height: rowsHeight}
		if i%across == 0 {
			d.drawTaskNames(c, rows)
		}
		c.text("panel", left, top+panelHead/2, p.title)
		d.drawPanel(c, p, rows)
	}
	return c
}

func (d verdictDocument) taskNamesWidth() float64 {
	longest := 0
	for _, pair := range d.verdict.Pairs {
		longest = max(longest, widths.StringWidth(Clean(pair.Task)))
	}
	return float64(min(longest, maxTaskNameLength))*charWidth + taskNameGap
}

// rowMiddle returns the y of the nth task in a panel's rows.
func rowMiddle(rows rectangle, n int) float64 { return rows.top + rowHeight*(float64(n)+0.5) }

func (d verdictDocument) drawTaskNames(c *canvas, rows rectangle) {
	for n, pair := range d.verdict.Pairs {
		name := widths.Truncate(Clean(pair.Task), maxTaskNameLength, "…")
		c.text("name", 0, rowMiddle(rows, n)+textDrop, name)
	}
}

func (d verdictDocument) drawPanel(c *canvas, p panel, rows rectangle) {
	const (
		lineHeight = 16 // of the axis's labels
		unknownGap = 4  // between the panel and the "?" of a task
	)
	highest := 0.0
	for _, pair := range d.verdict.Pairs {
		highest = max(highest, p.amount(pair.Baseline).Value, p.amount(pair.Candidate).Value)
	}
	ticks := p.ticks(highest, 3)
	x := func(value float64) float64 { return rows.left + rows.width*value/ticks[len(ticks)-1] }

	bottom := rows.top + rows.height
	for _, tick := range ticks {
		c.line("grid", x(tick), rows.top, x(tick), bottom)
		c.text("tick middle", x(tick), bottom+lineHeight, p.formatTick(tick))
	}

	for n, pair := range d.verdict.Pairs {
		y := rowMiddle(rows, n)
		baseline := p.amount(pair.Baseline)
		candidate := p.amount(pair.Candidate)
		if baseline.Known() && candidate.Known() {
			c.line("link", x(baseline.Value), y, x(candidate.Value), y)
		} else {
			c.text("tick", rows.left+rows.width+unknownGap, y+textDrop, markUnknown)
		}
		if candidate.Known() {
			c.marker(candidateMarker, point{x: x(candidate.Value), y: y}, d.verdict.Arm+": "+p.figure(candidate).text)
		}
		if baseline.Known() {
			c.marker(baselineMarker, point{x: x(baseline.Value), y: y}, d.baseline+": "+p.figure(baseline).text)
		}
	}
}
