package measure

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/transcript"
)

// A band says that every token before a position cost this much more, in one
// request, than the tokens after it.
type band struct{ end, price float64 }

// carry spreads the cost of each prompt over the items that it held.
//
// Items lie end to end in a segment, and each request prices positions: cache
// reads first, then writes, then plain input. Adding up those step functions
// once and sweeping the items over the sum takes O(n log n), where pricing each
// item in each request would be quadratic.
func (w *Window) carry() {
	var bands []band
	var lumps float64
	start := 0 // of the segment's items
	for i := range w.Requests {
		r, rates := &w.Requests[i], w.Bills[i].Rates
		if r.Break != "" && len(bands) > 0 {
			end := start
			for end < len(w.Items) && w.Items[end].Request < i {
				end++
			}
			sweep(w.Items[start:end], bands)
			start, bands = end, bands[:0]
		}
		if !r.Sized() || w.held[i] == 0 {
			lumps += rates.Cost(promptOf(r.Usage))
			continue
		}
		bands = appendBands(bands, r.Usage, [...]float64{rates.Read, rates.Write1h, rates.Write, rates.Input}, w.held[i])
	}
	sweep(w.Items[start:], bands)
	if lumps > 0 {
		w.Items = append(w.Items, Item{Item: noRecord, Request: len(w.Requests) - 1, remainder: sourceUnattributed, Carry: lumps})
	}
}

// appendBands lays a prompt over the held tokens. They are more than the prompt
// after a falling step, and what was shed is then taken to be spread evenly.
func appendBands(bands []band, u transcript.Usage, prices [4]float64, held int64) []band {
	stretch := float64(held) / float64(max(u.Prompt(), 1))
	var end int64
	previous := -1
	for class, size := range [...]int64{u.Read, u.Write1h, u.Write, u.Input} {
		if size == 0 {
			continue
		}
		price := prices[class] / stretch
		if previous >= 0 {
			bands[previous].price -= price
		}
		end += size
		previous, bands = len(bands), append(bands, band{float64(end) * stretch, price})
	}
	return bands
}

func sweep(items []Item, bands []band) {
	slices.SortFunc(bands, func(a, b band) int { return cmp.Compare(a.end, b.end) })
	// From the back, each band's price becomes the sum of all that reach as far.
	for i := len(bands) - 2; i >= 0; i-- {
		bands[i].price += bands[i+1].price
	}
	var at float64
	var end int64
	for i := range items {
		end += items[i].Tokens + items[i].again
		for len(bands) > 0 && at < float64(end) {
			to := min(float64(end), bands[0].end)
			items[i].Carry += (to - at) * bands[0].price
			if at = to; to == bands[0].end {
				bands = bands[1:]
			}
		}
	}
}

// A Stretch is a series of requests in which the main window only read and searched.
type Stretch struct {
	First, Last int // requests, counted from 1
	Turn        int
	Tokens      int64
	Carry       float64
	Later       int     // the requests that sent it again
	Heaviest    []Share // its files and commands
}

// Stretches returns the window's stretches of reading, the dearest to carry
// first. They are the work that a subagent could have kept out.
func (w *Window) Stretches() []Stretch {
	var all []Stretch
	var found []Item
	ends := w.segmentEnds()
	end := func() {
		if len(found) > 0 {
			first, last := found[0].Request, found[len(found)-1].Request
			s := Stretch{First: max(first, 1), Last: max(last, 1), Turn: w.Requests[first].Turn, Later: ends[last] - last - 1}
			s.Heaviest = shares(found, func(it *Item) (Share, bool) { return Share{Name: cmp.Or(it.Name(), it.Source())}, true })
			for _, share := range s.Heaviest {
				s.Tokens, s.Carry = s.Tokens+share.Tokens, s.Carry+share.Carry
			}
			if s.Tokens > 0 {
				all = append(all, s)
			}
		}
		found = found[:0]
	}
	for _, item := range w.Items {
		switch {
		case item.Lookup && len(item.Agents) == 0:
			found = append(found, item)
		case item.Kind == transcript.Prompt || item.Kind == transcript.Summary || item.Kind == transcript.Result && (item.Label != "" || len(item.Agents) > 0):
			end()
		}
	}
	end()
	slices.SortStableFunc(all, func(a, b Stretch) int { return cmp.Or(cmp.Compare(b.Carry, a.Carry), cmp.Compare(b.Tokens, a.Tokens)) })
	return all
}

// segmentEnds returns, for each request, the index after the last one of its segment.
func (w *Window) segmentEnds() []int {
	ends := make([]int, len(w.Requests))
	end := len(w.Requests)
	for i := len(w.Requests) - 1; i >= 0; i-- {
		if w.Requests[i].Meter == transcript.Lump && end == i+1 {
			end = i
		}
		if ends[i] = max(end, i+1); w.Requests[i].Break != "" {
			end = i
		}
	}
	return ends
}
