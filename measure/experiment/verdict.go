package experiment

import (
	"math"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
)

// A Verdict is a rule's answer for one arm.
type Verdict struct {
	Arm     string  `doc:"arm"`
	Tasks   int     `doc:"tasks"` // that have both arms
	Outcome Outcome `doc:"outcome"`
	Why     Reason
	Against []Reason `doc:"against"` // Why, if the outcome is a no
	// SoFar is what the rule says of the means alone, which is no evidence. It is empty if figures are unknown.
	SoFar Outcome `doc:"so_far,null"`
	// MoreTasks is how many further tasks would settle it at the same means and spread, or nil if none
	// within reach would. With one task they are repeats.
	MoreTasks *int           `doc:"more_tasks"`
	MoreCost  measure.Amount `doc:"more_tasks_usd"`
	// Heading is the outcome that those would give. On a close call it differs from SoFar.
	Heading Outcome
	// Settle says how to fill in each unknown figure.
	Settle []Step `doc:"settle"`

	Changes Changes
	// Compared is the number of pairs behind Changes: the tasks or, if there is only one, its repeats.
	Compared     int
	Quality      Quality        `doc:"quality"`
	TimeRatio    measure.Amount `doc:"time_ratio"`
	CostRatio    measure.Amount `doc:"cost_ratio"`
	TimeInterval *[2]float64    `doc:"time_interval"`
	CostInterval *[2]float64    `doc:"cost_interval"`

	Time     Tally `doc:"time"`
	Findings Tally `doc:"findings"`
	Cost     Tally `doc:"cost"`
	// Found compares the accepted findings one by one. It and the next three are nil unless all the trials are runs.
	Found         *Found
	OnlyBaseline  *int            `doc:"only_baseline"`
	OnlyCandidate *int            `doc:"only_candidate"`
	JudgedBy      *profile.Judges `doc:"judged_by"`

	Baseline  Measures `doc:"baseline"` // totals over Pairs
	Candidate Measures `doc:"candidate"`
	Pairs     []Pair   `doc:"pairs"`
	Unpaired  []string `doc:"unpaired"` // tasks that lack one of the two arms
	// Roles are those that the arm's runs delegated to.
	Roles []string
}

// compared returns the pairs that the estimates rest on.
func (v *Verdict) compared() []Pair {
	if len(v.Pairs) == 1 {
		return v.Pairs[0].repeatsAsPairs()
	}
	return v.Pairs
}

func changesOf(pairs []Pair, by QualityMeasure, timed clock, terms Terms) Changes {
	estimateQuality := countEstimate
	if by == ByScore {
		estimateQuality = scoreEstimate
	}
	c := Changes{
		Quality: estimateQuality(list.Map(pairs, func(p Pair) reading { return p.quality(by) })),
		Time:    ratioEstimate(list.Map(pairs, func(p Pair) reading { return p.time(timed) })),
		Cost:    ratioEstimate(list.Map(pairs, Pair.cost)),
		Defects: countEstimate(list.Map(pairs, Pair.defects)),
		rule:    terms.Rule,
	}
	c.margin = terms.Margin * c.Quality.Baseline.Value
	c.complete = len(pairs) > 0 && c.Quality.Pairs == len(pairs) && c.Defects.Pairs == len(pairs)
	return c
}

// decide fills in the estimates, the outcome, and what would settle it.
func (v *Verdict) decide(by QualityMeasure, terms Terms) {
	pairs := v.compared()
	c := changesOf(pairs, by, elapsedTime, terms)
	v.Changes = c
	v.Compared = len(pairs)
	v.Outcome, v.Why = c.outcome()
	if v.Outcome == Drop || v.Outcome == Stay {
		v.Against = []Reason{v.Why}
	}
	v.SoFar = c.soFar()
	v.MoreTasks, v.Heading = c.pairsToSettle()
	if v.MoreTasks != nil {
		v.MoreCost = costOfOne(pairs).Times(float64(*v.MoreTasks))
	}
	v.Settle = stepsToSettle(pairs, by)

	v.Quality = Quality{
		Measure:   by,
		Baseline:  c.Quality.Baseline,
		Candidate: c.Quality.Candidate,
		Interval:  c.Quality.bounds(unscaled),
		KnownBugs: knownBugs(pairs, by),
	}
	v.TimeRatio, v.TimeInterval = c.Time.ratio(), c.Time.bounds(math.Exp)
	v.CostRatio, v.CostInterval = c.Cost.ratio(), c.Cost.bounds(math.Exp)
}

// costOfOne returns the mean cost of a pair with all its repeats, among those whose cost is known.
func costOfOne(pairs []Pair) measure.Amount {
	costs := list.Map(pairs, func(p Pair) measure.Amount { return sumAmount(list.Map(p.trials(), Trial.likelyCost)) })
	costs = slices.DeleteFunc(costs, func(cost measure.Amount) bool { return !cost.Exact() })
	if len(costs) == 0 {
		return measure.Amount{}
	}
	return measure.Amount{Value: meanAmount(costs).Value, Basis: measure.Estimated}
}

func knownBugs(pairs []Pair, by QualityMeasure) (total int) {
	for _, p := range pairs {
		bugs := p.Candidate.trials[0].mark().Bugs
		if by != ByFindings || bugs == 0 {
			return 0
		}
		if p.quality(by).known() {
			total += bugs
		}
	}
	return total
}

// dropLoneRepeats leaves out the repeats that have no partner, if there is only one task, and returns how many.
func (v *Verdict) dropLoneRepeats() int {
	if len(v.Pairs) != 1 {
		return 0
	}
	all := v.Pairs[0]
	n := min(all.Baseline.Repeats, all.Candidate.Repeats)
	v.Pairs[0] = newPair(all.Task, all.Baseline.trials[:n], all.Candidate.trials[:n])
	v.Pairs[0].ofTask = all.ofTask
	return len(all.ofTask) - 2*n
}

// describe fills in the totals, and what else is said of the tasks beside the estimates.
func (v *Verdict) describe() {
	v.Tasks = len(v.Pairs)
	v.Baseline = sumOfCells(list.Map(v.Pairs, func(p Pair) Cell { return p.Baseline }))
	v.Candidate = sumOfCells(list.Map(v.Pairs, func(p Pair) Cell { return p.Candidate }))
	for _, p := range v.Pairs {
		v.Time.add(p.Time)
		v.Findings.add(p.Findings)
		v.Cost.add(p.Cost)
	}
	v.Roles = delegatedRoles(v.Pairs)
	v.Found = compareFindings(v.Pairs)
	if v.Found != nil {
		v.OnlyBaseline = new(len(v.Found.Baseline.Only))
		v.OnlyCandidate = new(len(v.Found.Candidate.Only))
		v.JudgedBy = &v.Found.Judged.Judges
	}
}
