package picture

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/report/chart"
	"github.com/ctxstat/ctxstat/report/show"
)

// Lengths on a page, in CSS pixels.
const (
	axisWidth   = 44 // for the labels of sizes
	panelGap    = 24
	lineHeight  = 18
	mostHeight  = 260 // of one window
	totalHeight = 460 // of all lanes
	columnWidth = 2   // at least
	pageLanes   = 8
)

var (
	compactionMarker = chart.Marker{Class: "compaction", Shape: chart.Cross}
	missMarker       = chart.Marker{Class: "miss", Shape: chart.SmallRing}
)

// Chart returns the picture for a page.
func (p *Picture) Chart(title string) *chart.Chart {
	c := &chart.Chart{Title: title, Caption: p.caption(pageLanes) + " Point at a request for its largest item.", Draw: p.draw}
	layers, hasCompaction, hasMiss := p.contents()
	for _, l := range layers {
		c.Key = append(c.Key, chart.KeyEntry{Label: looks[l].name, Swatch: chart.AreaSwatch(l.class())})
	}
	if hasCompaction {
		c.Key = append(c.Key, chart.KeyEntry{Label: "compaction", Swatch: chart.MarkerSwatch(compactionMarker)})
	}
	if hasMiss {
		c.Key = append(c.Key, chart.KeyEntry{Label: "cache miss", Swatch: chart.MarkerSwatch(missMarker)})
	}
	return c
}

func (l layer) class() string { return fmt.Sprint("layer", int(l)) }

// A drawing is one panel on its way onto a canvas.
type drawing struct {
	*Picture
	*chart.Canvas
	panel       *panel
	left, width float64 // of the area for data
	count       int     // of columns
	scale       float64 // pixels per token
}

// draw sets the panels side by side, or on a phone one below the other.
func (p *Picture) draw(width float64) *chart.Canvas {
	d := drawing{Picture: p, Canvas: &chart.Canvas{Width: width}, scale: mostHeight / p.peak}
	for _, one := range p.panels {
		tokens := p.mainPeak()
		lanes, _ := one.lanes(pageLanes)
		for _, l := range lanes {
			tokens += l.peak()
		}
		d.scale = min(d.scale, totalHeight/tokens)
	}
	across := len(p.panels)
	if width < chart.WideChart {
		across = 1
		d.scale *= 0.7
	}
	room := (width + panelGap) / float64(across)
	d.width = room - panelGap - axisWidth
	d.count = min(p.length, int(d.width/columnWidth))
	top := 0.0
	for i, one := range p.panels {
		if i > 0 && across == 1 {
			top = d.Height + panelGap
		}
		d.panel = one
		d.left = float64(i%across)*room + axisWidth
		d.Height = max(d.Height, d.drawPanel(top))
	}
	return d.Canvas
}

func (d *drawing) x(column int) float64 { return d.left + d.width*float64(column)/float64(d.count) }

func (d *drawing) xOfPlace(place int) float64 { return d.x(place * d.count / d.length) }

// drawPanel returns where the panel ends.
func (d *drawing) drawPanel(top float64) (bottom float64) {
	if d.panel.Title != "" {
		d.Text("panel", d.left, top+lineHeight-chart.TextDrop, d.panel.Title)
		top += lineHeight
	}
	axis := top + lineHeight + d.scale*d.mainPeak()
	d.drawGrid(axis, -1, d.mainPeak())
	main := lane{d.panel.main}.columns(d.count, d.length)
	d.drawStack(main, axis, -1)
	d.divideStartUp(main, axis)
	d.drawMarks(main, axis)
	d.drawTips(main, top, axis)

	bottom = axis + lineHeight + chart.TextDrop
	lanes, _ := d.panel.lanes(pageLanes)
	for _, l := range lanes {
		start := bottom + lineHeight
		bottom = start + d.scale*l.peak()
		columns := l.columns(d.count, d.length)
		d.drawGrid(start, 1, l.peak())
		d.drawStack(columns, start, 1)
		d.nameTracks(l, axis, start)
		d.drawTips(columns, start, bottom)
	}
	return bottom + 2*chart.TextDrop
}

// drawGrid draws the sizes up to a peak. direction is -1 for upwards, and 1 for downwards.
func (d *drawing) drawGrid(axis, direction, peak float64) {
	const leastGap = 36
	for _, size := range chart.RoundTicks(d.peak, max(int(d.scale*d.peak/leastGap), 1)) {
		if y := axis + direction*d.scale*size; size <= peak {
			d.Line("grid", d.left, y, d.left+d.width, y)
			d.Text("end", d.left-2*chart.TextDrop, y+chart.TextDrop, chart.FormatTick(size))
		}
	}
}

