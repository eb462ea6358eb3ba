package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/role"
)

func rolesCommand(a *app, flags *pflag.FlagSet) action {
	parentMode := flags.String("parent-mode", "", "show each role's permission mode under a Claude Code parent in `MODE`")
	var f filter
	f.whoFlags(flags)
	f.whenFlags(flags)
	a.noImportFlag()
	return func(ctx context.Context, args []string) (*report.Document, error) {
		if len(args) > 1 {
			return nil, usagef("roles takes one project folder")
		}
		if *parentMode != "" && !slices.Contains(role.ParentModes(), *parentMode) {
			return nil, usagef("--parent-mode %s is none of %s", *parentMode, strings.Join(role.ParentModes(), ", "))
		}
		dir, err := projectFolder(append(args, ".")[0])
		if err != nil {
			return nil, err
		}
		if len(args) == 0 {
			dir = enclosingProject(dir, a.home())
		}
		in := report.RolesInput{Dir: dir, Files: role.Load(dir, a.home(), a.getenv), ParentMode: *parentMode}
		if a.namedDB() != "" && !exists(a.namedDB()) {
			a.warnings = append(a.warnings, transcript.Warnf("no-database", "There is no database at %s, so no runs are shown.", a.namedDB()))
			return report.Roles(in), nil
		}
		runs, err := a.chosenRuns(ctx, &f, a.currentDB)
		if err != nil {
			return nil, err
		}
		review, err := a.review(ctx, runs, spend.Options{Period: f.period})
		if err != nil {
			return nil, err
		}
		in.Observed, in.Runs = review.Roles(), review.Runs
		if in.Outcomes, err = a.latestOutcomes(ctx); err != nil {
			return nil, err
		}
		return report.Roles(in), nil
	}
}

var clientDirs = []string{".claude", ".codex", ".cursor"}

// enclosingProject returns the nearest folder, from dir up to a repository's
// root or to below the home folder, that has role files. Without one it is dir.
func enclosingProject(dir, home string) string {
	for at := dir; at != home && at != filepath.Dir(at); at = filepath.Dir(at) {
		if slices.ContainsFunc(clientDirs, func(client string) bool { return exists(filepath.Join(at, client, "agents")) }) {
			return at
		}
		if exists(filepath.Join(at, ".git")) {
			break
		}
	}
	return dir
}

// projectFolder returns the project that a folder is, or whose roles it holds.
func projectFolder(given string) (string, error) {
	dir, err := filepath.Abs(given)
	if info, missing := os.Stat(dir); err != nil || missing != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder; give the project's folder", given)
	}
	if filepath.Base(dir) == "agents" && strings.HasPrefix(filepath.Base(filepath.Dir(dir)), ".") {
		dir = filepath.Dir(dir)
	}
	if slices.Contains(clientDirs, filepath.Base(dir)) {
		dir = filepath.Dir(dir)
	}
	return dir, nil
}

// latestOutcomes returns the last verdict on each role, by its name in lower
// case. A sheet names no roles, so an arm or experiment named after one counts too.
func (a *app) latestOutcomes(ctx context.Context) (map[string]report.Outcome, error) {
	all, err := a.experiments(ctx)
	if err != nil {
		return nil, err
	}
	outcomes := map[string]report.Outcome{}
	for _, e := range all {
		trials, _, err := a.trialsOf(ctx, e)
		if err != nil {
			return nil, err
		}
		result, err := experiment.Evaluate(e.name, trials, experiment.DefaultBaseline, experiment.RoleRule)
		if err != nil {
			continue // it has no single-agent arm, so it is no test of a role
		}
		for _, v := range result.Verdicts {
			for _, name := range append(v.Roles, v.Arm, e.name) {
				outcomes[strings.ToLower(name)] = report.Outcome{Experiment: e.name, Outcome: v.Outcome, Evidence: v.Evidence}
			}
		}
	}
	return outcomes, nil
}
