package experiment

import (
	"math"
	"slices"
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
	// fewestTasks is the number below which a result is an anecdote.
	fewestTasks = 3
	// alpha is the customary p at or below which a result is significant.
	alpha = 0.05
)

// grade returns the evidence that a measure's scores give.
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

func significant(wins, losses int) bool { return wins > losses && signTest(wins, losses) <= alpha }

// signTest returns the exact two-sided p of the sign test: the chance that a
// fair coin splits at least this unevenly. Six wins and no loss give 2/64.
func signTest(wins, losses int) float64 {
	n := float64(wins + losses)
	var tail float64
	for i := range min(wins, losses) + 1 {
		// The chance of exactly k heads is C(n, k) / 2^n. Logarithms keep it from overflowing.
		k := float64(i)
		tail += math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) - n*math.Ln2)
	}
	return min(2*tail, 1)
}

func logFactorial(n float64) float64 {
	value, _ := math.Lgamma(n + 1)
	return value
}

// winsToSettle returns how many more wins in a row would be significant.
func winsToSettle(t Tally) int {
	more := max(t.Losses-t.Wins, 0)
	for !significant(t.Wins+more, t.Losses) {
		more++
	}
	return more
}
