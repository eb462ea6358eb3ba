package report

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/transcript"
)

// A block is one piece of a document. A format skips the kinds that it cannot
// show. Only HTML draws tiles and charts, so they must say nothing that a table lacks.
type block interface{ isBlock() }

func (heading) isBlock()     {}
func (paragraph) isBlock()   {}
func (blankLine) isBlock()   {}
func (bullets) isBlock()     {}
func (steps) isBlock()       {}
func (suggestion) isBlock()  {}
func (commandLine) isBlock() {}
func (tiles) isBlock()       {}
func (cards) isBlock()       {}
func (*table) isBlock()      {}
func (*chart) isBlock()      {}

type heading string

type paragraph struct {
	text string
	tone tone
}

// A tone says what a paragraph is for. Its value is a class in page.css.
type tone string

const (
	plain tone = "plain"
	lead  tone = "lead"  // the answer to the user's question
	alert tone = "alert" // something that is wrong with the agents' work
	aside tone = "aside" // an assumption or a hint
)

// A blankLine parts two groups of paragraphs in text, which has no space between paragraphs.
type blankLine struct{}

type bullets []string

// steps are bullets that may each end in a command.
type steps []experiment.Step

// A suggestion is a ctxstat command to run next. It becomes a commandLine when
// the document is written, since only then is the database known.
type suggestion struct {
	purpose string
	command transcript.Command
}

// A commandLine is a command as it is typed into a shell.
type commandLine struct {
	purpose string
	line    string
}

// tiles are the large figures at the top of a page.
type tiles []tile

// A tile's fields are exported for page.html.
type tile struct {
	Label string
	Value string
	Note  string
}

// cards are things to do, the best first. A page shows only their headlines, until one is opened.
type cards []card

// A card's fields are exported for page.html.
type card struct {
	Title, Figure, Note string
	Lines               []string
	commands            []suggestion // become Lines when the document is written
}

func (c card) headline() string { return c.Title + ": " + c.Figure + " " + c.Note }

type table struct {
	title   string
	columns []column
	rows    [][]cell // each with a cell for every column
	totals  int      // how many of the last rows are totals
	note    string
	command transcript.Command // with which the note ends, if any
	// folded tables show only their title on a page, until they are opened.
	folded bool
}

func (t *table) addRow(cells ...cell) {
	t.rows = append(t.rows, cells)
}

// deleteColumn deletes a column that the table has, with its cells.
func (t *table) deleteColumn(name string) {
	i := slices.IndexFunc(t.columns, func(c column) bool { return c.name == name })
	t.columns = slices.Delete(t.columns, i, i+1)
	for n, row := range t.rows {
		t.rows[n] = slices.Delete(row, i, i+1)
	}
}

type column struct {
	name    string
	csvName string // if CSV knows it by another name
	kind    columnKind
	// optional columns are left out where the table would be too wide.
	optional bool
}

// A columnKind says how a column is aligned, and how it gives way in a narrow terminal.
type columnKind int

const (
	labelColumn  columnKind = iota // text that is never cut
	figureColumn                   // numbers, aligned right
	proseColumn                    // text that may be cut at its end
	pathColumn                     // text that may be cut at its start
	barColumn                      // a bar as long as each cell's share
)

type cell struct {
	text         string // as a person reads it: "~2.5k"
	mark, number string // the two parts of a figure's text
	raw          string // as a spreadsheet reads it: "2472"
	basis        string // how the figure is known: "estimated"
	indent       int    // the row's depth in a tree

	share float64 // from 0 to 1, in a barColumn
}

func textCell(text string) cell { return cell{text: text} }
