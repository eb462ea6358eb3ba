package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
)

// labelFlags declares the flags that label runs, and returns what reads them.
func labelFlags(flags *pflag.FlagSet) func() store.Labelling {
	flags.String("experiment", "", "the experiment `NAME`")
	flags.String("task", "", "the task `NAME`, which pairs runs")
	flags.String("arm", "", "the arm `NAME`, such as single or delegated")
	flags.String("user", "", "the user `NAME` (default for a new run: your account)")
	never := flags.Bool("never-accepted", false, "the run never reached an accepted result")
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
		return l
	}
}

// labelRuns labels stored runs, which must have any turns that are named.
func (a *app) labelRuns(ctx context.Context, ids []string, labels store.Labelling) error {
	for _, id := range ids {
		if err := a.noteMove(ctx, id, labels); err != nil {
			return err
		}
		if labels.Turns == nil {
			continue
		}
		ledger, err := a.db.Ledger(ctx, id)
		if err != nil {
			return err
		}
		if err := checkTurns(profile.ShortID(id), ledger, *labels.Turns); err != nil {
			return err
		}
	}
	return a.db.Label(ctx, ids, labels, a.clock())
}

// noteMove warns when a label takes a run out of the experiment that it is in.
func (a *app) noteMove(ctx context.Context, id string, labels store.Labelling) error {
	if labels.Experiment == nil || labels.Clear {
		return nil
	}
	run, err := a.storedRun(ctx, id)
	if run == nil {
		return err
	}
	for _, old := range run.Labels {
		elsewhere := old.Experiment != "" && !strings.EqualFold(old.Experiment, *labels.Experiment)
		replaced := labels.Turns == nil || labels.Turns.Overlaps(old.Turns)
		if elsewhere && replaced {
			a.warnings = append(a.warnings, transcript.Warnf("label-moved",
				"Run %s is no longer in the experiment %s, since a run is in one at a time. "+
					"To hold several roles against it, make them arms of one experiment.",
				profile.ShortID(id), old.Experiment))
		}
	}
	return nil
}

// shownRuns is the length of a list for a person to read.
const shownRuns = 20

func runsCommand(a *app, flags *pflag.FlagSet) action {
	labels := labelFlags(flags)
	clearLabels := flags.Bool("clear", false, "with label: first remove the run's experiment, task and arm")
	sheet := flags.String("sheet", "", "with rm: remove the rows of the results sheet with this `FILE` or id")
	var f filter
	flags.StringVar(&f.project, "project", "", "list only the project with this folder or folder `NAME`")
	flags.StringVar(&f.client, "client", "", "list only the `CLIENT` "+client.IDs("or"))
	f.roleFlag(flags)
	f.whenFlags(flags)
	limit := flags.Int("limit", 0,
		fmt.Sprintf("list the latest `N`, or all for 0 (default: %d in text, else all)", shownRuns))
	a.noImportFlag()
	return func(ctx context.Context, args []string) (*report.Page, error) {
		change := labels()
		// The flags that set labels also filter the list.
		value := func(name string) string { return flags.Lookup(name).Value.String() }
		f.user = value("user")
		f.label = experiment.Label{Experiment: value("experiment"), Task: value("task"), Arm: value("arm")}
		f.neverAccepted = change.NeverAccepted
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
			return a.listRuns(ctx, &f, *limit)
		case args[0] == "rm" && len(args) == 1 && *sheet != "":
			return a.removeSheet(ctx, *sheet, &f)
		case args[0] != "label" && args[0] != "rm":
			return nil, usagef("runs takes label, rm or nothing, not %q", args[0])
		case len(args) == 1:
			return nil, usagef("runs %s takes the runs to change", args[0])
		case args[0] == "rm":
			return a.removeRuns(ctx, args[1:], &f)
		}
		change.Clear = *clearLabels
		return a.relabel(ctx, args[1:], change)
	}
}

// checkRunsFlags refuses a flag that would make no difference to what runs is asked to do.
func checkRunsFlags(flags *pflag.FlagSet, args []string) error {
	var idle []string
	switch {
	case args[0] == "list":
		idle = []string{"clear", "sheet"}
	case args[0] == "label":
		idle = []string{"sheet", "limit", "project", "client", "role", "month", "since", "until"}
	case len(args) > 1:
		idle = []string{"clear", "sheet", "limit"}
	default: // a sheet has no project, user, client, role or date
		idle = []string{"clear", "limit", "project", "user", "client", "role", "month", "since", "until"}
	}
	if i := slices.IndexFunc(idle, flags.Changed); i >= 0 {
		return usagef("--%s does not go with runs %s", idle[i], strings.Join(args, " "))
	}
	return nil
}

func (a *app) listRuns(ctx context.Context, f *filter, limit int) (*report.Page, error) {
	runs, err := a.chosenRuns(ctx, f, a.currentDB)
	if err != nil {
		return nil, err
	}
	matching := len(runs)
	if limit > 0 {
		runs = runs[:min(matching, limit)]
	}
	var rows []report.RunRow
	rowOf := func(run store.Summary, l *ledger.Ledger) report.RunRow {
		p := profile.Of(l, profile.Options{Prices: a.prices(), Judgments: run.Judgments, TotalsOnly: true})
		return report.NewRunRow(p, run.User, run.Labels)
	}
	add := func(row report.RunRow) error {
		rows = append(rows, row)
		return nil
	}
	if err := store.Each(ctx, a.db, runs, rowOf, add); err != nil {
		return nil, err
	}
	sheets, err := a.chosenSheets(ctx, f)
	if err != nil {
		return nil, err
	}
	listed := make([]report.SheetRow, len(sheets))
	for i, s := range sheets {
		listed[i] = report.SheetRow{
			ID:         s.ID,
			File:       sheetName(s),
			Experiment: s.Trials[0].Experiment,
			Rows:       len(s.Trials),
		}
	}
	return report.Runs(rows, matching, listed, f.period.Zone), nil
}

