package report

import (
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

// A PlannedTask is a task that takes a fix back within a later commit.
type PlannedTask struct {
	Name    string `doc:"name"`
	Commit  string `doc:"commit"`
	Undo    string `doc:"undo"`
	Subject string `doc:"subject"` // of the fix
	HasTest bool   `doc:"has_test"`
}

type writtenPlan struct {
	File   string        `doc:"file"`
	Budget int           `doc:"budget_usd"`
	Tasks  []PlannedTask `doc:"tasks"`
}

// Planned returns what was written to a plan. Its budget is in dollars.
func Planned(file string, tasks []PlannedTask, budget int) *Page {
	d := newPage("Plan")
	d.HideTitleInText = true
	d.Result = writtenPlan{File: file, Budget: budget, Tasks: tasks}
	d.Say(doc.Lead, "Wrote %s to %s, with a cap of $%d.", show.Plural(len(tasks), "task"), file, budget)
	t := &doc.Table{Columns: []doc.Column{{Name: "Task"}, {Name: "The fix that it takes back", Kind: doc.ProseColumn}}}
	for _, task := range tasks {
		t.AddRow(doc.TextCell(task.Name), doc.TextCell(task.Subject))
	}
	d.AddTable(t)
	next := "Read the plan, and strike any fix that was of no real bug. Then"
	if len(tasks) == 0 {
		next = "Fill in the task at its end. Then"
	}
	d.Suggest(next, "run", file)
	return d
}
