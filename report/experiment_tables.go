package report

import (
	"fmt"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
)

func (d verdictDocument) totalTiles() tiles {
	totalTile := func(label string, figure figureFunc, baseline, candidate measure.Amount) tile {
		return tile{Label: label, Value: figure(candidate).text, Note: d.baseline + ": " + figure(baseline).text}
	}
	a, b := d.verdict.Baseline, d.verdict.Candidate
	return tiles{
		totalTile("Elapsed time", d.seconds, a.Elapsed, b.Elapsed),
		totalTile("Accepted findings", d.count, a.Accepted, b.Accepted),
		totalTile("Integration defects", d.count, a.Defects, b.Defects),
		totalTile("Cost", d.dollars, a.Cost, b.Cost),
	}
}

// An armResult is how one arm did on one task.
type armResult struct {
	experiment.Cell
	task string
	arm  string
}

// tasksTable has a row for each task in each arm, and then the totals of the arms.
func (d verdictDocument) tasksTable() *table {
	v := d.verdict
	var results []armResult
	for _, pair := range v.Pairs {
		results = append(results,
			armResult{Cell: pair.Baseline, task: pair.Task, arm: d.baseline},
			armResult{Cell: pair.Candidate, task: pair.Task, arm: v.Arm},
		)
	}

	t := &table{
		title: "By task",
		columns: []column{
			{name: "Task", kind: proseColumn},
			{name: "Arm", kind: proseColumn},
			{name: "Elapsed", kind: figureColumn},
			{name: "Tokens", kind: figureColumn},
			{name: "Cost", kind: figureColumn},
			{name: "Accepted", kind: figureColumn},
			{name: "Rejected", kind: figureColumn},
			{name: "Defects", kind: figureColumn},
		},
		totals: 2,
		note:   tasksNote(results),
	}
	addRow := func(task, arm string, elapsed cell, m experiment.Measures) {
		t.addRow(
			textCell(task),
			textCell(arm),
			elapsed,
			d.compact(m.Tokens),
			d.dollars(m.Cost),
			d.count(m.Accepted),
			d.count(m.Rejected),
			d.count(m.Defects),
		)
	}
	for _, r := range results {
		arm := r.arm
		if r.Repeats > 1 {
			arm += fmt.Sprintf(" ×%d", r.Repeats)
		}
		elapsed := d.seconds(r.Elapsed)
		if r.NeverAccepted == r.Repeats && !r.Elapsed.Known() {
			elapsed.text = "never"
		}
		addRow(r.task, arm, elapsed, r.Measures)
	}
	addRow("Total", d.baseline, d.seconds(v.Baseline.Elapsed), v.Baseline)
	addRow("Total", v.Arm, d.seconds(v.Candidate.Elapsed), v.Candidate)
	return t
}

// tasksNote explains the rows that are not simply one measured run.
func tasksNote(results []armResult) string {
	var sentences []string
	var anyRepeated, anyEntered bool
	for _, r := range results {
		if r.NeverAccepted > 0 {
			sentences = append(sentences, fmt.Sprintf("On %s, %d of %s of %s never reached an accepted result.",
				r.task, r.NeverAccepted, plural(r.Repeats, "run"), r.arm))
		}
		if r.Repeats > 1 {
			anyRepeated = true
		}
		if r.Elapsed.Basis == measure.Entered || r.Cost.Basis == measure.Entered {
			anyEntered = true
		}
	}
	if len(sentences) > 0 {
		sentences = append(sentences, "Such a run counts as the slowest and as finding nothing; its cost still counts.")
	}
	if anyRepeated {
		sentences = append(sentences, "Repeats are reduced by the median, and their counts by the mean.")
	}
	if anyEntered {
		sentences = append(sentences, "Figures from a results sheet are as a person entered them.")
	}
	return strings.Join(sentences, " ")
}

// scoresTable has the tasks that the arm won and lost on each measure.
func (d verdictDocument) scoresTable() *table {
	v := d.verdict
	t := &table{
		title: "How " + v.Arm + " did",
		columns: []column{
			{name: "Measure"},
			{name: "Wins", kind: figureColumn},
			{name: "Ties", kind: figureColumn},
			{name: "Losses", kind: figureColumn},
			{name: "Open", kind: figureColumn},
			{name: "Overall", kind: figureColumn},
		},
		note: "Time wins a task when it is 10% shorter, and findings when there is one more. " +
			"Overall time is the geometric mean of the ratios.",
	}
	if v.Time.Open+v.Findings.Open+v.Cost.Open > 0 {
		t.note += " A task is open while an unknown could change it."
	}
	addRow := func(name string, scores experiment.Tally, overall cell) {
		t.addRow(
			textCell(name),
			integerCell(scores.Wins),
			integerCell(scores.Ties),
			integerCell(scores.Losses),
			integerCell(scores.Open),
			overall,
		)
	}
	addRow("Elapsed time", v.Time, d.overallTime())
	addRow("Accepted findings", v.Findings, d.overallFindings())
	addRow("Cost", v.Cost, d.overallCost())
	return t
}

func (d verdictDocument) overallTime() cell {
	change := d.verdict.TimeRatio
	change.Value-- // a ratio of 0.8 is a change of -20%
	return d.figure(change, formatChange)
}

func (d verdictDocument) overallFindings() cell {
	baseline, candidate := d.verdict.Baseline.Accepted, d.verdict.Candidate.Accepted
	if !baseline.Exact() || !candidate.Exact() {
		return d.unknownFigure()
	}
	return d.figure(candidate.Minus(baseline), formatSignedCount)
}

func (d verdictDocument) overallCost() cell {
	if d.verdict.Costed == 0 {
		return d.unknownFigure()
	}
	return d.change(d.verdict.CostedTotals[0], d.verdict.CostedTotals[1])
}
