package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/experiment"
)

// A verdictDocument builds the part of an experiment's Document that is about one arm.
type verdictDocument struct {
	*Document
	verdict  *experiment.Verdict
	baseline string // the name of the arm that it is held against
}

// Experiment returns the verdict on each arm of an experiment, with its evidence.
func Experiment(result *experiment.Result) *Document {
	d := newDocument("Experiment: " + result.Name)
	d.subtitle = describeRule(result.Rule)
	d.toJSON = func(e envelope) jsonDocument { return d.newExperimentJSON(e, result) }
	if !slices.ContainsFunc(result.Verdicts, hasCheapTasks) {
		d.dollarDecimals = 2
	}
	for i := range result.Verdicts {
		verdict := &result.Verdicts[i]
		if len(result.Verdicts) > 1 {
			d.add(heading(verdict.Arm + " against " + result.Baseline))
		}
		verdictDocument{Document: d, verdict: verdict, baseline: result.Baseline}.addVerdict()
	}
	d.Warn(result.Warnings...)
	return d
}

func describeRule(rule experiment.Rule) string {
	if rule == experiment.ModelRule {
		return "A role moves to a model that costs less, " +
			"when accepted findings do not fall and no integration defects are added."
	}
	return "A role is kept when it wins on accepted findings or elapsed time, and adds no integration defects."
}

// hasCheapTasks reports whether the tasks cost so little, in both arms, that tenths of a cent matter.
func hasCheapTasks(v experiment.Verdict) bool {
	const dollarsPerTask = 0.25
	return max(v.Baseline.Cost.Value, v.Candidate.Cost.Value) < dollarsPerTask*float64(len(v.Pairs))
}

func (d verdictDocument) addVerdict() {
	v := d.verdict
	d.addOutcome()
	if v.Outcome == experiment.Keep || v.Outcome == experiment.Move {
		d.addEvidence()
	} else if v.Measure != "" {
		d.say(plain, "It does win on %s, in %s (evidence: %s).", v.Measure, d.tasksWon(), v.Evidence)
	}
	if len(v.Pairs) > 0 {
		d.addCost()
	}
	if v.Roles != nil {
		d.say(plain, "Its runs delegated to %s.", strings.Join(v.Roles, ", "))
	}
	if len(v.Pairs) > 0 {
		d.add(d.totalTiles(), d.pairedChart(), d.tasksTable(), d.scoresTable())
	}
}

func (d verdictDocument) addOutcome() {
	v := d.verdict
	provisional := ""
	if v.MoreWins > 0 {
		provisional = " (provisional)"
	}
	reasons := strings.Join(v.Against, ", and ")
	switch v.Outcome {
	case experiment.Keep:
		d.say(lead, "Keep %s%s: it wins on %s in %s, and adds no integration defects.",
			v.Arm, provisional, v.Measure, d.tasksWon())
	case experiment.Move:
		d.say(lead, "Move to %s%s: it costs less, accepted findings do not fall, and it adds no integration defects.",
			v.Arm, provisional)
	case experiment.Drop:
		d.say(lead, "Drop %s: %s.", v.Arm, reasons)
	case experiment.Stay:
		d.say(lead, "Stay with %s, not %s: %s.", d.baseline, v.Arm, reasons)
	case experiment.Undecided:
		d.say(lead, "Undecided on %s: what is still unknown could change the outcome.", v.Arm)
		d.say(plain, "To settle it:")
		d.add(steps(v.Steps))
	}
}

// winningScores returns the wins and losses on the measure that the arm wins on, if there is one.
func (d verdictDocument) winningScores() experiment.Tally {
	switch d.verdict.Measure {
	case experiment.OnTime:
		return d.verdict.Time
	case experiment.OnFindings:
		return d.verdict.Findings
	case experiment.OnCost:
		return d.verdict.Cost
	}
	return experiment.Tally{}
}

// tasksWon returns a phrase such as "4 of 5 tasks".
func (d verdictDocument) tasksWon() string {
	return fmt.Sprintf("%d of %s", d.winningScores().Wins, plural(len(d.verdict.Pairs), "task"))
}

func (d verdictDocument) addEvidence() {
	v := d.verdict
	var reason string
	switch v.Evidence {
	case experiment.Anecdote:
		reason = "there are under three tasks"
	case experiment.Mixed:
		reason = "some task was lost"
		if d.winningScores().Losses == 0 {
			reason = "an open task may yet be lost"
		}
	case experiment.Consistent:
		reason = "no task was lost"
	case experiment.Significant:
		reason = "it is unlikely to be chance"
	}
	pValue := fmt.Sprintf("p=%.3f", v.P)
	if v.P < 0.001 {
		pValue = "p<0.001"
	}
	d.say(plain, "Evidence on %s: %s, as %s (sign test, %s).", v.Measure, v.Evidence, reason, pValue)
	if v.MoreWins > 0 {
		d.say(plain, "Winning %s, with no loss, would settle it.", plural(v.MoreWins, "more task"))
	}
}

// addCost says what the arm costs, on the tasks where that is known for both arms.
func (d verdictDocument) addCost() {
	v := d.verdict
	if v.Costed == 0 {
		d.say(plain, "What it costs against %s is not known.", d.baseline)
		return
	}
	scope := ""
	if v.Costed < len(v.Pairs) {
		scope = fmt.Sprintf(", on the %s with both costs", plural(v.Costed, "task"))
	}
	baseline, candidate := v.CostedTotals[0], v.CostedTotals[1]
	extra := candidate.Minus(baseline)
	if extra.Rounded() == 0 {
		d.say(plain, "It costs the same as %s%s.", d.baseline, scope)
		return
	}
	perTask := magnitude(extra).Times(1 / float64(v.Costed))
	d.say(plain, "It costs %s %s per task than %s%s%s.",
		d.dollars(perTask).text, moreOrLess(extra.Value), d.baseline, d.changeInBrackets(baseline, candidate), scope)
}
