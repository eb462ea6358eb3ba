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
	// Baseline and Rule are the plan's, as of the time At.
	Baseline string          `json:"baseline,omitempty"`
	Rule     string          `json:"rule,omitempty"`
	At       transcript.Time `json:"at"`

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
	Experiment    string `json:"experiment"`
	Task          string `json:"task"`
	Arm           string `json:"arm"`
	NeverAccepted bool   `json:"never_accepted"`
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
