package measure

import (
	"math"
	"slices"

	"github.com/ctxstat/ctxstat/measure/token"
	"github.com/ctxstat/ctxstat/transcript"
)

const (
	// fitTolerance is how far below a step its arrivals' estimates may fall and
	// still be scaled up to fill it. The estimates' error at p90 is about half that.
	fitTolerance = 0.30
	// plausibleShare is the least that arrivals can be of their estimates. A step
	// that leaves them less has lost part of the reply, usually its thinking.
	plausibleShare = 0.40
)

// noRecord is the Item of a remainder.
var noRecord = &transcript.Item{}

// unloggedThinking stands for the output of a reply of which nothing was logged.
var unloggedThinking = &transcript.Item{Kind: transcript.Thinking}

// An attribution divides a window's steps among its items.
type attribution struct {
	*Window
	scaleModel string
	scale      token.Scale

	last       *transcript.Request // the last one with a size
	replyStart int                 // last's reply is Items[replyStart:replyEnd]
	replyEnd   int
	system     int64 // the first opening's remainder
	base       int   // the index of the segment's remainder
	total      int64 // of the segment's items so far
	growth     int64
	floor      bool
}

// attribute fills in the window's items and sizes.
func (w *Window) attribute(lines bool) {
	count := 2
	for i := range w.Requests {
		count += len(w.Requests[i].Arrivals) + len(w.Requests[i].Reply) + 1
	}
	w.Items, w.held = make([]Item, 0, count), make([]int64, len(w.Requests))
	a := attribution{Window: w, scale: token.ScaleFor("")}
	if lines || !slices.ContainsFunc(w.Requests, func(r transcript.Request) bool { return r.Sized() }) {
		a.estimateAll(lines)
		return
	}
	opening := true
	for i := range w.Requests {
		r := &w.Requests[i]
		if r.Break != "" && !opening {
			a.endSegment()
			opening = true
		}
		if opening && r.Meter != transcript.Lump && len(w.Items) == a.replyEnd {
			a.base = len(w.Items)
			w.Items = append(w.Items, Item{Item: noRecord, Request: i, remainder: sourceSystem})
		}
		a.add(i, r.Arrivals)
		if !r.Sized() {
			a.add(i, r.Reply) // they arrive with the next request that has a size
			continue
		}
		if opening {
			a.open(i)
		} else {
			a.step(i)
		}
		opening, a.last, w.held[i], a.replyStart = false, r, a.total, len(w.Items)
		if a.add(i, r.Reply); len(r.Reply) == 0 {
			w.Items = append(w.Items, Item{Item: unloggedThinking, Request: i})
		}
		a.replyEnd = len(w.Items)
		w.Peak = tokens(max(int64(w.Peak.Value), r.Size()), Reported)
	}
	if !opening {
		a.endSegment()
	}
	partial := w.Coverage != transcript.Whole
	w.Growth, w.Peak = tokens(a.growth, Reported).Floor(a.floor || w.fell || partial), w.Peak.Floor(partial)
	w.Peak.Value = max(w.Peak.Value, float64(w.LastPrompt))
}

// add appends items with their estimates.
func (a *attribution) add(request int, items []transcript.Item) {
	if model := a.Requests[request].Model; model != a.scaleModel {
		a.scaleModel, a.scale = model, token.ScaleFor(model)
	}
	results := 0
	for i := range items {
		results += rank(items[i].Kind == transcript.Result)
	}
	for i := range items {
		item := Item{Item: &items[i], Request: request}
		if item.Raw > 0 || item.Kind != transcript.Thinking {
			item.Estimate = a.scale.Estimate(item.Raw, results > 1 && item.Kind == transcript.Result)
		}
		a.Items = append(a.Items, item)
	}
}

// estimateAll sizes a window from its text alone, in tokens or in lines.
func (a *attribution) estimateAll(lines bool) {
	var opening, lastReply int64
	first := true
	for i := range a.Requests {
		r := &a.Requests[i]
		if r.Meter == transcript.Lump {
			continue
		}
		if r.Break != "" {
			a.total = 0
		}
		arrived := a.keep(i, r.Arrivals, lines)
		if a.total += arrived; first {
			opening = arrived
		} else {
			a.rises += lastReply + arrived
		}
		first, a.Peak.Value, lastReply = false, max(a.Peak.Value, float64(a.total)), a.keep(i, r.Reply, lines)
		a.total += lastReply
	}
	if first {
		if a.LastPrompt > 0 && !lines {
			a.Peak = tokens(a.LastPrompt, Reported).Floor(true)
		}
		return
	}
	// The system prompt is never in the text, and without usage much else may not be.
	basis, incomplete := Estimated, true
	if lines {
		basis, incomplete = Lines, a.Coverage != transcript.Whole || a.Usage == nil
	}
	a.Opening, a.Peak = tokens(opening, basis).Floor(true), tokens(int64(a.Peak.Value), basis).Floor(true)
	a.Growth, a.fell = tokens(a.rises+lastReply, basis).Floor(incomplete), incomplete
}

