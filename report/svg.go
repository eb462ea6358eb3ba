package report

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// A chart is drawn once for a wide page and once for a phone, so that its text
// is never scaled down. Colours come from the page's style sheet, and each is
// doubled by a pattern or a shape.
type chart struct {
	title, caption string
	key            []keyEntry
	draw           func(width float64) *canvas
}

type keyEntry struct {
	label  string
	sample *canvas
}

// The widths at which charts are drawn, in CSS pixels.
const (
	wideChart   = 880
	narrowChart = 360
	// charWidth is about the width of a character in a chart.
	charWidth = 6.6
)

// A canvas collects the elements of an SVG image.
type canvas struct {
	width, height float64
	body          strings.Builder
}

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(&c.body, format, args...) }

func (c *canvas) line(class string, x1, y1, x2, y2 float64) {
	c.printf(`<line class="%s" x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f"/>`, class, x1, y1, x2, y2)
}

func (c *canvas) text(class string, x, y float64, text string) {
	c.printf(`<text class="%s" x="%.1f" y="%.1f">%s</text>`, class, x, y, html.EscapeString(Clean(text)))
}

// block draws a rectangle in the colour and pattern of a series.
func (c *canvas) block(series int, x, y, width, height float64, tip string) {
	c.printf(`<rect fill="url(#fill%d)" class="block" x="%.1f" y="%.1f" width="%.1f" height="%.1f"><title>%s</title></rect>`,
		series, x, y, width, height, html.EscapeString(Clean(tip)))
}

// The shapes of marks, as paths around a point.
const (
	shapeUp      = "m0 -5.5l5 9h-10z"
	shapeDown    = "m0 5.5l5 -9h-10z"
	shapeCross   = "m-4.5 -4.5l9 9m0 -9l-9 9"
	shapeDiamond = "m0 -6l6 6l-6 6l-6 -6z"
	shapeCircle  = "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0"
)

func (c *canvas) mark(class, shape string, x, y float64, tip string) {
	c.printf(`<path class="%s" d="M%.1f %.1f%s"><title>%s</title></path>`, class, x, y, shape, html.EscapeString(Clean(tip)))
}

// svg returns the image. Without a label it is decoration.
func (c *canvas) svg(class, label string) string {
	role := `aria-hidden="true"`
	if label != "" {
		role = `role="img" aria-label="` + html.EscapeString(Clean(label)) + `"`
	}
	return fmt.Sprintf(`<svg class="%s" viewBox="0 0 %.0f %.0f" %s>%s</svg>`, class, c.width, c.height, role, c.body.String())
}

func sample(draw func(c *canvas)) *canvas {
	c := &canvas{width: 20, height: 14}
	draw(c)
	return c
}

func markSample(class, shape string) *canvas {
	return sample(func(c *canvas) { c.mark(class, shape, 10, 7, "") })
}

// ticks returns round values from zero that cover most, about count of them.
func ticks(most float64, count int) []float64 {
	if most <= 0 {
		return []float64{0, 1}
	}
	rough := most / float64(count)
	step := math.Pow10(int(math.Floor(math.Log10(rough))))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rough {
			return multiples(step*factor, most)
		}
	}
	return multiples(rough, most)
}

// timeTicks is ticks for seconds, in steps that a clock has.
func timeTicks(most float64, count int) []float64 {
	for _, step := range []float64{15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600} {
		if rough := most / float64(count); rough > 10 && step >= rough {
			return multiples(step, most)
		}
	}
	return ticks(most, count)
}

func multiples(step, most float64) []float64 {
	all := []float64{0}
	for all[len(all)-1] < most*(1-1e-9) {
		all = append(all, step*float64(len(all)))
	}
	return all
}

// A plot is a canvas with a vertical axis.
type plot struct {
	*canvas
	left, right, top, bottom float64
	most                     float64
}

func newPlot(width, height, most float64, spell func(float64) string) plot {
	values := ticks(most, 4)
	p := plot{&canvas{width: width, height: height}, 0, width - 8, 12, height - 26, values[len(values)-1]}
	for _, v := range values {
		p.left = max(p.left, float64(len(spell(v)))*charWidth+12)
	}
	for _, v := range values {
		p.line("grid", p.left, p.y(v), p.right, p.y(v))
		p.text("tick end", p.left-8, p.y(v)+4, spell(v))
	}
	p.line("axis", p.left, p.bottom, p.right, p.bottom)
	return p
}

func (p plot) y(v float64) float64 { return p.bottom - (p.bottom-p.top)*v/p.most }

func spellTick(v float64) string { return strings.Replace(spellCompact(v), ".0", "", 1) }

func spellDollarTick(v float64) string {
	if v != math.Trunc(v) {
		return "$" + strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("%.4f", v), "0"), "0")
	}
	return "$" + spellTick(v)
}

func spellTimeTick(v float64) string {
	switch {
	case v >= 3600 && math.Mod(v, 1800) == 0:
		return spellCount(v/3600) + " h"
	case v >= 60 && math.Mod(v, 30) == 0:
		return spellCount(v/60) + " min"
	}
	return spellCount(v) + " s"
}
