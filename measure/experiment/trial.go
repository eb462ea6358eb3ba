package experiment

import (
	"github.com/ctxstat/ctxstat/measure"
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
}

// Measures are the figures of one trial, or of several taken together.
type Measures struct {
	Elapsed  measure.Amount `doc:"elapsed_s"`
	Tokens   measure.Amount `doc:"tokens"`
	Cost     measure.Amount `doc:"cost_usd"`
	Accepted measure.Amount `doc:"accepted"`
	Rejected measure.Amount `doc:"rejected"`
	Defects  measure.Amount `doc:"defects"`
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
	// Reimport says, for a sheet without a Path, how to store it again.
	Reimport string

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

// rankedTime returns the time by which a trial ranks among its repeats. One that
// was never accepted is the slowest, however early it was given up.
func (t Trial) rankedTime() measure.Amount {
	if t.NeverAccepted {
		return measure.Amount{Value: forever, Basis: measure.Reported}
	}
	return t.Elapsed
}
