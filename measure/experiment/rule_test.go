package experiment

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/measure"
)

// tasks returns the rows of a sheet. Each task is "BASELINE vs ARM", an arm is
// repeats parted by " & ", and a repeat is "minutes,cost,accepted,defects".
func tasks(all ...string) string {
	text := "task,arm,elapsed (min),cost,accepted,defects\n"
	for i, task := range all {
		for n, arm := range strings.Split(task, " vs ") {
			for repeat := range strings.SplitSeq(arm, " & ") {
				text += fmt.Sprintf("t%d,%s,%s\n", i+1, []string{"single", "new"}[n], repeat)
			}
		}
	}
	return text
}

func evaluate(t *testing.T, rule Rule, trials []Trial) (*Evaluation, Verdict) {
	t.Helper()
	result, err := Evaluate("e", trials, DefaultBaseline, rule)
	if err != nil {
		t.Fatal(err)
	}
	checkExplained(t, result.Verdicts[0])
	return result, result.Verdicts[0]
}

func verdictOn(t *testing.T, rule Rule, all ...string) Verdict {
	t.Helper()
	_, v := evaluate(t, rule, parse(t, tasks(all...)))
	return v
}

// checkExplained fails unless an outcome comes with its reason.
func checkExplained(t *testing.T, v Verdict) {
	t.Helper()
	explained := map[Outcome]bool{
		Keep: v.Measure != "", Move: v.Measure != "",
		Drop: v.Against != nil, Stay: v.Against != nil,
		Undecided: v.Settle != nil,
	}
	if !explained[v.Outcome] {
		t.Fatalf("%s without a reason: %+v", v.Outcome, v)
	}
}

const (
	faster   = "10,1,3,0 vs 7,2,3,0"
	slower   = "10,1,3,0 vs 12,2,3,0"
	level    = "10,1,3,0 vs 10,2,3,0"
	findMore = "10,1,3,0 vs 10,2,4,0"
	cheaper  = "10,1,3,0 vs 10,0.2,3,0"
)

func times(n int, task string, more ...string) []string {
	return append(slices.Repeat([]string{task}, n), more...)
}

func TestRoleRule(t *testing.T) {
	for name, c := range map[string]struct {
		tasks    []string
		outcome  Outcome
		evidence Evidence
		moreWins int
	}{
		"two tasks are an anecdote":          {times(2, faster), Keep, Anecdote, 4},
		"five wins cannot be significant":    {times(5, faster), Keep, Consistent, 1},
		"six wins are significant":           {times(6, findMore), Keep, Significant, 0},
		"ties are dropped from the test":     {times(4, faster, level, level), Keep, Consistent, 2},
		"one loss needs eight wins":          {times(4, faster, slower), Keep, Mixed, 4},
		"significant despite a loss":         {times(8, faster, slower), Keep, Significant, 0},
		"exactly 10% wins":                   {times(3, "7,1,3,0 vs 6.3,1,3,0"), Keep, Consistent, 3},
		"9% is a tie":                        {times(3, "10,1,3,0 vs 9.1,1,3,0"), Drop, noEvidence, 0},
		"half is no majority":                {times(2, faster, level, level), Drop, noEvidence, 0},
		"the geometric mean must agree":      {times(2, faster, "10,1,3,0 vs 21,1,3,0"), Drop, noEvidence, 0}, // 0.7 x 0.7 x 2.1 > 1
		"total findings must agree":          {times(2, findMore, "10,1,3,0 vs 10,1,1,0"), Drop, noEvidence, 0},
		"one added defect outweighs wins":    {times(4, faster, "10,1,3,0 vs 7,1,3,1"), Drop, Consistent, 0},
		"defects do not net across tasks":    {times(1, "10,1,3,2 vs 7,1,3,0", "10,1,3,0 vs 7,1,3,1"), Drop, Anecdote, 0},
		"the better grade is shown":          {slices.Concat(times(4, "10,1,3,0 vs 7,1,4,0"), times(2, findMore, "10,1,3,0 vs 10,1,2,0")), Keep, Consistent, 2},
		"repeats take the median time":       {times(1, "10,1,3,0 vs 5,1,3,0 & 6,1,3,0 & 90,1,3,0"), Keep, Anecdote, 5},
		"half a finding more is a tie":       {times(3, "10,1,3,0 vs 10,1,3,0 & 10,1,4,0"), Drop, noEvidence, 0},
		"unknown findings could win":         {times(3, "10,1,3,0 vs 10,1,,0"), Undecided, noEvidence, 0},
		"unknown findings do not matter":     {times(3, "10,,,0 vs 7,,,0"), Keep, Consistent, 3},
		"unknown defects could block":        {times(3, "10,1,3,0 vs 7,1,3,"), Undecided, Consistent, 0},
		"the baseline's defects cannot":      {times(3, "10,1,3, vs 7,1,3,0"), Keep, Consistent, 3},
		"one unknown cannot make a majority": {times(2, level, "10,1,3,0 vs ,1,,0"), Drop, noEvidence, 0},
		"a run without an end loses":         {times(4, faster, "10,1,3,0 vs never,1,9,0"), Keep, Mixed, 4},
		"finishing more tasks wins":          {times(2, "never,1,0,0 vs 10,1,0,0", "10,1,0,0 vs 10.5,1,0,0"), Keep, Consistent, 4},
	} {
		t.Run(name, func(t *testing.T) {
			v := verdictOn(t, RoleRule, c.tasks...)
			if v.Outcome != c.outcome || v.Evidence != c.evidence || v.MoreWins != c.moreWins {
				t.Errorf("got %s, %s, %d more; want %s, %s, %d", v.Outcome, v.Evidence, v.MoreWins, c.outcome, c.evidence, c.moreWins)
			}
		})
	}
}

