package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
)

func (a *app) compareExperiment(
	ctx context.Context, name, baseline string, rule experiment.Rule,
) (*report.Page, error) {
	if rule != experiment.RoleRule && rule != experiment.ModelRule {
		return nil, usagef("--rule %s is neither role nor model", rule)
	}
	stored, err := a.findExperiment(ctx, name)
	if err != nil {
		return nil, err
	}
	trials, profiles, err := a.trialsOf(ctx, stored)
	if err != nil {
		return nil, err
	}
	// An experiment that was run from a plan has that plan's baseline and rule.
	var planned ledger.Trial
	for _, p := range profiles {
		if p.Trial.At > planned.At {
			planned = p.Trial
		}
	}
	if !a.flags.Changed("baseline") {
		baseline = cmp.Or(planned.Baseline, baseline)
	}
	if !a.flags.Changed("rule") {
		rule = cmp.Or(experiment.Rule(planned.Rule), rule)
	}
	result, err := experiment.Evaluate(stored.name, trials, baseline, rule)
	if err != nil {
		return nil, err
	}
	return report.Experiment(result), nil
}

func (a *app) verdictCommand(name string) string {
	return a.suggest("compare", "--experiment", name)
}

// A storedExperiment is the runs and sheet rows that carry one experiment's name.
type storedExperiment struct {
	name   string
	runs   []store.Summary // oldest first
	rows   []experiment.Trial
	latest transcript.Time // of its runs and sheets
}

// experiments returns all the stored experiments, the one that was last added to at the end.
func (a *app) experiments(ctx context.Context) ([]*storedExperiment, error) {
	if err := a.needDB(ctx); err != nil {
		return nil, err
	}
	runs, err := a.db.Runs(ctx, "")
	if err != nil {
		return nil, err
	}
	sheets, err := a.db.Sheets(ctx)
	if err != nil {
		return nil, err
	}
	var all []*storedExperiment
	// named finds or adds an experiment, in any letter case, and notes that it was in use at a time.
	named := func(name string, at transcript.Time) *storedExperiment {
		e := experimentNamed(all, name)
		if e == nil {
			e = &storedExperiment{name: name}
			all = append(all, e)
		}
		e.latest = max(e.latest, at)
		return e
	}
	for _, run := range slices.Backward(runs) {
		for _, label := range run.Labels {
			if label.Experiment == "" {
				continue
			}
			e := named(label.Experiment, run.End)
			// A run has a label for each range of its turns, but is listed once.
			if len(e.runs) == 0 || e.runs[len(e.runs)-1].ID != run.ID {
				e.runs = append(e.runs, run)
			}
		}
	}
	for _, sheet := range sheets {
		for _, row := range sheet.Trials {
			e := named(row.Experiment, sheet.At)
			row.Path = fromHere(sheet.Path)
			e.rows = append(e.rows, row)
		}
	}
	slices.SortStableFunc(all, func(e, f *storedExperiment) int { return cmp.Compare(e.latest, f.latest) })
	return all, nil
}

// experimentNamed returns the experiment with a name in any letter case, or nil.
func experimentNamed(all []*storedExperiment, name string) *storedExperiment {
	for _, e := range all {
		if strings.EqualFold(e.name, name) {
			return e
		}
	}
	return nil
}

func (a *app) findExperiment(ctx context.Context, name string) (*storedExperiment, error) {
	all, err := a.experiments(ctx)
	if err != nil {
		return nil, err
	}
	if e := experimentNamed(all, name); e != nil {
		return e, nil
	}
	var names []string
	for _, e := range all {
		names = append(names, e.name)
	}
	if names == nil {
		return nil, fmt.Errorf("there are no experiments yet; label a run with: %s",
			a.suggest("import", "RUN", "--experiment", name, "--task", "T", "--arm", "single"))
	}
	return nil, fmt.Errorf("there is no experiment %q, only: %s", name, strings.Join(names, ", "))
}

// trialsOf returns an experiment's trials: those of its runs, and then its sheets' rows.
// Only the former have profiles, so profiles[i] belongs to trials[i].
func (a *app) trialsOf(
	ctx context.Context, e *storedExperiment,
) (trials []experiment.Trial, profiles []*profile.Profile, err error) {
	for _, run := range e.runs {
		ledger, err := a.db.Ledger(ctx, run.ID)
		if err != nil {
			return nil, nil, err
		}
		for _, label := range run.Labels {
			if strings.EqualFold(label.Experiment, e.name) {
				p := a.measure(target{ledger: ledger, turns: label.Turns}, run.Judgments)
				trials = append(trials, experiment.FromProfile(label, p))
				profiles = append(profiles, p)
			}
		}
	}
	return append(trials, e.rows...), profiles, nil
}
