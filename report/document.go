// Package report turns results into one document of sentences, tables and
// charts, and writes that document in each format. Text that came from a user's
// files stays text in all of them.
package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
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
	title, subtitle string
	blocks          []block
	warnings        []transcript.Warning
	// data returns the value that is written as JSON.
	data    func(envelope) any
	profile *measure.Profile
	// parts, if there are any, are all that the document consists of.
	parts []*Document

	database string // that its commands must name, or ""

	marks    map[string]bool // that its figures carry
	decimals int             // of its dollars
	// quietTitle leaves the title out of text, where the command line above says as much.
	quietTitle bool
}

// A block is a heading, paragraph, bullets, command, *table, tiles or *chart.
// The last two are drawn only in HTML, and show nothing that a table lacks.
type block any

type heading string

type paragraph struct {
	text string
	tone tone
}

type tone string

const (
	plain tone = "plain"
	lead  tone = "lead"  // the answer
	alert tone = "alert" // something that is wrong with the work
	aside tone = "aside" // an assumption or a hint
)

type bullets []string

// A command is something to type next.
type command struct {
	purpose string
	next    transcript.Command
	typed   string // a line that is shell text already, in place of next
}

func suggest(purpose string, words ...string) command {
	return command{purpose: purpose, next: transcript.NewCommand(words...)}
}

// steps are bullets that may each lead up to a command.
type steps []experiment.Step

// tiles are a page's headline figures.
type tiles []tile

type tile struct{ Label, Value, Note string }

type table struct {
	title   string
	columns []column
	rows    [][]cell
	totals  int // how many of the last rows are totals
	note    string
	next    transcript.Command // that the note leads up to, if any
}

type column struct {
	name string
	kind columnKind
	// spare columns are dropped from text, last first, when it would be too wide.
	spare bool
}

type columnKind int

const (
	label   columnKind = iota
	figure             // aligned right
	prose              // text that may be cut at its end to fit
	path               // text that may be cut at its start
	barOnly            // a bar that shows its cell's share
)

type cell struct {
	text   string
	indent int
	// raw is a figure's value for a spreadsheet, and basis how it is known.
	raw, basis string
	share      float64 // from 0 to 1, in a barOnly column
}

func newDocument(title string) *Document {
	return &Document{title: title, marks: map[string]bool{}, decimals: 3}
}

func (d *Document) add(blocks ...block) { d.blocks = append(d.blocks, blocks...) }

func (d *Document) say(t tone, format string, args ...any) {
	d.add(paragraph{fmt.Sprintf(format, args...), t})
}

// Warn adds warnings that the document does not have yet.
func (d *Document) Warn(warnings ...transcript.Warning) {
	for _, w := range warnings {
		if !slices.Contains(d.warnings, w) {
			d.warnings = append(d.warnings, w)
		}
	}
}

// Samples returns the documents as one, each marked as made from constructed
// data. Several are a list of parts in JSON.
func Samples(parts []*Document) *Document {
	for _, part := range parts {
		part.title, part.quietTitle = part.title+" (constructed sample)", false
	}
	if len(parts) == 1 {
		return parts[0]
	}
	d := newDocument("ctxstat samples")
	d.parts = parts
	return d
}

func (d *Document) sections() []*Document {
	if d.parts != nil {
		return d.parts
	}
	return []*Document{d}
}

// Write writes the document. colour applies to text only.
func (d *Document) Write(w io.Writer, format Format, colour bool) error {
	d = d.spelled()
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
		if d.profile != nil {
			return writePprof(w, d.profile)
		}
	}
	return fmt.Errorf("this result cannot be written as %s", format)
}

// Clean returns text that is safe to show on one line of a terminal: control
// characters and those that reorder text are spelled out.
func Clean(text string) string {
	unsafe := func(r rune) bool {
		return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == unicode.ReplacementChar
	}
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '\n' || r == '\r' || r == '\t':
			b.WriteByte(' ')
		case unsafe(r) && r != unicode.ReplacementChar:
			b.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
