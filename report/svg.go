package report

import (
	"fmt"
	"html"
	"html/template"
	"strings"
)

// A chart is drawn once for a wide page and once for a phone, so that its text
// is never scaled down. Colours come from page.css. Each goes with a pattern or
// a shape, so that a chart can be read without them.
type chart struct {
	title   string
	caption string
	key     []keyEntry
	draw    func(width float64) *canvas
}

// A keyEntry says what one kind of line, bar or marker stands for.
type keyEntry struct {
	label  string
	swatch *canvas
}

// All lengths in charts are in CSS pixels.
const (
	wideChart   = 880
	narrowChart = 360

	// charWidth is about the width of a character.
	charWidth = 6.6
	// textDrop is how far below a point text must stand to look level with it.
	textDrop = 4

	swatchWidth  = 20
	swatchHeight = 14
)

// A point is a place on a canvas. y grows downwards.
type point struct{ x, y float64 }

type rectangle struct{ left, top, width, height float64 }

// A canvas collects the elements of an SVG image. The classes that its methods
// take are those of page.css, and a tip is shown when the pointer rests on the element.
type canvas struct {
	width, height float64
	body          strings.Builder
}

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(&c.body, format, args...) }

func escapeSVG(text string) string { return html.EscapeString(Clean(text)) }

func (c *canvas) line(class string, x1, y1, x2, y2 float64) {
	c.printf(`<line class="%s" x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f"/>`, class, x1, y1, x2, y2)
}

func (c *canvas) text(class string, x, y float64, text string) {
	c.printf(`<text class="%s" x="%.1f" y="%.1f">%s</text>`, class, x, y, escapeSVG(text))
}

// fill draws a rectangle in one of the patterns of page.html.
func (c *canvas) fill(pattern int, r rectangle, tip string) {
	c.printf(`<rect fill="url(#fill%d)" class="block" x="%.1f" y="%.1f" width="%.1f" height="%.1f">`,
		pattern, r.left, r.top, r.width, r.height)
	c.printf(`<title>%s</title></rect>`, escapeSVG(tip))
}

// path moves to start, and draws SVG path commands from there.
func (c *canvas) path(class string, start point, commands, tip string) {
	c.printf(`<path class="%s" d="M%.1f %.1f%s">`, class, start.x, start.y, commands)
	c.printf(`<title>%s</title></path>`, escapeSVG(tip))
}

// A marker is a small shape that is drawn around a point.
type marker struct {
	class string
	shape string // relative path commands
}

const (
	triangleUp   = "m0 -5.5l5 9h-10z"
	triangleDown = "m0 5.5l5 -9h-10z"
	ring         = "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0"
	cross        = "m-4.5 -4.5l9 9m0 -9l-9 9"
	diamond      = "m0 -6l6 6l-6 6l-6 -6z"
	circle       = "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0"
)

func (c *canvas) marker(m marker, at point, tip string) {
	c.path(m.class, at, m.shape, tip)
}

// svg returns the image. label is for screen readers, which skip an image without one.
func (c *canvas) svg(class, label string) template.HTML {
	role := `aria-hidden="true"`
	if label != "" {
		role = `role="img" aria-label="` + escapeSVG(label) + `"`
	}
	image := fmt.Sprintf(`<svg class="%s" viewBox="0 0 %.0f %.0f" %s>%s</svg>`,
		class, c.width, c.height, role, c.body.String())
	return template.HTML(image) //nolint:gosec // a canvas escapes all text that is drawn on it
}

func lineSwatch(class string) *canvas {
	c := &canvas{width: swatchWidth, height: swatchHeight}
	c.line(class, 0, swatchHeight/2, swatchWidth, swatchHeight/2)
	return c
}

func fillSwatch(pattern int) *canvas {
	c := &canvas{width: swatchWidth, height: swatchHeight}
	c.fill(pattern, rectangle{width: swatchWidth, height: swatchHeight}, "")
	return c
}

func markerSwatch(m marker) *canvas {
	c := &canvas{width: swatchWidth, height: swatchHeight}
	c.marker(m, point{x: swatchWidth / 2, y: swatchHeight / 2}, "")
	return c
}
