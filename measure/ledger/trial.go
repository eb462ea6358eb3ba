package ledger

import (
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// A Trial marks a run that "ctxstat run" started, and keeps what that command
// needs to take an experiment up again. The zero Trial marks any other run.
type Trial struct {
	// Conditions is a digest of all that the agent was given. Trials with the same one are repeats.
	Conditions string `json:"conditions"`
	// Head is the repository's commit when the experiment began.
	Head string `json:"head,omitempty"`
	// These are the plan's terms, as of the time At. Plan is its file's path from the project.
	Baseline string          `json:"baseline,omitempty"`
	LastArm  string          `json:"last_arm,omitempty"`
	Rule     string          `json:"rule,omitempty"`
	Margin   float64         `json:"margin,omitempty"`
	Require  float64         `json:"require,omitempty"`
	Planned  int             `json:"planned,omitempty"`
	Plan     string          `json:"plan,omitempty"`
	At       transcript.Time `json:"at"`

	// Bugs is the number of the task's known bugs, and Checked says that it has a check.
	Bugs    int  `json:"bugs,omitempty"`
	Checked bool `json:"checked,omitempty"`

	// Waited is the seconds for which the client paused before sending again what the API had refused.
	Waited float64 `json:"waited_s,omitempty"`
	// CutOffAfter is the timeout in seconds, if that ended the trial.
	CutOffAfter float64 `json:"cut_off_after_s,omitempty"`
	// ReadOutside says that an agent read the user's checkout or the plan.
	ReadOutside bool `json:"read_outside,omitempty"`
	// Leak, if it is set, keeps the trial out of every verdict.
	Leak Leak `json:"leak,omitempty"`
	// Aside is the place that the trial had before its plan changed. It returns there if the plan changes back.
	Aside Place `json:"aside,omitzero"`
}

// IsAside reports whether the trial has been taken out of its experiment.
func (t Trial) IsAside() bool { return t.Aside != Place{} }

// A Place is where a trial stands in an experiment.
type Place struct {
	Experiment    string  `json:"experiment"`
	Task          string  `json:"task"`
	Arm           string  `json:"arm"`
	NeverAccepted bool    `json:"never_accepted"`
	Score         float64 `json:"score,omitempty"`
	HasScore      bool    `json:"has_score,omitempty"`
}

// A Leak is a way in which a task's known bugs could have reached an agent.
type Leak string

// The leaks.
const (
	PlanInHistory Leak = "plan-in-history"
	ReadOutside   Leak = "read-outside"
)

// AsTrial returns the ledger of a run that worked in a clone, as a trial in the project that was cloned.
func (l *Ledger) AsTrial(trial Trial, project string) *Ledger {
	out := l.withPaths(func(path string) string {
		if path == l.Project || strings.HasPrefix(path, l.Project+"/") {
			return project + path[len(l.Project):]
		}
		return path
	})
	out.Project = project
	out.Repository = "" // a clone has no remote, so the project's folder has to tell
	out.Trial = trial
	return out
}

// alignTrials gives two readings of a run the later of their Trials. A
// transcript names only the clone, so it cannot tell them by itself.
func alignTrials(a, b *Ledger) (*Ledger, *Ledger) {
	switch {
	case a.Trial.At > b.Trial.At:
		b = b.AsTrial(a.Trial, a.Project)
	case b.Trial.At > a.Trial.At:
		a = a.AsTrial(b.Trial, b.Project)
	}
	return a, b
}
