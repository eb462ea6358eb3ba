package experiment

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/list"
)

// A Pair is one task in the baseline and in the arm under test.
type Pair struct {
	Task        string   `doc:"task"`
	Baseline    Cell     `doc:"baseline"`
	Candidate   Cell     `doc:"candidate"`
	Time        Standing `doc:"time"`
	Findings    Standing `doc:"findings"`
	Cost        Standing `doc:"cost"`
	AddsDefects bool     `doc:"adds_defects"`

	ofTask []Trial // all the task's trials in the two arms, also in a pair that is one repeat of it
}

func newPair(task string, baseline, candidate []Trial) Pair {
	p := Pair{Task: task, Baseline: newCell(baseline), Candidate: newCell(candidate), ofTask: slices.Concat(baseline, candidate)}
	p.Time = standing(p.time(elapsedTime), func(a, b float64) bool { return a <= b*(1-RatioMargin+epsilon) })
	p.Findings = standing(p.quality(ByFindings), func(a, b float64) bool { return a >= b+1-epsilon })
	p.Cost = standing(p.cost(), func(a, b float64) bool { return a < b-epsilon })
	p.AddsDefects = p.Baseline.Defects.Exact() && p.Candidate.Defects.Value > p.Baseline.Defects.Value+epsilon
	return p
}

// repeatsAsPairs pairs the repeats of a task in their order. Each arm has as many.
func (p Pair) repeatsAsPairs() (pairs []Pair) {
	for i := range p.Baseline.Repeats {
		repeat := newPair(p.Task, p.Baseline.trials[i:i+1], p.Candidate.trials[i:i+1])
		repeat.ofTask = p.ofTask
		pairs = append(pairs, repeat)
	}
	return pairs
}

func (p Pair) trials() []Trial { return slices.Concat(p.Baseline.trials, p.Candidate.trials) }

// read reduces one figure of each arm's repeats.
func (p Pair) read(reduce func([]measure.Amount) measure.Amount, figure func(Trial) measure.Amount) reading {
	return reading{
		baseline:  reduce(list.Map(p.Baseline.trials, figure)),
		candidate: reduce(list.Map(p.Candidate.trials, figure)),
	}
}

func (p Pair) quality(by QualityMeasure) reading {
	return p.read(meanAmount, func(t Trial) measure.Amount { return t.quality(by) })
}

func (p Pair) defects() reading {
	return reading{baseline: p.Baseline.Defects, candidate: p.Candidate.Defects}
}

func (p Pair) cost() reading { return p.read(medianAmount, Trial.likelyCost) }

// time gives a run that was never accepted the longest time of its task, so that giving up is never fast.
func (p Pair) time(by clock) reading {
	var longest measure.Amount
	for _, t := range p.ofTask {
		if time := by(t); time.Known() && time.Value >= longest.Value {
			longest = measure.Amount{Value: time.Value, Basis: time.Basis}
		}
	}
	return p.read(medianAmount, func(t Trial) measure.Amount {
		if t.NeverAccepted {
			return longest
		}
		return by(t)
	})
}

// A clock is a way to time a trial. Verdicts go by elapsed time, and warn if another would change the outcome.
type clock func(Trial) measure.Amount

func elapsedTime(t Trial) measure.Amount { return t.Elapsed }

// wallTime includes waiting for a person. A sheet has only one time.
func wallTime(t Trial) measure.Amount {
	if t.profile == nil {
		return t.Elapsed
	}
	return t.profile.Wall
}

// withWaiting includes the waiting within turns.
func withWaiting(t Trial) measure.Amount {
	time := t.Elapsed
	if t.profile != nil {
		time.Value += t.profile.Waiting.Value
	}
	return time
}

// A Standing is how the arm under test did on one task. It describes the task, and no rule looks at it.
type Standing string

const (
	win  Standing = "win"
	tie  Standing = "tie"
	loss Standing = "loss"
	open Standing = "open" // a figure is unknown
)

func standing(r reading, beats func(a, b float64) bool) Standing {
	switch {
	case !r.known():
		return open
	case beats(r.candidate.Value, r.baseline.Value):
		return win
	case beats(r.baseline.Value, r.candidate.Value):
		return loss
	}
	return tie
}

// A Tally counts the standings of one measure.
type Tally struct {
	Wins   int `doc:"wins"`
	Ties   int `doc:"ties"`
	Losses int `doc:"losses"`
}

func (t *Tally) add(s Standing) {
	switch s {
	case win:
		t.Wins++
	case tie:
		t.Ties++
	case loss:
		t.Losses++
	}
}
