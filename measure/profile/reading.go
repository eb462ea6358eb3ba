package profile

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/transcript"
)

// A ReadingPhase is a series of requests in which the main window only read and searched.
type ReadingPhase struct {
	First, Last int // requests, counted from 1
	Turn        int
	Tokens      int64
	Cost        float64
	Later       int     // the requests that sent it again
	Heaviest    []Share // its files and commands
}

// ReadingPhases returns the window's phases of reading, the most expensive to keep
// first. They are the work that a subagent could have kept out.
func (w *Window) ReadingPhases() []ReadingPhase {
	var all []ReadingPhase
	ends := w.segmentEnds()
	for _, lookups := range w.lookupSeries() {
		first := lookups[0].Request
		last := lookups[len(lookups)-1].Request
		s := ReadingPhase{First: max(first, 1), Last: max(last, 1), Turn: w.Requests[first].Turn, Later: ends[last] - last - 1}
		s.Heaviest = shares(lookups, func(it *Item) (Share, bool) {
			return Share{Name: cmp.Or(it.Name(), it.Source())}, true
		})
		for _, share := range s.Heaviest {
			s.Tokens += share.Tokens
			s.Cost += share.Cost
		}
		if s.Tokens > 0 {
			all = append(all, s)
		}
	}
	slices.SortStableFunc(all, func(a, b ReadingPhase) int {
		return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Tokens, a.Tokens))
	})
	return all
}

// lookupSeries returns the results of reads and searches, split wherever other work came between.
func (w *Window) lookupSeries() [][]Item {
	var all [][]Item
	var series []Item
	for _, item := range w.Items {
		switch {
		case item.Lookup && len(item.Agents) == 0:
			series = append(series, item)
		case series != nil && endsReading(item):
			all = append(all, series)
			series = nil
		}
	}
	if series != nil {
		all = append(all, series)
	}
	return all
}

// endsReading reports whether an item is a new prompt, or comes of an edit, a command or a delegation.
func endsReading(item Item) bool {
	if item.Kind == transcript.Result {
		return item.Label != "" || len(item.Agents) > 0
	}
	return item.Kind == transcript.Prompt || item.Kind == transcript.Summary
}

// segmentEnds returns, for each request, the index after the last one of its segment.
func (w *Window) segmentEnds() []int {
	ends := make([]int, len(w.Requests))
	end := len(w.Requests)
	for i := len(w.Requests) - 1; i >= 0; i-- {
		// A lump that closes a segment is no later request.
		if w.Requests[i].Meter == transcript.Lump && end == i+1 {
			end = i
		}
		ends[i] = max(end, i+1)
		if w.Requests[i].Break != "" {
			end = i
		}
	}
	return ends
}
