package experiment

import (
	"strings"

	"github.com/ctxstat/ctxstat/measure"
)

// A Pair is one task in the baseline and in the arm under test.
type Pair struct {
	Task      string `doc:"task"`
	Baseline  Cell   `doc:"baseline"`
	Candidate Cell   `doc:"candidate"`
	Time      Score  `doc:"time"`
	Findings  Score  `doc:"findings"`
	Cost      Score  `doc:"cost"`
	// AddsDefects says that the arm has more defects, whatever is still unknown.
	AddsDefects bool `doc:"adds_defects"`
}

func newPair(task string, baseline, candidate []Trial) Pair {
	p := Pair{Task: task, Baseline: newCell(baseline), Candidate: newCell(candidate)}
	worst, best := worstCase(elapsedTime), bestCase(elapsedTime)
	p.Time = agreedScore(worst.timeScore(p), best.timeScore(p))
	p.Findings = agreedScore(worst.findingScore(p), best.findingScore(p))
	p.Cost = agreedScore(worst.costScore(p), best.costScore(p))
	p.AddsDefects = best.addsDefects(p)
	return p
}

func agreedScore(worst, best Score) Score {
	if worst != best {
		return open
	}
	return worst
}

// bothFinished reports whether both arms reached an accepted result.
func (p Pair) bothFinished() bool { return !p.Baseline.failed() && !p.Candidate.failed() }

// The names of the measures that can win.
const (
	OnTime     = "elapsed time"
	OnFindings = "accepted findings"
	OnCost     = "cost"
)

// A Verdict is a rule's answer for one arm.
type Verdict struct {
	Arm      string
	Outcome  Outcome
	Pairs    []Pair
	Unpaired []string // tasks that lack one of the two arms

	Baseline, Candidate  Measures // totals over Pairs
	Time, Findings, Cost Tally
	// TimeRatio is the geometric mean of the arm's time over the baseline's,
	// on the tasks where both are known.
	TimeRatio measure.Amount
	// CostRatio is the same for cost. The intervals are the ratios' at 95%, and nil under three tasks.
	CostRatio                  measure.Amount
	TimeInterval, CostInterval *[2]float64
	// Found compares the accepted findings one by one. It is nil unless all the trials are runs.
	Found *Found
	// Costed is the number of tasks whose cost is known in both arms, and
	// CostedTotals the baseline's and the arm's cost over those.
	Costed       int
	CostedTotals [2]measure.Amount

	// Measure is the one that wins, or empty. Evidence is its grade, and P that
	// of its sign test.
	Measure  string
	Evidence Evidence
	P        float64
	// MoreWins is how many further tasks a keep or move must win to be
	// significant. Until then it is provisional.
	MoreWins int
	// Against says what rules out a keep or move.
	Against []string
	// Settle says what would decide an undecided outcome.
	Settle []string
	// Steps is Settle with each command apart from its sentence.
	Steps []Step
	// Roles are those that the arm's runs delegated to.
	Roles []string
}

// sum fills in the totals and tallies.
func (v *Verdict) sum() {
	v.Baseline = sumOfCells(collect(v.Pairs, func(p Pair) Cell { return p.Baseline }))
	v.Candidate = sumOfCells(collect(v.Pairs, func(p Pair) Cell { return p.Candidate }))
	v.TimeRatio, v.TimeInterval = meanRatio(v.Pairs, func(p Pair) (baseline, arm measure.Amount, counts bool) {
		baseline, arm = p.Baseline.Elapsed, p.Candidate.Elapsed
		return baseline, arm, p.bothFinished() && !baseline.AtLeast && !arm.AtLeast
	})
	v.CostRatio, v.CostInterval = meanRatio(v.Pairs, func(p Pair) (baseline, arm measure.Amount, counts bool) {
		return p.Baseline.Cost, p.Candidate.Cost, true
	})
	v.Found = compareFindings(v.Pairs)

	var baselineCost, armCost measure.Sum
	for _, p := range v.Pairs {
		v.Time.add(p.Time)
		v.Findings.add(p.Findings)
		v.Cost.add(p.Cost)
		if p.Baseline.Cost.Known() && p.Candidate.Cost.Known() {
			v.Costed++
			baselineCost.Add(p.Baseline.Cost)
			armCost.Add(p.Candidate.Cost)
		}
	}
	if v.Costed > 0 {
		v.CostedTotals = [2]measure.Amount{baselineCost.Amount(), armCost.Amount()}
	}
}

// decide fills in the outcome, its evidence and its reasons, after sum.
func (v *Verdict) decide(rule Rule) {
	v.Outcome = outcome(rule, v.Pairs, elapsedTime)
	worst := worstCase(elapsedTime).assess(v.Pairs)
	best := bestCase(elapsedTime).assess(v.Pairs)
	scores := v.gradeWinner(rule, worst)

	switch v.Outcome {
	case Keep, Move:
		v.MoreWins = winsToSettle(scores)
	case Drop, Stay:
		v.Against = v.objections(rule, best)
	case Undecided:
		v.Steps = stepsToSettle(v.Pairs, deciding(rule, worst, best))
		for _, step := range v.Steps {
			v.Settle = append(v.Settle, step.Command.After(step.Text, ""))
		}
	}
}

// gradeWinner sets Measure, Evidence and P from the measure that wins even in the
// worst case, and returns its scores. Of two, it takes the better supported.
func (v *Verdict) gradeWinner(rule Rule, worst assessment) Tally {
	v.P = 1
	v.Evidence = noEvidence
	if len(v.Pairs) < fewestTasks {
		v.Evidence = Anecdote
	}

	var winning Tally
	consider := func(name string, scores Tally) {
		evidence := grade(scores, len(v.Pairs))
		p := signTest(scores.Wins, scores.Losses)
		better := evidence.stronger(v.Evidence) || (evidence == v.Evidence && p < v.P)
		if v.Measure == "" || better {
			v.Measure = name
			v.Evidence = evidence
			v.P = p
			winning = scores
		}
	}
	if rule == RoleRule && worst.findingsWin {
		consider(OnFindings, worst.findings)
	}
	if rule == RoleRule && worst.timeWins {
		consider(OnTime, worst.time)
	}
	if rule == ModelRule && worst.cheaper {
		consider(OnCost, worst.cost)
	}
	return winning
}

// objections returns why the arm fails the rule even in its best case.
func (v *Verdict) objections(rule Rule, best assessment) []string {
	var reasons, tasks []string
	for _, p := range v.Pairs {
		if p.AddsDefects {
			tasks = append(tasks, p.Task)
		}
	}
	if tasks != nil {
		reasons = append(reasons, "it adds integration defects on "+strings.Join(tasks, ", "))
	}
	if rule == RoleRule && !best.timeWins && !best.findingsWin {
		reasons = append(reasons, "it wins on neither accepted findings nor elapsed time")
	}
	if rule == ModelRule && !best.cheaper {
		reasons = append(reasons, "it does not cost less")
	}
	if rule == ModelRule && !best.findingsHold {
		reason := "its accepted findings fall"
		if v.Baseline.Accepted.Value < 1 {
			reason = "it has no accepted finding to show that quality holds"
		}
		reasons = append(reasons, reason)
	}
	return reasons
}
