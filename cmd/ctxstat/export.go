package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

func exportCommand(a *app, flags *pflag.FlagSet) action {
	redact := flags.Bool("redact", false, "leave out titles, paths and the text of findings")
	var f filter
	flags.StringVar(&f.label.Experiment, "experiment", "", "only the runs and sheets of the experiment `NAME`")
	f.whoFlags(flags)
	f.whenFlags(flags)
	return func(ctx context.Context, args []string) (*report.Document, error) {
		// -o names the export itself, so that the summary goes to standard output.
		file := a.output
		if a.output = ""; file == "" && len(args) > 0 {
			file, args = args[0], args[1:]
		}
		asRows := a.format == report.CSV || strings.EqualFold(filepath.Ext(file), ".csv")
		if (file == "" || file == "-") && !asRows {
			return nil, usagef("export takes the file to write, or --format csv")
		}
		runs, err := a.chosenRuns(ctx, &f, a.needDB)
		if err == nil && len(args) > 0 {
			runs, err = a.storedRuns(ctx, args)
		}
		if err != nil {
			return nil, err
		}
		if asRows {
			return nil, a.exportRows(ctx, file, runs, f.period, *redact)
		}
		var sheets []store.Sheet
		if len(args) == 0 || f.label.Experiment != "" {
			if sheets, err = a.chosenSheets(ctx, &f); err != nil {
				return nil, err
			}
		}
		if len(runs)+len(sheets) == 0 {
			return nil, errors.New("no stored run or sheet matches, so nothing was written; ctxstat runs lists what is stored")
		}
		if err := a.db.Export(ctx, file, runs, sheets, *redact); err != nil {
			return nil, err
		}
		return report.Done(report.Tally{Runs: idsOf(runs)}, fmt.Sprintf("Wrote %d run(s) and %d sheet(s) to %s.", len(runs), len(sheets), file),
			"A teammate merges it with:", "ctxstat import "+shellWord(filepath.Base(file))), nil
	}
}

// exportRows streams a CSV row per request to a file, or to standard output.
func (a *app) exportRows(ctx context.Context, file string, runs []store.Run, period spend.Period, redact bool) (err error) {
	o := spend.Options{Period: period, Prices: a.prices}
	if o.Owners, err = a.db.Owners(ctx); err != nil {
		return err
	}
	out := a.stdout
	if file != "" && file != "-" {
		if holdsData(file) {
			return usagef("%s is a database or a transcript; name another file", file)
		}
		created, failed := os.Create(file)
		if failed != nil {
			return textfile.Explain(file, failed)
		}
		defer func() { err = cmp.Or(err, created.Close()) }()
		out = created
	}
	if _, err := io.WriteString(out, report.RequestsHeader); err != nil {
		return err
	}
	slices.Reverse(runs)
	return store.Each(ctx, a.db, runs, func(run store.Run, l *measure.Ledger) []byte {
		if redact {
			l = l.Redact()
		}
		return report.RequestRows(measure.NewProfile(l, measure.Options{Prices: a.prices, TotalsOnly: true}), run.User, run.Labels, o)
	}, func(rows []byte) error {
		_, err := out.Write(rows)
		return err
	})
}