func TestModelRule(t *testing.T) {
	for name, c := range map[string]struct {
		tasks   []string
		outcome Outcome
		against string
	}{
		"cheaper and as good":       {times(3, cheaper), Move, ""},
		"findings count in total":   {[]string{"10,1,3,0 vs 10,0.2,2,0", "10,1,3,0 vs 10,0.2,4,0"}, Move, ""},
		"one finding fewer":         {times(2, cheaper, "10,1,3,0 vs 10,0.2,2,0"), Stay, "findings fall"},
		"no findings show nothing":  {times(3, "10,1,0,0 vs 10,0.2,0,0"), Stay, "no accepted finding"},
		"half a finding is not one": {times(1, "10,1,0,0 vs 10,0.2,1,0 & 10,0.2,0,0"), Stay, "no accepted finding"},
		"the same cost":             {times(3, "10,1,3,0 vs 5,1,4,0"), Stay, "does not cost less"},
		"an added defect":           {times(2, cheaper, "10,1,3,0 vs 10,0.2,3,1"), Stay, "defects on t3"},
		"a failed run's cost":       {times(1, "10,1,3,0 vs 10,0.2,6,0", "10,1,3,0 vs never,2,0,0"), Stay, "does not cost less"},
		"an unknown cost":           {times(2, cheaper, "10,1,3,0 vs 10,,3,0"), Undecided, ""},
		"cheaper whatever it was":   {times(2, cheaper, "10,,3,0 vs 10,0.2,3,0"), Move, ""},
	} {
		t.Run(name, func(t *testing.T) {
			v := verdictOn(t, ModelRule, c.tasks...)
			if v.Outcome != c.outcome || !strings.Contains(strings.Join(v.Against, "; "), c.against) {
				t.Errorf("got %s %q, want %s %q", v.Outcome, v.Against, c.outcome, c.against)
			}
		})
	}
}

func TestSignTest(t *testing.T) {
	for _, c := range []struct {
		wins, losses int
		want         float64
	}{
		{0, 0, 1}, {1, 0, 1}, {2, 2, 1},
		{5, 0, 2.0 / 32}, {6, 0, 2.0 / 64}, {0, 6, 2.0 / 64},
		{4, 1, 12.0 / 32}, {8, 1, 20.0 / 512}, {9, 2, 134.0 / 2048},
	} {
		if got := signTest(c.wins, c.losses); math.Abs(got-c.want) > 1e-12 {
			t.Errorf("%d-%d: got %v, want %v", c.wins, c.losses, got, c.want)
		}
	}
	if significant(0, 6) || !significant(2000, 1000) {
		t.Error("six losses are significant, or a large majority is not")
	}
}

