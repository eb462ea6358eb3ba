package experiment

import (
	"slices"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

func codes(r *Evaluation) (all []string) {
	for _, w := range r.Warnings {
		all = append(all, w.Code)
	}
	return all
}

func TestPairing(t *testing.T) {
	result, v := evaluate(t, RoleRule, append(parse(t, `task,arm,elapsed
Rate limiter,Single.,5m
rate_limiter,new,4m
C++,single,5m
C,NEW,4m
rate-limiter,third,4m
`), Trial{Sheet: "old.csv", Line: 2}))
	if len(v.Pairs) != 1 || v.Pairs[0].Task != "Rate limiter" || !slices.Equal(v.Unpaired, []string{"C++", "C"}) {
		t.Errorf("got pairs %+v and unpaired %q", v.Pairs, v.Unpaired)
	}
	if result.Baseline != "Single" || len(result.Verdicts) != 2 ||
		!slices.Equal(codes(result), []string{"unlabelled", "unpaired", "unpaired"}) {
		t.Errorf("got baseline %q, %d verdicts and warnings %q", result.Baseline, len(result.Verdicts), codes(result))
	}
}

func TestExperimentWithoutTwoArms(t *testing.T) {
	for rows, want := range map[string]string{
		"a,opus,5m\na,haiku,4m": "name the baseline with --baseline",
		"a,single,5m":           "has only the arm",
	} {
		_, err := Evaluate("e", parse(t, "task,arm,elapsed\n"+rows), Terms{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestUnknownCellsAreListed(t *testing.T) {
	v := verdictOn(t, RoleRule, "10,1,,0 vs 10,1,,0", "10,1,3,0 vs 10,1,,", "10,1,3,0 vs 10,1,4,0")
	const want = "In r.csv, fill in accepted on lines 2-3, 5; defects on line 5. Then have its owner import and export it again."
	if len(v.Settle) != 1 || v.Settle[0].Purpose != want || v.SoFar != "" || v.MoreTasks != nil {
		t.Errorf("got %q, %q and %v; want only %q", v.Settle, v.SoFar, v.MoreTasks, want)
	}
}

// run returns the trial of a constructed run of ten minutes with one accepted finding and no subagent.
func run(arm string, change func(*profile.Profile)) Trial {
	p := &profile.Profile{
		Tally: &transcript.Tally{ID: arm}, Name: arm, Elapsed: entered(600), Wall: entered(600), Cost: entered(1),
		Windows: []*profile.Window{{Window: &transcript.Window{Kind: transcript.Main}, Model: "claude-opus-5"}},
		Quality: profile.Quality{Accepted: entered(1), DefectCount: entered(0)},
	}
	if change != nil {
		change(p)
	}
	return FromProfile(Label{Task: "a", Arm: arm}, p)
}

func TestUnjudgedFindingsLeaveQualityUnknown(t *testing.T) {
	arm := run("new", func(p *profile.Profile) { p.Accepted, p.Unjudged = entered(5).AtLeastIf(true), 2 })
	_, v := evaluate(t, RoleRule, []Trial{run("single", nil), arm})
	if v.SoFar != "" || v.Settle[0].Command.After(v.Settle[0].Purpose, "") != "a, new: judge 2 findings: ctxstat judge new" {
		t.Errorf("got %q and %q", v.SoFar, v.Settle)
	}
}

func TestLowerBoundOfCostGivesWayToTheLikelyCost(t *testing.T) {
	for cost, want := range map[measure.Amount]float64{entered(0.2).ShortBy(0.3): 0.5, entered(0.2).AtLeastIf(true): 0, entered(0): 0} {
		_, v := evaluate(t, ModelRule, []Trial{run("single", nil), run("new", func(p *profile.Profile) { p.Cost = cost })})
		if v.CostRatio.Rounded() != want || v.CostRatio.Known() != (want > 0) {
			t.Errorf("%+v: got the ratio %+v, want %v", cost, v.CostRatio, want)
		}
	}
}

func TestConfoundsAreWarnedOf(t *testing.T) {
	other := run("new", func(p *profile.Profile) { p.Elapsed, p.Main().Model = entered(200), "claude-sonnet-5" })
	result, v := evaluate(t, RoleRule, slices.Repeat([]Trial{run("single", nil), other}, 3))
	if want := []string{"wall-time", "differ-model", "no-delegation"}; v.Outcome != Keep || !slices.Equal(codes(result), want) {
		t.Errorf("got %s and %q, want keep and %q", v.Outcome, codes(result), want)
	}
	result, _ = evaluate(t, RoleRule, append(parse(t, "task,arm,cost\na,single,1"), run("new", nil)))
	if !slices.Contains(codes(result), "no-delegation") {
		t.Errorf("against a sheet's row: got %q", codes(result))
	}
}
