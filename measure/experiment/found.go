package experiment

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/profile"
)

// Found is what the two arms' accepted findings were. A problem counts once in a
// task and arm, however many repeats found it.
type Found struct {
	Baseline, Candidate FoundByArm
	// Judged counts all the findings of both arms by who judged them.
	Judged profile.FindingTally
}

// FoundByArm is one arm's part of Found.
type FoundByArm struct {
	ByGrade map[finding.Grade]int
	Only    []TaskFinding // that the other arm did not raise, or had rejected
}

// A TaskFinding is a finding with the task in which it was raised.
type TaskFinding struct {
	Task string
	profile.Finding
}

// WinsOnNitsAlone reports whether the arm is ahead only while nits count.
func (f *Found) WinsOnNitsAlone() bool {
	lead := 0
	for _, grade := range finding.Grades() {
		if grade != finding.Nit {
			lead += f.Candidate.ByGrade[grade] - f.Baseline.ByGrade[grade]
		}
	}
	return lead <= 0 && f.Candidate.ByGrade[finding.Nit] > f.Baseline.ByGrade[finding.Nit]
}

// compareFindings returns nil if some trial is a row of a sheet, which has only counts.
func compareFindings(pairs []Pair) *Found {
	if pairs == nil {
		return nil
	}
	found := &Found{
		Baseline:  FoundByArm{ByGrade: map[finding.Grade]int{}},
		Candidate: FoundByArm{ByGrade: map[finding.Grade]int{}},
	}
	for _, p := range pairs {
		for _, t := range slices.Concat(p.Baseline.trials, p.Candidate.trials) {
			if t.profile == nil {
				return nil
			}
			found.Judged.Merge(t.profile.Judged)
		}
		baseline, candidate := p.Baseline.acceptedProblems(), p.Candidate.acceptedProblems()
		found.Baseline.add(p.Task, baseline, candidate)
		found.Candidate.add(p.Task, candidate, baseline)
	}
	return found
}

func (a *FoundByArm) add(task string, own, others []profile.Finding) {
	for _, f := range own {
		a.ByGrade[f.Grade()]++
		if !hasProblem(others, f) {
			a.Only = append(a.Only, TaskFinding{Task: task, Finding: f})
		}
	}
}

// acceptedProblems returns the accepted findings of a cell's runs, each problem once.
func (c Cell) acceptedProblems() (problems []profile.Finding) {
	for _, t := range c.trials {
		inEarlierRepeats := problems
		for _, f := range t.profile.Findings {
			if f.Status == judgment.Accepted && !t.NeverAccepted && !hasProblem(inEarlierRepeats, f) {
				problems = append(problems, f)
			}
		}
	}
	return problems
}

func hasProblem(findings []profile.Finding, f profile.Finding) bool {
	return slices.ContainsFunc(findings, func(g profile.Finding) bool {
		if f.Bug != "" && g.Bug != "" {
			return f.Bug == g.Bug
		}
		return finding.SameProblem(f.Finding, g.Finding)
	})
}
