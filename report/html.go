package report

import (
	_ "embed" // for the page
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	styleSheet string
)

var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{"clean": Clean}).Parse(pageSource))
})

// The types below are what the template sees. Of an htmlBlock's fields, one is set.

type htmlSection struct {
	Title, Subtitle, Legend string
	Blocks                  []htmlBlock
	Warnings                []string
}

type htmlBlock struct {
	Heading   string
	Paragraph *htmlText
	Bullets   bullets
	Command   *htmlCommand
	Tiles     tiles
	Table     *htmlTable
	Chart     *htmlChart
}

type htmlText struct {
	Text, Class string
	Style       template.CSS // made of numbers only
}

type htmlCommand struct{ Purpose, Line string }

type htmlTable struct {
	Title, Note string
	Header      []htmlText
	Rows        [][]htmlText
}

type htmlChart struct {
	Title, Caption string
	Key            []htmlKey
	Images         template.HTML
}

type htmlKey struct {
	Label  string
	Sample template.HTML
}

// writeHTML writes one file that needs no script and no network.
func (d *Document) writeHTML(w io.Writer) error {
	return page().Execute(w, struct {
		Title    string
		Style    template.CSS
		Sections []htmlSection
	}{d.title, template.CSS(styleSheet), mapList(d.sections(), htmlSectionOf)}) //nolint:gosec // embedded
}

func htmlSectionOf(d *Document) htmlSection {
	s := htmlSection{Title: d.title, Subtitle: d.subtitle, Blocks: mapList(d.blocks, htmlBlockOf)}
	// A page opens with its answer, which a terminal shows last, above the prompt.
	if i := slices.IndexFunc(s.Blocks, func(b htmlBlock) bool { return b.Paragraph != nil && b.Paragraph.Class == string(lead) }); i > 0 && s.Blocks[0].Tiles != nil {
		answer := s.Blocks[i]
		s.Blocks = slices.Insert(slices.Delete(s.Blocks, i, i+1), 0, answer)
	}
	s.Legend = strings.ReplaceAll(d.legend(), "   ", " · ") // after the charts, which add marks
	for _, warning := range d.warnings {
		s.Warnings = append(s.Warnings, warning.Message)
	}
	return s
}

//nolint:gosec // a canvas escapes all text that is drawn on it
func htmlBlockOf(b block) htmlBlock {
	switch b := b.(type) {
	case heading:
		return htmlBlock{Heading: string(b)}
	case paragraph:
		return htmlBlock{Paragraph: &htmlText{Text: b.text, Class: string(b.tone)}}
	case bullets:
		return htmlBlock{Bullets: b}
	case command:
		return htmlBlock{Command: &htmlCommand{b.purpose, b.typed}}
	case tiles:
		return htmlBlock{Tiles: b}
	case *table:
		return htmlBlock{Table: htmlTableOf(b)}
	case *chart:
		images := b.draw(wideChart).svg("wide", b.title) + b.draw(narrowChart).svg("narrow", b.title)
		key := mapList(b.key, func(k keyEntry) htmlKey { return htmlKey{k.label, template.HTML(k.sample.svg("sample", ""))} })
		return htmlBlock{Chart: &htmlChart{b.title, b.caption, key, template.HTML(images)}}
	}
	return htmlBlock{}
}

//nolint:gosec // the styles hold only numbers
func htmlTableOf(t *table) *htmlTable {
	class := func(c column) string {
		name := [...]string{label: "label", figure: "figure", prose: "prose", path: "prose", barOnly: "bar"}[c.kind]
		if c.spare {
			name += " spare"
		}
		return name
	}
	out := &htmlTable{Title: t.title, Note: t.note}
	out.Header = mapList(t.columns, func(c column) htmlText { return htmlText{Text: c.name, Class: class(c)} })
	for n, row := range t.rows {
		cells := make([]htmlText, len(row))
		for i, c := range row {
			cells[i] = htmlText{Text: c.text, Class: class(t.columns[i])}
			if n >= len(t.rows)-t.totals {
				cells[i].Class += " total"
			}
			if t.columns[i].kind == barOnly {
				cells[i].Style = template.CSS(fmt.Sprintf("--share:%.1f%%", 100*c.share))
			} else if c.indent > 0 {
				cells[i].Style = template.CSS(fmt.Sprintf("padding-left:%dem", c.indent))
			}
		}
		out.Rows = append(out.Rows, cells)
	}
	return out
}
