// Package report is plumbing for the ctxstat command: it words the command's
// results and writes them out. Programs that want the figures should use
// package measure, or the command's JSON.
//
// A result is shown in two steps. First a function such as [Profile], [Compare]
// or [Review] lays it out as a [Document], which is a list of sentences, tables
// and charts. Then [Document.Write] writes that list in a format, so that the
// formats cannot disagree. JSON and pprof are for programs, and are written from
// the result itself.
//
// Titles, paths and role names come from a user's files and may hold anything.
// A Document keeps them as they are, and each format escapes them in its own way.
//
// Wherever a time zone is taken, nil means UTC, and nil prices are the built-in ones.
package report

import (
	"fmt"
	"io"
	"slices"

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
	title    string
	subtitle string
	blocks   []block
	warnings []transcript.Warning

	// toJSON returns what is written as JSON. It is a function because warnings
	// may be added after the document is built.
	toJSON func(envelope) jsonDocument
	// toPprof writes a profile. It is nil in other kinds of document.
	toPprof func(io.Writer) error
	// parts, if there are any, are written in place of the document's own content.
	parts []*Document

	// database is the path that suggested commands must name, or "" for the default.
	database string
	width    int // of the terminal, or 0
	// onlyTables leaves the notes out of CSV, so that its one table can be pivoted.
	onlyTables bool
	// csvOrder, if set, has the titles of the tables that programs may find by their place in CSV.
	// Any others come after those, and after the notes.
	csvOrder []string
	// usedMarks has the marks, such as "~", of the figures made so far. The legend explains only those.
	usedMarks map[string]bool
	// dollarDecimals is the same throughout a document, so that its sums line up.
	dollarDecimals int
	// hideTitleInText is set where the command line, just above, says as much as the title would.
	hideTitleInText bool
}

func newDocument(title string) *Document {
	return &Document{title: title, usedMarks: map[string]bool{}, dollarDecimals: 3}
}

func (d *Document) add(blocks ...block) {
	d.blocks = append(d.blocks, blocks...)
}

// addTable adds a table, unless it has no rows.
func (d *Document) addTable(t *table) {
	if len(t.rows) > 0 {
		d.add(t)
	}
}

// say adds a paragraph, unless it is empty.
func (d *Document) say(t tone, format string, args ...any) {
	if text := fmt.Sprintf(format, args...); text != "" {
		d.add(paragraph{text: text, tone: t})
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

func messagesOf(warnings []transcript.Warning) []string {
	return mapList(warnings, func(w transcript.Warning) string { return w.Message })
}

// Samples returns the documents as one, each marked as made from constructed
// data. Several are a list of parts in JSON.
func Samples(parts []*Document) *Document {
	for _, part := range parts {
		part.title += " (constructed sample)"
		part.hideTitleInText = false
	}
	if len(parts) == 1 {
		return parts[0]
	}
	d := newDocument("ctxstat samples")
	d.parts = parts
	return d
}

// sections returns what to write: the document's parts, or else the document itself.
func (d *Document) sections() []*Document {
	if d.parts != nil {
		return d.parts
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
		if d.toPprof != nil {
			return d.toPprof(w)
		}
	}
	return fmt.Errorf("this result cannot be written as %s", format)
}

// mapList converts each element of a list. The result is never nil, so JSON writes an empty one as [].
func mapList[T, U any](list []T, convert func(T) U) []U {
	out := make([]U, len(list))
	for i, element := range list {
		out[i] = convert(element)
	}
	return out
}
