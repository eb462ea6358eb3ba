package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
)

func reportCommand(a *app, flags *pflag.FlagSet) action {
	var f filter
	f.whenFlags(flags)
	f.whoFlags(flags)
	cheaper := flags.String("cheaper", "", "reprice subagents at `MODEL` (default: each model's next cheaper one)")
	all := flags.Bool("all", false, "show every row of every table")
	a.noImportFlag()
	return func(ctx context.Context, args []string) (*report.Document, error) {
		if len(args) > 0 {
			return nil, usagef("report takes no arguments; choose a month with --month, and add a folder with %s",
				a.suggest("import"))
		}
		if _, priced := a.prices.Rates(&transcript.Request{Model: *cheaper}); *cheaper != "" && !priced {
			return nil, fmt.Errorf("--cheaper %s is not in the price table; add it with --prices FILE", *cheaper)
		}
		if err := f.settle(a.system); err != nil {
			return nil, err
		}
		if f.month == "" && f.since == "" && f.until == "" {
			f.period = spend.Month(a.now().In(f.period.Zone))
		}
		if err := a.currentDB(ctx); err != nil {
			return nil, err
		}
		runs, err := a.storedFor(ctx, &f)
		if err != nil {
			return nil, err
		}
		options := spend.Options{Period: f.period, Role: f.role, Cheaper: *cheaper, Projects: projectsOf(runs)}
		// The review compares with the period before, so it needs that period's runs too.
		reach := f.period
		if before, ok := options.Before(); ok {
			reach.From = before.From
		}
		review, err := a.review(ctx, f.apply(runs, reach), options)
		if err != nil {
			return nil, err
		}
		searched := []string{a.dbPath()}
		if a.namedDB() == "" && !a.noImport {
			searched = append(a.searchedFolders(), searched...)
		}
		return report.Review(review, report.ReviewOptions{
			Filters:  f.describe(),
			Searched: searched,
			Months:   monthsOf(f.apply(runs, spend.Period{}), f.period),
			All:      *all || a.format == report.CSV,
		}), nil
	}
}

// review adds up stored runs.
func (a *app) review(ctx context.Context, runs []store.Run, o spend.Options) (*spend.Review, error) {
	owners, err := a.db.Owners(ctx)
	if err != nil {
		return nil, err
	}
	o.Owners = owners
	o.Prices = a.prices
	o.Now = a.now()
	review := spend.NewReview(o)
	partOf := func(run store.Run, l *measure.Ledger) *spend.Part {
		return spend.NewPart(l, run.User, run.Judgments, o)
	}
	add := func(part *spend.Part) error {
		review.Add(part)
		return nil
	}
	if err := store.Each(ctx, a.db, runs, partOf, add); err != nil {
		return nil, err
	}
	return review, nil
}

func projectsOf(runs []store.Run) spend.Projects {
	checkouts := make([]spend.Checkout, len(runs))
	for i, run := range runs {
		checkouts[i] = spend.Checkout{User: run.User, Folder: run.Project}
	}
	return spend.NewProjects(checkouts)
}

// monthsOf returns the months in which runs began or ended, in a period's zone.
func monthsOf(runs []store.Run, period spend.Period) []string {
	var months []string
	for _, run := range runs {
		for _, at := range []transcript.Time{run.Start, run.End} {
			if month := at.In(period.Zone).Format("2006-01"); at != 0 && !slices.Contains(months, month) {
				months = append(months, month)
			}
		}
	}
	slices.Sort(months)
	return months
}
