package report

import (
	"slices"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Stop is why a call of run ended early.
type Stop struct {
	Reason, Remedy string
	Again          transcript.Command // takes the work up again
}

// A PlanRun is what a call of run did.
type PlanRun struct {
	Result *experiment.Evaluation
	// Comparison, if set, is shown in place of the verdict, which one task cannot give.
	Comparison *profile.Comparison
	Role       string               // that the comparison tests
	Trials     []experiment.Attempt `doc:"trials"`
	Spent      measure.Amount       `doc:"spent_usd"`
	// Estimate is the likely cost of the trials that were still to do when it began.
	Estimate measure.Amount `doc:"estimate_usd"`
	Gate     *experiment.Gate
	Stop     *Stop
	Zone     *time.Location
}

// Trials returns the verdict that a call of run has reached, and what it did and spent.
func Trials(in PlanRun) *Page {
	d := Experiment(in.Result, in.Gate)
	if in.Comparison != nil {
		d = Compare(in.Comparison, in.Zone)
	}
	d.Schema = verdictSchema
	d.Result = struct {
		gated
		PlanRun
	}{gated{Evaluation: in.Result, Gate: in.Gate}, in}
	if slices.ContainsFunc(in.Trials, func(t experiment.Attempt) bool { return t.Status != experiment.Accepted && t.CommandLine == "" }) {
		d.Add(d.trialsTable(in.Trials))
	}
	d.Add(doc.BlankLine{})
	for _, t := range in.Trials {
		name := t.Task + ", " + t.Arm
		switch {
		case t.CommandLine != "":
			d.Add(doc.CommandLine{Purpose: name, Line: t.CommandLine})
		case t.Status != experiment.Failed && t.Reason != "":
			d.Say(doc.Plain, "%s: %s.", name, t.Reason)
		}
		if t.Clone != "" {
			d.Say(doc.Aside, "The clone of %s is %s", name, t.Clone)
		}
	}
	d.addSpent(in.Spent, in.Stop)
	if in.Comparison != nil {
		d.Suggest("One task is an anecdote. To add another to this experiment",
			"run", "--role", in.Role, "--experiment", in.Result.Name, "PROMPT")
	}
	return d
}

func (d *Page) trialsTable(trials []experiment.Attempt) *doc.Table {
	t := &doc.Table{
		Title: "Trials",
		Columns: []doc.Column{
			{Name: "Task", Kind: doc.ProseColumn},
			{Name: "Arm", Kind: doc.ProseColumn},
			{Name: "Status"},
			{Name: "Run"},
			{Name: "Elapsed", Kind: doc.FigureColumn},
			{Name: "Cost", Kind: doc.FigureColumn},
		},
	}
	for _, trial := range trials {
		elapsed, cost := doc.TextCell("-"), doc.TextCell("-")
		if trial.Run != "" {
			elapsed = d.Seconds(trial.Elapsed)
			cost = d.Dollars(trial.Cost)
		}
		t.AddRow(doc.TextCell(trial.Task), doc.TextCell(trial.Arm), doc.TextCell(string(trial.Status)),
			doc.TextCell(profile.ShortID(trial.Run)), elapsed, cost)
	}
	return t
}

// addSpent says what a call spent and, if it stopped early, how to go on.
func (d *Page) addSpent(spent measure.Amount, stop *Stop) {
	if spent.Exact() && spent.Value == 0 {
		d.Say(doc.Plain, "This call spent nothing.")
	} else {
		d.Say(doc.Plain, "This call spent %s at list price.", d.DollarsAndLikely(spent))
	}
	if stop != nil {
		d.Say(doc.Alert, "Stopped: %s", stop.Reason)
		d.Add(doc.Suggestion{Purpose: stop.Remedy + ". To do what is missing", Command: stop.Again})
	}
}
