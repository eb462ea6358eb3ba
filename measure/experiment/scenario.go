package experiment

// A scenario fixes every unknown at one extreme: all in favour of the arm under
// test, or all against it. A better figure never hurts an arm under either rule,
// so if those two scenarios agree, so does every other way the unknowns can turn out.
type scenario struct {
	favourable bool
	clock      clock
}

func bestCase(c clock) scenario  { return scenario{favourable: true, clock: c} }
func worstCase(c clock) scenario { return scenario{favourable: false, clock: c} }

// A clock is a way to time a run. Verdicts go by elapsed time, and warn if wall
// time, or counting the waiting within turns, would give another outcome.
type clock int

const (
	elapsedTime clock = iota
	wallTime
	withWaiting
)

// values are one figure in the baseline and in the arm under test.
type values struct{ baseline, arm float64 }

// lowIsGood fixes a figure of which less is better.
func (s scenario) lowIsGood(baseline, arm bounds) values {
	if s.favourable {
		return values{baseline: baseline.high, arm: arm.low}
	}
	return values{baseline: baseline.low, arm: arm.high}
}

// highIsGood fixes a figure of which more is better.
func (s scenario) highIsGood(baseline, arm bounds) values {
	if s.favourable {
		return values{baseline: baseline.low, arm: arm.high}
	}
	return values{baseline: baseline.high, arm: arm.low}
}

func (s scenario) times(p Pair) values {
	if s.clock == wallTime {
		return s.lowIsGood(p.Baseline.bounds.wall, p.Candidate.bounds.wall)
	}
	if s.clock == withWaiting {
		return s.lowIsGood(p.Baseline.bounds.withWaiting, p.Candidate.bounds.withWaiting)
	}
	return s.lowIsGood(p.Baseline.bounds.elapsed, p.Candidate.bounds.elapsed)
}

func (s scenario) findings(p Pair) values {
	return s.highIsGood(p.Baseline.bounds.accepted, p.Candidate.bounds.accepted)
}

func (s scenario) costs(p Pair) values {
	return s.lowIsGood(p.Baseline.bounds.cost, p.Candidate.bounds.cost)
}

func (s scenario) addsDefects(p Pair) bool {
	defects := s.lowIsGood(p.Baseline.bounds.defects, p.Candidate.bounds.defects)
	return defects.arm > defects.baseline+epsilon
}

func (s scenario) timeScore(p Pair) Score {
	return score(p, s.times(p), func(a, b float64) bool { return a < b && a <= b*(1-timeMargin+epsilon) })
}

func (s scenario) findingScore(p Pair) Score {
	return score(p, s.findings(p), func(a, b float64) bool { return a-b >= findingMargin-epsilon })
}

func (s scenario) costScore(p Pair) Score {
	return score(p, s.costs(p), func(a, b float64) bool { return a < b-epsilon })
}

// score decides a task by one figure. An arm that never reached an accepted
// result loses whatever its figures, unless the other did not either.
func score(p Pair, v values, beats func(a, b float64) bool) Score {
	switch {
	case p.Baseline.failed() && p.Candidate.failed():
		return tie
	case p.Baseline.failed():
		return win
	case p.Candidate.failed():
		return loss
	case beats(v.arm, v.baseline):
		return win
	case beats(v.baseline, v.arm):
		return loss
	}
	return tie
}