// keep adds items at their own size, and returns the sum.
func (a *attribution) keep(request int, items []transcript.Item, lines bool) (sum int64) {
	start := len(a.Items)
	a.add(request, items)
	for i := start; i < len(a.Items); i++ {
		item := &a.Items[i]
		if item.Tokens = item.Estimate; lines {
			item.Tokens = int64(item.Lines)
		}
		sum += item.Tokens
	}
	return sum
}

// open divides the first prompt of a segment. What no item explains is the
// system prompt and tools, and any conversation that was kept from before.
func (a *attribution) open(request int) {
	size, arrivals := a.Requests[request].Size(), a.Items[a.base+1:]
	base := &a.Items[a.base]
	a.total = size
	if a.last == nil {
		a.Opening, a.system = tokens(size, Reported), size-fit(arrivals, min(estimates(arrivals), size))
		if base.Tokens = a.system; a.Inherits {
			base.remainder, a.system = SourceEarlier, 0
		}
		return
	}
	system := min(a.system, size)
	entered := fit(arrivals, min(estimates(arrivals), size-system))
	base.again, a.Reopened = system, a.Reopened+entered
	a.Items = append(a.Items, Item{Item: noRecord, Request: request, remainder: SourceEarlier, again: size - system - entered})
}

// step divides the difference between two prompts among the reply to the first
// and what arrived before the second.
func (a *attribution) step(request int) {
	step := a.Requests[request].Size() - a.last.Size()
	reply, arrivals := a.Items[a.replyStart:a.replyEnd], a.Items[a.replyEnd:]
	output, visible, wanted := a.last.Output, visibleSize(reply), estimates(arrivals)
	if a.last.Meter != transcript.Final {
		output = max(output, estimates(reply)) // the count is a placeholder
	}
	visible = min(visible, output)
	if step < 0 {
		a.fell, a.Shed = true, a.Shed-step
		a.total += fit(arrivals, wanted) + a.divideReply(visible, true)
		return
	}
	a.rises, a.growth, a.total = a.rises+step, a.growth+step, a.total+step
	rest, plausible := step-output, int64(plausibleShare*float64(wanted))
	gaveWay := rest < plausible
	if gaveWay {
		rest = min(max(step-visible, plausible), wanted, step)
	}
	a.divideReply(step-rest, gaveWay)
	switch opaque := slices.IndexFunc(arrivals, func(it Item) bool { return it.Opaque }); {
	case opaque >= 0 && rest > wanted:
		arrivals[opaque].Tokens += rest - fit(arrivals, wanted)
	case wanted > 0 && float64(wanted) >= (1-fitTolerance)*float64(rest):
		fit(arrivals, rest)
	case rest > fit(arrivals, wanted):
		a.Items = append(a.Items, Item{Item: noRecord, Request: request, remainder: sourceUnattributed, Tokens: rest - wanted})
	}
}

// endSegment adds the last reply, and any text that no request with usage followed.
func (a *attribution) endSegment() {
	a.growth += a.divideReply(a.last.Output, false)
	a.floor = a.floor || a.last.Meter != transcript.Final || len(a.Items) > a.replyEnd
	a.replyEnd = len(a.Items)
}

// divideReply shares size among the last reply's blocks. Thinking is often not
// logged, so it takes what the API says or else what the other blocks leave.
func (a *attribution) divideReply(size int64, thinkingDropped bool) int64 {
	reply := a.Items[a.replyStart:a.replyEnd]
	thought := slices.IndexFunc(reply, func(it Item) bool { return it.Kind == transcript.Thinking })
	if thought < 0 {
		return fit(reply, size)
	}
	visible := visibleSize(reply)
	if a.last.Thinking > 0 && !thinkingDropped && visible > 0 {
		visible = max(size-a.last.Thinking, 0)
	} else if logged := estimates(reply); !thinkingDropped && logged > size {
		return fit(reply, size)
	}
	reply[thought].Tokens = size - fitWhere(reply, min(visible, size), func(it *Item) bool { return it.Kind != transcript.Thinking })
	return size
}

func visibleSize(reply []Item) (sum int64) {
	for i := range reply {
		if reply[i].Kind != transcript.Thinking {
			sum += reply[i].Estimate
		}
	}
	return sum
}

func estimates(items []Item) (sum int64) {
	for i := range items {
		sum += items[i].Estimate
	}
	return sum
}

// fit shares size among items in proportion to their estimates, and returns
// what it gave out: size, unless there are no items.
func fit(items []Item, size int64) int64 {
	return fitWhere(items, size, func(*Item) bool { return true })
}

func fitWhere(items []Item, size int64, takes func(*Item) bool) (given int64) {
	// Items without text weigh a little, so that they can share when all are so.
	weight := func(it *Item) float64 { return max(float64(it.Estimate), 1e-9) }
	var total, sum float64
	for i := range items {
		if takes(&items[i]) {
			total += weight(&items[i])
		}
	}
	for i := range items {
		if takes(&items[i]) {
			// Rounding the running sum makes the parts add up exactly.
			sum += weight(&items[i])
			upTo := int64(math.Round(float64(size) * (sum / total)))
			items[i].Tokens, given = upTo-given, upTo
		}
	}
	return given
}
