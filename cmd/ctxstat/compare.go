package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/report/doc"
)

func compareCommand(a *app, flags *pflag.FlagSet) action {
	name := flags.String("experiment", "", "give the verdict on the experiment `NAME`")
	flags.String("baseline", experiment.DefaultBaseline, "hold an experiment's other arms against `ARM`")
	flags.String("rule", string(experiment.RoleRule), "the `RULE` to apply: role (keep it?) or model (does it save money?)")
	flags.String("margin", "20", "the change in quality that matters, in `PERCENT` of the baseline's")
	gate := flags.Bool("gate", false, "exit with 1 if an arm's quality is clearly lower, or cannot be judged")
	a.linesFlag()
	return func(ctx context.Context, args []string) (*report.Page, error) {
		forExperiment := flags.Changed("experiment")
		switch {
		case forExperiment && (len(args) > 0 || a.Lines):
			return nil, session.Usagef("--experiment takes neither runs nor --lines")
		case forExperiment:
			return a.compareExperiment(ctx, *name, *gate)
		case slices.ContainsFunc([]string{"baseline", "rule", "margin", "gate"}, flags.Changed):
			return nil, session.Usagef("--baseline, --rule, --margin and --gate go with --experiment")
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

func (a *app) compareExperiment(ctx context.Context, name string, gated bool) (*report.Page, error) {
	given := func(flag string) string {
		if a.flags.Changed(flag) {
			return a.flags.Lookup(flag).Value.String()
		}
		return ""
	}
	rule := experiment.Rule(given("rule"))
	if rule != "" && rule != experiment.RoleRule && rule != experiment.ModelRule {
		return nil, session.Usagef("--rule %s is neither role nor model", rule)
	}
	margin, err := experiment.ParseMargin(given("margin"))
	if err != nil && a.flags.Changed("margin") {
		return nil, session.Usagef("--margin %s %w", given("margin"), err)
	}
	stored, err := a.FindExperiment(ctx, name)
	if err != nil {
		return nil, err
	}
	trials, _, err := a.TrialsOf(ctx, stored)
	if err != nil {
		return nil, err
	}
	terms := session.TermsOf(trials)
	terms.Baseline = cmp.Or(given("baseline"), terms.Baseline)
	terms.Rule = cmp.Or(rule, terms.Rule)
	terms.Margin = cmp.Or(margin, terms.Margin)
	result, err := experiment.Evaluate(stored.Name, trials, terms)
	if err != nil {
		return nil, err
	}
	if !gated {
		return report.Experiment(result, nil), nil
	}
	gate := result.Gate()
	return report.Experiment(result, gate), a.failureOf(gate)
}

// failureOf returns the error of a gate that did not pass.
func (a *app) failureOf(gate *experiment.Gate) error {
	switch {
	case gate == nil || gate.Passed:
		return nil
	case a.format == doc.Text && a.output == "":
		return errReported
	}
	return errors.New("the gate fails: " + strings.Join(gate.Failures, "; "))
}
