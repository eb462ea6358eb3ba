package report

import (
	_ "embed" // for the page
	"fmt"
	"html/template"
	"io"
	"slices"
	"sync"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	styleSheet string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	funcs := template.FuncMap{"clean": Clean}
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
}

// An htmlBlock has at most one field set, since a template cannot switch on a type.
type htmlBlock struct {
	Heading   string
	Paragraph *htmlText
	Bullets   bullets
	Command   *htmlCommand
	Tiles     tiles
	Cards     cards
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
		Title:    d.title,
		Style:    template.CSS(styleSheet), //nolint:gosec // it is our own file
		Sections: mapList(d.sections(), newHTMLSection),
	})
}

func newHTMLSection(d *Document) htmlSection {
	// Drawing a chart makes figures, so the blocks must be done before the legend.
	blocks := mapList(answerAboveTiles(d.blocks), newHTMLBlock)
	return htmlSection{
		Title:    d.title,
		Subtitle: d.subtitle,
		Blocks:   blocks,
		Warnings: messagesOf(d.warnings),
		Legend:   d.legend(" · "),
	}
}

// answerAboveTiles moves the answer to the top of a document that begins with
// tiles. A page is read from its top, whereas a terminal is read from the prompt.
func answerAboveTiles(blocks []block) []block {
	i := slices.IndexFunc(blocks, func(b block) bool {
		p, ok := b.(paragraph)
		return ok && p.tone == lead
	})
	if i < 0 {
		return blocks
	}
	if _, ok := blocks[0].(tiles); !ok {
		return blocks
	}
	return slices.Concat(blocks[i:i+1], blocks[:i], blocks[i+1:])
}

func newHTMLBlock(b block) htmlBlock {
	switch b := b.(type) {
	case heading:
		return htmlBlock{Heading: string(b)}
	case paragraph:
		return htmlBlock{Paragraph: &htmlText{Text: b.text, Class: string(b.tone)}}
	case bullets:
		return htmlBlock{Bullets: b}
	case commandLine:
		return htmlBlock{Command: &htmlCommand{Purpose: b.purpose, Line: b.line}}
	case tiles:
		return htmlBlock{Tiles: b}
	case cards:
		return htmlBlock{Cards: b}
	case *table:
		return htmlBlock{Table: newHTMLTable(b)}
	case *chart:
		return htmlBlock{Chart: newHTMLChart(b)}
	}
	return htmlBlock{}
}

// newHTMLChart draws a chart at both widths. The style sheet shows the one that fits.
func newHTMLChart(c *chart) *htmlChart {
	wide := c.draw(wideChart).svg("wide", c.title)
	narrow := c.draw(narrowChart).svg("narrow", c.title)
	key := mapList(c.key, func(entry keyEntry) htmlKeyEntry {
		return htmlKeyEntry{Label: entry.label, Swatch: entry.swatch.svg("sample", "")}
	})
	return &htmlChart{Title: c.title, Key: key, Images: wide + narrow, Caption: c.caption}
}

func newHTMLTable(t *table) *htmlTable {
	out := &htmlTable{Title: t.title, Note: t.note, Folded: t.folded}
	for _, c := range t.columns {
		out.Header = append(out.Header, htmlText{Text: c.name, Class: columnClass(c)})
	}
	firstTotal := len(t.rows) - t.totals
	for n, cells := range t.rows {
		row := make([]htmlText, len(cells))
		for i, c := range cells {
			row[i] = htmlText{Text: c.text, Class: columnClass(t.columns[i]), Style: cellStyle(c, t.columns[i].kind)}
			if n >= firstTotal {
				row[i].Class += " total"
			}
		}
		out.Rows = append(out.Rows, row)
	}
	return out
}

func columnClass(c column) string {
	var class string
	switch c.kind {
	case labelColumn:
		class = "label"
	case figureColumn:
		class = "figure"
	case proseColumn, pathColumn:
		class = "prose"
	case barColumn:
		class = "bar"
	}
	if c.optional {
		class += " spare"
	}
	return class
}

//nolint:gosec // only numbers go into the style
func cellStyle(c cell, kind columnKind) template.CSS {
	switch {
	case kind == barColumn:
		return template.CSS(fmt.Sprintf("--share:%.1f%%", 100*c.share))
	case c.indent > 0:
		return template.CSS(fmt.Sprintf("padding-left:%dem", c.indent))
	}
	return ""
}