// drawStack draws each layer from the axis to its outer edge, the outermost first, so that each covers the one before.
func (d *drawing) drawStack(columns []column, axis, direction float64) {
	for l := layerCount - 1; l >= 0; l-- {
		var outline strings.Builder
		y := axis
		for n, c := range columns {
			size := 0.0
			for below := 0; c.step != nil && below <= int(l); below++ {
				size += c.layers[below]
			}
			if next := axis + direction*d.scale*size; next != y {
				y = next
				fmt.Fprintf(&outline, "H%.1fV%.1f", d.x(n), y)
			}
		}
		fmt.Fprintf(&outline, "H%.1fV%.1fz", d.x(len(columns)), axis)
		d.Path(l.class(), chart.Point{X: d.left, Y: axis}, outline.String(), "")
	}
}

// divideStartUp parts the main window's lowest layer, up to the first compaction, as far as there is room to name the parts.
func (d *drawing) divideStartUp(columns []column, axis float64) {
	const leastHeight = 14
	until := slices.IndexFunc(columns, func(c column) bool { return c.step == nil || c.compaction })
	if until < 0 {
		until = len(columns)
	}
	if until == 0 {
		return
	}
	room := columns[0].layers[startUp]
	y := axis
	for _, part := range d.panel.Profile.Main().StartUpParts {
		height := d.scale * float64(part.Tokens)
		if !part.IsPreamble || height < leastHeight || float64(part.Tokens) > room || chart.LabelWidth(part.Name) > d.x(until)-d.left {
			continue
		}
		room -= float64(part.Tokens)
		y -= height
		d.Line("part", d.left, y, d.x(until), y)
		d.Text("name", d.left+chart.TextDrop, y+height/2+chart.TextDrop, part.Name)
	}
}

// drawMarks numbers the turns below the axis, and marks compactions and misses above the stack.
func (d *drawing) drawMarks(columns []column, axis float64) {
	d.Line("axis", d.left, axis, d.left+d.width, axis)
	d.Text("end", d.left-2*chart.TextDrop, axis+lineHeight, "turn")
	free := d.left
	for n, c := range columns {
		if label := strconv.Itoa(c.turn); c.turn > 0 {
			d.Line("axis", d.x(n), axis, d.x(n), axis+chart.TextDrop)
			if d.x(n) >= free && d.x(n)+chart.LabelWidth(label) <= d.left+d.width {
				d.Text("", d.x(n), axis+lineHeight, label)
				free = d.x(n) + chart.LabelWidth(label+"  ")
			}
		}
		if c.step == nil {
			continue
		}
		above := chart.Point{X: (d.x(n) + d.x(n+1)) / 2, Y: axis - d.scale*c.Size.Value - lineHeight/2}
		if c.compaction {
			d.Marker(compactionMarker, above, "")
		} else if c.hasMiss {
			d.Marker(missMarker, above, "")
		}
	}
}

// nameTracks names the windows that have room for it, and ties a few to the main window where they began and ended.
func (d *drawing) nameTracks(l lane, axis, start float64) {
	const mostTied = 12
	free := d.left
	for _, t := range l {
		from, until := d.xOfPlace(t.from), d.xOfPlace(t.until)
		if len(d.panel.subagents) <= mostTied {
			d.Line("tie", from, axis, from, start)
			d.Line("tie", until, axis, until, start)
		}
		const longest = 24
		name := show.Widths.Truncate(t.name, longest, "…")
		if x := min(from+chart.TextDrop, d.left+d.width-chart.LabelWidth(name)); x >= free {
			d.Text("name", x, start-chart.TextDrop, name)
			free = x + chart.LabelWidth(name+"  ")
		}
	}
}

func (d *drawing) drawTips(columns []column, top, bottom float64) {
	for n, c := range columns {
		if c.step != nil {
			d.Tip(chart.Rectangle{Left: d.x(n), Top: top, Width: d.x(n+1) - d.x(n), Height: bottom - top}, d.describe(c))
		}
	}
}

func (d *drawing) describe(c column) string {
	run := d.panel.Profile
	size := show.Compact(c.Size.Value)
	if run.Main().HidesResults() {
		size = "at least " + size
	}
	text := fmt.Sprintf("%s, turn %d: %s %s.", c.track.name, c.Turn, size, d.unit)
	if item := c.largest; item != nil {
		const longest = 80
		name := show.Widths.Truncate(show.JoinNonEmpty(" ", item.Source(), show.RelativeTo(run.Project, item.Name())), longest, "…")
		text += fmt.Sprintf(" Largest new item: %s, %s.", name, show.Compact(float64(item.Tokens)))
	}
	if c.hasMiss {
		text += " Cache miss."
	}
	if prompt := run.Prompts[c.Turn]; prompt != "" && c.track == d.panel.main {
		text += " Prompt: " + prompt
	}
	return text
}
