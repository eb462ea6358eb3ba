package ledger

import (
	"fmt"
	"testing"

	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/transcript"
)

type requests = []transcript.Request

// reading returns a ledger of a client that erases, with a main window and perhaps a side window.
func reading(end transcript.Time, main, side requests) *Ledger {
	l := &Ledger{Tally: transcript.Tally{End: end, Erases: true}}
	l.Windows = []transcript.Window{{ID: "main", Kind: transcript.Main, Coverage: transcript.Whole, Requests: main}}
	if side != nil {
		l.Windows = append(l.Windows, transcript.Window{ID: "side", Parent: "main", Kind: transcript.Side, Requests: side})
	}
	return l
}

func sized(key uint64, at transcript.Time, input int64) transcript.Request {
	return transcript.Request{Key: key, Time: at, Meter: transcript.Final, Usage: transcript.Usage{Input: input}}
}

// inputs lists each request as "time:input".
func inputs(l *Ledger) string {
	return fmt.Sprint(list.Map(allRequests(l.Windows), func(r transcript.Request) string { return fmt.Sprintf("%d:%d", r.Time, r.Input) }))
}

func TestUsageUnderTwoKeysCountsOnce(t *testing.T) {
	used := transcript.Usage{Input: 100, Output: 5}
	response := transcript.Request{Key: 1, Time: 10, Meter: transcript.Unmetered}
	standIn := transcript.Request{Key: 2, Time: 10, Meter: transcript.Lump, Calls: 1, Usage: transcript.Usage{Output: 5}}
	total := transcript.Request{Key: 3, Time: 10, Meter: transcript.Lump, Calls: 1, Usage: used}
	row := transcript.Request{Key: 4, Time: 9, Meter: transcript.Final, Usage: used}
	otherRow := transcript.Request{Key: 6, Time: 10, Meter: transcript.Final, Usage: used}
	answered := transcript.Request{Key: 1, Time: 10, Meter: transcript.Final, Usage: used, Reply: make([]transcript.Item, 1)}
	rest := transcript.Request{Key: 5, Time: 20, Meter: transcript.Lump, Usage: used, Stated: new(transcript.Stated)}
	for name, pair := range map[string][2]*Ledger{
		"a total came":         {reading(10, requests{response, standIn}, nil), reading(20, requests{response, total}, nil)},
		"a total was cut":      {reading(10, requests{response, total}, nil), reading(20, requests{response, standIn}, nil)},
		"a message came":       {reading(9, requests{row}, nil), reading(10, requests{answered}, nil)},
		"a message was cut":    {reading(10, requests{answered}, nil), reading(20, requests{row}, nil)},
		"an empty one was cut": {reading(10, requests{row}, nil), reading(20, requests{otherRow}, nil)},
		"it was undone":        {reading(10, requests{answered}, nil), reading(20, nil, requests{rest})},
	} {
		var got transcript.Usage
		for _, r := range allRequests(Merge(pair[0], pair[1]).Windows) {
			got = got.Add(r.Usage)
		}
		if got != used {
			t.Errorf("%s: got %+v, want %+v", name, got, used)
		}
	}
}

