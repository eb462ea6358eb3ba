package report

import (
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

// A PlannedTask is a task that takes a fix back within a later commit.
type PlannedTask struct {
	Name    string `json:"name"`
	Commit  string `json:"commit"`
	Undo    string `json:"undo"`
	Subject string `json:"subject"` // of the fix
	HasTest bool   `json:"has_test"`
}

type plannedJSON struct {
	doc.Envelope
	File   string        `json:"file"`
	Budget int           `json:"budget_usd"`
	Tasks  []PlannedTask `json:"tasks"`
}

// Planned returns what was written to a plan. Its budget is in dollars.
func Planned(file string, tasks []PlannedTask, budget int) *Page {
	d := newPage("Plan")
	d.HideTitleInText = true
	d.JSON = func(e doc.Envelope) doc.JsonDocument {
		return plannedJSON{Envelope: e, File: file, Budget: budget, Tasks: doc.OrEmpty(tasks)}
	}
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
