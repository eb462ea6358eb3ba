package main

import (
	"context"
	"regexp"
	"slices"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/judge"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/report"
)

// judgeableID is the id of a finding or defect, which could pass for the start of a run's.
var judgeableID = regexp.MustCompile(`^[fd]?\d\d?,?$`)

func judgeCommand(a *app, flags *pflag.FlagSet) action {
	d := judge.Flags{IDs: map[judgment.Status]*[]string{}}
	d.IDs[judgment.Accepted] = flags.StringSlice("accept", nil,
		"accept the findings or defects `ID,...`, or all that are unjudged")
	d.IDs[judgment.Rejected] = flags.StringSlice("reject", nil, "reject `ID,...`")
	d.IDs[judgment.Duplicate] = flags.StringSlice("duplicate", nil, "mark `ID,...` as repeating another")
	d.IDs[judgment.NotAFinding] = flags.StringSlice("not-finding", nil, "mark `ID,...` as no finding at all, which counts against nobody")
	d.IDs[judgment.Unjudged] = flags.StringSlice("undo", nil, "take back the judgments of `ID,...`")
	flags.StringArrayVar(&d.Findings, "add-finding", nil, "add an accepted finding with this `TEXT`")
	flags.StringArrayVar(&d.Defects, "add-defect", nil, "record an integration defect with this `TEXT`")
	flags.BoolVar(&d.None, "none", false, "confirm that the run has no findings")
	flags.BoolVar(&d.NoDefects, "no-defects", false, "confirm that the run has no integration defects but those listed")
	name := flags.String("experiment", "", "go through the experiment `NAME`, in random order and with the arms hidden")
	j := judge.Sitting{Session: a.Session}
	roleFlag(&j.Filter, flags)
	flags.IntVar(&j.Sample, "sample", 0, "go through only `N` findings, chosen at random among those that no person has judged")
	flags.BoolVar(&j.Again, "all", false, "go through the judged ones too")
	flags.BoolVar(&j.Everything, "everything", false, "also look for findings in the answers that are no reviews")

	return func(ctx context.Context, args []string) (*report.Page, error) {
		ofRole := j.Filter.Role != "" && len(args) == 0
		switch {
		case flags.Changed("sample") && (j.Sample < 1 || d.Any()):
			return nil, session.Usagef("--sample takes a number from 1, and no judgments by id")
		case *name != "" && (len(args) > 0 || d.Any() || j.Filter.Role != ""):
			return nil, session.Usagef("--experiment takes no run, no role and no judgments by id")
		case j.Filter.Role != "" && d.Any():
			return nil, session.Usagef("--role takes no judgments by id; name the run instead")
		case j.Everything && (*name != "" || ofRole):
			return nil, session.Usagef("--everything goes with one run")
		case d.Any() && slices.ContainsFunc(args, judgeableID.MatchString):
			return nil, session.Usagef("join ids with commas and no spaces, as in --accept f1,f2")
		}
		return j.Hold(ctx, *name, args, d)
	}
}