func TestUndoneRequestKeepsItsTimeAndLeavesTheRest(t *testing.T) {
	rest := transcript.Request{Key: 9, Time: 30, Meter: transcript.Lump, Usage: transcript.Usage{Input: 207}, Stated: new(transcript.Stated)}
	before := reading(20, requests{sized(1, 10, 100), sized(2, 20, 200)}, nil)
	after := reading(30, requests{sized(1, 10, 100), sized(3, 30, 150)}, requests{rest})
	once := Merge(before, after)
	for _, merged := range []*Ledger{once, Merge(after, before), Merge(once, after), Merge(after, once), Merge(once, before)} {
		if got, want := inputs(merged), "[10:100 20:200 30:150 30:7]"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestBetterReaderKeepsWhatTheClientErased(t *testing.T) {
	stored := reading(20, requests{sized(1, 10, 100), sized(2, 20, 200)}, nil)
	fresh := reading(30, requests{sized(7, 10, 110), sized(3, 30, 150)}, nil)
	fresh.Reader = 1
	if got, want := inputs(Merge(stored, fresh)), "[10:110 20:200 30:150]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	fresh.Erases = false // so the older reader was wrong
	if got, want := inputs(Merge(stored, fresh)), "[10:110 30:150]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWholeReadingDoesNotMakeUpForALaterGap(t *testing.T) {
	whole := reading(20, requests{sized(1, 10, 100), sized(2, 20, 200)}, nil)
	for at, want := range map[transcript.Time]transcript.Coverage{15: transcript.Whole, 30: transcript.Partial} {
		partial := reading(at, requests{sized(3, at, 150)}, nil)
		partial.Windows[0].Coverage = transcript.Partial
		if got := Merge(whole, partial).Windows[0].Coverage; got != want {
			t.Errorf("with a request at %d, the window is %s", at, got)
		}
	}
}

func TestTranscriptAdoptsALowerBoundAsOne(t *testing.T) {
	stream := reading(10, requests{{Key: 1, Meter: transcript.Lump}}, nil)
	stream.Headless = true
	stream.Windows[0].Coverage = transcript.Partial
	text := reading(10, requests{{Key: 2, Meter: transcript.Unmetered}}, nil)
	text.TotalsOnly = true
	once := Merge(stream, text)
	for _, merged := range []*Ledger{once, Merge(once, text)} {
		if w := merged.Windows[0]; w.Coverage != transcript.Partial || len(w.Requests) != 2 {
			t.Errorf("got %+v", w)
		}
	}
}

func lump(key uint64, at transcript.Time, input int64) transcript.Request {
	return transcript.Request{Key: key, Time: at, Meter: transcript.Lump, Usage: transcript.Usage{Input: input}}
}

func TestTotalThatWasRewoundCountsOnce(t *testing.T) {
	for _, c := range []struct {
		name   string
		runsOn bool
		after  requests
		want   string
	}{
		{"the next holds it", true, requests{lump(1, 10, 100), lump(4, 40, 550)}, "[10:100 40:550]"},
		{"nothing was added", true, requests{lump(1, 10, 100), lump(4, 30, 500)}, "[10:100 30:500]"},
		{"the counters were lost", true, requests{lump(1, 10, 100), lump(4, 40, 0)}, "[10:100 20:200 30:300 40:0]"},
		{"nothing was cut", true, requests{lump(1, 10, 100), lump(2, 20, 200), lump(3, 30, 300), lump(4, 40, 550)}, "[10:100 20:200 30:300 40:550]"},
		{"each launch has its own", false, requests{lump(1, 10, 100), lump(4, 40, 550)}, "[10:100 20:200 30:300 40:550]"},
	} {
		before := reading(30, requests{lump(1, 10, 100), lump(2, 20, 200), lump(3, 30, 300)}, nil)
		after := reading(40, c.after, nil)
		before.TotalsRunOn = c.runsOn
		after.TotalsRunOn = c.runsOn
		once := Merge(before, after)
		for _, merged := range []*Ledger{once, Merge(after, before), Merge(once, after), Merge(once, before)} {
			if got := inputs(merged); got != c.want {
				t.Errorf("%s: got %s, want %s", c.name, got, c.want)
			}
		}
	}
}

func TestTotalSurvivesARewindToTheStart(t *testing.T) {
	before := reading(10_000, requests{{Key: 1, Time: 10_000, Meter: transcript.Unmetered}, lump(2, 10_000, 100)}, nil)
	after := reading(90_000, requests{sized(3, 90_000, 50)}, nil)
	once := Merge(before, after)
	for _, merged := range []*Ledger{once, Merge(after, before), Merge(once, after)} {
		if got, want := inputs(merged), "[10000:100 90000:50]"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
