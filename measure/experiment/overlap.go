package experiment

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
)

// Rows of two sheets with the same task and arm are either repeats, which both count, or
// one run that was typed twice. A row has no id, so only its figures can tell.

// A place is where a trial stands among all experiments.
type place struct{ experiment, task, arm string }

func placeOf(t Trial) place {
	return place{experiment: strings.ToLower(t.Experiment), task: Fold(t.Task), arm: Fold(t.Arm)}
}

func byPlace(trials []Trial) map[place][]Trial {
	places := map[place][]Trial{}
	for _, t := range trials {
		places[placeOf(t)] = append(places[placeOf(t)], t)
	}
	return places
}

// Corrects reports whether a sheet is surely a later version of another: it has at least
// as many rows of each task and arm, and most of the earlier runs are among them.
func Corrects(later, earlier []Trial) bool {
	return covers(later, earlier) && 2*countAlike(earlier, later, sameRun) > len(earlier)
}

// Resembles is Corrects for a sheet that came from the same file, where counts are evidence enough.
func Resembles(later, earlier []Trial) bool {
	return covers(later, earlier) && 2*countAlike(earlier, later, maybeSameRun) > len(earlier)
}

// MayShareRuns reports whether two sheets seem to have runs in common, which would then count twice.
func MayShareRuns(a, b []Trial) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return countAlike(a, b, sameReadings) > 0 || 2*countAlike(a, b, maybeSameRun) > len(a)
}

func covers(later, earlier []Trial) bool {
	places := byPlace(later)
	for at, trials := range byPlace(earlier) {
		if len(places[at]) < len(trials) {
			return false
		}
	}
	return true
}

// countAlike counts the trials that have one like them in the same place among others.
func countAlike(trials, others []Trial, alike func(a, b Measures) bool) (count int) {
	places := byPlace(others)
	for _, t := range trials {
		if slices.ContainsFunc(places[placeOf(t)], func(other Trial) bool { return alike(t.Measures, other.Measures) }) {
			count++
		}
	}
	return count
}

// readings are the figures in which two runs seldom agree, unlike their counts.
func (m Measures) readings() []measure.Amount { return []measure.Amount{m.Elapsed, m.Tokens, m.Cost} }

func (m Measures) counts() []measure.Amount {
	return []measure.Amount{m.Accepted, m.Rejected, m.Defects, m.Score}
}

// agreement counts the figures that are equal and those that differ. One that either lacks is neither.
func agreement(a, b []measure.Amount) (equal, different int) {
	for i := range a {
		switch {
		case !a[i].Known() || !b[i].Known():
		case a[i].Value == b[i].Value:
			equal++
		default:
			different++
		}
	}
	return equal, different
}

// sameReadings reports whether two of time, tokens and cost are equal. The third may have been corrected.
func sameReadings(a, b Measures) bool {
	equal, _ := agreement(a.readings(), b.readings())
	return equal >= 2
}

// sameRun also takes one equal reading for proof, if no figure speaks against it.
func sameRun(a, b Measures) bool {
	equal, different := agreement(a.readings(), b.readings())
	_, differentCounts := agreement(a.counts(), b.counts())
	return sameReadings(a, b) || equal > 0 && different+differentCounts == 0
}

// maybeSameRun also takes equal counts, or one reading that is equal while none differs.
func maybeSameRun(a, b Measures) bool {
	equal, different := agreement(a.readings(), b.readings())
	equalCounts, differentCounts := agreement(a.counts(), b.counts())
	return sameReadings(a, b) || different == 0 && (equal > 0 || equalCounts > 0 && differentCounts == 0)
}
