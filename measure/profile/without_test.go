package profile

import (
	"slices"
	"testing"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// Each case changes the run of TestInlineReplay, which ends 20,600 millionths of a dollar behind.
func TestWhatChangesAReplay(t *testing.T) {
	for name, c := range map[string]struct {
		change func(parent, reviewer *transcript.Window)
		extra  float64
	}{
		"thinking before the call happens either way": {func(parent, _ *transcript.Window) {
			spawn := &parent.Requests[0]
			spawn.Reply = slices.Insert(spawn.Reply, 0, item(transcript.Thinking, 0))
			spawn.Output += 500
			parent.Requests[1].Write += 500
			parent.Requests[2].Read += 500
		}, 20_600},
		"a later miss would have written the 1,400 again": {func(parent, _ *transcript.Window) {
			parent.Requests = append(parent.Requests, request(1130, 9000, 0), request(0, 10_130, 0))
		}, 20_600 - 1400*1 - 1400*20},
		"what is read again is written and carried either way": {func(parent, _ *transcript.Window) {
			parent.Requests[2] = request(1100, 990, 10, readOf("/work/a.go", 980), item(transcript.Text, 10))
		}, 20_600 + 980*20 + 980*1},
		"output that is not final is taken from the replies": {func(_, reviewer *transcript.Window) {
			reviewer.Requests[2].Meter = transcript.Open
			reviewer.Requests[2].Output = 1
		}, 20_600},
	} {
		parent, reviewer := delegated()
		c.change(&parent, &reviewer)
		checkAmount(t, name, profileOf(parent, reviewer).Windows[1].Without.Extra, measure.Amount{Value: c.extra * micro, Basis: measure.Modelled})
	}
}

func TestModelsDiscountIsApartFromTheWindowsSaving(t *testing.T) {
	parent, reviewer := delegated()
	for i := range reviewer.Requests {
		reviewer.Requests[i].Model = "cheap"
	}
	replays := profileOf(parent, reviewer).Replays()
	checkAmount(t, "discount", replays.Summary().ModelDiscount, measure.Amount{Value: 0.9 * 52_000 * micro, Basis: measure.Modelled})
	checkAmount(t, "window", replays.NetSaving().Minus(replays.Summary().ModelDiscount), measure.Amount{Value: -20_600 * micro, Basis: measure.Modelled})
}

func TestSubagentThatWasCutShortIsNotReplayed(t *testing.T) {
	parent, reviewer := delegated()
	reviewer.Ending = transcript.Killed
	if in := profileOf(parent, reviewer).Windows[1].Without; in != (WithoutSubagent{}) {
		t.Errorf("got %+v", in)
	}
}

func TestFloorSaysWhatItLikelyIs(t *testing.T) {
	open := request(0, 1000, 1, item(transcript.Thinking, 0), item(transcript.Call, 10))
	open.Meter = transcript.Open
	p := profileOf(mainWindow(open, request(1000, 400, 0, item(transcript.Result, 100))))
	checkAmount(t, "cost", p.Cost, measure.Amount{Value: 29_100 * micro, Basis: measure.Reported, AtLeast: true})
	checkAmount(t, "likely", p.Cost.Likely(), measure.Amount{Value: (29_000 + 300*100) * micro, Basis: measure.Estimated})
	if !p.Cost.AtLeastIf(true).Likely().AtLeast {
		t.Error("a gap of unknown size must leave the likely cost a lower bound")
	}
}

func TestHintTakesOnlyWhatNothingElseExplains(t *testing.T) {
	hint := transcript.Item{Kind: transcript.Attachment, Hint: true}
	for step, want := range map[int64]int64{110: 0, 900: 800} {
		p := profileOf(mainWindow(request(0, 1000, 0), request(1000, step, 0, item(transcript.Prompt, 100), hint)))
		if got := tokensBySource(p.Main()); got["attachments"] != want || got["unattributed"] != 0 {
			t.Errorf("a step of %d gave %v", step, got)
		}
	}
}

func TestMissHasACostAndACause(t *testing.T) {
	for cause, change := range map[MissCause]func(r *transcript.Request){
		MissPrefix:   func(*transcript.Request) {},
		MissSlowCall: func(r *transcript.Request) { r.Time += ShortLifetime },
		MissIdle:     func(r *transcript.Request) { r.Time, r.Turn = r.Time+ShortLifetime, 2 },
	} {
		first, second := request(0, 20_000, 0), request(2000, 19_000, 0)
		first.Time, second.Time = 1000, 2000
		change(&second)
		misses := profileOf(mainWindow(first, second, request(17_000, 4000, 0))).Main().Misses
		if len(misses) != 1 || misses[0].Cause != cause || !near(misses[0].Extra.Value, 18_000*19*micro) {
			t.Errorf("%s: got %+v", cause, misses)
		}
	}
}
