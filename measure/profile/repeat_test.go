package profile

import (
	"math"
	"testing"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/internal/tallytest"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

func TestReadingWhatTheRunHadIsNotKeptOut(t *testing.T) {
	reading := func(at transcript.Time, size, tokens int64) transcript.Request {
		file := tallytest.Item(transcript.Result, int(tokens))
		file.Files = []string{"/a.go"}
		r := tallytest.Request(size, tokens, 0, file)
		r.Time = at
		return r
	}
	opening := func(at transcript.Time) transcript.Request {
		r := tallytest.Request(0, 1000, 0)
		r.Time = at
		return r
	}
	for name, c := range map[string]struct {
		mainReadsAt transcript.Time
		compacts    bool
		want        float64
	}{"before": {2, false, 3000}, "afterwards": {9, false, 0}, "before a compaction": {2, true, 0}} {
		main := tallytest.Main(opening(1), reading(c.mainReadsAt, 1000, 3000))
		if c.compacts {
			main.Requests = append(main.Requests, opening(3))
			main.Requests[2].Break = transcript.Compaction
		}
		p := profileOf(main, tallytest.Child("a", opening(4), reading(5, 1000, 5000)))
		if got := p.Windows[1].Repeated; got.Value != c.want || !got.Known() {
			t.Errorf("if the main window reads a part %s, %+v is repeated, want %v", name, got, c.want)
		}
	}
}

func TestReplayStopsWhereTheClientCompacted(t *testing.T) {
	main, child := delegated()
	if profileOf(main, child).Windows[1].Without.Overflows {
		t.Fatal("it overflows without a limit")
	}
	main.CompactsAt = int64(profileOf(main, child).Main().Peak.Value)
	if !profileOf(main, child).Windows[1].Without.Overflows {
		t.Error("the replay grows past the size at which the run compacted")
	}
}

func TestChildThatLacksOnlyItsAnswerIsReplayed(t *testing.T) {
	main, child := delegated()
	want := profileOf(main, child).Windows[1].Without.Extra
	last := len(child.Requests) - 1
	child.Coverage = transcript.Partial
	child.LastUsage = child.Requests[last].Usage
	child.Requests = child.Requests[:last]
	checkAmount(t, "the extra cost", profileOf(main, child).Windows[1].Without.Extra, want)
}

func TestTurnsAndTimelineAddUp(t *testing.T) {
	main, child := delegated()
	main.Requests[len(main.Requests)-1].Turn = 2
	p := profileOf(main, child)
	if len(p.ByTurn) != 2 || p.ByTurn[0].Delegations != 1 || math.Abs(p.ByTurn[0].Cost.Value+p.ByTurn[1].Cost.Value-p.Cost.Value) > 1e-12 {
		t.Errorf("the turns are %+v", p.ByTurn)
	}
	for i, step := range p.Main().Steps((*Item).Source) {
		var sum int64
		for _, tokens := range step.Sources {
			sum += tokens
		}
		if sum != main.Requests[i].Size() {
			t.Errorf("request %d holds %v, which is not its %d tokens", i, step.Sources, main.Requests[i].Size())
		}
	}
}

func TestRunPaysOnlyForItsOwnRequests(t *testing.T) {
	run := tallytest.Run("r", tallytest.Main(tallytest.Request(0, 1000, 0), tallytest.Request(1000, 500, 0)))
	pays := func(r *transcript.Request) bool { return r.Read > 0 }
	p := Of(&ledger.Ledger{Tally: run}, Options{Prices: tallytest.Prices(), Pays: pays})
	checkAmount(t, "the cost", p.Cost, measure.Amount{Value: 0.011, Basis: measure.Reported})
}

func TestClientsOwnCostCountsOnlyWithoutAListPrice(t *testing.T) {
	r := tallytest.Request(0, 1000, 0)
	r.Stated = &transcript.Stated{USD: 7, Known: true}
	checkAmount(t, "a listed model", BillFor(&r, tallytest.Prices()).Cost, measure.Amount{Value: 0.02, Basis: measure.Reported})
	r.Model = "unlisted"
	checkAmount(t, "another", BillFor(&r, tallytest.Prices()).Cost, measure.Amount{Value: 7, Basis: measure.Reported})
}
