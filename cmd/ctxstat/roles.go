package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/role"
)

func rolesCommand(a *app, flags *pflag.FlagSet) action {
	parentMode := flags.String("parent-mode", "", "show each role's permission mode under a parent in `MODE`")
	var f filter
	f.whoFlags(flags)
	f.whenFlags(flags)
	all := flags.Bool("all", false, "show every row of every table")
	a.noImportFlag()
	return func(ctx context.Context, args []string) (*report.Page, error) {
		if len(args) > 1 {
			return nil, usagef("roles takes one project folder")
		}
		if *parentMode != "" && !slices.Contains(role.ParentModes(), *parentMode) {
			return nil, usagef("--parent-mode %s is none of %s", *parentMode, strings.Join(role.ParentModes(), ", "))
		}
		given := "."
		if len(args) == 1 {
			given = args[0]
		}
		dir, err := projectFolder(given)
		if err != nil {
			return nil, err
		}
		if len(args) == 0 {
			dir = role.EnclosingProject(dir, a.home())
		}
		return a.rolesOf(ctx, report.RolesInput{Dir: dir, ParentMode: *parentMode, All: *all || a.format == doc.CSV}, &f)
	}
}

// rolesOf fills in what the role files and the runs that pass a filter show.
func (a *app) rolesOf(ctx context.Context, in report.RolesInput, f *filter) (*report.Page, error) {
	in.Files = role.Load(in.Dir, a.home(), a.getenv)
	in.Role = f.role
	if a.namedDB() != "" && !exists(a.namedDB()) {
		a.warnings = append(a.warnings, transcript.Warnf("no-database",
			"There is no database at %s, so no runs are shown.", a.namedDB()))
		return report.Roles(in), nil
	}
	runs, err := a.chosenRuns(ctx, f, a.currentDB)
	if err != nil {
		return nil, err
	}
	review, err := a.review(ctx, runs, spend.Options{Scope: charge.Scope{Period: f.period, Role: f.role}})
	if err != nil {
		return nil, err
	}
	in.Zone = f.period.Zone
	in.Observed = review.Roles()
	in.Runs = review.Runs()
	in.Verdicts, err = a.latestVerdicts(ctx)
	if err != nil {
		return nil, err
	}
	return report.Roles(in), nil
}

// projectFolder returns the project that a folder is, or whose roles it holds.
func projectFolder(given string) (string, error) {
	dir, err := filepath.Abs(given)
	if err != nil || !isFolder(dir) {
		return "", fmt.Errorf("%s is not a folder; give the project's folder", given)
	}
	return role.ProjectOf(dir), nil
}

// latestVerdicts returns the last verdict on each role, by its name in lower case.
func (a *app) latestVerdicts(ctx context.Context) (experiment.RoleVerdicts, error) {
	all, err := a.experiments(ctx)
	if err != nil {
		return nil, err
	}
	verdicts := experiment.RoleVerdicts{}
	for _, e := range all {
		trials, _, err := a.trialsOf(ctx, e)
		if err != nil {
			return nil, err
		}
		verdicts.Add(e.name, trials)
	}
	return verdicts, nil
}
