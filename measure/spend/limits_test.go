package spend

import (
	"slices"
	"testing"

	"github.com/ctxstat/ctxstat/measure/advice"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/internal/tallytest"
	"github.com/ctxstat/ctxstat/transcript"
)

func TestReadingsOfALimitAreJoinedAndAStopGoesToTheFullest(t *testing.T) {
	first := spent(10, "11-05 10:00")
	resets := first.Time + 300*minute
	reading := func(minutes int, drift transcript.Time, percent float64) transcript.Limit {
		return transcript.Limit{Plan: "plus", Minutes: minutes, Resets: resets + drift, Percent: &percent}
	}
	run := tallytest.Run("a", tallytest.Main(first, spent(20, "11-05 11:00"), spent(40, "11-05 16:00")))
	run.Payments = []transcript.Payment{{Payer: transcript.OnPlan, Plan: "plus"}}
	run.Limits = []transcript.Limit{reading(300, 0, 100), reading(300, 2000, 99), reading(10080, minute*600, 57), {Stopped: resets - 60*minute}}
	s := reviewOf(t, Options{}, run).Summary()
	if len(s.Limits) != 2 || *s.Limits[0].Percent != 100 || s.Limits[0].Wait.Value != 3600 || s.Limits[1].Stopped {
		t.Fatalf("got %+v", s.Limits)
	}
	checkCost(t, "the five hours", s.Limits[0].Cost, 30, false)
	checkCost(t, "the week", s.Limits[1].Cost, 70, false)
	if s.ByPayer[0].Name != "plan" {
		t.Errorf("the payers are %+v", s.ByPayer)
	}
}

func TestNewModelKeepsItsSourcesAndAdvice(t *testing.T) {
	var requests []transcript.Request
	for i := range int64(6) { // each finds its cache expired
		r := tallytest.Request(0, 50_000+1000*i, 10, tallytest.Item(transcript.Result, 1000))
		r.Model = "claude-opus-9"
		r.Time = transcript.Time(1 + 10*minute*i)
		requests = append(requests, r)
	}
	review := reviewOf(t, Options{}, tallytest.Run("a", tallytest.Main(requests...)))
	s := review.Summary()
	hasReads := slices.ContainsFunc(s.BySource, func(s Source) bool { return s.Name == "Read" && s.Tokens.Value > 5000 && !s.Cost.Known() })
	if s.Total.Cost.Known() || s.Total.Unpriced.Requests != 6 || !hasReads {
		t.Errorf("got the total %+v, and the sources %+v", s.Total, s.BySource)
	}
	if all := review.Advise().Advice; !slices.ContainsFunc(all, func(a advice.Advice) bool { return a.Code == advice.CacheLifetime }) {
		t.Errorf("the advice is %+v", all)
	}
}

func TestChangeKnowsWhenMuchIsUnpriced(t *testing.T) {
	unpriced := spent(10, "11-06 10:00")
	unpriced.Model = "new"
	run := tallytest.Run("a", tallytest.Main(spent(10, "10-05 10:00"), spent(10, "10-06 10:00"), spent(10, "11-05 10:00"), unpriced))
	if change := reviewOf(t, Options{Scope: charge.Scope{Period: november}}, run).Summary().Change; !change.IsPartial {
		t.Errorf("an unpriced request passes for one less: %+v", change)
	}
}
