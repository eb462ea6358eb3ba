package report

import (
	"fmt"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

func (d verdictPage) totalTiles() doc.Tiles {
	totalTile := func(label string, figure doc.FigureFunc, baseline, candidate measure.Amount) doc.Tile {
		return doc.Tile{Label: label, Value: figure(candidate).Text, Note: d.baseline + ": " + figure(baseline).Text}
	}
	a, b := d.verdict.Baseline, d.verdict.Candidate
	return doc.Tiles{
		totalTile("Elapsed time", d.Seconds, a.Elapsed, b.Elapsed),
		totalTile("Accepted findings", d.Count, a.Accepted, b.Accepted),
		totalTile("Integration defects", d.Count, a.Defects, b.Defects),
		totalTile("Cost", d.Dollars, a.Cost, b.Cost),
	}
}

// An armResult is how one arm did on one task.
type armResult struct {
	experiment.Cell
	task string
	arm  string
}

// tasksTable has a row for each task in each arm, and then the totals of the arms.
func (d verdictPage) tasksTable() *doc.Table {
	v := d.verdict
	var results []armResult
	for _, pair := range v.Pairs {
		results = append(results,
			armResult{Cell: pair.Baseline, task: pair.Task, arm: d.baseline},
			armResult{Cell: pair.Candidate, task: pair.Task, arm: v.Arm},
		)
	}

	t := &doc.Table{
		Title: "By task",
		Columns: []doc.Column{
			{Name: "Task", Kind: doc.ProseColumn},
			{Name: "Arm", Kind: doc.ProseColumn},
			{Name: "Elapsed", Kind: doc.FigureColumn},
			{Name: "Tokens", Kind: doc.FigureColumn},
			{Name: "Cost", Kind: doc.FigureColumn},
			{Name: "Accepted", Kind: doc.FigureColumn},
			{Name: "Rejected", Kind: doc.FigureColumn},
			{Name: "Defects", Kind: doc.FigureColumn},
		},
		Totals: 2,
		Note:   tasksNote(results),
	}
	addRow := func(task, arm string, elapsed doc.Cell, m experiment.Measures) {
		t.AddRow(
			doc.TextCell(task),
			doc.TextCell(arm),
			elapsed,
			d.Compact(m.Tokens),
			d.Dollars(m.Cost),
			d.Count(m.Accepted),
			d.Count(m.Rejected),
			d.Count(m.Defects),
		)
	}
	for _, r := range results {
		arm := r.arm
		if r.Repeats > 1 {
			arm += fmt.Sprintf(" ×%d", r.Repeats)
		}
		elapsed := d.Seconds(r.Elapsed)
		if r.NeverAccepted == r.Repeats && !r.Elapsed.Known() {
			elapsed.Text = "never"
		}
		addRow(r.task, arm, elapsed, r.Measures)
	}
	addRow("Total", d.baseline, d.Seconds(v.Baseline.Elapsed), v.Baseline)
	addRow("Total", v.Arm, d.Seconds(v.Candidate.Elapsed), v.Candidate)
	return t
}

// tasksNote explains the rows that are not simply one measured run.
func tasksNote(results []armResult) string {
	var sentences []string
	var anyRepeated, anyEntered bool
	for _, r := range results {
		if r.NeverAccepted > 0 {
			sentences = append(sentences, fmt.Sprintf("On %s, %d of %s of %s never reached an accepted result.",
				r.task, r.NeverAccepted, show.Plural(r.Repeats, "run"), r.arm))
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
func (d verdictPage) scoresTable() *doc.Table {
	v := d.verdict
	t := &doc.Table{
		Title: "How " + v.Arm + " did",
		Columns: []doc.Column{
			{Name: "Measure"},
			{Name: "Wins", Kind: doc.FigureColumn},
			{Name: "Ties", Kind: doc.FigureColumn},
			{Name: "Losses", Kind: doc.FigureColumn},
			{Name: "Open", Kind: doc.FigureColumn},
			{Name: "Overall", Kind: doc.FigureColumn},
		},
		Note: "Time wins a task when it is 10% shorter, and findings when there is one more. " +
			"Overall time is the geometric mean of the ratios.",
	}
	if v.Time.Open+v.Findings.Open+v.Cost.Open > 0 {
		t.Note += " A task is open while an unknown could change it."
	}
	addRow := func(name string, scores experiment.Tally, overall doc.Cell) {
		t.AddRow(
			doc.TextCell(name),
			doc.IntegerCell(scores.Wins),
			doc.IntegerCell(scores.Ties),
			doc.IntegerCell(scores.Losses),
			doc.IntegerCell(scores.Open),
			overall,
		)
	}
	addRow("Elapsed time", v.Time, d.overallTime())
	addRow("Accepted findings", v.Findings, d.overallFindings())
	addRow("Cost", v.Cost, d.overallCost())
	return t
}

func (d verdictPage) overallTime() doc.Cell {
	change := d.verdict.TimeRatio
	change.Value-- // a ratio of 0.8 is a change of -20%
	return d.Figure(change, show.Change)
}

func (d verdictPage) overallFindings() doc.Cell {
	baseline, candidate := d.verdict.Baseline.Accepted, d.verdict.Candidate.Accepted
	if !baseline.Exact() || !candidate.Exact() {
		return d.Unknown()
	}
	return d.Figure(candidate.Minus(baseline), show.SignedCount)
}

func (d verdictPage) overallCost() doc.Cell {
	if d.verdict.Costed == 0 {
		return d.Unknown()
	}
	return d.Change(d.verdict.CostedTotals[0], d.verdict.CostedTotals[1])
}
