package experiment

import (
	"math"
	"slices"
)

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

// Evidence grades the winning measure, apart from the outcome.
type Evidence string

// The grades, weakest first.
const (
	noEvidence  Evidence = "none" // no measure wins
	Anecdote    Evidence = "anecdote"
	Mixed       Evidence = "mixed"
	Consistent  Evidence = "consistent"
	Significant Evidence = "significant"
)

const (
	// timeMargin and findingMargin are the least differences that win a task.
	// Both are choices: repeats of one task vary by more than a few per cent.
	timeMargin    = 0.10
	findingMargin = 1.0
	// fewestTasks is the number below which a result is an anecdote.
	fewestTasks = 3
	alpha       = 0.05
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
	Wins   int `json:"wins"`
	Ties   int `json:"ties"`
	Losses int `json:"losses"`
	Open   int `json:"open"`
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

// A view fixes every unknown at one extreme: all in favour of the arm under
// test, or all against it. The rules are monotonic, so the two views bracket
// every way in which the unknowns can turn out.
type view struct{ favourable, wall bool }

// lower returns the baseline's and the arm's value of a figure that is better low.
func (v view) lower(baseline, arm bounds) (float64, float64) {
	if v.favourable {
		return baseline.high, arm.low
	}
	return baseline.low, arm.high
}

func (v view) times(p Pair) (baseline, arm float64) {
	if v.wall {
		return v.lower(p.Baseline.wall, p.Candidate.wall)
	}
	return v.lower(p.Baseline.elapsed, p.Candidate.elapsed)
}

func (v view) findings(p Pair) (baseline, arm float64) {
	arm, baseline = v.lower(p.Candidate.accepted, p.Baseline.accepted)
	return baseline, arm
}

// score decides a task. An arm that never reached an accepted result loses it.
func score(p Pair, wins, loses bool) Score {
	if p.Baseline.failed() || p.Candidate.failed() {
		wins, loses = !p.Candidate.failed(), !p.Baseline.failed()
	}
	switch {
	case wins:
		return win
	case loses:
		return loss
	}
	return tie
}

func (v view) timeScore(p Pair) Score {
	baseline, arm := v.times(p)
	shorter := func(a, b float64) bool { return a < b && a <= b*(1-timeMargin+epsilon) }
	return score(p, shorter(arm, baseline), shorter(baseline, arm))
}

func (v view) findingScore(p Pair) Score {
	baseline, arm := v.findings(p)
	return score(p, arm-baseline >= findingMargin-epsilon, baseline-arm >= findingMargin-epsilon)
}

func (v view) costScore(p Pair) Score {
	baseline, arm := v.lower(p.Baseline.cost, p.Candidate.cost)
	return score(p, arm < baseline-epsilon, baseline < arm-epsilon)
}

func (v view) addsDefects(p Pair) bool {
	baseline, arm := v.lower(p.Baseline.defects, p.Candidate.defects)
	return arm > baseline+epsilon
}

// A reckoning is all that the rules need, under one view.
type reckoning struct {
	time, findings, cost Tally
	timeWins             bool
	findingsWin          bool
	cheaper              bool
	findingsHold         bool
	addsDefects          bool
}

func (v view) reckon(pairs []Pair) reckoning {
	var r reckoning
	var logRatio, found, foundBefore, saved float64
	rescued := 0 // tasks that only the arm finished, less those that only the baseline did
	for _, p := range pairs {
		r.time.add(v.timeScore(p))
		r.findings.add(v.findingScore(p))
		r.cost.add(v.costScore(p))
		r.addsDefects = r.addsDefects || v.addsDefects(p)
		switch baseline, arm := v.times(p); {
		case !p.Baseline.failed() && !p.Candidate.failed():
			logRatio += math.Log(max(arm, epsilon) / max(baseline, epsilon))
		case !p.Candidate.failed():
			rescued++
		case !p.Baseline.failed():
			rescued--
		}
		baseline, arm := v.findings(p)
		foundBefore, found = foundBefore+baseline, found+arm
		baseline, arm = v.lower(p.Baseline.cost, p.Candidate.cost)
		saved += baseline - arm
	}
	// A run without an end has no ratio, but finishing more tasks outweighs any.
	r.timeWins = 2*r.time.Wins > len(pairs) && (rescued > 0 || logRatio < -epsilon)
	r.findingsWin = 2*r.findings.Wins > len(pairs) && found > foundBefore+epsilon
	r.cheaper, r.findingsHold = saved > epsilon, found >= foundBefore-epsilon && found >= 1-epsilon
	return r
}

func (r reckoning) holds(rule Rule) bool {
	if rule == ModelRule {
		return r.cheaper && r.findingsHold && !r.addsDefects
	}
	return (r.timeWins || r.findingsWin) && !r.addsDefects
}

func outcome(rule Rule, pairs []Pair, wall bool) Outcome {
	yes, no := Keep, Drop
	if rule == ModelRule {
		yes, no = Move, Stay
	}
	switch {
	case len(pairs) == 0:
	case view{false, wall}.reckon(pairs).holds(rule):
		return yes
	case !view{true, wall}.reckon(pairs).holds(rule):
		return no
	}
	return Undecided
}

// signTest returns the exact two-sided p of so many wins and losses by chance.
func signTest(wins, losses int) float64 {
	n, tail := float64(wins+losses), 0.0
	logFactorial := func(x float64) float64 { v, _ := math.Lgamma(x + 1); return v }
	for i := range min(wins, losses) + 1 {
		k := float64(i)
		tail += math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) - n*math.Ln2)
	}
	return min(2*tail, 1)
}

func significant(wins, losses int) bool { return wins > losses && signTest(wins, losses) <= alpha }

func grade(t Tally, tasks int) Evidence {
	switch {
	case tasks < fewestTasks:
		return Anecdote
	case significant(t.Wins, t.Losses):
		return Significant
	case t.Losses > 0:
		return Mixed
	}
	return Consistent
}

// stronger reports whether one grade says more than another.
func (e Evidence) stronger(than Evidence) bool {
	order := []Evidence{noEvidence, Anecdote, Mixed, Consistent, Significant}
	return slices.Index(order, e) > slices.Index(order, than)
}

// winsToSettle returns how many more wins in a row would be significant.
func winsToSettle(t Tally) int {
	more := max(t.Losses-t.Wins, 0)
	for !significant(t.Wins+more, t.Losses) {
		more++
	}
	return more
}
