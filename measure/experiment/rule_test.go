package experiment

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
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
	result, err := Evaluate("e", trials, Terms{Rule: rule})
	if err != nil {
		t.Fatal(err)
	}
	return result, result.Verdicts[0]
}

func verdictOn(t *testing.T, rule Rule, all ...string) Verdict {
	t.Helper()
	_, v := evaluate(t, rule, parse(t, tasks(all...)))
	return v
}

func times(n int, task string) []string { return slices.Repeat([]string{task}, n) }

func TestEachLineOfTheRules(t *testing.T) {
	for name, c := range map[string]struct {
		rule           Rule
		tasks          []string
		outcome, soFar Outcome
		why            Reason
	}{
		"finds twice as many":        {RoleRule, times(8, "10,1,1,0 vs 12,2,2,0"), Keep, Keep, HigherQuality},
		"faster, and finds nothing":  {RoleRule, times(8, "10,1,1,0 vs 5,1,0,0"), Drop, Drop, LowerQuality},
		"faster, and as good":        {RoleRule, times(5, "10,1,3,0 vs 6,2,3,0"), Keep, Keep, Faster},
		"faster, with defects":       {RoleRule, times(8, "10,1,3,0 vs 6,2,3,1"), Drop, Drop, MoreDefects},
		"faster, with one defect":    {RoleRule, append(times(7, "10,1,3,0 vs 6,2,3,0"), "10,1,3,0 vs 6,2,3,1"), Undecided, Drop, ""},
		"faster, defects unknown":    {RoleRule, times(8, "10,1,3, vs 6,2,3,"), Undecided, "", ""},
		"faster, and both find none": {RoleRule, times(8, "10,1,0,0 vs 5,1,0,0"), Undecided, Drop, ""},
		"two tasks":                  {RoleRule, times(2, "10,1,0,0 vs 1,1,9,0"), Undecided, Keep, ""},
		"the same on many":           {RoleRule, times(20, "10,1,3,0 vs 10,2,3,0"), Drop, Drop, NoGain},
		"gives up early":             {RoleRule, times(8, "10,1,,0 vs never,1,,0"), Drop, Drop, LowerQuality},
		"cheaper and as good":        {ModelRule, times(20, "10,2,3,0 vs 10,1,3,0"), Move, Move, Cheaper},
		"cheaper on a few":           {ModelRule, times(4, "10,2,3,0 vs 10,1,3,0"), Undecided, Move, ""},
		"no cheaper":                 {ModelRule, times(4, "10,1,3,0 vs 10,2,3,0"), Stay, Stay, NoSaving},
	} {
		if v := verdictOn(t, c.rule, c.tasks...); v.Outcome != c.outcome || v.SoFar != c.soFar || v.Why != c.why {
			t.Errorf("%s: got %s (%s) and so far %q; want %s (%s) and %q", name, v.Outcome, v.Why, v.SoFar, c.outcome, c.why, c.soFar)
		}
	}
}

func TestIntervalOfOnePair(t *testing.T) {
	// With one pair there is only the borrowed noise: t(4) = 2.776, times 0.3.
	low, high := OnePair(entered(1), entered(2)).Interval()
	if math.Abs(low-(math.Ln2-0.8329)) > 1e-4 || math.Abs(high-(math.Ln2+0.8329)) > 1e-4 {
		t.Errorf("got %v to %v", low, high)
	}
}

func TestMoreTasksIsTheFewestThatSettle(t *testing.T) {
	const task = "10,1,2,0 vs 10,3,3,0"
	first := verdictOn(t, RoleRule, times(2, task)...)
	more := *first.MoreTasks
	short, enough := verdictOn(t, RoleRule, times(1+more, task)...), verdictOn(t, RoleRule, times(2+more, task)...)
	if short.Outcome != Undecided || enough.Outcome != Keep || first.MoreCost.Value != 4*float64(more) {
		t.Errorf("with %d more for %v: got %s, and with one fewer %s", more, first.MoreCost, enough.Outcome, short.Outcome)
	}
}

