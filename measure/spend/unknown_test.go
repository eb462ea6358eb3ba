package spend

import (
	"fmt"
	"slices"
	"testing"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/advice"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/internal/tallytest"
	"github.com/ctxstat/ctxstat/transcript"
)

// These tests hold a review to what is known, where a log lacks something.

func TestMissingSubagentCountsInTheMonthOfItsTurn(t *testing.T) {
	later := spent(2, "12-01 10:00")
	later.Turn = 2
	child := tallytest.Child("reviewer")
	child.Coverage = transcript.Missing
	child.Turn = 2
	run := tallytest.Run("a", tallytest.Main(spent(1, "11-30 10:00"), later), child)
	resumed := tallytest.Run("b", tallytest.Main(append(run.Windows[0].Requests, spent(4, "12-02 10:00"))...), child)
	resumed.Windows[0].Requests[2].Turn = 3

	checkCost(t, "November", reviewOf(t, Options{Scope: charge.Scope{Period: november}}, run).Summary().Total.Cost, 1, false)
	december := reviewOf(t, Options{Scope: charge.Scope{Period: charge.MonthOf(november.Until)}}, run, resumed).Summary()
	checkCost(t, "December", december.Total.Cost, 6, true)
	role := december.Roles[0]
	if role.Delegations != 1 || role.Findings().Known() || role.Seen(role.Defects).Known() {
		t.Errorf("got %+v, want one delegation of which nothing is known", role)
	}
}

func TestTotalsAloneTellNoCauseAndMoveNoIndicator(t *testing.T) {
	total := func(cents int64, at string) transcript.Request {
		r := spent(cents, at)
		r.Meter = transcript.Lump
		return r
	}
	run := tallytest.Run("a", tallytest.Main(total(10, "10-05 10:00"), total(10, "11-05 10:00"), total(10, "11-06 10:00")))
	s := reviewOf(t, Options{Scope: charge.Scope{Period: november}}, run).Summary()
	if want := (Change{Requests: 0.1, IsUnsplit: true}); *s.Change != want {
		t.Errorf("got %+v, want %+v", *s.Change, want)
	}
	for _, in := range s.Indicators {
		if in.Now.Known() || in.Before.Known() {
			t.Errorf("got %+v, want it unknown", in)
		}
	}

	// Beside requests that are counted, a total does not pass for larger ones.
	run = tallytest.Run("a", tallytest.Main(spent(10, "10-05 10:00"), spent(10, "11-05 10:00"), total(90, "11-06 10:00")))
	s = reviewOf(t, Options{Scope: charge.Scope{Period: november}}, run).Summary()
	if want := (Change{Requests: 0.9}); *s.Change != want {
		t.Errorf("got %+v, want %+v", *s.Change, want)
	}
}

func TestOutputThatIsNotFinalMakesTokensALowerBound(t *testing.T) {
	open := tallytest.Request(0, 1000, 1)
	open.Meter = transcript.Open
	s := reviewOf(t, Options{By: []charge.Label{charge.Source}}, tallytest.Run("a", tallytest.Main(open))).Summary()
	if got, want := s.Total.Usage.Tokens(), measure.Count(1001, measure.Reported).AtLeastIf(true); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	i := slices.IndexFunc(s.Rows, func(row Row) bool { return row.Values[0] == charge.Output })
	if !s.Rows[i].Entered.AtLeast {
		t.Errorf("the output is %+v", s.Rows[i])
	}
}

func TestNewModelKeepsTheAdviceToDropARole(t *testing.T) {
	var runs []transcript.Tally
	for i := range advice.EnoughCases {
		main := tallytest.Main(
			tallytest.Request(0, 1000, 40, tallytest.Item(transcript.Assignment, 40, "reviewer")),
			tallytest.Request(1000, 100, 10, tallytest.Item(transcript.Result, 60, "reviewer")))
		child := tallytest.Child("reviewer",
			tallytest.Request(0, 30_000, 20, tallytest.Item(transcript.Call, 20)),
			tallytest.Request(30_000, 500, 60, tallytest.Item(transcript.Result, 480)))
		for _, requests := range [][]transcript.Request{main.Requests, child.Requests} {
			requests[0].Model = "claude-opus-9"
			requests[1].Model = "claude-opus-9"
		}
		runs = append(runs, tallytest.Run(fmt.Sprint(i), main, child))
	}
	all := reviewOf(t, Options{}, runs...).Advise().Advice
	if !slices.ContainsFunc(all, func(a advice.Advice) bool { return a.Code == advice.DropRole }) {
		t.Errorf("the advice is %+v", all)
	}
}
