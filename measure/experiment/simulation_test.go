package experiment

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// A world is an experiment whose truth is known. Its tasks differ in size and its three bugs in
// difficulty, in both arms alike. The rest is chance, with the noise of real runs.
type world struct {
	rule       Rule
	tasks      int
	finds      [2]float64 // the share of the bugs, in the baseline and the other arm
	time, cost float64    // of the other arm, against the baseline
}

func (w world) trials(chance *rand.Rand) (trials []Trial) {
	const sizeSpread, runNoise = 0.6, 0.24
	logNormal := func(sigma float64) float64 { return math.Exp(sigma * chance.NormFloat64()) }
	for task := range w.tasks {
		size := logNormal(sizeSpread)
		difficulties := []float64{chance.Float64(), chance.Float64(), chance.Float64()}
		for arm, factor := range [][2]float64{{1, 1}, {w.time, w.cost}} {
			found := 0.0
			for _, difficulty := range difficulties {
				if chance.IntN(2) == 0 {
					difficulty = chance.Float64()
				}
				if difficulty < w.finds[arm] {
					found++
				}
			}
			trials = append(trials, Trial{
				Label: Label{Task: strconv.Itoa(task), Arm: []string{DefaultBaseline, "new"}[arm]},
				Measures: Measures{
					Elapsed:  entered(300 * size * factor[0] * logNormal(runNoise)),
					Cost:     entered(size * factor[1] * logNormal(runNoise)),
					Accepted: entered(found),
					Defects:  entered(0),
				},
			})
		}
	}
	return trials
}

// TestErrorRates shows the figures that docs/experiments.md states. Run it with -v to see them.
func TestErrorRates(t *testing.T) {
	const experiments = 2000
	for name, c := range map[string]struct {
		world
		least, most float64 // share of yes
	}{
		"equal arms, 3 tasks":           {world{RoleRule, 3, [2]float64{0.5, 0.5}, 1, 1}, 0, 0.05},
		"equal arms, 8 tasks":           {world{RoleRule, 8, [2]float64{0.5, 0.5}, 1, 1}, 0, 0.05},
		"finds 80% against 40%":         {world{RoleRule, 8, [2]float64{0.4, 0.8}, 1, 1}, 0.75, 1},
		"a third faster, as good":       {world{RoleRule, 8, [2]float64{0.5, 0.5}, 0.67, 1}, 0.4, 1},
		"faster, finds a third fewer":   {world{RoleRule, 8, [2]float64{0.6, 0.4}, 0.6, 1}, 0, 0.1},
		"cheaper, finds a third fewer":  {world{ModelRule, 8, [2]float64{0.6, 0.4}, 1, 0.55}, 0, 0.01},
		"cheaper and as good, 40 tasks": {world{ModelRule, 40, [2]float64{0.7, 0.7}, 1, 0.55}, 0.7, 1},
	} {
		chance := rand.New(rand.NewPCG(1, uint64(len(name))))
		yes := 0.0
		for range experiments {
			trials := c.trials(chance)
			var pairs []Pair
			for pair := range slices.Chunk(trials, 2) {
				pairs = append(pairs, newPair(pair[0].Task, pair[:1], pair[1:]))
			}
			outcome, _ := changesOf(pairs, ByFindings, elapsedTime, Terms{Rule: c.rule, Margin: DefaultMargin}).outcome()
			if outcome.IsYes() {
				yes += 1.0 / experiments
			}
		}
		t.Logf("%s: %.1f%%", name, 100*yes)
		if yes < c.least || yes > c.most {
			t.Errorf("%s: yes in %.3f, want %v to %v", name, yes, c.least, c.most)
		}
	}
}
