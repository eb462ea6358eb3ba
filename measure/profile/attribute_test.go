package profile

import (
	"maps"
	"testing"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

func tokensBySource(w *Window) map[string]int64 {
	all := map[string]int64{}
	for _, s := range w.Sources {
		all[s.Name] = s.Tokens
	}
	return all
}

// Each case is one step after an opening of 1,000 tokens, with a reply whose
// text is 50 tokens and a result that is estimated at 200.
func TestStepIsDividedAmongItsItems(t *testing.T) {
	for name, c := range map[string]struct {
		output, step int64
		image        bool
		want         map[string]int64
	}{
		"scaled up to fit":                {50, 270, false, map[string]int64{"replies": 50, "Read": 220}},
		"scaled down to fit":              {50, 150, false, map[string]int64{"replies": 50, "Read": 100}},
		"far too large to explain":        {50, 550, false, map[string]int64{"replies": 50, "Read": 200, "unattributed": 300}},
		"an image takes what is left":     {50, 1550, true, map[string]int64{"replies": 50, "Read": 1500}},
		"unlogged thinking stays":         {1000, 1200, false, map[string]int64{"replies": 50, "thinking": 950, "Read": 200}},
		"dropped thinking gives way":      {1000, 260, false, map[string]int64{"replies": 50, "thinking": 10, "Read": 200}},
		"a fall leaves their estimates":   {50, -300, false, map[string]int64{"replies": 50, "Read": 200}},
		"nothing is left for the arrival": {50, 0, false, map[string]int64{}},
	} {
		result := item(transcript.Result, 200)
		result.Opaque = c.image
		w := profileOf(mainWindow(
			request(0, 1000, c.output, item(transcript.Prompt, 100), item(transcript.Thinking, 0), item(transcript.Text, 50)),
			request(0, 1000+c.step, 0, result),
		)).Main()
		c.want[SourceSystem], c.want[SourcePrompts] = 900, 100
		if got := tokensBySource(w); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestFallsAreShedAndNeverNetted(t *testing.T) {
	p := profileOf(mainWindow(request(0, 1000, 10), request(0, 1500, 10), request(0, 1200, 10), request(0, 1300, 25)))
	checkAmount(t, "growth", p.Main().Growth, measure.Amount{Value: 500 + 100 + 25, Basis: measure.Reported, AtLeast: true})
	checkAmount(t, "peak", p.Main().Peak, measure.Amount{Value: 1500, Basis: measure.Reported})
	if checkWarns(t, p.Warnings, "window-shed"); p.Main().Dropped != 300 {
		t.Errorf("shed %d, want 300", p.Main().Dropped)
	}
}

func TestNoStepCrossesACompaction(t *testing.T) {
	main := mainWindow(
		request(0, 1000, 10, item(transcript.Prompt, 100)), request(1000, 4000, 20),
		request(900, 300, 30, item(transcript.Summary, 300)), request(1200, 200, 40),
	)
	main.Requests[2].Break = transcript.Compaction
	w := profileOf(main).Main()
	checkAmount(t, "growth", w.Growth, measure.Amount{Value: 4000 + 20 + 200 + 40, Basis: measure.Reported})
	if got := tokensBySource(w); w.Dropped != 0 || w.Reopened != 300 || got[sourceSummary] != 300 || got[SourceSystem] != 900 {
		t.Errorf("shed %d, reopened %d, sources %v; want 0, 300, and the system prompt counted once", w.Dropped, w.Reopened, got)
	}
}

func TestWindowWithoutUsageIsEstimatedAndHasNoCost(t *testing.T) {
	main := mainWindow(request(0, 0, 0, item(transcript.Prompt, 100), item(transcript.Call, 20)), request(0, 0, 0, item(transcript.Result, 300), item(transcript.Text, 50)))
	main.Requests[0].Meter, main.Requests[1].Meter = transcript.Unmetered, transcript.Unmetered
	p := profileOf(main)
	checkAmount(t, "growth", p.Main().Growth, measure.Amount{Value: 370, Basis: measure.Estimated, AtLeast: true})
	checkAmount(t, "cost", p.Cost, measure.Amount{})
	checkAmount(t, "elapsed", p.Elapsed, measure.Amount{})
	if checkWarns(t, p.Warnings, "no-usage"); p.Usage != nil {
		t.Errorf("usage is %+v, want none", p.Usage)
	}
}

func TestLines(t *testing.T) {
	parent, reviewer := delegated()
	p := Of(ledgerOf(parent, reviewer), Options{Prices: testPrices, Lines: true})
	checkAmount(t, "growth", p.Main().Growth, measure.Amount{Value: 4 + 6 + 1 + 2 + 1, Basis: measure.Lines})
	checkAmount(t, "kept out", p.KeptOut, measure.Amount{Value: 2 + 98 + 2 + 48 - 4 - 6, Basis: measure.Lines})
	checkAmount(t, "break-even", p.Windows[1].Without.BreakEven, measure.Amount{})
}

func TestCarryPricesEachPositionInEachRequest(t *testing.T) {
	third := request(950, 200, 5)
	third.Input = 100 // so the prompt is read up to 950, written up to 1,150, and plain from there
	w := profileOf(mainWindow(
		request(0, 1000, 50, item(transcript.Prompt, 100), item(transcript.Text, 50)), request(1000, 250, 0, item(transcript.Result, 200)), third,
	)).Main()
	want := map[string]float64{
		SourceSystem: 900*20 + 900 + 900, SourcePrompts: 100*20 + 100 + (50 + 50*20), SourceReplies: 50*20 + 50*20, "Read": 200*20 + (100*20 + 100*10),
	}
	for _, s := range w.Sources {
		if !near(s.Cost.Value/micro, want[s.Name]) {
			t.Errorf("%s cost %v to carry, want %v", s.Name, s.Cost.Value/micro, want[s.Name])
		}
	}
	checkAmount(t, "output", w.OutputCost, measure.Amount{Value: 55 * 100 * micro, Basis: measure.Reported})
}

func TestStretchesOfReadingAreRankedByCarry(t *testing.T) {
	edit := item(transcript.Result, 10)
	edit.Tool, edit.Label = "Edit", "/work/a.go"
	stretches := profileOf(mainWindow(
		request(0, 1000, 0), request(1000, 100, 0, readOf("/work/a.go", 100)), request(1100, 10, 0, edit),
		request(1110, 300, 0, readOf("/work/b.go", 300)), request(1410, 400, 0, readOf("/work/c.go", 400)), request(1810, 0, 0),
	)).Main().ReadingPhases()
	if len(stretches) != 2 {
		t.Fatalf("got %d stretches, want one on either side of the edit", len(stretches))
	}
	if s := stretches[0]; s.First != 3 || s.Last != 4 || s.Tokens != 700 || s.Later != 1 || s.Heaviest[0].Name != "/work/c.go" || !near(s.Cost/micro, 300*22+400*21) {
		t.Errorf("the most expensive is %+v", s)
	}
}
