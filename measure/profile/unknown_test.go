package profile

import (
	"testing"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// These tests hold a profile to what is known, where a log lacks something.

func unmetered(items ...transcript.Item) transcript.Request {
	r := request(0, 0, 0, items...)
	r.Meter = transcript.Unmetered
	return r
}

func TestNothingIsConcludedFromLogsWithoutResults(t *testing.T) {
	hidden := readOf("/work/a.go", 0)
	hidden.Opaque = true
	single := profileOf(mainWindow(unmetered(item(transcript.Prompt, 50)), unmetered(hidden)))
	both := profileOf(
		mainWindow(unmetered(item(transcript.Assignment, 40, "reviewer")), unmetered(item(transcript.Result, 60, "reviewer")), unmetered(hidden)),
		child("reviewer", unmetered(item(transcript.Prompt, 40)), unmetered(hidden)))
	checkAmount(t, "saved", Compare(single, both).NetSaved, measure.Amount{})
	checkAmount(t, "re-read", both.Windows[1].Reread, measure.Amount{})
	checkAmount(t, "a turn's misses", both.ByTurn[0].Misses, measure.Amount{})
	if !both.Windows[1].SharedLater {
		t.Error("the parent's read passes for one before it delegated")
	}
}

func TestTotalDoesNotCountItsRequestsAgain(t *testing.T) {
	total := request(0, 1000, 10)
	total.Meter = transcript.Lump
	total.Calls = 2
	if got := profileOf(mainWindow(unmetered(), unmetered(), total)).ByTurn[0].Requests; got != 2 {
		t.Errorf("the turn has %d requests, want 2", got)
	}
}

func TestUnloggedSummaryMakesItsTurnALowerBound(t *testing.T) {
	after := request(0, 100, 10)
	after.Turn = 2
	after.Break = transcript.Compaction
	side := child("compaction")
	side.Kind = transcript.Side
	side.Coverage = transcript.Missing
	p := profileOf(mainWindow(request(0, 1000, 10), after), side)
	if first, second := p.ByTurn[0].Cost, p.ByTurn[1].Cost; first.AtLeast || !second.AtLeast {
		t.Errorf("the turns cost %+v and %+v", first, second)
	}
	checkWarns(t, p.Warnings, "compaction-unlogged")
	checkAmount(t, "the model's error", Compare(p, profileOf(delegated())).ModelError, measure.Amount{})
}

func TestTotalOfOneCallDoesNotCoverTwoTurns(t *testing.T) {
	total := request(0, 1000, 10)
	total.Meter = transcript.Lump
	later := unmetered()
	later.Turn = 2
	l := ledgerOf(mainWindow(unmetered(), total, later))
	l.TotalsOnly = true
	if cost := Of(l, Options{Prices: testPrices}).Cost; !cost.AtLeast {
		t.Errorf("the cost is %+v", cost)
	}
}
