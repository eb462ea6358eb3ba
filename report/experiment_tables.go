package report

import (
	"fmt"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

const byTask = "By task"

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
			armResult{Cell: pair.Baseline, task: pair.Task, arm: d.Baseline},
			armResult{Cell: pair.Candidate, task: pair.Task, arm: v.Arm},
		)
	}

	t := &doc.Table{
		Title: byTask,
		Columns: []doc.Column{
			{Name: "Task", Kind: doc.ProseColumn},
			{Name: "Arm", Kind: doc.ProseColumn},
			{Name: "Elapsed", Kind: doc.FigureColumn},
			{Name: "Tokens", Kind: doc.FigureColumn},
			{Name: "Cost", Kind: doc.FigureColumn},
			{Name: "Accepted", Kind: doc.FigureColumn, Optional: v.Quality.Measure != experiment.ByFindings},
			{Name: "Rejected", Kind: doc.FigureColumn, Optional: v.Quality.Measure != experiment.ByFindings},
			{Name: "Defects", Kind: doc.FigureColumn},
			{Name: "Score", Kind: doc.FigureColumn},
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
			d.Figure(m.Score, twoDecimals),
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
	addRow("Total", d.Baseline, d.Seconds(v.Baseline.Elapsed), v.Baseline)
	addRow("Total", v.Arm, d.Seconds(v.Candidate.Elapsed), v.Candidate)
	if v.Quality.Measure != experiment.ByScore {
		t.DeleteColumn("Score")
	}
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
		sentences = append(sentences, "Such a run has quality 0, and the longest time of its task; its cost still counts.")
	}
	if anyRepeated {
		sentences = append(sentences, "Repeats are reduced by the median, and their counts by the mean.")
	}
	if anyEntered {
		sentences = append(sentences, "Figures from a results sheet are as a person entered them.")
	}
	return strings.Join(sentences, " ")
}
