package doc

import (
	_ "embed" // for the page
	"fmt"
	"html/template"
	"io"
	"slices"
	"sync"

	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/report/chart"
	"github.com/ctxstat/ctxstat/report/show"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	styleSheet string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	funcs := template.FuncMap{"clean": show.Clean}
	return template.Must(template.New("page").Funcs(funcs).Parse(pageSource))
})

// An htmlPage, with the types below it, is what page.html sees. A Class is one of page.css.
type htmlPage struct {
	Title    string
	Style    template.CSS
	Sections []htmlSection
}

type htmlSection struct {
	Title    string
	Subtitle string
	Blocks   []htmlBlock
	Warnings []string
	Legend   string
	Folded   *htmlSection
}

// An htmlBlock has at most one field set, since a template cannot switch on a type.
type htmlBlock struct {
	Heading   string
	Paragraph *htmlText
	Bullets   Bullets
	Command   *htmlCommand
	Tiles     Tiles
	Cards     Cards
	Table     *htmlTable
	Chart     *htmlChart
}

type htmlText struct {
	Text  string
	Class string
	Style template.CSS
}

type htmlCommand struct {
	Purpose string
	Line    string
}

type htmlTable struct {
	Title  string
	Header []htmlText
	Rows   [][]htmlText
	Note   string
	Folded bool
}

type htmlChart struct {
	Title   string
	Key     []htmlKeyEntry
	Images  template.HTML
	Caption string
}

type htmlKeyEntry struct {
	Label  string
	Swatch template.HTML
}

// writeHTML writes one file that needs no script and no network.
func (d *Document) writeHTML(w io.Writer) error {
	return pageTemplate().Execute(w, htmlPage{
		Title:    d.Title,
		Style:    template.CSS(styleSheet), //nolint:gosec // it is our own file
		Sections: list.Map(d.sections(), newHTMLSection),
	})
}

func newHTMLSection(d *Document) htmlSection {
	d, rest, fold := d.split()
	var folded *htmlSection
	if rest != nil {
		folded = new(newHTMLSection(rest))
		folded.Title = fold.Title
	}
	// Drawing a chart makes figures, so the blocks must be done before the legend.
	blocks := list.Map(answerAboveTiles(d.Blocks), newHTMLBlock)
	return htmlSection{
		Title:    d.Title,
		Subtitle: d.Subtitle,
		Blocks:   blocks,
		Folded:   folded,
		Warnings: MessagesOf(d.warnings),
		Legend:   d.Legend(" · "),
	}
}

// answerAboveTiles moves the answer to the top of a document that begins with
// tiles. A page is read from its top, whereas a terminal is read from the prompt.
func answerAboveTiles(blocks []Block) []Block {
	i := slices.IndexFunc(blocks, func(b Block) bool {
		p, ok := b.(paragraph)
		return ok && p.tone == Lead
	})
	if i < 0 {
		return blocks
	}
	if _, ok := blocks[0].(Tiles); !ok {
		return blocks
	}
	return slices.Concat(blocks[i:i+1], blocks[:i], blocks[i+1:])
}

func newHTMLBlock(b Block) htmlBlock {
	switch b := b.(type) {
	case Heading:
		return htmlBlock{Heading: string(b)}
	case paragraph:
		return htmlBlock{Paragraph: &htmlText{Text: b.text, Class: string(b.tone)}}
	case Bullets:
		return htmlBlock{Bullets: b}
	case CommandLine:
		return htmlBlock{Command: &htmlCommand{Purpose: b.Purpose, Line: b.Line}}
	case Tiles:
		return htmlBlock{Tiles: b}
	case Cards:
		return htmlBlock{Cards: b}
	case *Table:
		return htmlBlock{Table: newHTMLTable(b)}
	case Drawing:
		return htmlBlock{Chart: newHTMLChart(b.Chart)}
	}
	return htmlBlock{}
}

// newHTMLChart draws a chart at both widths. The style sheet shows the one that fits.
func newHTMLChart(c *chart.Chart) *htmlChart {
	wide := c.Draw(chart.WideChart).Svg("wide", c.Title)
	narrow := c.Draw(chart.NarrowChart).Svg("narrow", c.Title)
	key := list.Map(c.Key, func(entry chart.KeyEntry) htmlKeyEntry {
		return htmlKeyEntry{Label: entry.Label, Swatch: entry.Swatch.Svg("sample", "")}
	})
	return &htmlChart{Title: c.Title, Key: key, Images: wide + narrow, Caption: c.Caption}
}

func newHTMLTable(t *Table) *htmlTable {
	out := &htmlTable{Title: t.Title, Note: t.noteUnder(t.Columns), Folded: t.Folded}
	for _, c := range t.Columns {
		out.Header = append(out.Header, htmlText{Text: c.Name, Class: columnClass(c)})
	}
	firstTotal := len(t.Rows) - t.Totals
	for n, cells := range t.Rows {
		row := make([]htmlText, len(cells))
		for i, c := range cells {
			row[i] = htmlText{Text: c.Text, Class: columnClass(t.Columns[i]), Style: cellStyle(c, t.Columns[i].Kind)}
			if n >= firstTotal {
				row[i].Class += " total"
			}
		}
		out.Rows = append(out.Rows, row)
	}
	return out
}

func columnClass(c Column) string {
	var class string
	switch c.Kind {
	case labelColumn:
		class = "label"
	case FigureColumn:
		class = "figure"
	case ProseColumn, PathColumn:
		class = "prose"
	case BarColumn:
		class = "bar"
	}
	if c.Optional {
		class += " spare"
	}
	return class
}

//nolint:gosec // only numbers go into the style
func cellStyle(c Cell, kind columnKind) template.CSS {
	switch {
	case kind == BarColumn:
		return template.CSS(fmt.Sprintf("--share:%.1f%%", 100*c.share))
	case c.Indent > 0:
		return template.CSS(fmt.Sprintf("padding-left:%dem", c.Indent))
	}
	return ""
}
