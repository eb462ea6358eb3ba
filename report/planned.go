package report

// A PlannedTask is a task that takes a fix back within a later commit.
type PlannedTask struct {
	Name    string `json:"name"`
	Commit  string `json:"commit"`
	Undo    string `json:"undo"`
	Subject string `json:"subject"` // of the fix
	HasTest bool   `json:"has_test"`
}

type plannedJSON struct {
	envelope
	File   string        `json:"file"`
	Budget int           `json:"budget_usd"`
	Tasks  []PlannedTask `json:"tasks"`
}

// Planned returns what was written to a plan. Its budget is in dollars.
func Planned(file string, tasks []PlannedTask, budget int) *Document {
	d := newDocument("Plan")
	d.hideTitleInText = true
	d.toJSON = func(e envelope) jsonDocument {
		return plannedJSON{envelope: e, File: file, Budget: budget, Tasks: orEmpty(tasks)}
	}
	d.say(lead, "Wrote %s to %s, with a cap of $%d.", plural(len(tasks), "task"), file, budget)
	t := &table{columns: []column{{name: "Task"}, {name: "The fix that it takes back", kind: proseColumn}}}
	for _, task := range tasks {
		t.addRow(textCell(task.Name), textCell(task.Subject))
	}
	d.addTable(t)
	next := "Read the plan, and strike any fix that was of no real bug. Then"
	if len(tasks) == 0 {
		next = "Fill in the task at its end. Then"
	}
	d.suggest(next, "run", file)
	return d
}
