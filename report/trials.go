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

// A TrialStatus is what became of a trial.
type TrialStatus string

// The statuses. Only the first two are results.
const (
	TrialAccepted      TrialStatus = "accepted"
	TrialNeverAccepted TrialStatus = "never_accepted" // its check failed, or it timed out
	TrialFailed        TrialStatus = "failed"         // it broke down, through no fault of its arm
	TrialSkipped       TrialStatus = "skipped"
)

// A Trial is one task of a plan in one arm.
type Trial struct {
	Task    string      `doc:"task"`
	Arm     string      `doc:"arm"`
	Repeat  int         `doc:"repeat"`
	Status  TrialStatus `doc:"status"`
	Reason  string      `doc:"reason,null"`
	LeftOut bool        `doc:"left_out"`   // of the verdict, since it could have read the known bugs
	Run     string      `doc:"run,null"`   // its id, if it left one
	Clone   string      `doc:"clone,null"` // its folder, if that was kept
	// CommandLine is how it would be started, in a dry run.
	CommandLine string `doc:"command,null"`

	elapsed, cost measure.Amount
}

// Measure sets the trial's run.
func (t *Trial) Measure(p *profile.Profile) {
	t.Run = p.ID
	t.elapsed = p.Elapsed
	t.cost = p.Cost
}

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
	Role       string         // that the comparison tests
	Trials     []Trial        `doc:"trials"`
	Spent      measure.Amount `doc:"spent_usd"`
	Stop       *Stop
	Zone       *time.Location
}

// Trials returns the verdict that a call of run has reached, and what it did and spent.
func Trials(in PlanRun) *Page {
	d := Experiment(in.Result)
	if in.Comparison != nil {
		d = Compare(in.Comparison, in.Zone)
	}
	d.Result = struct {
		experimentJSON
		PlanRun
	}{d.newExperimentJSON(in.Result), in}
	if slices.ContainsFunc(in.Trials, func(t Trial) bool { return t.Status != TrialAccepted && t.CommandLine == "" }) {
		d.Add(d.trialsTable(in.Trials))
	}
	d.Add(doc.BlankLine{})
	for _, t := range in.Trials {
		name := t.Task + ", " + t.Arm
		switch {
		case t.CommandLine != "":
			d.Add(doc.CommandLine{Purpose: name, Line: t.CommandLine})
		case t.Status == TrialNeverAccepted && t.Reason != "":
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

func (d *Page) trialsTable(trials []Trial) *doc.Table {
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
			elapsed = d.Seconds(trial.elapsed)
			cost = d.Dollars(trial.cost)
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
