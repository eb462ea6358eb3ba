// Package doc holds a result as a list of sentences, tables and charts, and writes that list
// in each format, so that the formats cannot disagree. JSON and pprof are for programs, and
// are written from the result itself.
//
// Titles, paths and role names come from a user's files and may hold anything.
// A Document keeps them as they are, and each format escapes them in its own way.
package doc

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/report/chart"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Format is a way to write a document.
type Format string

// The formats. Only a profile can be written as Pprof.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	CSV      Format = "csv"
	HTML     Format = "html"
	Pprof    Format = "pprof"
)

// A Document is the result of one command.
type Document struct {
	Title    string
	Subtitle string
	Blocks   []Block
	warnings []transcript.Warning

	// Result is what is written as JSON: a struct with doc tags. Schema is the version of its form.
	Result any
	Schema int
	// Pprof writes a profile. It is nil in other kinds of document.
	Pprof func(io.Writer) error
	// Parts, if there are any, are written in place of the document's own content.
	Parts []*Document

	// database is the path that suggested commands must name, or "" for the default.
	database string
	width    int // of the terminal, or 0
	// OnlyTables leaves the notes out of CSV, so that its one table can be pivoted.
	OnlyTables bool
	// CSVOrder, if set, has the titles of the tables that programs may find by their place in CSV.
	// Any others come after those, and after the notes.
	CSVOrder []string
	// usedMarks has the marks, such as "~", of the figures made so far. The legend explains only those.
	usedMarks map[string]bool
	// DollarDecimals is the same throughout a document, so that its sums line up.
	DollarDecimals int
	// HideTitleInText is set where the command line, just above, says as much as the title would.
	HideTitleInText bool
}

// New returns an empty document.
func New(title string) *Document {
	return &Document{Title: title, Schema: 1, usedMarks: map[string]bool{}, DollarDecimals: 3}
}

// Add adds blocks at the end.
func (d *Document) Add(blocks ...Block) {
	d.Blocks = append(d.Blocks, blocks...)
}

// AddTable adds a table, unless it has no rows.
func (d *Document) AddTable(t *Table) {
	if len(t.Rows) > 0 {
		d.Add(t)
	}
}

// AddChart adds a chart, which only HTML draws, unless it is nil.
func (d *Document) AddChart(c *chart.Chart) {
	if c != nil {
		d.Add(Drawing{Chart: c})
	}
}

// Say adds a paragraph, unless it is empty.
func (d *Document) Say(t tone, format string, args ...any) {
	if text := fmt.Sprintf(format, args...); text != "" {
		d.Add(paragraph{text: text, tone: t})
	}
}

// Warn adds warnings that the document does not have yet.
func (d *Document) Warn(warnings ...transcript.Warning) {
	for _, w := range warnings {
		if !slices.Contains(d.warnings, w) {
			d.warnings = append(d.warnings, w)
		}
	}
}

// WarningsLeftOut returns those for which a format has no place.
func (d *Document) WarningsLeftOut(format Format) []transcript.Warning {
	if format == Pprof || format == CSV && d.OnlyTables {
		return d.warnings
	}
	return nil
}

// MessagesOf returns the sentences of some warnings.
func MessagesOf(warnings []transcript.Warning) []string {
	return list.Map(warnings, func(w transcript.Warning) string { return w.Message })
}

// Append adds the content of another document.
func (d *Document) Append(other *Document) {
	d.Add(other.Blocks...)
	d.Warn(other.warnings...)
	maps.Copy(d.usedMarks, other.usedMarks)
}

// split returns a document's first page, and what lies below its Fold. Without one, the rest is nil.
func (d *Document) split() (first, rest *Document, fold Fold) {
	for i, b := range d.Blocks {
		if fold, isFold := b.(Fold); isFold {
			first, rest = new(*d), new(*d)
			first.Blocks = d.Blocks[:i:i]
			rest.Blocks = d.Blocks[i+1:]
			isBelow := func(w transcript.Warning) bool { return slices.Contains(fold.Warnings, w.Code) }
			first.warnings = slices.DeleteFunc(slices.Clone(d.warnings), isBelow)
			rest.warnings = slices.DeleteFunc(slices.Clone(d.warnings), func(w transcript.Warning) bool { return !isBelow(w) })
			return first, rest, fold
		}
	}
	return d, nil, fold
}

// firstPage is for the formats that cannot fold.
func (d *Document) firstPage() *Document {
	first, rest, fold := d.split()
	if rest != nil {
		first.Say(Aside, "%s", fold.Hint)
	}
	return first
}

// sections returns what to write: the document's parts, or else the document itself.
func (d *Document) sections() []*Document {
	if d.Parts != nil {
		return d.Parts
	}
	return []*Document{d}
}

// Write writes the document. colour applies to text only.
func (d *Document) Write(w io.Writer, format Format, colour bool) error {
	d = d.withCommandLines()
	switch format {
	case Text:
		return d.writeText(w, colour)
	case JSON:
		return d.writeJSON(w)
	case Markdown:
		return d.writeMarkdown(w)
	case CSV:
		return d.writeCSV(w)
	case HTML:
		return d.writeHTML(w)
	case Pprof:
		if d.Pprof != nil {
			return d.Pprof(w)
		}
	}
	return fmt.Errorf("this result cannot be written as %s", format)
}
