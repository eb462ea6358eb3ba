package profile

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/internal/tallytest"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

// readingOf returns a run as a file that has only the requests in a range of time would give it.
func readingOf(whole transcript.Tally, from, until transcript.Time) *ledger.Ledger {
	var windows []transcript.Window
	for _, w := range whole.Windows {
		w.Requests = slices.DeleteFunc(slices.Clone(w.Requests), func(r transcript.Request) bool { return r.Time < from || r.Time > until })
		windows = append(windows, w)
	}
	return ledgerOf(windows...)
}

func TestMergeLosesNothingInAnyOrder(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		whole := tallytest.Random(random, "run", false)
		third := (whole.End - whole.Start) / 3
		parts := []*ledger.Ledger{
			readingOf(whole, 0, whole.Start+third), readingOf(whole, whole.Start+third/2, whole.End-third), readingOf(whole, whole.End-third, whole.End),
		}
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		merged := ledger.Merge(ledger.Merge(ledger.Merge(parts[0], parts[1]), parts[2]), parts[0])
		if !reflect.DeepEqual(merged.Windows, whole.Windows) || merged.Start != whole.Start || merged.End != whole.End {
			t.Fatalf("seed %d: the merged parts are not the whole run", seed)
		}
	}
}

// bothWays returns the merge of two readings, which must not depend on their order.
func bothWays(t *testing.T, a, b *ledger.Ledger) *Profile {
	t.Helper()
	if !reflect.DeepEqual(ledger.Merge(a, b), ledger.Merge(b, a)) {
		t.Error("the order of merging matters")
	}
	return Of(ledger.Merge(a, b), Options{Prices: testPrices})
}

func TestMergeKeepsAChildWhoseFileIsGone(t *testing.T) {
	before, after := ledgerOf(delegated()), ledgerOf(delegated())
	before.Windows[1].CallID = "call"
	after.Windows[1] = child("call")
	after.Windows[1].CallID, after.Windows[1].Coverage, after.End = "call", transcript.Missing, 1
	after.Windows[0].Requests[0].Reply[0].Agents, after.Windows[0].Requests[1].Arrivals[0].Agents = []string{"call"}, []string{"call"}
	p := bothWays(t, before, after)
	checkAmount(t, "cost", p.Cost, measure.Amount{Value: 82_700 * micro, Basis: measure.Reported})
	checkAmount(t, "kept out", p.KeptOut, measure.Amount{Value: 1400, Basis: measure.Estimated})
}

func TestMergeTakesTheFinalOutput(t *testing.T) {
	early, late := ledgerOf(mainWindow(request(0, 1000, 1))), ledgerOf(mainWindow(request(0, 1000, 300)))
	early.Windows[0].Requests[0].Meter, early.Bytes = transcript.Open, 99
	checkAmount(t, "cost", bothWays(t, early, late).Cost, measure.Amount{Value: 50_000 * micro, Basis: measure.Reported})
}

func TestRequestThatALaterReadingPutsElsewhereCountsOnce(t *testing.T) {
	early := ledgerOf(mainWindow(request(0, 1000, 0), request(1000, 0, 10)))
	summary := child("compaction", early.Windows[0].Requests[1])
	summary.Kind = transcript.Side
	late := ledgerOf(mainWindow(early.Windows[0].Requests[0]), summary)
	late.Bytes = 1
	if p := bothWays(t, early, late); p.Usage.Requests != 2 || len(p.Main().Requests) != 1 {
		t.Errorf("%d requests, %d of them in the main window; want 2 and 1", p.Usage.Requests, len(p.Main().Requests))
	}
}

func TestHeadlessLogAddsOnlyTheClientsTotal(t *testing.T) {
	log := ledgerOf(mainWindow(request(0, 9999, 1), request(0, 9999, 1), request(0, 9999, 1), request(0, 9999, 1)))
	log.Headless, log.ClientUSD = true, new(0.09)
	p := bothWays(t, log, ledgerOf(delegated()))
	if checkAmount(t, "cost", p.Cost, measure.Amount{Value: 82_700 * micro, Basis: measure.Reported}); p.ClientUSD == nil || *p.ClientUSD != 0.09 {
		t.Errorf("the client's total is %v, want 0.09", p.ClientUSD)
	}
}

func TestBetterReaderReplacesWhatItSawAllOf(t *testing.T) {
	old, better := ledgerOf(mainWindow(request(0, 1000, 0), request(1000, 0, 0))), ledgerOf(mainWindow(request(0, 1000, 0)))
	old.Bytes, better.Bytes, better.Reader = 100, 100, ledger.ReaderVersion+1
	if got := bothWays(t, old, better).Usage.Requests; got != 1 {
		t.Errorf("%d requests, want the better reader's 1", got)
	}
	better.Bytes = 50
	if got := bothWays(t, old, better).Usage.Requests; got != 2 {
		t.Errorf("%d requests after the file shrank, want both", got)
	}
}

func TestRedactLeavesNoTextAndAllFigures(t *testing.T) {
	l := ledgerOf(delegated())
	l.Title, l.Session, l.Commit = "/work title", "/work session", "/work commit"
	l.Findings = []finding.Finding{finding.NewFinding("must fix, /work/a.go:3: it leaks")}
	l.Defects, l.Writes = []defect.Defect{{Path: "/work/a.go"}}, []defect.Write{{Path: "/work/a.go"}}
	l.Warnings = []transcript.Warning{{Code: "damaged-lines", Message: "/work/run.jsonl:3"}}
	redacted := ledger.Redactor("salt").Ledger(l)
	if text := fmt.Sprint(*redacted); strings.Contains(text, "work") || strings.Contains(text, "leaks") {
		t.Errorf("text is left in %s", text)
	}
	if l.Windows[1].Requests[1].Arrivals[0].Files[0] != "/work/a.go" {
		t.Error("the original was changed")
	}
	checkAmount(t, "kept out", Of(redacted, Options{Prices: testPrices}).KeptOut, measure.Amount{Value: 1400, Basis: measure.Estimated})
}
