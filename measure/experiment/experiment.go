// Package experiment pairs the runs of a team's trial by task, and applies the
// two rules: whether to keep a role, and whether to move it to a cheaper model.
//
// An experiment does the same tasks in two or more ways, its arms. One arm is the
// baseline, usually a single agent. A [Trial] is one attempt at a task in an arm,
// from a run ([FromProfile]) or a row of a results sheet ([ParseSheet]). The
// repeats of a task in an arm make a [Cell], and the cells of a task in the
// baseline and another arm make a [Pair]. [Evaluate] gives a [Verdict] on each arm but the
// baseline, from one [Estimate] for each measure.
//
// An outcome is given only when the intervals make it clear. Otherwise the verdict is
// [Undecided], and says what would settle it: more tasks, or a figure that is unknown.
package experiment

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// DefaultBaseline is the arm that others are held against unless told otherwise.
const DefaultBaseline = "single"

// Terms say what an experiment is to be judged by. The zero value has the defaults.
type Terms struct {
	Rule     Rule   `doc:"rule"`
	Baseline string `doc:"baseline"`
	// Margin is the change in quality that matters, as a share of the baseline's.
	Margin float64 `doc:"margin"`
	// Require is the share that LastArm must reach at the gate, or 0.
	Require float64 `doc:"require,null"`
	LastArm string
	Planned int    // the number of trials in its plan, or 0
	Plan    string // its file, if it has one and that is known
}

// TermsOf returns those of the plan that last ran some trials. Without one, they are the defaults.
func TermsOf(trials []Trial) Terms {
	var latest Trial
	for _, t := range trials {
		if t.mark().At > latest.mark().At {
			latest = t
		}
	}
	mark := latest.mark()
	terms := Terms{
		Rule: Rule(mark.Rule), Baseline: mark.Baseline, Margin: mark.Margin,
		Require: mark.Require, LastArm: mark.LastArm, Planned: mark.Planned,
	}
	if mark.Plan != "" {
		terms.Plan = path.Join(latest.profile.Project, mark.Plan)
	}
	return terms
}

// An Evaluation is an experiment with a verdict on each arm but the baseline.
type Evaluation struct {
	Name string `doc:"experiment"`
	Terms
	Verdicts []Verdict `doc:"verdicts"`
	Measure  QualityMeasure
	Warnings []transcript.Warning

	lastTrials []Trial // of LastArm
	done       int     // trials that have a task and an arm
	leftOut    int     // those of them that could have read the answers
}

// A cellKey places a trial within an experiment.
type cellKey struct{ task, arm string }

// Evaluate pairs trials by task and applies a rule. Names of tasks and arms
// match whatever their case, and whether spaces, hyphens or underscores part their words.
func Evaluate(name string, trials []Trial, terms Terms) (*Evaluation, error) {
	terms.Rule = cmp.Or(terms.Rule, RoleRule)
	terms.Margin = cmp.Or(terms.Margin, DefaultMargin)
	result := &Evaluation{Name: name, Terms: terms}
	var counted []Trial
	var tasks, arms nameList
	cells := map[cellKey][]Trial{}
	for _, t := range trials {
		if t.Task == "" || t.Arm == "" {
			result.warnUnlabelled(t)
			continue
		}
		result.done++
		task := tasks.add(t.Task)
		arm := arms.add(t.Arm)
		if t.mark().Leak != "" {
			result.leftOut++
			result.warnLeak(t)
			continue
		}
		key := cellKey{task: task, arm: arm}
		cells[key] = append(cells[key], t)
		counted = append(counted, t)
		if Fold(arm) == Fold(terms.LastArm) {
			result.lastTrials = append(result.lastTrials, t)
		}
	}
	result.Measure = finestMeasure(counted)

	var err error
	result.Baseline, err = findBaseline(name, &arms, terms)
	if err != nil {
		return nil, err
	}
	for _, arm := range arms.names {
		if arm == result.Baseline {
			continue
		}
		v := Verdict{Arm: arm}
		for _, task := range tasks.names {
			inBaseline := cells[cellKey{task: task, arm: result.Baseline}]
			inArm := cells[cellKey{task: task, arm: arm}]
			switch {
			case inBaseline != nil && inArm != nil:
				v.Pairs = append(v.Pairs, newPair(task, inBaseline, inArm))
			case inBaseline != nil || inArm != nil:
				v.Unpaired = append(v.Unpaired, task)
			}
		}
		if lone := v.dropLoneRepeats(); lone > 0 {
			result.warn("unpaired", "With one task, repeats are paired in order. Left out of the verdict on %s, "+
				"for lack of a partner: the last %d of one arm.", arm, lone)
		}
		v.describe()
		v.decide(result.Measure, terms)
		result.addWarnings(&v)
		result.Verdicts = append(result.Verdicts, v)
	}
	return result, nil
}

// findBaseline returns the baseline as the trials spell it. It is an error if
// there is no such arm, or neither another nor a required share.
func findBaseline(experiment string, arms *nameList, terms Terms) (string, error) {
	baseline := cmp.Or(terms.Baseline, DefaultBaseline)
	arm, found := arms.find(baseline)
	if !found && baseline == DefaultBaseline {
		arm, found = arms.find("single agent") // as ctxstat compare heads its column
	}
	switch {
	case len(arms.names) == 0:
		return "", fmt.Errorf("no run of experiment %q has both a task and an arm; "+
			"label its runs with --task and --arm", experiment)
	case !found:
		return "", fmt.Errorf("experiment %q has no arm named %q, only %s; name the baseline with --baseline",
			experiment, baseline, strings.Join(arms.names, ", "))
	case len(arms.names) == 1 && terms.Require == 0:
		return "", fmt.Errorf("experiment %q has only the arm %q; import the other runs with another --arm",
			experiment, arm)
	}
	return arm, nil
}

// Overlap reports whether two lists have trials that would count as repeats of each other.
func Overlap(a, b []Trial) bool {
	taken := map[place]bool{}
	for _, t := range a {
		taken[placeOf(t)] = true
	}
	return slices.ContainsFunc(b, func(t Trial) bool { return taken[placeOf(t)] })
}
