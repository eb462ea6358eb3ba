package profile

import (
	"math"
	"slices"
	"testing"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/internal/tallytest"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/transcript"
)

var (
	request, item     = tallytest.Request, tallytest.Item
	mainWindow, child = tallytest.Main, tallytest.Child
	testPrices        = tallytest.Prices()
)

const micro = 1e-6 // dollars

func ledgerOf(windows ...transcript.Window) *ledger.Ledger {
	return &ledger.Ledger{Tally: tallytest.Run("run", windows...), Reader: ledger.ReaderVersion}
}

func profileOf(windows ...transcript.Window) *Profile {
	return Of(ledgerOf(windows...), Options{Prices: testPrices})
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(1, math.Abs(b)) }

func checkAmount(t *testing.T, name string, got, want measure.Amount) {
	t.Helper()
	if !near(got.Value, want.Value) || got.Basis != want.Basis || got.AtLeast != want.AtLeast {
		t.Errorf("%s = %+v, want %+v", name, got, want)
	}
}

func checkWarns(t *testing.T, warnings []transcript.Warning, codes ...string) {
	t.Helper()
	got := list.Map(warnings, func(w transcript.Warning) string { return w.Code })
	if !slices.Equal(got, codes) {
		t.Errorf("warnings are %v, want %v", got, codes)
	}
}

// delegated is a run in which a reviewer is briefed with 40 tokens, takes in
// 1,500 and returns 60, after which the main window makes one more request.
func delegated() (parent, reviewer transcript.Window) {
	parent = mainWindow(
		request(0, 1000, 40, item(transcript.Prompt, 100), item(transcript.Assignment, 40, "reviewer")),
		request(1000, 100, 10, item(transcript.Result, 60, "reviewer"), item(transcript.Text, 10)),
		request(1100, 30, 10, item(transcript.Prompt, 20), item(transcript.Text, 10)),
	)
	parent.Requests[2].Turn = 2
	return parent, child("reviewer",
		request(0, 500, 20, item(transcript.Prompt, 40), item(transcript.Call, 20)),
		request(500, 1000, 20, readOf("/work/a.go", 980), item(transcript.Call, 20)),
		request(1500, 500, 60, readOf("/work/b.go", 480), item(transcript.Text, 60)),
	)
}

func readOf(path string, raw int) transcript.Item {
	read := item(transcript.Result, raw)
	read.Files, read.Lookup = []string{path}, true
	return read
}
