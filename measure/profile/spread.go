package profile

import (
	"cmp"
	"slices"
	"sort"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/transcript"
)

// This file spreads the cost of each prompt over the items that it held.
//
// Items lie end to end in a segment, and a request pays for them by position:
// the first tokens are read from the cache, the next are written to it, and the
// last are plain input. So the price of a token is a step function of its position:
//
//	request 1   | written             |
//	request 2   | read                | written   |
//	request 3   | read                            | written |
//	items       | system     | prompt | file      | result  |
//
// The cost of keeping an item is the sum of those functions over its tokens. Adding them up
// once and sweeping the items over the sum takes O(n log n), where pricing each
// item in each request would be quadratic.

// A band is one step of such a function. It says that, in one request, each
// token before a position cost this many dollars more than a token after it.
type band struct{ end, price float64 }

// priceItems fills in the Cost of the window's items.
func (w *Window) priceItems() {
	all := make([]int, len(w.Requests))
	for i := range all {
		all[i] = i
	}
	unplaced := w.Spread(all, func(item *Item, dollars float64) { item.Cost = dollars })
	if unplaced > 0 {
		last := len(w.Requests) - 1
		w.Items = append(w.Items, Item{Item: noRecord, Request: last, remainder: SourceUnattributed, Cost: unplaced})
	}
}

// Spread divides the cost of some requests' prompts among the items that they held,
// and visits those with their dollars. The requests are indexes, in order. It returns
// the cost of the prompts that cannot be divided.
func (w *Window) Spread(requests []int, visit func(item *Item, dollars float64)) (unplaced float64) {
	var bands []band // of the segment
	start := 0       // the segment's first request
	searched := 0    // the requests before this one have been searched for a break
	itemsFrom := func(request int) int {
		return sort.Search(len(w.Items), func(i int) bool { return w.Items[i].Request >= request })
	}
	for _, i := range requests {
		for ; searched <= i; searched++ {
			if w.Requests[searched].Break != "" {
				sweep(w.Items[itemsFrom(start):itemsFrom(searched)], bands, visit)
				bands = bands[:0]
				start = searched
			}
		}
		if r := &w.Requests[i]; r.Sized() && w.held[i] > 0 {
			bands = appendBands(bands, r.Usage, w.Bills[i].Rates, w.held[i])
		} else {
			unplaced += w.Bills[i].Rates.Cost(promptOf(r.Usage))
		}
	}
	sweep(w.Items[itemsFrom(start):itemsFrom(searched)], bands, visit)
	return unplaced
}

// appendBands lays a prompt over the tokens that the items hold. After a falling
// step those are more than the prompt. It is not known which were dropped, so the
// prompt is then stretched evenly over all of them.
func appendBands(bands []band, u transcript.Usage, rates price.Rates, held int64) []band {
	stretch := float64(held) / float64(max(u.Prompt(), 1))
	classes := [...]struct {
		size  int64
		price float64
	}{{u.Read, rates.Reading(1)}, {u.Write1h, rates.Writing(1, true)}, {u.Write, rates.Writing(1, false)}, {u.Input, rates.Sending(1)}}

	first := len(bands)
	var end int64
	for _, class := range classes {
		if class.size == 0 {
			continue
		}
		perToken := class.price / stretch
		if len(bands) > first {
			bands[len(bands)-1].price -= perToken // a band holds only the difference to the next
		}
		end += class.size
		bands = append(bands, band{end: float64(end) * stretch, price: perToken})
	}
	return bands
}

// sweep visits each item of a segment with the price of its positions in all the bands.
func sweep(items []Item, bands []band, visit func(item *Item, dollars float64)) {
	if len(bands) == 0 {
		return
	}
	slices.SortFunc(bands, func(a, b band) int { return cmp.Compare(a.end, b.end) })
	// From the back, each band's price becomes the sum of all that reach as far.
	for i := len(bands) - 2; i >= 0; i-- {
		bands[i].price += bands[i+1].price
	}
	var at float64 // everything before this position is priced
	var itemEnd int64
	for i := range items {
		itemEnd += items[i].Tokens + items[i].heldAgain
		var dollars float64
		for len(bands) > 0 && at < float64(itemEnd) {
			to := min(float64(itemEnd), bands[0].end)
			dollars += (to - at) * bands[0].price
			at = to
			if to == bands[0].end {
				bands = bands[1:]
			}
		}
		visit(&items[i], dollars)
	}
}

// NextRequest returns the size of the window's next prompt before anything new enters
// it, and what it costs to read that from the cache. Each further request pays at least so much.
// Just after a compaction, neither is known.
func (w *Window) NextRequest() (size, cost measure.Amount) {
	if w.NextBreak != "" {
		return size, cost
	}
	for i, r := range slices.Backward(w.Requests) {
		if !r.Sized() {
			continue
		}
		size = measure.Amount{Value: float64(r.Size() + r.Output), Basis: measure.Estimated}
		if bill := w.Bills[i]; bill.Cost.Known() {
			cost = measure.Amount{Value: bill.Rates.Reading(size.Value), Basis: measure.Estimated}
		}
		break
	}
	return size, cost
}
