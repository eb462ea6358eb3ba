package doc

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/report/chart"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Block is one piece of a document. A format skips the kinds that it cannot
// show. Only HTML draws tiles and charts, so they must say nothing that a table lacks.
type Block interface{ isBlock() }

func (Heading) isBlock()     {}
func (paragraph) isBlock()   {}
func (BlankLine) isBlock()   {}
func (Bullets) isBlock()     {}
func (Steps) isBlock()       {}
func (Suggestion) isBlock()  {}
func (CommandLine) isBlock() {}
func (Tiles) isBlock()       {}
func (Cards) isBlock()       {}
func (*Table) isBlock()      {}
func (Drawing) isBlock()     {}
func (Fold) isBlock()        {}

// A Heading begins a section.
type Heading string

// A Drawing is a chart, which HTML draws. If it has Lines, text and Markdown show those.
type Drawing struct {
	*chart.Chart
	Lines func(width int, colour bool) []string
}

// A Fold ends a document's first page. HTML folds away what follows. Text and Markdown leave that out, and say Hint.
type Fold struct {
	Title, Hint string
	// Warnings are the codes of those that go below it.
	Warnings []string
}

type paragraph struct {
	text string
	tone tone
}

// A tone says what a paragraph is for. Its value is a class in page.css.
type tone string

// The tones.
const (
	Plain tone = "plain"
	Lead  tone = "lead"  // the answer to the user's question
	Alert tone = "alert" // something that is wrong with the agents' work
	Aside tone = "aside" // an assumption or a hint
)

// A BlankLine parts two groups of paragraphs in text, which has no space between paragraphs.
type BlankLine struct{}

// Bullets are a list of sentences.
type Bullets []string

// Steps are bullets that may each end in a command.
type Steps []transcript.Suggestion

// A Suggestion is a ctxstat command to run next. It becomes a commandLine when
// the document is written, since only then is the database known.
type Suggestion transcript.Suggestion

// A CommandLine is a command as it is typed into a shell.
type CommandLine struct {
	Purpose string
	Line    string
}

// Tiles are the large figures at the top of a page.
type Tiles []Tile

// A Tile is one large figure.
type Tile struct {
	Label string
	Value string
	Note  string
}

// Cards are things to do, the best first. A page shows only their headlines, until one is opened.
type Cards []Card

// A Card is one thing to do.
type Card struct {
	Title, Figure, Note string
	Lines               []string
	Open                bool         // from the start
	Commands            []Suggestion // become Lines when the document is written
}

func (c Card) headline() string { return c.Title + ": " + c.Figure + " " + c.Note }

// A Table has figures in columns.
type Table struct {
	Title   string
	Columns []Column
	Rows    [][]Cell // each with a cell for every column
	Totals  int      // how many of the last rows are totals
	Note    string
	Command transcript.Command // with which the note ends, if any
	// Folded tables show only their title on a page, until they are opened.
	Folded bool
	// LateInCSV puts it after the notes, so that programs find the other tables in their places.
	LateInCSV bool
}

// AddRow adds a row, with a cell for each column.
func (t *Table) AddRow(cells ...Cell) {
	t.Rows = append(t.Rows, cells)
}

// DeleteColumn deletes a column that the table has, with its cells.
func (t *Table) DeleteColumn(name string) {
	i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
	t.Columns = slices.Delete(t.Columns, i, i+1)
	for n, row := range t.Rows {
		t.Rows[n] = slices.Delete(row, i, i+1)
	}
}

// A Column is one of a table.
type Column struct {
	Name    string
	CSVName string // if CSV knows it by another name
	Kind    columnKind
	// Optional columns are left out where the table would be too wide.
	Optional bool
	// Note explains the column, below the table, wherever it is shown.
	Note string
}

// noteUnder returns what is said below the table when it is shown with some of its columns.
func (t *Table) noteUnder(shown []Column) string {
	notes := list.Map(shown, func(c Column) string { return c.Note })
	return show.JoinNonEmpty(" ", append(notes, t.Note)...)
}

// A columnKind says how a column is aligned, and how it gives way in a narrow terminal.
type columnKind int

// The kinds of column.
const (
	labelColumn  columnKind = iota // text that is never cut
	FigureColumn                   // numbers, aligned right
	ProseColumn                    // text that may be cut at its end
	PathColumn                     // text that may be cut at its start
	BarColumn                      // a bar as long as each cell's share
)

// A Cell is one figure or text, in the forms that people and spreadsheets read.
type Cell struct {
	Text         string // as a person reads it: "~2.5k"
	mark, number string // the two parts of a figure's text
	Raw          string // as a spreadsheet reads it: "2472"
	Basis        string // how the figure is known: "estimated"
	Indent       int    // the row's depth in a tree

	share float64 // from 0 to 1, in a barColumn
}

// TextCell returns a cell that is no figure.
func TextCell(text string) Cell { return Cell{Text: text} }
