package ledger

import (
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
)

func TestUsageUnderTwoKeysCountsOnce(t *testing.T) {
	type requests = []transcript.Request
	reading := func(end transcript.Time, main, side requests) *Ledger {
		l := &Ledger{Tally: transcript.Tally{End: end, Windows: []transcript.Window{{ID: "main", Kind: transcript.Main, Requests: main}}}}
		if side != nil {
			l.Windows = append(l.Windows, transcript.Window{ID: "side", Parent: "main", Kind: transcript.Side, Requests: side})
		}
		return l
	}
	used := transcript.Usage{Input: 100, Output: 5}
	response := transcript.Request{Key: 1, Time: 10, Meter: transcript.Unmetered}
	standIn := transcript.Request{Key: 2, Time: 10, Meter: transcript.Lump, Calls: 1, Usage: transcript.Usage{Output: 5}}
	total := transcript.Request{Key: 3, Time: 10, Meter: transcript.Lump, Calls: 1, Usage: used}
	row := transcript.Request{Key: 4, Time: 9, Meter: transcript.Final, Usage: used}
	answered := transcript.Request{Key: 1, Time: 10, Meter: transcript.Final, Usage: used, Reply: make([]transcript.Item, 1)}
	rest := transcript.Request{Key: 5, Time: 20, Meter: transcript.Lump, Usage: used, Stated: new(transcript.Stated)}
	for name, pair := range map[string][2]*Ledger{
		"a total came":      {reading(10, requests{response, standIn}, nil), reading(20, requests{response, total}, nil)},
		"a total was cut":   {reading(10, requests{response, total}, nil), reading(20, requests{response, standIn}, nil)},
		"a message came":    {reading(9, requests{row}, nil), reading(10, requests{answered}, nil)},
		"a message was cut": {reading(10, requests{answered}, nil), reading(20, requests{row}, nil)},
		"it was undone":     {reading(10, requests{answered}, nil), reading(20, nil, requests{rest})},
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
