package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/outfile"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/plan"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/trial"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/transcript"
)

// plannedTasks leaves room to strike two, and still have plan.EnoughTasks.
const plannedTasks = 8

func planCommand(a *app, flags *pflag.FlagSet) action {
	name := flags.String("role", "", "test the role with this `NAME` or file")
	tasks := flags.Int("tasks", plannedTasks, "write up to `N` tasks")
	return func(ctx context.Context, args []string) (*report.Page, error) {
		// -o names the plan itself, so that the summary goes to standard output.
		file := a.output
		a.output = ""
		switch {
		case *name == "" || len(args) > 0:
			return nil, session.Usagef("plan takes --role NAME, and -o for the file to write")
		case *tasks < 1:
			return nil, session.Usagef("--tasks takes a number from 1")
		case session.Exists(file):
			return nil, fmt.Errorf("%s exists, and may hold your corrections; remove it, or name another file", file)
		}
		draft, err := a.draftPlan(ctx, *name, *tasks, file)
		if err != nil {
			return nil, err
		}
		if found := len(draft.Fixes); found < min(*tasks, plan.EnoughTasks) {
			a.Warnings = append(a.Warnings, transcript.Warnf("few-fixes",
				"The history has %d small commit(s) that say they fix something and can be taken back. "+
					"A significant verdict needs %d tasks, so add your own at the end of the plan.", found, plan.EnoughTasks))
		}
		write := func(w io.Writer) error {
			_, err := io.WriteString(w, draft.Text())
			return err
		}
		if file == "" || file == "-" {
			a.PrintWarnings()
			return nil, write(a.Stdout)
		}
		if err := outfile.Write(file, write); err != nil {
			return nil, err
		}
		var planned []report.PlannedTask
		for _, fix := range draft.Fixes {
			planned = append(planned, report.PlannedTask{
				Name: plan.TaskName(fix), Commit: fix.Change, Undo: fix.ID, Subject: fix.Subject, HasTest: fix.HasTest,
			})
		}
		return report.Planned(file, planned, draft.Budget()), nil
	}
}

// draftPlan finds tasks for a role in this folder's repository, for a plan that will lie in a file.
func (a *app) draftPlan(ctx context.Context, name string, tasks int, file string) (plan.Draft, error) {
	subject, err := a.FindRole(name)
	if err != nil {
		return plan.Draft{}, err
	}
	if _, err := plan.Load(subject); err != nil {
		return plan.Draft{}, err
	}
	bench, err := trial.NewBench(ctx, ".", a.Host())
	if err != nil {
		return plan.Draft{}, err
	}
	defer bench.Close()
	dir, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return plan.Draft{}, err
	}
	fromPlan := func(path string) string {
		if relative, err := filepath.Rel(dir, path); err == nil {
			path = relative
		}
		return filepath.ToSlash(path)
	}
	draft := plan.Draft{RoleFile: fromPlan(subject.File), Client: subject.Client}
	if bench.Within(filepath.Join(dir, "plan")) == "" {
		draft.Repo = fromPlan(bench.Repo.Dir)
	}
	draft.Fixes, err = bench.Stage.Fixes(ctx, bench.Head, tasks)
	return draft, err
}