func TestRepeatsOfTheOnlyTaskArePairs(t *testing.T) {
	v := verdictOn(t, RoleRule, "10,1,1,0 & 10,1,1,0 & 10,1,1,0 & 99,1,9,0 vs 4,1,1,0 & 4,1,1,0 & 4,1,1,0")
	if v.Tasks != 1 || v.Compared != 3 || v.Outcome != Keep || v.TimeRatio.Rounded() != 0.4 {
		t.Errorf("got %d pairs, %s and %v", v.Compared, v.Outcome, v.TimeRatio)
	}
}

func TestRepeatThatGaveUpHasTheLongestTimeOfItsTask(t *testing.T) {
	v := verdictOn(t, RoleRule, "10,1,1,0 & 40,1,1,0 vs never,1,0,0 & 40,1,1,0")
	if got := v.TimeRatio.Rounded(); got != 2 {
		t.Errorf("got a time ratio of %v, want 2, from 40 minutes against 10 and against 40", got)
	}
}

func TestScoreAsPeopleWriteIt(t *testing.T) {
	for _, sheet := range []string{"score\na;x;0.8", "Quality\na;x;0,8", "score\na;x;80 %", "Score (%)\na;x;80", "score\na;x;4/5"} {
		if got := parse(t, "task;arm;"+sheet)[0].Score; got != entered(0.8) {
			t.Errorf("%q: got %v", sheet, got)
		}
	}
	if _, _, err := ParseSheet([]byte("task,arm,score\na,x,80"), "r.csv"); err == nil || !strings.Contains(err.Error(), "r.csv:2") {
		t.Errorf("a score of 80 gave %v", err)
	}
}

func TestGateFailsUnlessItCanJudge(t *testing.T) {
	for want, all := range map[string][]string{
		"[]":            times(4, "10,1,3,0 vs 10,1,3,0"),
		"clearly lower": times(4, "10,1,3,0 vs 10,1,0,0"),
		"0 in both":     times(4, "10,1,0,0 vs 10,1,0,0"),
		"needs 3":       times(2, "10,1,3,0 vs 10,1,3,0"),
		"unknown in 1":  append(times(4, "10,1,3,0 vs 10,1,3,0"), "10,1,3,0 vs 10,1,,0"),
	} {
		result, _ := evaluate(t, RoleRule, parse(t, tasks(all...)))
		if gate := result.Gate(); !strings.Contains(fmt.Sprint(gate.Failures), want) || gate.Passed != (want == "[]") {
			t.Errorf("got %+v, want %s", gate, want)
		}
	}
}

func TestGateDoesNotRoundAShortfallAway(t *testing.T) {
	result, err := Evaluate("e", parse(t, "task,arm,score\na,single,2/3"), Terms{Require: 0.67, LastArm: "single"})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := result.Gate().Failures, "single reached 66%, and 67% is required"; !slices.Equal(got, []string{want}) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRepeatsWithoutAPartnerAreInNoFigure(t *testing.T) {
	result, v := evaluate(t, RoleRule, parse(t, tasks("10,1,3,0 vs 5,1,3,0 & 30,4,3,2 & 30,4,3,2")))
	if v.Candidate.Cost.Value != 1 || v.Pairs[0].Candidate.Repeats != 1 || result.Warnings[0].Code != "unpaired" {
		t.Errorf("got %+v, with the warnings %v", v.Candidate, result.Warnings)
	}
}

func TestScoreOfARunThatWasNeverAcceptedIsZeroInTheTotals(t *testing.T) {
	_, v := evaluate(t, RoleRule, parse(t, "task,arm,score,never accepted\na,single,0.6,no\na,new,0.9,yes"))
	if got := v.Candidate.Score; !got.Exact() || got.Value != 0 {
		t.Errorf("the total score is %+v", got)
	}
}

func TestEqualDefectsAreNotMoreByRounding(t *testing.T) {
	v := verdictOn(t, RoleRule, "10,1,3,1 & 10,1,3,0 & 10,1,3,0 vs 10,1,3,1", "10,1,3,1 & 10,1,3,1 & 10,1,3,0 vs 10,1,3,0", "10,1,3,0 vs 10,1,3,0")
	if v.Changes.AddsDefects() {
		t.Errorf("the change in defects is %v", v.Changes.Defects.Change)
	}
}