func TestFiguresOfRepeats(t *testing.T) {
	floor := entered(150).AtLeastIf(true)
	for repeats, want := range map[string]measure.Amount{
		"4,1,1,0 & 6,1,1,0":               entered(300),
		"5,1,1,0 & ,1,1,0":                floor,
		"5,1,1,0 & 5,1,1,0 & ,1,1,0":      entered(300),
		"5,1,1,0 & ,1,1,0 & ,1,1,0":       {},
		"4,1,1,0 & 6,1,1,0 & never,1,1,0": entered(360),
	} {
		if got := verdictOn(t, RoleRule, "10,1,1,0 vs "+repeats).Pairs[0].Candidate.Elapsed; got != want {
			t.Errorf("%s: got %+v, want %+v", repeats, got, want)
		}
	}
}

func TestOverallFiguresUseTasksKnownInBothArms(t *testing.T) {
	v := verdictOn(t, RoleRule, "10,1,3,0 vs 5,2,3,0", "8,3,3,0 vs 1,4,3,0", ",,3,0 vs 9,50,3,0")
	if want := [2]measure.Amount{entered(4), entered(6)}; v.Costed != 2 || v.CostedTotals != want || v.TimeRatio.Rounded() != 0.25 {
		t.Errorf("got costs %+v on %d tasks and a time ratio of %v", v.CostedTotals, v.Costed, v.TimeRatio.Value)
	}
}

// TestDecidedOutcomeHoldsHoweverUnknownsTurnOut hides cells of random
// experiments, and fills them in again with other values.
func TestDecidedOutcomeHoldsHoweverUnknownsTurnOut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(values ...float64) measure.Amount { return entered(values[random.IntN(len(values))]) }
	decided := map[Outcome]int{}
	for range 1500 {
		var trials []Trial
		for task := range 1 + random.IntN(5) {
			for _, arm := range []string{"single", "new", "new", "single", "new"}[:2+random.IntN(2)*random.IntN(4)] {
				trial := Trial{Label: Label{Task: strconv.Itoa(task), Arm: arm, NeverAccepted: random.IntN(15) == 0}, Measures: Measures{
					Elapsed: pick(60, 90, 100, 300), Cost: pick(0.5, 1, 2), Accepted: pick(0, 1, 2, 3), Defects: pick(0, 0, 0, 0, 0, 0, 0, 0, 1),
				}}
				for _, a := range decisiveFigures(&trial) {
					switch random.IntN(20) {
					case 0:
						*a = measure.Amount{}
					case 1:
						a.AtLeast = true
					}
				}
				trials = append(trials, trial)
			}
		}
		for _, rule := range []Rule{RoleRule, ModelRule} {
			_, before := evaluate(t, rule, trials)
			decided[before.Outcome]++
			for range 4 {
				filled := slices.Clone(trials)
				for i := range filled {
					for _, a := range decisiveFigures(&filled[i]) {
						if !a.Exact() {
							*a = entered(a.Value + pick(0, 1, 2, 95, 1e6).Value)
						}
					}
				}
				_, after := evaluate(t, rule, filled)
				if after.Outcome == Undecided || before.Outcome != Undecided && after.Outcome != before.Outcome {
					t.Fatalf("%s became %s:\n%+v\n%+v", before.Outcome, after.Outcome, trials, filled)
				}
			}
		}
	}
	for _, outcome := range []Outcome{Keep, Drop, Move, Stay, Undecided} {
		if decided[outcome] < 50 {
			t.Errorf("only %d experiments came out as %s", decided[outcome], outcome)
		}
	}
}

func decisiveFigures(t *Trial) []*measure.Amount {
	return []*measure.Amount{&t.Elapsed, &t.Cost, &t.Accepted, &t.Defects}
}
