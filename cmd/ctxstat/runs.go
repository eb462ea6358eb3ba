package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript/client"
)

// A scoreFlag is a score or, if it is given empty, none.
type scoreFlag struct{ measure.Amount }

func (s *scoreFlag) Type() string   { return "score" }
func (s *scoreFlag) String() string { return "" }

func (s *scoreFlag) Set(text string) error {
	if text == "" {
		return nil
	}
	score, err := experiment.ParseShare(text)
	if err != nil {
		return fmt.Errorf("it %w", err)
	}
	s.Amount = measure.Amount{Value: score, Basis: measure.Entered}
	return nil
}

// labelFlags declares the flags that label runs, and returns what reads them.
func labelFlags(flags *pflag.FlagSet) func() store.Labelling {
	flags.String("experiment", "", "the experiment `NAME`")
	flags.String("task", "", "the task `NAME`, which pairs runs")
	flags.String("arm", "", "the arm `NAME`, such as single or delegated")
	flags.String("user", "", "the user `NAME` (default for a new run: your account)")
	never := flags.Bool("never-accepted", false, "the run never reached an accepted result")
	var score scoreFlag
	flags.Var(&score, "score", "the run's `QUALITY` from 0 to 1, such as 0.8 or 80%")
	// A flag that is not given is nil and leaves its label alone, unlike one that is given empty.
	given := func(name string) *string {
		if flag := flags.Lookup(name); flag.Changed {
			return new(strings.TrimSpace(flag.Value.String()))
		}
		return nil
	}
	return func() store.Labelling {
		l := store.Labelling{
			Experiment: given("experiment"),
			Task:       given("task"),
			Arm:        given("arm"),
			User:       given("user"),
		}
		if flags.Changed("never-accepted") {
			l.NeverAccepted = never
		}
		if flags.Changed("score") {
			l.Score = &score.Amount
		}
		return l
	}
}

// shownRuns is the length of a list for a person to read.
const shownRuns = 20

func runsCommand(a *app, flags *pflag.FlagSet) action {
	labels := labelFlags(flags)
	clearLabels := flags.Bool("clear", false, "with label: first remove the run's experiment, task and arm")
	sheet := flags.String("sheet", "", "with rm: remove the rows of the results sheet with this `FILE` or id")
	var f session.Filter
	flags.StringVar(&f.Project, "project", "", "list only the project with this folder or folder `NAME`")
	flags.StringVar(&f.Client, "client", "", "list only the `CLIENT` "+client.IDs("or"))
	roleFlag(&f, flags)
	whenFlags(&f, flags)
	limit := flags.Int("limit", 0,
		fmt.Sprintf("list the first `N`, or all for 0 (default: %d in text, else all)", shownRuns))
	order := flags.String("sort", "started", "list by `ORDER`, the largest first: started, cost or peak")
	a.noImportFlag()
	return func(ctx context.Context, args []string) (*report.Page, error) {
		change := labels()
		// The flags that set labels also filter the list.
		value := func(name string) string { return flags.Lookup(name).Value.String() }
		f.User = value("user")
		f.Label = experiment.Label{Experiment: value("experiment"), Task: value("task"), Arm: value("arm")}
		f.NeverAccepted = change.NeverAccepted
		if len(args) == 0 {
			args = []string{"list"}
		}
		if err := checkRunsFlags(flags, args); err != nil {
			return nil, err
		}
		switch {
		case args[0] == "list" && len(args) == 1:
			if !flags.Changed("limit") && a.format == doc.Text {
				*limit = shownRuns
			}
			return a.ListRuns(ctx, &f, *limit, strings.ToLower(*order))
		case args[0] == "rm" && len(args) == 1 && *sheet != "":
			return a.RemoveSheet(ctx, *sheet, &f)
		case args[0] != "label" && args[0] != "rm":
			return nil, session.Usagef("runs takes label, rm or nothing, not %q", args[0])
		case len(args) == 1:
			return nil, session.Usagef("runs %s takes the runs to change", args[0])
		case args[0] == "rm":
			return a.RemoveRuns(ctx, args[1:], &f)
		}
		change.Clear = *clearLabels
		return a.Relabel(ctx, args[1:], change)
	}
}

// checkRunsFlags refuses a flag that would make no difference to what runs is asked to do.
func checkRunsFlags(flags *pflag.FlagSet, args []string) error {
	var idle []string
	switch {
	case args[0] == "list":
		idle = []string{"clear", "sheet", "score"}
	case args[0] == "label":
		idle = []string{"sheet", "limit", "sort", "project", "client", "role", "month", "since", "until"}
	case len(args) > 1:
		idle = []string{"clear", "sheet", "limit", "sort", "score"}
	default: // a sheet has no project, user, client, role or date
		idle = []string{"clear", "score", "limit", "sort", "project", "user", "client", "role", "month", "since", "until"}
	}
	if i := slices.IndexFunc(idle, flags.Changed); i >= 0 {
		return session.Usagef("--%s does not go with runs %s", idle[i], strings.Join(args, " "))
	}
	return nil
}
