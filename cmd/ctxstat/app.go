package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/store/ingest"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/load"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// An app is one command being run: its shared flags, and what it has opened.
type app struct {
	system
	command string
	flags   *pflag.FlagSet

	// The flags, as they were given.
	dbFlag, formatFlag, output, pricesFile string
	lines, noImport                        bool

	// What follows from them. The database and the reader are nil until they are needed.
	format       doc.Format
	prices       func() *price.Table
	pricesDigest string // of the file
	db           *store.DB
	reader       *ingest.Reader
	sources      map[string]load.Source // of the runs that were read from files, by id
	stdinRead    bool
	warnings     []transcript.Warning // of the command, beside those of its result
}

func (a *app) sharedFlags() {
	a.flags.StringVar(&a.formatFlag, "format", "",
		"write text, json, markdown, csv or html (default: by the name given to -o, else text)")
	a.flags.StringVarP(&a.output, "output", "o", "", "write to `FILE` instead of standard output")
	a.flags.StringVar(&a.dbFlag, "db", "",
		"use the database `FILE` (default: $CTXSTAT_DB, else one in your data folder)")
	a.flags.StringVar(&a.pricesFile, "prices", "", "add or override prices from `FILE` (see ctxstat help prices)")
	// Every command takes the shared flags, but its help lists only those that it heeds.
	for _, name := range unheededFlags(a.command) {
		a.flags.Lookup(name).Hidden = true
	}
}

// unheededFlags returns the shared flags that make no difference to a command.
func unheededFlags(command string) []string {
	switch command {
	case "count", "check", "plan":
		return []string{"db", "prices"}
	case "import", "judge":
		return []string{"prices"}
	case "demo", "status":
		return []string{"db"}
	}
	return nil
}

func (a *app) linesFlag() {
	a.flags.BoolVar(&a.lines, "lines", false, "measure windows in lines of text instead of tokens")
}

func (a *app) noImportFlag() {
	a.flags.BoolVar(&a.noImport, "no-import", false, "do not first import what is new in the clients' folders")
}

// formatOfFile is the format that a file's name asks for.
var formatOfFile = map[string]doc.Format{
	".json":  doc.JSON,
	".md":    doc.Markdown,
	".csv":   doc.CSV,
	".html":  doc.HTML,
	".htm":   doc.HTML,
	".pprof": doc.Pprof,
}

// formats are the values of --format.
var formats = []doc.Format{doc.Text, doc.JSON, doc.Markdown, doc.CSV, doc.HTML, doc.Pprof}

// foreignFiles are kinds of file that people ask for, and that would be broken if they held text.
var foreignFiles = []string{".pdf", ".xlsx", ".xls", ".ods", ".docx", ".pptx", ".png", ".svg", ".parquet"}

// checkShared checks the shared flags, and settles the format and the prices.
func (a *app) checkShared() error {
	asked := doc.Format(strings.ToLower(a.formatFlag))
	extension := strings.ToLower(filepath.Ext(a.output))
	// --format also takes an extension, such as md, and wins over the name given to -o.
	a.format = cmp.Or(formatOfFile["."+string(asked)], asked, formatOfFile[extension], doc.Text)
	switch {
	case asked == "" && slices.Contains(foreignFiles, extension):
		return usagef("ctxstat writes no %s; use .html, which prints well, or .csv, .md, .json or .txt", extension)
	case a.format == doc.Pprof && a.command != "profile":
		return usagef("only profile can write pprof")
	case a.format == doc.Pprof && a.output == "" && isTerminal(a.stdout):
		return usagef("pprof is a binary format; add -o run.pprof")
	case !slices.Contains(formats, a.format):
		return usagef("--format %s is none of text, json, markdown, csv and html", a.formatFlag)
	}
	return a.loadPrices()
}

// loadPrices reads the user's prices, whose faults must be said at once. Without
// any, the built-in ones are read while the command opens its files.
func (a *app) loadPrices() error {
	if a.pricesFile == "" {
		a.prices = sync.OnceValue(price.Builtin)
		go a.prices()
		return nil
	}
	text, err := textfile.Read(a.pricesFile)
	if err != nil {
		return err
	}
	a.pricesDigest = transcript.Digest(string(text))
	table, err := price.With(text, a.pricesFile)
	a.prices = func() *price.Table { return table }
	return err
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// terminalWidth returns the columns of a terminal, or 0 for anything else.
func terminalWidth(w io.Writer) int {
	if file, ok := w.(*os.File); ok {
		width, _, _ := term.GetSize(int(file.Fd()))
		return width
	}
	return 0
}

func (a *app) colour() bool {
	if !isTerminal(a.stdout) || a.getenv("NO_COLOR") != "" || a.getenv("TERM") == "dumb" {
		return false
	}
	// The older Windows console shows colour codes as text.
	return a.goos != "windows" || a.getenv("WT_SESSION") != ""
}

// allWarnings returns the command's own warnings, once its work is done.
func (a *app) allWarnings() []transcript.Warning {
	models := a.prices().Unmatched()
	if models == nil || a.pricesFile == "" {
		return a.warnings
	}
	return append(a.warnings, transcript.Warnf("prices-unused",
		"%s prices %s, which no request here used. "+
			"If that is a slip, write the id as the log has it, such as claude-opus-5-6.",
		a.pricesFile, strings.Join(models, ", ")))
}

func (a *app) write(page *report.Page) error {
	page.Warn(a.allWarnings()...)
	page.UseDatabase(a.dbFlag)
	if a.output == "" || a.output == "-" {
		page.UseWidth(terminalWidth(a.stdout))
		return page.Write(a.stdout, a.format, a.colour())
	}
	return writeWhole(a.output, func(w io.Writer) error { return page.Write(w, a.format, false) })
}

// printWarnings is for a command whose output has no place for them.
func (a *app) printWarnings() {
	for _, w := range a.allWarnings() {
		fmt.Fprintln(a.stderr, "ctxstat:", show.Clean(w.Remedy.After(w.Message, a.dbFlag)))
	}
}

// readText returns the text of a file, or of standard input for "-".
func (a *app) readText(name string, limit int64) ([]byte, error) {
	if name == "-" {
		return textfile.ReadAll(a.stdin, stdinName, limit)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, textfile.Explain(name, err)
	}
	defer file.Close()
	return textfile.ReadAll(file, name, limit)
}

const stdinName = "standard input"

func (a *app) close() {
	if a.db != nil {
		_ = a.db.Close() // every change was committed when it was made
	}
}
