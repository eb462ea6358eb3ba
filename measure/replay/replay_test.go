package replay

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ctxstat/ctxstat/measure/internal/tallytest"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

func all(int) bool { return true }

func TestNoChangeGivesWhatWasPaid(t *testing.T) {
	prices := tallytest.Prices()
	for seed := range uint64(100) {
		run := tallytest.Random(rand.New(rand.NewPCG(seed, 3)), "run", true)
		for _, w := range profile.Of(&ledger.Ledger{Tally: run}, profile.Options{Prices: prices}).Windows {
			trace := New(w, all, prices)
			if got, want := trace.Replay(Change{}).Cost, w.Cost.Value-w.OutputCost.Value; math.Abs(got-want) > 1e-9 {
				t.Fatalf("seed %d, window %s: the replay costs %v, and the prompts cost %v", seed, w.ID, got, want)
			}
		}
	}
}

// saving returns what a change saves, in millionths of a dollar. A token costs 1 to read,
// 20 to write, 30 to write for an hour, and 100 as output.
func saving(c Change, requests ...transcript.Request) float64 {
	prices := tallytest.Prices()
	run := tallytest.Run("run", tallytest.Main(requests...))
	trace := New(profile.Of(&ledger.Ledger{Tally: run}, profile.Options{Prices: prices}).Main(), all, prices)
	return math.Round(1e6 * (trace.Replay(Change{}).Cost - trace.Replay(c).Cost))
}

// at returns a request that is made so many minutes into a run, in a turn of its own.
func at(minute int, read, write int64, items ...transcript.Item) transcript.Request {
	r := tallytest.Request(read, write, 0, items...)
	r.Time = transcript.Time(1 + minute*60_000)
	r.Turn = minute + 1
	return r
}

func TestEachChangeByHand(t *testing.T) {
	hourly := func(r transcript.Request) transcript.Request {
		r.Write1h = r.Write
		r.Write = 0
		return r
	}
	read := tallytest.Item(transcript.Result, 10_000)
	read.Lookup = true
	for name, c := range map[string]struct {
		change   Change
		requests []transcript.Request
		want     float64
	}{
		// The miss after ten minutes becomes a read. That after two hours stays, and writes cost more.
		"an hour": {Change{Lifetime: OneHour},
			[]transcript.Request{at(0, 0, 10_000), at(10, 0, 10_000), at(130, 0, 10_000)},
			3*200_000 - (300_000 + 10_000 + 300_000)},
		"five minutes": {Change{Lifetime: FiveMinutes},
			[]transcript.Request{hourly(at(0, 0, 10_000)), at(1, 10_000, 0), at(11, 10_000, 0)},
			(300_000 + 10_000 + 10_000) - (200_000 + 10_000 + 200_000)},
		// A summary of 8k is written, and with 20k more goes on from the start-up of 10k. The last request is 122k shorter.
		"compacting": {Change{CompactAt: 150_000},
			[]transcript.Request{at(0, 0, 10_000), at(1, 10_000, 150_000), at(2, 160_000, 1_000)},
			122_000 - (8_000*100 + 10_000 + 28_000*20)},
		// The second miss is of 38k and not 160k, and too small for another summary.
		"a fresh start": {Change{FreshStart: true},
			[]transcript.Request{at(0, 0, 10_000), at(1, 10_000, 150_000), at(90, 0, 160_000), at(180, 0, 160_000)},
			122_000*20 - (8_000*100 + 10_000 + 28_000*20)},
		// The subagent writes its 5k and the 30k of reading, reads 45k, and writes a report of 3k.
		// The parent reads 10k and writes those 3k, and later carries 27k less.
		"delegating": {Change{Subagent: &Subagent{StartUp: 5_000, Passed: 0.1}},
			[]transcript.Request{
				at(0, 0, 10_000), at(1, 10_000, 10_000, read), at(2, 20_000, 10_000, read), at(3, 30_000, 10_000, read),
				at(4, 40_000, 0),
			},
			(60_000 + 30_000*20) + 27_000 - (35_000*20 + 45_000 + 3_000*100) - (10_000 + 3_000*20)},
	} {
		if got := saving(c.change, c.requests...); got != c.want {
			t.Errorf("%s saves %v, want %v", name, got, c.want)
		}
	}
}
