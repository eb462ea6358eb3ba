package doc

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/list"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/ctxstat/ctxstat/report/show"
)

const (
	// gutter goes between two columns.
	gutter = "  "
	// fullBarWidth is the width of a bar that shows 100%.
	fullBarWidth = 10
	// ReadableWidth is the width below which text is not cut while an optional column could go instead.
	ReadableWidth = 18
)

func (t *textWriter) table(b *Table) error {
	g := newGrid(b)
	g.room = t.width
	g.fit()
	aligned, err := g.align()
	if err != nil {
		return err
	}
	t.blankLine()
	t.wrap(bold, "", b.Title)
	style := dim // for the header
	for line := range strings.Lines(aligned) {
		t.line(style, strings.TrimRight(line, " \n"))
		style = unstyled
	}
	t.wrap(dim, "", b.noteUnder(g.columns))
	t.blankLine()
	return nil
}

// A grid is a table as plain strings, on its way to fitting a terminal.
type grid struct {
	columns []Column
	rows    [][]string // the header first
	widths  []int      // that each column is allowed
	room    int        // for the whole
}

func newGrid(t *Table) *grid {
	header := list.Map(t.Columns, func(c Column) string { return show.Clean(c.Name) })
	g := &grid{columns: slices.Clone(t.Columns), rows: [][]string{header}}
	for _, cells := range t.Rows {
		row := make([]string, len(cells))
		for i, c := range cells {
			if t.Columns[i].Kind == BarColumn {
				row[i] = textBar(c.share)
			} else {
				row[i] = strings.Repeat("  ", c.Indent) + show.Clean(c.Text)
			}
		}
		g.rows = append(g.rows, row)
	}
	return g
}

// textBar draws a share in eighths of a character.
func textBar(share float64) string {
	partBlocks := [8]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}
	eighths := int(share*fullBarWidth*8 + 0.5)
	return strings.Repeat("█", eighths/8) + partBlocks[eighths%8]
}

// fit brings the grid within its room, giving up as little as it can: first the
// ends of long text, then optional columns, and then more of the text. Labels and
// figures are never cut, so the result may still be too wide.
func (g *grid) fit() {
	g.measure()
	g.narrow(ReadableWidth)
	for g.tooWide() && g.lastOptionalColumn() >= 0 {
		g.deleteColumn(g.lastOptionalColumn())
		g.measure() // what had to be narrowed may fit now
		g.narrow(ReadableWidth)
	}
	g.narrow(ReadableWidth / 2)
	g.cutText()
}

// measure allows each column the width of its longest text.
func (g *grid) measure() {
	g.widths = make([]int, len(g.columns))
	for _, row := range g.rows {
		for i, text := range row {
			g.widths[i] = max(g.widths[i], show.Widths.StringWidth(text))
		}
	}
}

func (g *grid) tooWide() bool {
	total := len(gutter) * (len(g.columns) - 1)
	for _, width := range g.widths {
		total += width
	}
	return total > g.room
}

// narrow keeps taking from the widest column that may be cut, until the grid
// fits or all such columns are down to minWidth.
func (g *grid) narrow(minWidth int) {
	for g.tooWide() {
		i := g.widestCuttableColumn()
		if i < 0 || g.widths[i] <= minWidth {
			return
		}
		g.widths[i] = min(g.widths[i]-1, g.room)
	}
}

// widestCuttableColumn returns an index, or -1 if no column may be cut.
func (g *grid) widestCuttableColumn() int {
	widest := -1
	for i, c := range g.columns {
		cuttable := c.Kind == ProseColumn || c.Kind == PathColumn
		if cuttable && (widest < 0 || g.widths[i] > g.widths[widest]) {
			widest = i
		}
	}
	return widest
}

// lastOptionalColumn returns an index, or -1 if no column is optional.
func (g *grid) lastOptionalColumn() int {
	for i, c := range slices.Backward(g.columns) {
		if c.Optional {
			return i
		}
	}
	return -1
}

func (g *grid) deleteColumn(i int) {
	g.columns = slices.Delete(g.columns, i, i+1)
	for n, row := range g.rows {
		g.rows[n] = slices.Delete(row, i, i+1)
	}
}

// cutText cuts each text to the width of its column. A path keeps its end, which names the file.
func (g *grid) cutText() {
	for _, row := range g.rows {
		for i, text := range row {
			excess := show.Widths.StringWidth(text) - g.widths[i]
			if excess <= 0 {
				continue
			}
			if g.columns[i].Kind == PathColumn {
				row[i] = show.Widths.TruncateLeft(text, excess+1, "…") // one more, for the ellipsis
			} else {
				row[i] = show.Widths.Truncate(text, g.widths[i], "…")
			}
		}
	}
}

// align returns the rows as lines, padded so that the columns line up.
func (g *grid) align() (string, error) {
	alignments := list.Map(g.columns, func(c Column) tw.Align {
		if c.Kind == FigureColumn {
			return tw.AlignRight
		}
		return tw.AlignLeft
	})
	noLines := tw.Rendition{
		Borders:  tw.BorderNone,
		Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
	}
	var out strings.Builder
	writer := tablewriter.NewTable(&out,
		tablewriter.WithRenderer(renderer.NewBlueprint(noLines)),
		tablewriter.WithPadding(tw.Padding{Right: gutter, Overwrite: true}),
		tablewriter.WithRowAlignmentConfig(tw.CellAlignment{PerColumn: alignments}),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithEastAsian(tw.Off),
	)
	if err := writer.Bulk(g.rows); err != nil {
		return "", err
	}
	if err := writer.Render(); err != nil {
		return "", err
	}
	return out.String(), nil
}
