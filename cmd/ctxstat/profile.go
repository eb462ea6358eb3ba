package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/transcript"
)

func profileCommand(a *app, flags *pflag.FlagSet) action {
	options := report.ProfileOptions{Zone: a.zone}
	flags.BoolVar(&options.Items, "items", false, "list every item in every window")
	flags.BoolVar(&options.All, "all", false, "show every window, source, file and finding")
	a.linesFlag()
	var f filter
	flags.StringVar(&f.label.Experiment, "experiment", "", "only the runs of the experiment `NAME`")
	flags.StringVar(&f.label.Arm, "arm", "", "only the runs of the arm `NAME`")
	f.whoFlags(flags)
	f.whenFlags(flags)
	a.noImportFlag()
	return func(ctx context.Context, args []string) (*report.Page, error) {
		merges := len(args) > 1 || f.narrows()
		switch {
		case merges && (options.Items || a.lines):
			return nil, usagef("--items and --lines go with one run")
		case len(args) > 0 && f.narrows():
			return nil, usagef("give either runs, or filters that choose among the stored ones")
		case merges:
			return a.mergeProfiles(ctx, args, &f, options.All)
		case len(args) == 0 && a.hasPipedInput():
			args = []string{"-"}
		}
		t, err := a.oneRun(ctx, args)
		if err != nil {
			return nil, err
		}
		p, err := a.profile(ctx, t)
		if err != nil {
			return nil, err
		}
		return report.Profile(p, options), nil
	}
}

// mergeProfiles profiles the runs that arguments name or, without any, those that pass a filter.
func (a *app) mergeProfiles(ctx context.Context, args []string, f *filter, all bool) (*report.Page, error) {
	if len(args) > 0 {
		review, err := a.reviewNamed(ctx, args)
		if err != nil {
			return nil, err
		}
		return report.Merged(review, "", all), nil
	}
	runs, err := a.chosenRuns(ctx, f, a.currentDB)
	if err != nil {
		return nil, err
	}
	projects, err := a.projects(ctx, f)
	if err != nil {
		return nil, err
	}
	review, err := a.review(ctx, runs, spend.Options{Scope: charge.Scope{Period: f.period, Role: f.role}, Projects: projects})
	if err != nil {
		return nil, err
	}
	if review.Runs() == 0 {
		return nil, fmt.Errorf("no stored run matches; %s lists what there is", a.suggest("runs"))
	}
	return report.Merged(review, strings.Join(f.describe(), ", "), all), nil
}

// reviewNamed adds up runs that need not be stored.
func (a *app) reviewNamed(ctx context.Context, args []string) (*spend.Review, error) {
	var ledgers []*ledger.Ledger
	var checkouts []spend.Checkout
	for _, arg := range args {
		t, err := a.resolve(ctx, arg)
		if err != nil {
			return nil, err
		}
		if t.turns != (measure.Turns{}) {
			return nil, usagef("%s names turns, but only whole runs can be merged", arg)
		}
		if !slices.ContainsFunc(ledgers, func(l *ledger.Ledger) bool { return l.ID == t.ledger.ID }) {
			ledgers = append(ledgers, t.ledger)
			checkouts = append(checkouts, spend.Checkout{Folder: t.ledger.Project, Repository: t.ledger.Repository})
		}
	}
	owners, err := charge.FindOwners(func(visit func(string, transcript.Time, []charge.Copy)) error {
		for _, l := range ledgers {
			visit(l.ID, l.End, charge.CopiesOf(l))
		}
		return nil
	})
	o := spend.Options{
		Scope:    charge.Scope{Period: charge.Period{Zone: a.zone}, Prices: a.prices(), Owners: owners},
		Projects: spend.NewProjects(checkouts),
	}
	review := spend.NewReview(o)
	for _, l := range ledgers {
		review.Add(spend.NewPart(l, "", nil, o))
	}
	return review, err
}

// hasPipedInput reports whether something was piped or redirected to standard input.
func (a *app) hasPipedInput() bool {
	if file, ok := a.stdin.(*os.File); ok {
		if info, err := file.Stat(); err != nil || info.Mode()&(os.ModeCharDevice|os.ModeSocket) != 0 {
			return false
		}
	}
	// A pipe can be empty, so look at its first byte, and keep that for whoever reads next.
	buffered := bufio.NewReader(a.stdin)
	_, err := buffered.Peek(1)
	a.stdin = buffered
	return err == nil
}
