package chart

import (
	"fmt"
	"math"
	"strings"

	"github.com/ctxstat/ctxstat/report/show"
)

// A Plot is a canvas with a vertical axis that starts at zero.
type Plot struct {
	*Canvas
	// The edges of the area for data. The labels of the axes are outside it.
	Left, Right, top, bottom float64
	// valueAtTop is the value at which the axis ends.
	valueAtTop float64
}

// NewPlot draws an axis that reaches at least to highest, with a grid line and a label at each tick.
func NewPlot(width, height, highest float64, formatLabel func(float64) string) Plot {
	const (
		topMargin    = 12
		rightMargin  = 8
		bottomMargin = 26
		labelMargin  = 4 // left of the longest label
		labelGap     = 8 // between a label and its grid line
	)
	ticks := RoundTicks(highest, 4)
	p := Plot{
		Canvas:     &Canvas{Width: width, Height: height},
		Right:      width - rightMargin,
		top:        topMargin,
		bottom:     height - bottomMargin,
		valueAtTop: ticks[len(ticks)-1],
	}
	for _, tick := range ticks {
		p.Left = max(p.Left, LabelWidth(formatLabel(tick))+(labelMargin+labelGap))
	}
	for _, tick := range ticks {
		y := p.Y(tick)
		p.Line("grid", p.Left, y, p.Right, y)
		p.Text("tick end", p.Left-labelGap, y+TextDrop, formatLabel(tick))
	}
	p.Line("axis", p.Left, p.bottom, p.Right, p.bottom)
	return p
}

// Y returns where a value lies on the vertical axis.
func (p Plot) Y(value float64) float64 {
	return p.bottom - (p.bottom-p.top)*value/p.valueAtTop
}

// LabelBelow writes a label of the horizontal axis.
func (p Plot) LabelBelow(x float64, label string) {
	const lineHeight = 18
	p.Text("tick middle", x, p.bottom+lineHeight, label)
}

// LabelWidth returns about how wide a label is drawn.
func LabelWidth(label string) float64 { return float64(len(label)) * CharWidth }

// RoundTicks returns the values to label on an axis from zero to at least highest.
// There are up to count steps, each 1, 2 or 5 times a power of ten.
func RoundTicks(highest float64, count int) []float64 {
	if highest <= 0 {
		return []float64{0, 1}
	}
	minStep := highest / float64(count)
	power := math.Pow10(int(math.Floor(math.Log10(minStep))))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step := power * factor; step >= minStep {
			return multiples(step, highest)
		}
	}
	return multiples(minStep, highest)
}

// multiples returns 0, step, 2×step and so on, up to the first that reaches highest.
func multiples(step, highest float64) []float64 {
	const tolerance = 1e-9 // so that an error of rounding does not add a step
	values := []float64{0}
	for values[len(values)-1] < highest*(1-tolerance) {
		values = append(values, step*float64(len(values)))
	}
	return values
}

// FormatTick returns "500", "2.5k" or "20k".
func FormatTick(v float64) string { return strings.Replace(show.Compact(v), ".0", "", 1) }

// FormatDollarTick returns "$20", "$0.50" or "$0.005".
func FormatDollarTick(v float64) string {
	if v == math.Trunc(v) {
		return "$" + FormatTick(v)
	}
	// Of four decimals, the last two are shown only if they are needed.
	label := fmt.Sprintf("$%.4f", v)
	label = strings.TrimSuffix(label, "0")
	return strings.TrimSuffix(label, "0")
}
