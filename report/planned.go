package report

import (
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

// A PlannedTask is a task that was made from a repository's fixes.
type PlannedTask struct {
	Name   string       `doc:"name"`
	Commit string       `doc:"commit"`
	Fixes  []PlannedFix `doc:"fixes"`
}

// A PlannedFix is a fix that a task takes back.
type PlannedFix struct {
	Undo    string `doc:"undo"`
	Subject string `doc:"subject"`
	HasTest bool   `doc:"has_test"`
}

// A WrittenPlan is what a call of plan wrote.
type WrittenPlan struct {
	File   string        `doc:"file"`
	Kind   string        `doc:"kind"`
	Budget float64       `doc:"budget_usd"`
	Tasks  []PlannedTask `doc:"tasks"`
	// Estimate is the likely cost of those tasks in all arms.
	Estimate measure.Amount `doc:"estimate_usd"`
}

// Planned returns what was written to a plan.
func Planned(plan WrittenPlan) *Page {
	d := newPage("Plan")
	d.HideTitleInText = true
	d.DollarDecimals = 2
	d.Schema = verdictSchema
	d.Result = plan
	d.Say(doc.Lead, "Wrote %s to %s.", show.Plural(len(plan.Tasks), plan.Kind+" task"), plan.File)
	t := &doc.Table{Columns: []doc.Column{{Name: "Task"}, {Name: "The fix that it takes back", Kind: doc.ProseColumn}}}
	for _, task := range plan.Tasks {
		for _, fix := range task.Fixes {
			t.AddRow(doc.TextCell(task.Name), doc.TextCell(fix.Subject))
		}
	}
	d.AddTable(t)
	if len(plan.Tasks) == 0 {
		d.Suggest("Write a task of your own at its end. Then", "run", plan.File)
		return d
	}
	d.Add(doc.BlankLine{})
	d.Say(doc.Plain, "They will likely cost %s. The plan's cap is %s.", d.Dollars(plan.Estimate).Text, d.PlainDollars(plan.Budget))
	d.Suggest("Read the plan, and strike any fix that was of no real bug. Then", "run", plan.File)
	return d
}
