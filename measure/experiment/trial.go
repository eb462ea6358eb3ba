package experiment

import (
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
)

// A Label places a run, or some of its turns, in an experiment.
type Label struct {
	Experiment string        `doc:"experiment"`
	Task       string        `doc:"task"`
	Arm        string        `doc:"arm"`
	Turns      measure.Turns `doc:"turns,null"` // those that count; the zero value is all
	// NeverAccepted marks a run that did not reach an accepted result.
	NeverAccepted bool `doc:"never_accepted"`
	// GivenScore is the quality from 0 to 1 that a person or a command gave a run.
	GivenScore measure.Amount `doc:"score,value"`
}

// Measures are the figures of one trial, or of several taken together.
type Measures struct {
	Elapsed  measure.Amount `doc:"elapsed_s"`
	Tokens   measure.Amount `doc:"tokens"`
	Cost     measure.Amount `doc:"cost_usd"`
	Accepted measure.Amount `doc:"accepted"`
	Rejected measure.Amount `doc:"rejected"`
	Defects  measure.Amount `doc:"defects"`
	Score    measure.Amount `doc:"score"`
}

// A Trial is one attempt at a task in one arm: a run, or a row of a sheet.
type Trial struct {
	Label
	Measures
	// Sheet and Line are where a row came from.
	Sheet string
	Line  int
	// Path is the sheet's file, as it would be given to import. A teammate's sheet has none.
	Path string

	profile *profile.Profile // nil for a row of a sheet
}

// FromProfile returns the trial that a run makes.
func FromProfile(label Label, p *profile.Profile) Trial {
	return Trial{
		Label: label,
		Measures: Measures{
			Elapsed:  p.Elapsed,
			Tokens:   p.Processed,
			Cost:     p.Cost,
			Accepted: p.Accepted,
			Rejected: p.Rejected,
			Defects:  p.DefectCount,
			Score:    label.GivenScore,
		},
		profile: p,
	}
}

// countedFindings returns the accepted findings, of which a run that was never accepted has none.
func (t Trial) countedFindings() measure.Amount {
	if t.NeverAccepted {
		return measure.Amount{Basis: measure.Entered}
	}
	return t.Accepted
}

// likelyCost stands in for a cost that is only a lower bound. A cost of 0 is taken for one that was not logged.
func (t Trial) likelyCost() measure.Amount {
	if t.Cost.Value == 0 {
		return measure.Amount{}
	}
	return t.Cost.Likely()
}

// mark returns what "ctxstat run" noted of the trial, which is nothing if it did not start it.
func (t Trial) mark() ledger.Trial {
	if t.profile == nil {
		return ledger.Trial{}
	}
	return t.profile.Trial
}

// bugsFound counts the findings that match a known bug, or that a person accepted. An agent's own word does not count.
func (t Trial) bugsFound() measure.Amount {
	found := 0
	for _, f := range t.profile.Findings {
		if f.Status == judgment.Accepted && f.JudgedBy != profile.ByParent && !t.NeverAccepted {
			found++
		}
	}
	return measure.Count(int64(min(found, t.mark().Bugs)), measure.Entered)
}
