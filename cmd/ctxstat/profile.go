package main

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/report"
)

func profileCommand(a *app, flags *pflag.FlagSet) action {
	options := report.ProfileOptions{Zone: a.Zone}
	flags.BoolVar(&options.Items, "items", false, "list every item in every window")
	flags.BoolVar(&options.All, "all", false, "show every window, source, file and finding")
	a.linesFlag()
	var f session.Filter
	flags.StringVar(&f.Label.Experiment, "experiment", "", "only the runs of the experiment `NAME`")
	flags.StringVar(&f.Label.Arm, "arm", "", "only the runs of the arm `NAME`")
	whoFlags(&f, flags)
	whenFlags(&f, flags)
	a.noImportFlag()
	return func(ctx context.Context, args []string) (*report.Page, error) {
		merges := len(args) > 1 || f.Narrows()
		switch {
		case merges && (options.Items || a.Lines):
			return nil, session.Usagef("--items and --lines go with one run")
		case len(args) > 0 && f.Narrows():
			return nil, session.Usagef("give either runs, or filters that choose among the stored ones")
		case merges:
			return a.mergeProfiles(ctx, args, &f, options.All)
		case len(args) == 0 && a.HasPipedInput():
			args = []string{"-"}
		}
		t, err := a.OneRun(ctx, args)
		if err != nil {
			return nil, err
		}
		p, err := a.Profile(ctx, t)
		if err != nil {
			return nil, err
		}
		options.Prices = a.Prices()
		return report.Profile(p, options), nil
	}
}

// mergeProfiles profiles the runs that arguments name or, without any, those that pass a filter.
func (a *app) mergeProfiles(ctx context.Context, args []string, f *session.Filter, all bool) (*report.Page, error) {
	if len(args) > 0 {
		review, err := a.ReviewNamed(ctx, args)
		if err != nil {
			return nil, err
		}
		return report.Merged(review, nil, all), nil
	}
	review, err := a.ReviewChosen(ctx, f)
	if err != nil {
		return nil, err
	}
	if review.Runs() == 0 {
		return nil, fmt.Errorf("no stored run matches; %s lists what there is", a.Suggest("runs"))
	}
	return report.Merged(review, append(f.DescribeLabels(), f.Describe()...), all), nil
}
