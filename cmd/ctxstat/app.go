package main

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/outfile"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/report/doc"
)

// An app is one command being run: its session, and the flags that shape its output.
type app struct {
	*session.Session
	flags *pflag.FlagSet

	formatFlag, output string // as they were given
	format             doc.Format
}

func newApp(sys session.System) *app { return &app{Session: &session.Session{System: sys}} }

func (a *app) sharedFlags() {
	a.flags.StringVar(&a.formatFlag, "format", "",
		"write text, json, markdown, csv or html (default: by the name given to -o, else text)")
	a.flags.StringVarP(&a.output, "output", "o", "", "write to `FILE` instead of standard output")
	a.flags.StringVar(&a.DBFlag, "db", "",
		"use the database `FILE` (default: $CTXSTAT_DB, else one in your data folder)")
	a.flags.StringVar(&a.PricesFile, "prices", "", "add or override prices from `FILE` (see ctxstat help prices)")
	// Every command takes the shared flags, but its help lists only those that it heeds.
	for _, name := range unheededFlags(a.Command) {
		a.flags.Lookup(name).Hidden = true
	}
}

// unheededFlags returns the shared flags that make no difference to a command.
func unheededFlags(command string) []string {
	switch command {
	case "count", "check":
		return []string{"db", "prices"}
	case "import", "judge":
		return []string{"prices"}
	case "demo", "status":
		return []string{"db"}
	}
	return nil
}

func (a *app) linesFlag() {
	a.flags.BoolVar(&a.Lines, "lines", false, "measure windows in lines of text instead of tokens")
}

func (a *app) noImportFlag() {
	a.flags.BoolVar(&a.NoImport, "no-import", false, "do not first import what is new in the clients' folders")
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
		return session.Usagef("ctxstat writes no %s; use .html, which prints well, or .csv, .md, .json or .txt", extension)
	case a.format == doc.Pprof && a.Command != "profile":
		return session.Usagef("only profile can write pprof")
	case a.format == doc.Pprof && a.output == "" && session.IsTerminal(a.Stdout):
		return session.Usagef("pprof is a binary format; add -o run.pprof")
	case !slices.Contains(formats, a.format):
		return session.Usagef("--format %s is none of text, json, markdown, csv and html", a.formatFlag)
	}
	return a.LoadPrices()
}

func (a *app) write(page *report.Page) error {
	page.Warn(a.AllWarnings()...)
	a.PrintThese(page.WarningsLeftOut(a.format))
	page.UseDatabase(a.DBFlag)
	if a.output == "" || a.output == "-" {
		page.UseWidth(session.TerminalWidth(a.Stdout))
		return page.Write(a.Stdout, a.format, a.Colour())
	}
	return outfile.Write(a.output, func(w io.Writer) error { return page.Write(w, a.format, false) })
}

// inputFlags are the flags of any command whose value can be a file that it reads.
var inputFlags = []string{"prices", "groups", "spec", "sheet", "role"}

// checkOutput refuses a file whose loss would be more than that of an earlier output.
// args are the command's arguments, which may name inputs.
func (a *app) checkOutput(ctx context.Context, file string, args []string) error {
	if file == "" || file == "-" {
		return nil
	}
	what := outfile.WhatWouldBeLost(ctx, a.Session, file, a.inputs(args), a.Command == "export" && a.format != doc.CSV)
	if what == "" {
		return nil
	}
	return session.Usagef("writing %s would overwrite %s; name another file", file, what)
}

// inputs returns all that the arguments and flags could mean as a path.
func (a *app) inputs(args []string) (paths []string) {
	for _, arg := range args {
		name, _, _ := session.SplitTurns(arg) // malformed turns are for the command to report
		paths = append(paths, name)
		paths = append(paths, strings.Split(name, ",")...)
	}
	for _, name := range inputFlags {
		if flag := a.flags.Lookup(name); flag != nil {
			paths = append(paths, flag.Value.String())
		}
	}
	return paths
}
