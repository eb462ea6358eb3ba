package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/outfile"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
)

func exportCommand(a *app, flags *pflag.FlagSet) action {
	redact := flags.Bool("redact", false, "leave out titles, paths, branches and the text of findings")
	var f session.Filter
	flags.StringVar(&f.Label.Experiment, "experiment", "", "only the runs and sheets of the experiment `NAME`")
	whoFlags(&f, flags)
	whenFlags(&f, flags)
	a.noImportFlag()
	return func(ctx context.Context, args []string) (*report.Page, error) {
		// -o names the export itself, so that the summary goes to standard output.
		file := a.output
		a.output = ""
		if file == "" && len(args) > 0 && (a.format != doc.CSV || !session.IsID(args[0])) {
			file = args[0]
			args = args[1:]
		}
		asRows := a.format == doc.CSV || strings.EqualFold(filepath.Ext(file), ".csv")
		if asRows {
			a.format = doc.CSV
		} else if err := checkExportName(file); err != nil {
			return nil, err
		}
		if err := a.checkOutput(ctx, file, args); err != nil {
			return nil, err
		}
		// At Ctrl-C, the draft is removed before the program ends.
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		runs, err := a.ChosenRuns(ctx, &f, a.CurrentDB)
		if err != nil {
			return nil, err
		}
		if len(args) > 0 {
			runs, err = a.OnlyNamed(ctx, runs, args)
			if err != nil {
				return nil, err
			}
		}
		redactor, err := a.Redactor(ctx, *redact)
		if err != nil {
			return nil, err
		}
		if asRows {
			if len(runs) == 0 {
				a.Warnings = append(a.Warnings, transcript.Warnf("no-match", "No stored run matches, so there are no rows."))
			}
			err := a.exportRows(ctx, file, runs, &f, redactor)
			a.PrintWarnings()
			return nil, err
		}
		var sheets []store.Sheet
		if len(args) == 0 || f.Label.Experiment != "" {
			sheets, err = a.ChosenSheets(ctx, &f)
			if err != nil {
				return nil, err
			}
		}
		if len(runs)+len(sheets) == 0 {
			return nil, fmt.Errorf("no stored run or sheet matches, so nothing was written; %s lists what there is",
				a.Suggest("runs"))
		}
		if err := a.DB.Export(ctx, file, runs, sheets, redactor); err != nil {
			return nil, err
		}
		// The teammate has a database of their own, so this command must not name ours.
		merge := transcript.NewCommand("import", filepath.Base(file)).Line("")
		return report.Done(report.Tally{Runs: session.IDsOf(runs)},
			fmt.Sprintf("Wrote %d run(s) and %d sheet(s) to %s.", len(runs), len(sheets), file),
			"A teammate merges it with:", merge), nil
	}
}

// checkExportName refuses a name that cannot be meant for a database.
func checkExportName(file string) error {
	extension := strings.ToLower(filepath.Ext(file))
	switch {
	case file == "" || file == "-" || session.IsID(file):
		return session.Usagef("export takes the file to write, such as mine.ctxstat, before any runs; or else --format csv")
	case formatOfFile[extension] != "" || slices.Contains(foreignFiles, extension):
		return session.Usagef("export writes no %s; name the file .ctxstat for a teammate, or .csv for other tools", extension)
	}
	return nil
}

// exportRows streams a CSV row per request to a file, or to standard output.
func (a *app) exportRows(
	ctx context.Context, file string, runs []store.Summary, f *session.Filter, redactor ledger.Redactor,
) (err error) {
	o := charge.Scope{Period: f.Period, Role: f.Role, Prices: a.Prices(), Redactor: redactor}
	o.Owners, err = a.DB.Owners(ctx)
	if err != nil {
		return err
	}
	rowsOf := func(run store.Summary, l *ledger.Ledger) []byte {
		p := profile.Of(l, profile.Options{Prices: a.Prices(), SkipItems: true})
		return report.RequestRows(p, run.User, run.Labels, o)
	}
	slices.Reverse(runs) // the database lists the latest first
	writeAll := func(out io.Writer) error {
		if _, err := io.WriteString(out, report.RequestsHeader); err != nil {
			return err
		}
		return store.Each(ctx, a.DB, runs, rowsOf, func(rows []byte) error {
			_, err := out.Write(rows)
			return err
		})
	}
	if file == "" || file == "-" {
		return writeAll(a.Stdout)
	}
	return outfile.Write(file, writeAll)
}