// chosenRuns opens the database and returns the runs that pass a filter.
func (a *app) chosenRuns(ctx context.Context, f *filter, open func(context.Context) error) ([]store.Summary, error) {
	if err := f.settle(a.system); err != nil {
		return nil, err
	}
	if err := open(ctx); err != nil {
		return nil, err
	}
	runs, err := a.storedFor(ctx, f)
	if err != nil {
		return nil, err
	}
	runs = f.apply(runs, f.period)
	if f.period.IsAll() {
		return runs, nil
	}
	// A run without dates cannot be said to lie in the period.
	return slices.DeleteFunc(runs, func(run store.Summary) bool { return run.Earliest == 0 }), nil
}

// storeTarget stores the runs that a person named, if they are not stored as they are: all or none.
func (a *app) storeTarget(ctx context.Context, targets ...target) error {
	var imports []store.Import
	for _, t := range targets {
		if t.ledger.Empty() {
			return fmt.Errorf("%s has nothing to store: no response, and no pair of /context snapshots", t.given)
		}
		record, err := store.Encode(t.ledger)
		if err != nil {
			return err
		}
		imports = append(imports, store.Import{Record: record, Asked: true})
	}
	if err := a.createDB(ctx); err != nil {
		return err
	}
	_, err := a.db.Put(ctx, imports, a.account())
	return err
}

func (a *app) relabel(ctx context.Context, args []string, change store.Labelling) (*report.Page, error) {
	var targets []target
	var ids []string
	var changes []store.Labelling
	for _, arg := range args {
		// Turns are a label by themselves: they cut the run. If they are malformed, resolve says so.
		_, change.Turns, _ = splitTurns(arg)
		if change == (store.Labelling{}) {
			return nil, usagef("give a label, such as --experiment, --task, --arm or --user")
		}
		t, err := a.resolve(ctx, arg)
		if err != nil {
			return nil, err
		}
		if err := a.noteMove(ctx, t.ledger.ID, change); err != nil {
			return nil, err
		}
		targets = append(targets, t)
		ids = append(ids, t.ledger.ID)
		changes = append(changes, change)
	}
	if err := a.storeTarget(ctx, targets...); err != nil {
		return nil, err
	}
	if err := a.db.LabelEach(ctx, ids, changes, a.clock()); err != nil {
		return nil, err
	}
	return report.Done(report.Tally{Updated: len(ids), Runs: ids}, fmt.Sprintf("Labelled %d run(s).", len(ids))), nil
}

// namedRuns returns the stored runs that arguments name. It fails if a filter would leave one of them out.
func (a *app) namedRuns(ctx context.Context, args []string, f *filter) ([]store.Summary, error) {
	runs, err := a.storedRuns(ctx, args)
	if err != nil || !f.narrows() {
		return runs, err
	}
	passing, err := a.chosenRuns(ctx, f, a.needDB)
	if err != nil {
		return nil, err
	}
	for i, run := range runs {
		if !slices.ContainsFunc(passing, func(other store.Summary) bool { return other.ID == run.ID }) {
			return nil, usagef("%s does not pass the filters, so nothing was done; leave out the one or the others", args[i])
		}
	}
	return runs, nil
}

// storedRuns returns the stored runs that arguments name.
func (a *app) storedRuns(ctx context.Context, args []string) ([]store.Summary, error) {
	var runs []store.Summary
	for _, arg := range args {
		if _, turns, _ := splitTurns(arg); turns != nil {
			return nil, usagef("%s names turns, but only whole runs can be removed or exported", arg)
		}
		id := arg
		if !isID(arg) {
			ledger, err := a.ledgerOf(ctx, arg)
			if err != nil {
				return nil, err
			}
			id = ledger.ID
		}
		run, err := a.storedRun(ctx, id)
		if err != nil {
			return nil, err
		}
		if run == nil {
			return nil, fmt.Errorf("%s is not a stored run; %s lists those", arg, a.suggest("runs"))
		}
		runs = append(runs, *run)
	}
	return runs, nil
}

func (a *app) removeRuns(ctx context.Context, args []string, f *filter) (*report.Page, error) {
	runs, err := a.namedRuns(ctx, args, f)
	if err != nil {
		return nil, err
	}
	ids := idsOf(runs)
	if err := a.db.Remove(ctx, ids); err != nil {
		return nil, err
	}
	sentence := fmt.Sprintf("Removed %d run(s) with their labels and judgments. No transcript was touched.",
		len(ids))
	return report.Done(report.Tally{Removed: len(ids), Runs: ids}, sentence), nil
}

func idsOf(runs []store.Summary) []string {
	ids := make([]string, len(runs))
	for i, run := range runs {
		ids[i] = run.ID
	}
	return ids
}
