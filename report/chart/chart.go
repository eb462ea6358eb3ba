// Package chart draws SVG images: a canvas that escapes all its text, and axes with round numbers.
package chart

import (
	"fmt"
	"html"
	"html/template"
	"strings"

	"github.com/ctxstat/ctxstat/report/show"
)

// A Chart is drawn once for a wide page and once for a phone, so that its text
// is never scaled down. Colours come from page.css. Each goes with a pattern or
// a shape, so that a chart can be read without them.
type Chart struct {
	Title   string
	Caption string
	Key     []KeyEntry
	Draw    func(width float64) *Canvas
}

// A KeyEntry says what one kind of line, bar or marker stands for.
type KeyEntry struct {
	Label  string
	Swatch *Canvas
}

// All lengths in charts are in CSS pixels.
const (
	WideChart   = 880
	NarrowChart = 360

	// CharWidth is about the width of a character.
	CharWidth = 6.6
	// TextDrop is how far below a point text must stand to look level with it.
	TextDrop = 4

	swatchWidth  = 20
	swatchHeight = 14
)

// A Point is a place on a canvas. y grows downwards.
type Point struct{ X, Y float64 }

// A Rectangle is an area of a canvas.
type Rectangle struct{ Left, Top, Width, Height float64 }

// A Canvas collects the elements of an SVG image. The classes that its methods
// take are those of page.css, and a tip is shown when the pointer rests on the element.
type Canvas struct {
	Width, Height float64
	Body          strings.Builder
}

func (c *Canvas) printf(format string, args ...any) { fmt.Fprintf(&c.Body, format, args...) }

func escapeSVG(text string) string { return html.EscapeString(show.Clean(text)) }

// Line draws a straight line.
func (c *Canvas) Line(class string, x1, y1, x2, y2 float64) {
	c.printf(`<line class="%s" x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f"/>`, class, x1, y1, x2, y2)
}

// Text writes text with its baseline at y.
func (c *Canvas) Text(class string, x, y float64, text string) {
	c.printf(`<text class="%s" x="%.1f" y="%.1f">%s</text>`, class, x, y, escapeSVG(text))
}

// Fill draws a rectangle in one of the patterns of page.html.
func (c *Canvas) Fill(pattern int, r Rectangle, tip string) {
	c.printf(`<rect fill="url(#fill%d)" class="block" x="%.1f" y="%.1f" width="%.1f" height="%.1f">`,
		pattern, r.Left, r.Top, r.Width, r.Height)
	c.printf(`<title>%s</title></rect>`, escapeSVG(tip))
}

// Path moves to start, and draws SVG path commands from there.
func (c *Canvas) Path(class string, start Point, commands, tip string) {
	c.printf(`<path class="%s" d="M%.1f %.1f%s">`, class, start.X, start.Y, commands)
	if tip != "" {
		c.printf(`<title>%s</title>`, escapeSVG(tip))
	}
	c.printf(`</path>`)
}

// Tip adds an area that shows only while the pointer rests on it.
func (c *Canvas) Tip(r Rectangle, tip string) {
	c.Path("tip", Point{X: r.Left, Y: r.Top}, fmt.Sprintf("h%.1fv%.1fh%.1fz", r.Width, r.Height, -r.Width), tip)
}

// A Marker is a small shape that is drawn around a point.
type Marker struct {
	Class string
	Shape string // relative path commands
}

// The shapes of markers.
const (
	SmallRing = "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0 -6 0"
	Cross     = "m-4.5 -4.5l9 9m0 -9l-9 9"
	Diamond   = "m0 -6l6 6l-6 6l-6 -6z"
)

// Marker draws a marker around a point.
func (c *Canvas) Marker(m Marker, at Point, tip string) {
	c.Path(m.Class, at, m.Shape, tip)
}

// Svg returns the image. label is for screen readers, which skip an image without one.
func (c *Canvas) Svg(class, label string) template.HTML {
	role := `aria-hidden="true"`
	if label != "" {
		role = `role="img" aria-label="` + escapeSVG(label) + `"`
	}
	image := fmt.Sprintf(`<svg class="%s" viewBox="0 0 %.0f %.0f" %s>%s</svg>`,
		class, c.Width, c.Height, role, c.Body.String())
	return template.HTML(image) //nolint:gosec // a canvas escapes all text that is drawn on it
}

// LineSwatch returns a sample of a line, for a key.
func LineSwatch(class string) *Canvas {
	c := &Canvas{Width: swatchWidth, Height: swatchHeight}
	c.Line(class, 0, swatchHeight/2, swatchWidth, swatchHeight/2)
	return c
}

// AreaSwatch returns a sample of a colour, for a key.
func AreaSwatch(class string) *Canvas {
	c := &Canvas{Width: swatchWidth, Height: swatchHeight}
	c.Path(class, Point{}, fmt.Sprintf("h%dv%dH0z", swatchWidth, swatchHeight), "")
	return c
}

// FillSwatch returns a sample of a pattern, for a key.
func FillSwatch(pattern int) *Canvas {
	c := &Canvas{Width: swatchWidth, Height: swatchHeight}
	c.Fill(pattern, Rectangle{Width: swatchWidth, Height: swatchHeight}, "")
	return c
}

// MarkerSwatch returns a sample of a marker, for a key.
func MarkerSwatch(m Marker) *Canvas {
	c := &Canvas{Width: swatchWidth, Height: swatchHeight}
	c.Marker(m, Point{X: swatchWidth / 2, Y: swatchHeight / 2}, "")
	return c
}
