package experiment

import "math"

// A Rule is a question that an experiment answers.
type Rule string

// The rules.
const (
	RoleRule  Rule = "role"  // keep a role if it wins on quality or time, and adds no defects
	ModelRule Rule = "model" // make a change if it saves money, quality holds, and it adds no defects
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

// IsYes reports whether the outcome is in favour of the arm under test.
func (o Outcome) IsYes() bool { return o == Keep || o == Move }

func (r Rule) answer(yes bool) Outcome {
	switch {
	case r == RoleRule && yes:
		return Keep
	case r == RoleRule:
		return Drop
	case yes:
		return Move
	}
	return Stay
}

// A Reason is the line of a rule that gave its outcome.
type Reason string

// The reasons, in the order in which they are tried.
const (
	LowerQuality  Reason = "its quality is clearly lower"
	MoreDefects   Reason = "it clearly adds integration defects"
	HigherQuality Reason = "its quality is clearly higher"
	Faster        Reason = "it is clearly faster, and quality holds"
	NoGain        Reason = "it can gain too little in quality or time to matter"
	NoSaving      Reason = "it can save too little to matter"
	Cheaper       Reason = "it clearly costs less, and quality holds"
)

// The margins are the least changes that matter, as shares of the baseline's figure. They are choices.
const (
	DefaultMargin = 0.2 // of quality
	RatioMargin   = 0.1 // of time and cost
)

// MostFurtherPairs is how far ahead a verdict looks for the number of tasks that would settle it.
const MostFurtherPairs = 200

// Changes are the estimates that a rule looks at.
type Changes struct {
	Quality, Time, Cost, Defects Estimate

	rule   Rule
	margin float64 // of quality, in its own unit
	// complete says that quality and defects are known in every pair.
	complete bool
}

// worthwhile is the fall in the logarithm of time or cost that matters.
var worthwhile = math.Log(1 - RatioMargin)

// AddsDefects reports whether the arm has more defects in total.
func (c Changes) AddsDefects() bool { return c.Defects.Change > epsilon }

// mayPass reports whether nothing rules out a yes, however clear a gain is.
func (c Changes) mayPass() bool {
	return c.complete && !c.AddsDefects() && c.Quality.Candidate.Value > 0
}

// outcome takes the first line of the rule that fits.
func (c Changes) outcome() (Outcome, Reason) {
	ofRole := c.rule == RoleRule
	noLower := c.Quality.Known() && c.Quality.Change >= -epsilon
	var yes bool
	var why Reason
	switch {
	case c.Quality.ClearlyBelow(0):
		why = LowerQuality
	case c.Defects.ClearlyAbove(0):
		why = MoreDefects
	case ofRole && c.Quality.ClearlyAbove(0):
		yes, why = true, HigherQuality
	case ofRole && c.Time.ClearlyBelow(0) && (noLower || c.Quality.ClearlyAbove(-c.margin)):
		yes, why = true, Faster
	case ofRole && c.Quality.ClearlyBelow(c.margin) && c.Time.ClearlyAbove(worthwhile):
		why = NoGain
	case !ofRole && c.Cost.ClearlyAbove(worthwhile):
		why = NoSaving
	case !ofRole && c.Cost.ClearlyBelow(0) && c.Quality.ClearlyAbove(-c.margin):
		yes, why = true, Cheaper
	}
	if why == "" || yes && !c.mayPass() {
		return Undecided, ""
	}
	return c.rule.answer(yes), why
}

// soFar returns what the rule says of the means alone, or "" if that depends on an unknown figure.
func (c Changes) soFar() Outcome {
	saving, enough := c.Time, worthwhile+epsilon
	if c.rule == ModelRule {
		saving, enough = c.Cost, -epsilon
	}
	switch {
	case !c.complete:
		return ""
	case !c.mayPass() || c.Quality.Change < -epsilon:
		return c.rule.answer(false)
	case c.rule == RoleRule && c.Quality.Change > max(c.margin-epsilon, epsilon):
		return Keep
	case !saving.Known():
		return ""
	}
	return c.rule.answer(saving.Change < enough)
}

// pairsToSettle returns the number of further pairs at which the same means and spread would give an
// outcome, and that outcome. The number is nil if there is none within reach.
func (c Changes) pairsToSettle() (*int, Outcome) {
	for more := range MostFurtherPairs + 1 {
		later := c
		later.Quality = c.Quality.withMore(more)
		later.Time = c.Time.withMore(more)
		later.Cost = c.Cost.withMore(more)
		later.Defects = c.Defects.withMore(more)
		if outcome, _ := later.outcome(); outcome != Undecided {
			return &more, outcome
		}
		if c.soFar() == "" {
			break // what is missing is a figure, and not more tasks
		}
	}
	return nil, Undecided
}
