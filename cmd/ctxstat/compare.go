package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report"
)

func compareCommand(a *app, flags *pflag.FlagSet) action {
	name := flags.String("experiment", "", "give the verdict on the experiment `NAME`")
	baseline := flags.String("baseline", experiment.DefaultBaseline, "hold an experiment's other arms against `ARM`")
	rule := flags.String("rule", string(experiment.RoleRule),
		"the `RULE` to apply: role (keep it?) or model (move to it?)")
	a.linesFlag()
	return func(ctx context.Context, args []string) (*report.Page, error) {
		forExperiment := flags.Changed("experiment")
		switch {
		case forExperiment && (len(args) > 0 || a.Lines):
			return nil, session.Usagef("--experiment takes neither runs nor --lines")
		case forExperiment:
			return a.compareExperiment(ctx, *name, *baseline, experiment.Rule(*rule))
		case flags.Changed("baseline") || flags.Changed("rule"):
			return nil, session.Usagef("--baseline and --rule go with --experiment")
		case len(args) == 0:
			return a.compareLatest(ctx)
		case len(args) != 2:
			return nil, a.wrongCount(ctx, args)
		}
		var pair [2]*profile.Profile
		for i, arg := range args {
			t, err := a.Resolve(ctx, arg)
			if err != nil {
				return nil, err
			}
			pair[i], err = a.comparable(ctx, t)
			if err != nil {
				return nil, err
			}
		}
		return report.Compare(profile.Compare(pair[0], pair[1]), a.Zone), nil
	}
}

// comparable measures a target, and refuses one that has nothing to compare.
func (a *app) comparable(ctx context.Context, t session.Target) (*profile.Profile, error) {
	p, err := a.Profile(ctx, t)
	if err != nil {
		return nil, err
	}
	if p.SnapshotsOnly() && len(p.Snapshots) < 2 {
		return nil, fmt.Errorf("%s holds one /context snapshot, and a run needs a before and an after; "+
			"join two files with a comma, as in %s",
			t.Given, a.Suggest("compare", "before1.txt,after1.txt", "before2.txt,after2.txt"))
	}
	return p, nil
}

// wrongCount explains a call with other than two runs. Bad input comes first,
// since one snapshot given alone lacks its partner more than a second run.
func (a *app) wrongCount(ctx context.Context, args []string) error {
	if !session.Exists(args[0]) && session.LoneTotal.MatchString(args[0]) {
		return session.Usagef("join each run's two totals with a comma and no space, as in %s",
			a.Suggest("compare", "13.4k,15.5k", "13.4k,14.1k"))
	}
	if session.Exists(args[0]) {
		t, err := a.Resolve(ctx, args[0])
		if err != nil {
			return err
		}
		if _, err := a.comparable(ctx, t); err != nil {
			return err
		}
	}
	return session.Usagef("compare takes two runs or none, not %d; for two turns of one run, write RUN@1 RUN@2", len(args))
}

func (a *app) compareLatest(ctx context.Context) (*report.Page, error) {
	latest, err := a.LatestRuns(ctx, 2)
	if err != nil {
		return nil, err
	}
	if len(latest) == 1 {
		advice := "do the task again in a new conversation"
		if turns := latest[0].Ledger.TurnCount(); turns > 1 {
			previous := fmt.Sprintf("%s@%d", latest[0].Given, turns-1)
			last := fmt.Sprintf("%s@%d", latest[0].Given, turns)
			advice = "to compare its last two turns: " + a.Suggest("compare", previous, last)
		}
		return nil, fmt.Errorf("this folder has only one run, %s; %s", latest[0].Given, advice)
	}
	var pair []*profile.Profile
	for _, t := range slices.Backward(latest) {
		p, err := a.Profile(ctx, t)
		if err != nil {
			return nil, err
		}
		pair = append(pair, p)
	}
	// The older run comes first, unless it is the only one that delegated.
	if len(pair[0].Delegations()) > 0 && len(pair[1].Delegations()) == 0 {
		slices.Reverse(pair)
	}
	return report.CompareLatest(profile.Compare(pair[0], pair[1]), a.Zone), nil
}
func (a *app) compareExperiment(
	ctx context.Context, name, baseline string, rule experiment.Rule,
) (*report.Page, error) {
	if rule != experiment.RoleRule && rule != experiment.ModelRule {
		return nil, session.Usagef("--rule %s is neither role nor model", rule)
	}
	stored, err := a.FindExperiment(ctx, name)
	if err != nil {
		return nil, err
	}
	trials, profiles, err := a.TrialsOf(ctx, stored)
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
	result, err := experiment.Evaluate(stored.Name, trials, baseline, rule)
	if err != nil {
		return nil, err
	}
	return report.Experiment(result), nil
}
