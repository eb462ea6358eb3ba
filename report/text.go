package report

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

const (
	textWidth = 80
	gutter    = "  "
	barWidth  = 10
	// leastCut is the width below which text is not cut while a spare column can go.
	leastCut = 18
)

// widths measures text the same way whatever the locale.
var widths = &runewidth.Condition{}

type textWriter struct {
	bytes.Buffer
	colour bool
}

// The styles, as parameters of the terminal's SGR sequence.
const (
	bold   = "1"
	dim    = "2"
	yellow = "33"
)

func (d *Document) writeText(w io.Writer, colour bool) error {
	t := textWriter{colour: colour}
	for _, part := range d.sections() {
		if err := t.document(part); err != nil {
			return err
		}
	}
	_, err := t.WriteTo(w)
	return err
}

func (t *textWriter) document(d *Document) error {
	if t.gap(); !d.quietTitle {
		t.wrap(bold, "", d.title)
		t.wrap(dim, "", d.subtitle)
		t.gap()
	}
	for _, b := range d.blocks {
		switch b := b.(type) {
		case heading:
			t.gap()
			t.wrap(bold, "", string(b))
		case paragraph:
			t.paragraph(b)
		case bullets:
			for _, item := range b {
				t.wrap("", "- ", item)
			}
		case command:
			t.wrap("", "", b.purpose+":")
			t.line("", "  "+Clean(b.typed))
		case *table:
			if err := t.table(b); err != nil {
				return err
			}
		}
	}
	t.gap()
	for _, warning := range d.warnings {
		t.wrap(yellow, "! ", warning.Message)
	}
	t.line(dim, d.legend())
	if bytes.HasSuffix(t.Bytes(), []byte("\n\n")) {
		t.Truncate(t.Len() - 1)
	}
	return nil
}

func (t *textWriter) paragraph(p paragraph) {
	switch p.tone {
	case lead:
		t.wrap(bold, "", p.text)
	case alert:
		t.wrap(yellow, "! ", p.text)
	case aside:
		t.wrap(dim, "", p.text)
	case plain:
		t.wrap("", "", p.text)
	}
}

// gap leaves one empty line, except at the start.
func (t *textWriter) gap() {
	if t.Len() > 0 && !bytes.HasSuffix(t.Bytes(), []byte("\n\n")) {
		t.WriteByte('\n')
	}
}

func (t *textWriter) line(style, text string) {
	if text == "" {
		return
	}
	if t.colour && style != "" {
		text = "\x1b[" + style + "m" + text + "\x1b[0m"
	}
	t.WriteString(text + "\n")
}

func (t *textWriter) wrap(style, marker, text string) {
	for _, line := range Wrap(marker, text) {
		t.line(style, line)
	}
}

// Wrap cleans text and breaks it into lines that fit a terminal. The first
// begins with marker, and the others are indented as far.
func Wrap(marker, text string) []string {
	var lines []string
	line, empty := marker, true
	for _, word := range unbreakable(Clean(text)) {
		if !empty && widths.StringWidth(line+" "+word) > textWidth {
			lines, line, empty = append(lines, line), strings.Repeat(" ", widths.StringWidth(marker)), true
		}
		if !empty {
			line += " "
		}
		line, empty = line+word, false
	}
	if empty {
		return lines
	}
	return append(lines, line)
}

// unbreakable returns the words of a text. A command that it ends with counts as
// one, so that it can be copied.
func unbreakable(text string) []string {
	if i := strings.LastIndex(text, ": ctxstat "); i >= 0 && !strings.Contains(text[i:], ". ") {
		return append(strings.Fields(text[:i+1]), text[i+2:])
	}
	return strings.Fields(text)
}

// Cut cleans one line and cuts it to fit a terminal.
func Cut(line string) string { return widths.Truncate(Clean(line), textWidth, "…") }

func (t *textWriter) table(b *table) error {
	t.gap()
	t.wrap(bold, "", b.title)
	columns, rows := fitTable(b)
	var alignments []tw.Align
	for _, c := range columns {
		if alignments = append(alignments, tw.AlignLeft); c.kind == figure {
			alignments[len(alignments)-1] = tw.AlignRight
		}
	}
	var out bytes.Buffer
	writer := tablewriter.NewTable(&out,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders: tw.BorderNone, Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: gutter, Overwrite: true}),
		tablewriter.WithRowAlignmentConfig(tw.CellAlignment{PerColumn: alignments}),
		tablewriter.WithRowAutoWrap(tw.WrapNone), tablewriter.WithTrimSpace(tw.Off), tablewriter.WithEastAsian(tw.Off),
	)
	if err := writer.Bulk(rows); err != nil {
		return err
	}
	if err := writer.Render(); err != nil {
		return err
	}
	style := dim
	for line := range strings.Lines(out.String()) {
		t.line(style, strings.TrimRight(line, " \n"))
		style = ""
	}
	t.wrap(dim, "", b.note)
	t.gap()
	return nil
}

// fitTable returns a table's header and rows as text within textWidth: it
// drops spare columns and cuts long text as far as it must.
func fitTable(b *table) ([]column, [][]string) {
	columns := slices.Clone(b.columns)
	rows := make([][]string, len(b.rows)+1)
	sizes := make([]int, len(columns))
	for i, c := range columns {
		rows[0] = append(rows[0], Clean(c.name))
		for n, row := range b.rows {
			text := strings.Repeat("  ", row[i].indent) + Clean(row[i].text)
			if c.kind == barOnly {
				text = bar(row[i].share)
			}
			rows[n+1] = append(rows[n+1], text)
		}
		for _, row := range rows {
			sizes[i] = max(sizes[i], widths.StringWidth(row[i]))
		}
	}
	for least := leastCut; ; {
		width, widest, spare := -len(gutter), -1, -1
		for i, c := range columns {
			width += sizes[i] + len(gutter)
			if (c.kind == prose || c.kind == path) && sizes[i] > least && (widest < 0 || sizes[i] > sizes[widest]) {
				widest = i
			}
			if c.spare {
				spare = i
			}
		}
		switch {
		case width <= textWidth || widest < 0 && spare < 0 && least < leastCut:
			return columns, cutRows(rows, columns, sizes)
		case widest >= 0:
			sizes[widest] = max(least, min(sizes[widest]-1, textWidth))
		case spare >= 0:
			columns, sizes = slices.Delete(columns, spare, spare+1), slices.Delete(sizes, spare, spare+1)
			for n := range rows {
				rows[n] = slices.Delete(rows[n], spare, spare+1)
			}
			for _, row := range rows { // what was cut may fit again
				for i := range sizes {
					sizes[i] = max(sizes[i], widths.StringWidth(row[i]))
				}
			}
		default:
			least = leastCut / 2
		}
	}
}

func cutRows(rows [][]string, columns []column, sizes []int) [][]string {
	for _, row := range rows {
		for i, c := range columns {
			if over := widths.StringWidth(row[i]) - sizes[i]; over > 0 && c.kind == path {
				row[i] = widths.TruncateLeft(row[i], over+1, "…")
			} else if over > 0 {
				row[i] = widths.Truncate(row[i], sizes[i], "…")
			}
		}
	}
	return rows
}

// bar draws a share in eighths of a character.
func bar(share float64) string {
	eighths := int(share*barWidth*8 + 0.5)
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
