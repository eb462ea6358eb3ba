package profile

import (
	"math"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/measure/token"
	"github.com/ctxstat/ctxstat/transcript"
)

// An itemizer appends items to a window, each with the tokenizer's estimate.
type itemizer struct {
	*Window
	prices *price.Table // for its aliases, which tell a gateway's model
	model  string       // that scale is for
	scale  token.Scale
}

func newItemizer(w *Window, prices *price.Table) itemizer {
	return itemizer{Window: w, prices: prices, scale: token.ScaleFor("")}
}

// mostItems returns about how many items the window will have, remainders included.
func (w *Window) mostItems() int {
	count := 2
	for i := range w.Requests {
		count += len(w.Requests[i].Arrivals) + len(w.Requests[i].Reply) + 1
	}
	return count
}

// add appends the arrivals or the reply of a request, and returns them.
func (z *itemizer) add(request int, items []transcript.Item) []Item {
	if model := z.Requests[request].Model; model != z.model {
		z.model = model
		z.scale = token.ScaleFor(z.prices.Name(model))
	}
	results := 0
	for i := range items {
		if items[i].Kind == transcript.Result {
			results++
		}
	}
	start := len(z.Items)
	for i := range items {
		item := Item{Item: &items[i], Request: request}
		hiddenThinking := item.Kind == transcript.Thinking && item.Raw == 0
		if !hiddenThinking && !item.Hint {
			oneOfSeveral := results > 1 && item.Kind == transcript.Result
			item.Estimate = z.scale.Estimate(item.Raw, oneOfSeveral)
		}
		z.Items = append(z.Items, item)
	}
	return z.Items[start:]
}

// estimate sizes a window from its text alone, in tokens or in lines. That is
// all there is to go by in a log without usage.
func (z *itemizer) estimate(lines bool) {
	w := z.Window
	var opening, contents, peak, lastReply int64
	requests, segmentStart := 0, 0
	for i := range w.Requests {
		r := &w.Requests[i]
		if r.Meter == transcript.Lump {
			continue
		}
		if r.Break != "" {
			contents = 0
			segmentStart = len(w.Items)
		}
		arrived := sizeByText(z.add(i, r.Arrivals), lines)
		if requests == 0 {
			opening = arrived
		} else {
			w.rises += lastReply + arrived
		}
		requests++
		w.holds[i] = itemRange{from: segmentStart, to: len(w.Items)}
		contents += arrived
		// The peak is a prompt's size, so take it before the reply is added.
		peak = max(peak, contents)
		lastReply = sizeByText(z.add(i, r.Reply), lines)
		contents += lastReply
	}
	if requests == 0 {
		if w.LastPrompt > 0 && !lines {
			w.Peak = measure.Count(w.LastPrompt, measure.Reported).AtLeastIf(true)
		}
		return
	}

	// The system prompt is never in the text, and without usage much else may not be.
	basis := measure.Estimated
	w.mayHaveReadMore = true
	if lines {
		basis = measure.Lines
		w.mayHaveReadMore = w.Coverage != transcript.Whole || !slices.ContainsFunc(w.Requests, hasUsage)
	}
	w.StartUp = measure.Count(opening, basis).AtLeastIf(true)
	w.Peak = measure.Count(peak, basis).AtLeastIf(true)
	w.Growth = measure.Count(w.rises+lastReply, basis).AtLeastIf(w.mayHaveReadMore)
}

// HidesResults reports whether the log lacks the text of some results, and has no usage that would give their size.
func (w *Window) HidesResults() bool {
	isHidden := func(it Item) bool { return it.Kind == transcript.Result && it.Opaque && it.Raw == 0 }
	return !slices.ContainsFunc(w.Requests, isSized) && slices.ContainsFunc(w.Items, isHidden)
}

// sizeByText gives each item the size of its own text, and returns the sum.
func sizeByText(items []Item, lines bool) (sum int64) {
	for i := range items {
		item := &items[i]
		item.Tokens = item.Estimate
		if lines {
			item.Tokens = int64(item.Lines)
		}
		sum += item.Tokens
	}
	return sum
}

func estimates(items []Item) (sum int64) {
	for i := range items {
		sum += items[i].Estimate
	}
	return sum
}

func hasUsage(r transcript.Request) bool { return r.Meter != transcript.Unmetered }

func isVisible(it *Item) bool { return it.Kind != transcript.Thinking }

// visibleSize returns the estimate of a reply without its thinking.
func visibleSize(reply []Item) (sum int64) {
	for i := range reply {
		if isVisible(&reply[i]) {
			sum += reply[i].Estimate
		}
	}
	return sum
}

// divide shares size among items in proportion to their estimates, and returns
// what it gave out: size, unless there are no items.
func divide(size int64, items []Item) int64 {
	return divideAmong(size, items, func(it *Item) bool { return !it.Hint })
}

// divideAmong is divide for only those items that take a share.
func divideAmong(size int64, items []Item, takes func(*Item) bool) (given int64) {
	// Items without text weigh a little, so that they can share when all are so.
	weight := func(it *Item) float64 { return max(float64(it.Estimate), 1e-9) }
	var total float64
	for i := range items {
		if takes(&items[i]) {
			total += weight(&items[i])
		}
	}
	var sum float64
	for i := range items {
		if !takes(&items[i]) {
			continue
		}
		// Rounding the running sum, not each share, makes the shares add up exactly.
		sum += weight(&items[i])
		upTo := int64(math.Round(float64(size) * (sum / total)))
		items[i].Tokens = upTo - given
		given = upTo
	}
	return given
}
