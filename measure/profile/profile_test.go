package profile

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/internal/tallytest"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

func randomProfiles(t *testing.T, falls bool, check func(p *Profile)) {
	t.Helper()
	for seed := range uint64(400) {
		check(Of(&ledger.Ledger{Tally: tallytest.Random(rand.New(rand.NewPCG(seed, 0)), "run", falls)}, Options{Prices: testPrices}))
		if t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}

func TestSourcesAddUpToOpeningAndGrowth(t *testing.T) {
	randomProfiles(t, false, func(p *Profile) {
		for _, w := range p.Windows {
			var sum int64
			for _, s := range w.Sources {
				sum += s.Tokens
			}
			if want := int64(w.StartUp.Value+w.Growth.Value) + w.Reopened; sum != want {
				t.Errorf("%s: sources add up to %d, want %d", w.ID, sum, want)
			}
			if slices.ContainsFunc(w.Items, func(it Item) bool { return it.Tokens < 0 }) {
				t.Errorf("%s has an item of negative size", w.ID)
			}
		}
	})
}

func TestCarryAndOutputAddUpToCost(t *testing.T) {
	randomProfiles(t, true, func(p *Profile) {
		for _, w := range p.Windows {
			sum := w.OutputCost.Value
			for _, s := range w.Sources {
				sum += s.Cost.Value
			}
			if !near(sum, w.Cost.Value) {
				t.Errorf("%s: carry, output and fees are $%v, and the cost $%v", w.ID, sum, w.Cost.Value)
			}
		}
	})
}

func TestWindowsAddUpToTheRun(t *testing.T) {
	randomProfiles(t, true, func(p *Profile) {
		var usage measure.Usage
		var cost float64
		for _, w := range p.Windows {
			usage, cost = usage.Add(*w.Usage), cost+w.Cost.Value
		}
		if usage != *p.Usage || !near(cost, p.Cost.Value) || len(p.Windows) != len(p.Tally.Windows) {
			t.Errorf("windows have %+v and $%v, the run %+v and $%v", usage, cost, *p.Usage, p.Cost.Value)
		}
	})
}

func TestGapsMakeTheCostAFloor(t *testing.T) {
	for code, c := range map[string]struct {
		change func(*transcript.Request)
		want   float64
	}{
		"unpriced":          {func(r *transcript.Request) { r.Model = "unheard-of" }, 21_000},
		"no-usage":          {func(r *transcript.Request) { r.Meter, r.Usage = transcript.Unmetered, transcript.Usage{} }, 21_000},
		"output-not-final":  {func(r *transcript.Request) { r.Meter = transcript.Open }, 25_000},
		"surcharge-unknown": {func(r *transcript.Request) { r.Speed = transcript.Fast }, 25_000},
	} {
		main := mainWindow(request(0, 1000, 10), request(1000, 100, 10))
		c.change(&main.Requests[1])
		p := profileOf(main)
		checkAmount(t, code, p.Cost, measure.Amount{Value: c.want * micro, Basis: measure.Reported, AtLeast: true})
		checkWarns(t, p.Warnings, code)
	}
}

func TestParallelAgentsCountOnceAndIdleTimeNotAtAll(t *testing.T) {
	parent, reviewer := delegated()
	parent.Spans = []transcript.Span{{Start: 1000, End: 5000, Turn: 1}, {Start: 60_000, End: 62_000, Turn: 2}}
	reviewer.Spans = []transcript.Span{{Start: 3000, End: 9000, Turn: 1}}
	p := profileOf(parent, reviewer)
	checkAmount(t, "elapsed", p.Elapsed, measure.Amount{Value: 8 + 2, Basis: measure.Reported})
	checkAmount(t, "wall", p.Wall, measure.Amount{Value: 61, Basis: measure.Reported})
}

func TestTurnsCutARun(t *testing.T) {
	l := ledgerOf(delegated())
	first, second := Of(l, Options{Prices: testPrices, Turns: measure.Turns{First: 1, Last: 1}}), Of(l, Options{Prices: testPrices, Turns: measure.Turns{First: 2, Last: 2}})
	checkAmount(t, "the first turn's cost", first.Cost, measure.Amount{Value: 80_000 * micro, Basis: measure.Reported})
	checkAmount(t, "the second turn's cost", second.Cost, measure.Amount{Value: 2_700 * micro, Basis: measure.Reported})
	if got := tokensBySource(second.Main()); len(second.Windows) != 1 || got[SourceEarlier] != 1110 {
		t.Errorf("the second turn has %d windows and the sources %v", len(second.Windows), got)
	}
}

func TestParseTurns(t *testing.T) {
	for text, want := range map[string]measure.Turns{"2": {First: 2, Last: 2}, "2-3": {First: 2, Last: 3}, "2-": {First: 2, Last: 0}, "1-": {}} {
		if got, err := measure.ParseTurns(text); got != want || err != nil {
			t.Errorf("%s is %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"0", "3-2", "", "x", "99999999999999999999"} {
		if _, err := measure.ParseTurns(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestCompare(t *testing.T) {
	direct := func(opening int64) transcript.Window {
		return mainWindow(request(0, opening, 20), request(opening, 1000, 20), request(opening+1000, 500, 10), request(opening+1500, 30, 10))
	}
	c := Compare(profileOf(direct(1000)), profileOf(delegated()))
	checkAmount(t, "saved", c.Saved, measure.Amount{Value: 1540 - 140, Basis: measure.Reported})
	checkAmount(t, "the model's error", c.ModelError, measure.Amount{Value: 0, Basis: measure.Modelled})
	checkWarns(t, c.Warnings)
	checkAmount(t, "saved, with a larger start-up", Compare(profileOf(direct(600)), profileOf(delegated())).NetSaved,
		measure.Amount{Value: 1400 - 400, Basis: measure.Reported})

	open := direct(1000)
	open.Requests[3].Meter = transcript.Open
	c = Compare(profileOf(open), profileOf(delegated()))
	checkAmount(t, "saved from a lower bound", c.Saved, measure.Amount{Value: 1400, Basis: measure.Estimated})
	checkWarns(t, c.Warnings, "floor-difference")

	// The replay is held against what the baseline likely cost, and not against its lower bound.
	open.Requests[3].Output = 1
	open.Requests[3].Reply = []transcript.Item{item(transcript.Text, 10)}
	c = Compare(profileOf(open), profileOf(delegated()))
	checkAmount(t, "the model's error, against a lower bound", c.ModelError, measure.Amount{Value: 0, Basis: measure.Modelled})
}

func TestConfounds(t *testing.T) {
	a, b := profileOf(mainWindow(request(0, 1000, 5))), profileOf(mainWindow(request(900, 100, 5)))
	a.Version, b.Version, a.Commit, b.Commit, b.Main().Model = "1", "2", "abc", "def", "claude-opus-5-5"
	checkWarns(t, Confounds(a, b), "differ-version", "differ-model", "differ-commit", "differ-cache", "differ-tokenizer", "no-delegation")
	checkWarns(t, Confounds(profileOf(mainWindow(request(0, 1000, 5))), profileOf(delegated())))
}

func BenchmarkProfileOfFiftyThousandRequests(b *testing.B) {
	main := mainWindow()
	for i := range int64(50_000) {
		main.Requests = append(main.Requests, request(1000+i*100, 100, 20, readOf("/work/a.go", 80), item(transcript.Call, 20)))
	}
	l := ledgerOf(main)
	for b.Loop() {
		Of(l, Options{Prices: testPrices})
	}
}

func TestZeroOptionsUseTheBuiltInPrices(t *testing.T) {
	r := request(0, 0, 1_000_000, item(transcript.Text, 10))
	r.Model = "claude-haiku-4-5"
	p := Of(ledgerOf(mainWindow(r)), Options{})
	checkAmount(t, "cost", p.Cost, measure.Amount{Value: 5, Basis: measure.Reported})
}
