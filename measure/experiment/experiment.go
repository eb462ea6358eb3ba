// Package experiment pairs the runs of a team's trial by task, and applies the
// two rules: whether to keep a role, and whether to move it to a cheaper model.
//
// An experiment does the same tasks in two or more ways, its arms. One arm is the
// baseline, usually a single agent. A [Trial] is one attempt at a task in an arm,
// from a run ([FromProfile]) or a row of a results sheet ([ParseSheet]). The
// repeats of a task in an arm make a [Cell], and the cells of a task in the
// baseline and another arm make a [Pair]. [Evaluate] scores the pairs, and gives a
// [Verdict] on each arm but the baseline.
//
// Figures are often missing: a cell of a sheet is empty, or a finding has not been
// judged. An outcome is given only if no unknown could change it. Otherwise the
// verdict is [Undecided], and says what would settle it.
package experiment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// DefaultBaseline is the arm that others are held against unless told otherwise.
const DefaultBaseline = "single"

// An Evaluation is an experiment with a verdict on each arm but the baseline.
type Evaluation struct {
	Name, Baseline string
	Rule           Rule
	Verdicts       []Verdict
	Warnings       []transcript.Warning
}

// A cellKey places a trial within an experiment.
type cellKey struct{ task, arm string }

// Evaluate pairs trials by task and applies a rule. Names of tasks and arms
// match whatever their case, and whether spaces, hyphens or underscores part their words.
func Evaluate(name string, trials []Trial, baseline string, rule Rule) (*Evaluation, error) {
	result := &Evaluation{Name: name, Rule: rule}
	var tasks, arms nameList
	cells := map[cellKey][]Trial{}
	for _, t := range trials {
		if t.Task == "" || t.Arm == "" {
			result.warnUnlabelled(t)
			continue
		}
		task := tasks.add(t.Task)
		arm := arms.add(t.Arm)
		if t.profile != nil && t.profile.Trial.Leak != "" {
			result.warnLeak(t)
			continue
		}
		key := cellKey{task: task, arm: arm}
		cells[key] = append(cells[key], t)
	}

	var err error
	result.Baseline, err = findBaseline(name, &arms, baseline)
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
		v.sum()
		v.decide(rule)
		v.Roles = delegatedRoles(v.Pairs)
		result.addWarnings(&v)
		result.Verdicts = append(result.Verdicts, v)
	}
	return result, nil
}

// findBaseline returns the baseline as the trials spell it. It is an error if
// there is no such arm, or no other.
func findBaseline(experiment string, arms *nameList, baseline string) (string, error) {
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
	case len(arms.names) == 1:
		return "", fmt.Errorf("experiment %q has only the arm %q; import the other runs with another --arm",
			experiment, arm)
	}
	return arm, nil
}

// Overlap reports whether two lists have trials that would count as repeats of each other.
func Overlap(a, b []Trial) bool {
	type place struct{ experiment, task, arm string }
	placeOf := func(t Trial) place {
		return place{experiment: strings.ToLower(t.Experiment), task: Fold(t.Task), arm: Fold(t.Arm)}
	}
	taken := map[place]bool{}
	for _, t := range a {
		taken[placeOf(t)] = true
	}
	return slices.ContainsFunc(b, func(t Trial) bool { return taken[placeOf(t)] })
}
