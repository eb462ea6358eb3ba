package experiment

import "math"

// A Rule is a question that an experiment answers.
type Rule string

// The rules.
const (
	RoleRule  Rule = "role"  // keep a role if it wins on findings or time, and adds no defects
	ModelRule Rule = "model" // move to a model if it costs less, finds as much, and adds no defects
)

// An Outcome is a rule's answer.
type Outcome string

// The outcomes.
const (
	Keep      Outcome = "keep"
	Drop      Outcome = "drop"
	Move      Outcome = "move"
	Stay      Outcome = "stay"
	Undecided Outcome = "undecided"
)

const (
	// timeMargin and findingMargin are the least differences that win a task.
	// Both are choices: repeats of one task vary by more than a few per cent.
	timeMargin    = 0.10 // of the longer time
	findingMargin = 1.0
	// epsilon keeps a difference of exactly a margin from being lost to rounding.
	epsilon = 1e-9
)

// A Score is how a measure went on one task, for the arm under test.
type Score string

const (
	win  Score = "win"
	tie  Score = "tie"
	loss Score = "loss"
	open Score = "open" // an unknown could change it
)

// A Tally counts the scores of one measure.
type Tally struct {
	Wins   int `doc:"wins"`
	Ties   int `doc:"ties"`
	Losses int `doc:"losses"`
	Open   int `doc:"open"`
}

func (t *Tally) add(s Score) {
	switch s {
	case win:
		t.Wins++
	case tie:
		t.Ties++
	case loss:
		t.Losses++
	case open:
		t.Open++
	}
}

// An assessment is all that the rules ask of an experiment, in one scenario.
type assessment struct {
	time, findings, cost Tally

	timeWins     bool // the arm is faster on most tasks, and overall
	findingsWin  bool // it finds more on most tasks, and in total
	cheaper      bool // it costs less in total
	findingsHold bool // it finds something, and no less in total
	addsDefects  bool // it has more defects on some task
}

func (s scenario) assess(pairs []Pair) assessment {
	var (
		a            assessment
		logTimeRatio float64 // summed; below zero if the geometric mean of the ratios is below 1
		moreFinished int     // tasks that only the arm finished, less those that only the baseline did
		found        values
		savedUSD     float64
	)
	for _, p := range pairs {
		a.time.add(s.timeScore(p))
		a.findings.add(s.findingScore(p))
		a.cost.add(s.costScore(p))
		if s.addsDefects(p) {
			a.addsDefects = true
		}

		switch {
		case p.bothFinished():
			seconds := s.times(p)
			logTimeRatio += math.Log(max(seconds.arm, epsilon) / max(seconds.baseline, epsilon))
		case !p.Candidate.failed():
			moreFinished++
		case !p.Baseline.failed():
			moreFinished--
		}
		findings := s.findings(p)
		found.baseline += findings.baseline
		found.arm += findings.arm
		costs := s.costs(p)
		savedUSD += costs.baseline - costs.arm
	}

	winsMost := func(t Tally) bool { return 2*t.Wins > len(pairs) }
	// A task that an arm did not finish has no ratio, but finishing more tasks outweighs any.
	fasterOverall := moreFinished > 0 || logTimeRatio < -epsilon
	a.timeWins = winsMost(a.time) && fasterOverall
	a.findingsWin = winsMost(a.findings) && found.arm > found.baseline+epsilon
	a.cheaper = savedUSD > epsilon
	a.findingsHold = found.arm >= found.baseline-epsilon && found.arm >= 1-epsilon
	return a
}

// passes reports whether the rule says yes: keep the role, or move it.
func (a assessment) passes(rule Rule) bool {
	if rule == ModelRule {
		return a.cheaper && a.findingsHold && !a.addsDefects
	}
	return (a.timeWins || a.findingsWin) && !a.addsDefects
}

// outcome applies a rule. It says yes if the arm passes even in its worst case,
// and no if it fails even in its best.
func outcome(rule Rule, pairs []Pair, clock clock) Outcome {
	if len(pairs) == 0 {
		return Undecided
	}
	yes, no := Keep, Drop
	if rule == ModelRule {
		yes, no = Move, Stay
	}
	switch {
	case worstCase(clock).assess(pairs).passes(rule):
		return yes
	case !bestCase(clock).assess(pairs).passes(rule):
		return no
	}
	return Undecided
}
