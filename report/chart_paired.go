package report

import (
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/report/chart"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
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
	baselineMarker  = chart.Marker{Class: "baseline", Shape: chart.Circle}
	candidateMarker = chart.Marker{Class: "candidate", Shape: chart.Diamond}
)

// A panel is one measure in the paired chart.
type panel struct {
	title      string
	amount     func(experiment.Cell) measure.Amount
	ticks      func(highest float64, count int) []float64
	formatTick func(float64) string
	figure     doc.FigureFunc // for tips
}

func (d verdictPage) pairedChart() *chart.Chart {
	return &chart.Chart{
		Title: "Each task in both arms",
		Key: []chart.KeyEntry{
			{Label: d.baseline, Swatch: chart.MarkerSwatch(baselineMarker)},
			{Label: d.verdict.Arm, Swatch: chart.MarkerSwatch(candidateMarker)},
		},
		Draw: d.drawPairs,
	}
}

func (d verdictPage) panels() []panel {
	return []panel{
		{
			title:      "Elapsed time",
			amount:     func(c experiment.Cell) measure.Amount { return c.Elapsed },
			ticks:      chart.ClockTicks,
			formatTick: chart.FormatClockTick,
			figure:     d.Seconds,
		},
		{
			title:      "Accepted findings",
			amount:     func(c experiment.Cell) measure.Amount { return c.Accepted },
			ticks:      chart.RoundTicks,
			formatTick: show.Count,
			figure:     d.Count,
		},
		{
			title:      "Cost",
			amount:     func(c experiment.Cell) measure.Amount { return c.Cost },
			ticks:      chart.RoundTicks,
			formatTick: chart.FormatDollarTick,
			figure:     d.Dollars,
		},
	}
}

// drawPairs puts the panels side by side on a wide page, and one below the other on a phone.
func (d verdictPage) drawPairs(width float64) *chart.Canvas {
	panels := d.panels()
	across := len(panels)
	if width < chart.WideChart {
		across = 1
	}
	down := len(panels) / across

	namesWidth := d.taskNamesWidth()
	rowsHeight := rowHeight * float64(len(d.verdict.Pairs))
	panelHeight := panelHead + rowsHeight + panelFoot
	panelWidth := (width-namesWidth+panelGap-panelMargin)/float64(across) - panelGap

	c := &chart.Canvas{Width: width, Height: panelHeight * float64(down)}
	for i, p := range panels {
		left := namesWidth + float64(i%across)*(panelWidth+panelGap)
		top := float64(i/across) * panelHeight
		rows := chart.Rectangle{Left: left, Top: top + panelHead, Width: panelWidth, Height: rowsHeight}
		if i%across == 0 {
			d.drawTaskNames(c, rows)
		}
		c.Text("panel", left, top+panelHead/2, p.title)
		d.drawPanel(c, p, rows)
	}
	return c
}

func (d verdictPage) taskNamesWidth() float64 {
	longest := 0
	for _, pair := range d.verdict.Pairs {
		longest = max(longest, show.Widths.StringWidth(show.Clean(pair.Task)))
	}
	return float64(min(longest, maxTaskNameLength))*chart.CharWidth + taskNameGap
}

// rowMiddle returns the y of the nth task in a panel's rows.
func rowMiddle(rows chart.Rectangle, n int) float64 { return rows.Top + rowHeight*(float64(n)+0.5) }

func (d verdictPage) drawTaskNames(c *chart.Canvas, rows chart.Rectangle) {
	for n, pair := range d.verdict.Pairs {
		name := show.Widths.Truncate(show.Clean(pair.Task), maxTaskNameLength, "…")
		c.Text("name", 0, rowMiddle(rows, n)+chart.TextDrop, name)
	}
}

func (d verdictPage) drawPanel(c *chart.Canvas, p panel, rows chart.Rectangle) {
	const (
		lineHeight = 16 // of the axis's labels
		unknownGap = 4  // between the panel and the "?" of a task
	)
	highest := 0.0
	for _, pair := range d.verdict.Pairs {
		highest = max(highest, p.amount(pair.Baseline).Value, p.amount(pair.Candidate).Value)
	}
	ticks := p.ticks(highest, 3)
	x := func(value float64) float64 { return rows.Left + rows.Width*value/ticks[len(ticks)-1] }

	bottom := rows.Top + rows.Height
	for _, tick := range ticks {
		c.Line("grid", x(tick), rows.Top, x(tick), bottom)
		c.Text("tick middle", x(tick), bottom+lineHeight, p.formatTick(tick))
	}

	for n, pair := range d.verdict.Pairs {
		y := rowMiddle(rows, n)
		baseline := p.amount(pair.Baseline)
		candidate := p.amount(pair.Candidate)
		if baseline.Known() && candidate.Known() {
			c.Line("link", x(baseline.Value), y, x(candidate.Value), y)
		} else {
			c.Text("tick", rows.Left+rows.Width+unknownGap, y+chart.TextDrop, doc.MarkUnknown)
		}
		if candidate.Known() {
			c.Marker(candidateMarker, chart.Point{X: x(candidate.Value), Y: y}, d.verdict.Arm+": "+p.figure(candidate).Text)
		}
		if baseline.Known() {
			c.Marker(baselineMarker, chart.Point{X: x(baseline.Value), Y: y}, d.baseline+": "+p.figure(baseline).Text)
		}
	}
}
