package report

import (
	"slices"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/profile"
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
	Task, Arm string
	Repeat    int
	Status    TrialStatus
	Reason    string
	LeftOut   bool   // of the verdict, since it could have read the known bugs
	Run       string // its id, if it left one
	Clone     string // its folder, if that was kept
	// CommandLine is how it would be started, in a dry run.
	CommandLine string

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
	Role       string // that the comparison tests
	Trials     []Trial
	Spent      measure.Amount
	Stop       *Stop
	Zone       *time.Location
}

type planRunJSON struct {
	experimentJSON
	Spent  measure.Amount `json:"spent_usd"`
	Trials []trialJSON    `json:"trials"`
}

type trialJSON struct {
	Task    string      `json:"task"`
	Arm     string      `json:"arm"`
	Repeat  int         `json:"repeat"`
	Run     *string     `json:"run"`
	Status  TrialStatus `json:"status"`
	Reason  *string     `json:"reason"`
	LeftOut bool        `json:"left_out"`
	Clone   *string     `json:"clone"`
	Command *string     `json:"command"`
}

func newTrialJSON(t Trial) trialJSON {
	return trialJSON{
		Task: t.Task, Arm: t.Arm, Repeat: t.Repeat, Run: orNull(t.Run), Status: t.Status,
		Reason: orNull(t.Reason), LeftOut: t.LeftOut, Clone: orNull(t.Clone), Command: orNull(t.CommandLine),
	}
}

// Trials returns the verdict that a call of run has reached, and what it did and spent.
func Trials(in PlanRun) *Document {
	d := Experiment(in.Result)
	if in.Comparison != nil {
		d = Compare(in.Comparison, in.Zone)
	}
	d.toJSON = func(e envelope) jsonDocument {
		return planRunJSON{
			experimentJSON: d.newExperimentJSON(e, in.Result),
			Spent:          in.Spent,
			Trials:         mapList(in.Trials, newTrialJSON),
		}
	}
	if slices.ContainsFunc(in.Trials, func(t Trial) bool { return t.Status != TrialAccepted && t.CommandLine == "" }) {
		d.add(d.trialsTable(in.Trials))
	}
	d.add(blankLine{})
	for _, t := range in.Trials {
		name := t.Task + ", " + t.Arm
		switch {
		case t.CommandLine != "":
			d.add(commandLine{purpose: name, line: t.CommandLine})
		case t.Status == TrialNeverAccepted && t.Reason != "":
			d.say(plain, "%s: %s.", name, t.Reason)
		}
		if t.Clone != "" {
			d.say(aside, "The clone of %s is %s", name, t.Clone)
		}
	}
	d.addSpent(in.Spent, in.Stop)
	if in.Comparison != nil {
		d.suggest("One task is an anecdote. To add another to this experiment",
			"run", "--role", in.Role, "--experiment", in.Result.Name, "PROMPT")
	}
	return d
}

func (d *Document) trialsTable(trials []Trial) *table {
	t := &table{
		title: "Trials",
		columns: []column{
			{name: "Task", kind: proseColumn},
			{name: "Arm", kind: proseColumn},
			{name: "Status"},
			{name: "Run"},
			{name: "Elapsed", kind: figureColumn},
			{name: "Cost", kind: figureColumn},
		},
	}
	for _, trial := range trials {
		elapsed, cost := textCell("-"), textCell("-")
		if trial.Run != "" {
			elapsed = d.seconds(trial.elapsed)
			cost = d.dollars(trial.cost)
		}
		t.addRow(textCell(trial.Task), textCell(trial.Arm), textCell(string(trial.Status)),
			textCell(profile.ShortID(trial.Run)), elapsed, cost)
	}
	return t
}

// addSpent says what a call spent and, if it stopped early, how to go on.
func (d *Document) addSpent(spent measure.Amount, stop *Stop) {
	if spent.Exact() && spent.Value == 0 {
		d.say(plain, "This call spent nothing.")
	} else {
		d.say(plain, "This call spent %s at list price.", d.dollarsAndLikely(spent))
	}
	if stop != nil {
		d.say(alert, "Stopped: %s", stop.Reason)
		d.add(suggestion{purpose: stop.Remedy + ". To do what is missing", command: stop.Again})
	}
}
