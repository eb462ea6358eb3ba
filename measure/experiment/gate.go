package experiment

import (
	"fmt"
	"math"

	"github.com/ctxstat/ctxstat/measure"
)

// A Gate says whether an experiment lets a change pass. One that cannot judge does not.
type Gate struct {
	Passed   bool     `doc:"passed"`
	Failures []string `doc:"failures"`
	// Reached is the last arm's share of the known bugs, mean score or share of finished runs, if the terms require one.
	Reached measure.Amount `doc:"reached,value"`
}

// Gate holds each arm's quality against the baseline's, and the last arm's against what the terms require.
func (r *Evaluation) Gate() *Gate {
	g := &Gate{}
	if r.done < r.Planned {
		g.fail("the plan stopped after %d of its %d trials", r.done, r.Planned)
	}
	if r.leftOut > 0 {
		g.fail("%s could have read the answers", counted(r.leftOut, "trial"))
	}
	if r.Require == 0 && len(r.Verdicts) == 0 {
		g.fail("no task has been done in two arms")
	}
	for _, v := range r.Verdicts {
		quality := v.Changes.Quality
		switch {
		case quality.ClearlyBelow(0):
			g.fail("the quality of %s is clearly lower than that of %s", v.Arm, r.Baseline)
		case quality.Pairs < v.Compared:
			g.fail("the quality of %s is unknown in %s", v.Arm, counted(v.Compared-quality.Pairs, "pair"))
		case quality.Pairs < FewestPairs && r.Require == 0:
			g.fail("%s has %s, and a comparison needs %d", v.Arm, counted(quality.Pairs, "pair"), FewestPairs)
		case quality.Baseline.Value == 0 && quality.Candidate.Value == 0 && r.Require == 0:
			// A check that is broken gives this too.
			g.fail("quality is 0 in both %s and %s, so a loss could not show", r.Baseline, v.Arm)
		}
	}
	if r.Require > 0 {
		g.Reached = shareReached(r.lastTrials, r.Measure)
		switch {
		case !g.Reached.Exact():
			g.fail("it is not known what share %s reached; each task needs known bugs, a score or a check", r.LastArm)
		case g.Reached.Value < r.Require-epsilon:
			// Rounded down, since 2 of 3 must not read as the 67% that it falls short of.
			reached := math.Floor(100*g.Reached.Value + epsilon)
			g.fail("%s reached %.0f%%, and %.4g%% is required", r.LastArm, reached, 100*r.Require)
		}
	}
	g.Passed = g.Failures == nil
	return g
}

func (g *Gate) fail(format string, args ...any) {
	g.Failures = append(g.Failures, fmt.Sprintf(format, args...))
}

// shareReached returns the quality of some trials as a share of the most that they could have had.
func shareReached(trials []Trial, by QualityMeasure) measure.Amount {
	var reached measure.Sum
	most := 0
	for _, t := range trials {
		quality := t.quality(by)
		switch {
		case by == ByScore || t.onlyChecked():
			most++
		case t.mark().Bugs > 0:
			most += t.mark().Bugs
			quality = t.bugsFound()
		default:
			return measure.Amount{}
		}
		reached.Add(quality)
	}
	if most == 0 {
		return measure.Amount{}
	}
	return reached.Amount().Times(1 / float64(most))
}
