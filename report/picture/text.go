package picture

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/report/show"
)

// Lengths in a terminal, in characters.
const (
	textAxisWidth = 7
	textRows      = 10 // of the largest window
	textLanes     = 2
	widestStep    = 6
)

// A text draws the picture in characters.
type text struct {
	*Picture
	colour       bool
	width, count int     // of a panel's area for data, and the columns that it uses
	perRow       float64 // tokens
}

// Lines returns the picture for a terminal of some width.
func (p *Picture) Lines(width int, colour bool) (lines []string) {
	t := text{Picture: p, colour: colour, perRow: p.peak / textRows}
	room := width / len(p.panels)
	t.width = room - textAxisWidth - 1
	t.count = min(t.width, p.length*widestStep)
	for i, one := range p.panels {
		for n, line := range t.panelLines(one) {
			if n == len(lines) {
				lines = append(lines, strings.Repeat(" ", i*room))
			}
			lines[n] += line + " "
		}
	}
	lines = list.Map(lines, func(line string) string { return strings.TrimRight(line, " ") })
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	return slices.Concat(lines, t.key(width), show.WrapTo(width, "", p.caption(textLanes)))
}

// panelLines returns lines that are all equally wide.
func (t text) panelLines(p *panel) (lines []string) {
	add := func(label, row string) { lines = append(lines, fmt.Sprintf("%*s%s", textAxisWidth, label, row)) }
	add("", t.write(map[int]string{0: p.Title}))

	main := lane{p.main}.columns(t.count, t.length)
	rows := t.rows(t.mainPeak())
	for row := rows - 1; row >= 0; row-- {
		add(t.sizeLabel(row, row == rows-1 || row == rows/2-1), t.stackRow(main, row))
	}
	axis := []rune(strings.Repeat("─", t.width))
	turns := map[int]string{}
	for n, c := range main {
		switch {
		case c.compaction:
			axis[n] = 'C'
		case c.hasMiss:
			axis[n] = '!'
		case c.turn > 0:
			axis[n] = '┬'
		}
		if c.turn > 0 {
			turns[n] = strconv.Itoa(c.turn)
		}
	}
	add("0 └", string(axis))
	add("turn  ", t.write(turns))

	lanes, _ := p.lanes(textLanes)
	for _, l := range lanes {
		names := map[int]string{}
		for _, track := range l {
			names[min(track.from*t.count/t.length, max(t.width-show.Widths.StringWidth(track.name), 0))] = track.name
		}
		add("", t.write(names))
		columns := l.columns(t.count, t.length)
		rows := t.rows(l.peak())
		for row := range rows {
			add(t.sizeLabel(row, row == rows-1), t.stackRow(columns, row))
		}
	}
	return lines
}

func (t text) rows(size float64) int { return max(int(math.Round(size/t.perRow)), 1) }

// sizeLabel gives the size at the outer edge of a row.
func (t text) sizeLabel(row int, isLabelled bool) string {
	if !isLabelled {
		return "│"
	}
	return show.Compact(float64(row+1)*t.perRow) + " ┤"
}

// write sets labels at their columns, as far as they do not touch.
func (t text) write(labels map[int]string) string {
	line := ""
	for _, n := range slices.Sorted(maps.Keys(labels)) {
		label := show.Clean(labels[n])
		if line == "" || show.Widths.StringWidth(line) < n && n+show.Widths.StringWidth(label) <= t.width {
			line = show.Widths.FillRight(line, n) + label
		}
	}
	return show.Widths.FillRight(show.Widths.Truncate(line, t.width, "…"), t.width)
}

func (t text) stackRow(columns []column, row int) string {
	var line strings.Builder
	for n := 0; n < len(columns); {
		l := t.layerAt(columns[n], row)
		start := n
		for n < len(columns) && t.layerAt(columns[n], row) == l {
			n++
		}
		line.WriteString(t.paint(l, n-start))
	}
	return line.String() + strings.Repeat(" ", t.width-len(columns))
}

// layerAt returns the layer that fills most of a cell, or layerCount for an empty one.
func (t text) layerAt(c column, row int) layer {
	if c.step == nil || row >= t.rows(c.Size.Value) {
		return layerCount
	}
	from, until := float64(row)*t.perRow, float64(row+1)*t.perRow
	best := layerCount
	var edge, most float64
	for l, size := range c.layers {
		if overlap := min(edge+size, until) - max(edge, from); overlap > most {
			best = layer(l)
			most = overlap
		}
		edge += size
	}
	return best
}

func (t text) paint(l layer, cells int) string {
	if l == layerCount {
		return strings.Repeat(" ", cells)
	}
	glyphs := strings.Repeat(looks[l].glyph, cells)
	if !t.colour {
		return glyphs
	}
	return "\x1b[" + looks[l].colour + "m" + glyphs + "\x1b[0m"
}

// key names the layers that show, and the marks.
func (t text) key(width int) (lines []string) {
	used := width // so that the first entry begins a line
	add := func(sample, name string) {
		length := len(name) + len("x   ")
		if used+length > width {
			lines = append(lines, "")
			used = 0
		} else {
			lines[len(lines)-1] += "  "
		}
		lines[len(lines)-1] += sample + " " + name
		used += length
	}
	layers, hasCompaction, hasMiss := t.contents()
	for _, l := range layers {
		add(t.paint(l, 1), looks[l].name)
	}
	if hasCompaction {
		add("C", "compaction")
	}
	if hasMiss {
		add("!", "cache miss")
	}
	return lines
}
