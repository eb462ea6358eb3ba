package profile

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/transcript"
)

// This file gives each item of a window its size.
//
// The API reports only how large each prompt was. Between two prompts, the model
// replied and other things arrived, such as tool results:
//
//	| prompt 1                 |
//	| prompt 1                 | reply 1 | arrivals |     = prompt 2
//	                           |------- step -------|
//
// So the step is exact, and what remains is to divide it. The reply takes its
// reported output. The arrivals share the rest in proportion to the tokenizer's
// estimates. What they cannot plausibly account for is a remainder, which is
// kept as an item of its own so that the items still add up to the prompt.
//
// A compaction or a rewind starts a new segment. No step is taken across one:
// the first prompt of each segment is divided as a whole.

const (
	// fitTolerance is how far below a step its arrivals' estimates may fall and
	// still be scaled up to fill it. The estimates' error at p90 is about half that.
	fitTolerance = 0.30
	// plausibleShare is the least that arrivals can be of their estimates. If the
	// whole reply would leave them less, part of it was not sent back to the model.
	plausibleShare = 0.40
	// callFraming is the output tokens around a tool call's arguments, beyond the
	// framing of any item. Together they are about 55 in real replies.
	callFraming = 40
)

// noRecord is the Item of a remainder.
var noRecord = &transcript.Item{}

// unloggedThinking stands for the output of a reply of which nothing was logged.
var unloggedThinking = &transcript.Item{Kind: transcript.Thinking}

// An attribution goes through a window's requests in order. It appends their
// items to the window, and sizes them once the next prompt's size is known.
type attribution struct {
	itemizer

	// previous is the last request that had a size. Its reply is
	// Items[replyStart:replyEnd], and every item after that is an arrival.
	previous             *transcript.Request
	previousIndex        int
	replyStart, replyEnd int

	base     int   // the index of the segment's first item, which stands for the system prompt
	system   int64 // the size of the system prompt and tools, as the first prompt showed it
	contents int64 // the size of the segment's items so far

	growth           int64
	mayHaveGrownMore bool
}

// attribute fills in the window's items and sizes.
func (w *Window) attribute(lines bool, prices *price.Table) {
	w.Items = make([]Item, 0, w.mostItems())
	w.held = make([]int64, len(w.Requests))
	w.holds = make([]itemRange, len(w.Requests))
	w.written = make([]int64, len(w.Requests))
	a := attribution{itemizer: newItemizer(w, prices)}
	if lines || !slices.ContainsFunc(w.Requests, isSized) {
		a.estimate(lines)
		return
	}

	inSegment := false // the segment has had a request with a size
	var peak int64
	for i := range w.Requests {
		r := &w.Requests[i]
		if r.Break != "" && inSegment {
			a.endSegment()
			inSegment = false
		}
		// A segment begins with an item for what no record shows, such as the system prompt. It has
		// none yet if nothing was added since the last reply. A lump is no prompt, and begins nothing.
		segmentIsEmpty := !inSegment && len(w.Items) == a.replyEnd
		if segmentIsEmpty && r.Meter != transcript.Lump {
			a.base = len(w.Items)
			w.Items = append(w.Items, Item{Item: noRecord, Request: i, remainder: SourceSystem})
		}
		a.add(i, r.Arrivals)
		if !r.Sized() {
			// With no size there is no step, so the reply arrives with the next request.
			a.add(i, r.Reply)
			continue
		}

		if inSegment {
			a.divideStep(i)
		} else {
			a.divideFirstPrompt(i)
			inSegment = true
		}
		w.held[i] = a.contents
		w.holds[i] = itemRange{from: a.base, to: len(w.Items)}
		peak = max(peak, r.Size())
		a.addReply(i)
	}
	if inSegment {
		a.endSegment()
	}

	partial := w.Coverage != transcript.Whole
	w.Growth = measure.Count(a.growth, measure.Reported).AtLeastIf(a.mayHaveGrownMore || w.mayHaveReadMore || partial)
	w.Peak = measure.Count(max(peak, w.LastPrompt), measure.Reported).AtLeastIf(partial)
}

func isSized(r transcript.Request) bool { return r.Sized() }
func isThinking(it Item) bool           { return it.Kind == transcript.Thinking }
func isOpaque(it Item) bool             { return it.Opaque }

// addReply appends a request's reply, which the next step will size.
func (a *attribution) addReply(request int) {
	a.previous = &a.Requests[request]
	a.replyStart = len(a.Items)
	a.add(request, a.previous.Reply)
	if len(a.previous.Reply) == 0 {
		a.Items = append(a.Items, Item{Item: unloggedThinking, Request: request})
	}
	a.replyEnd = len(a.Items)
	a.previousIndex = request
	if a.previous.Meter != transcript.Final {
		a.written[request] = writtenEstimate(a.Items[a.replyStart:a.replyEnd])
	}
}

// writtenEstimate returns the output tokens of a reply as far as its text shows them.
func writtenEstimate(reply []Item) int64 {
	size := estimates(reply)
	for i := range reply {
		if reply[i].Tool != "" {
			size += callFraming
		}
	}
	return size
}

// divideFirstPrompt divides the first prompt of a segment. The logged items keep
// their estimates, as far as they fit. The rest is what logs leave out: the
// system prompt and tools, and any conversation that was kept from before.
func (a *attribution) divideFirstPrompt(request int) {
	size := a.Requests[request].Size()
	base := &a.Items[a.base]
	logged := a.Items[a.base+1:]
	a.contents = size

	if a.previous == nil { // the window's first
		a.StartUp = measure.Count(size, measure.Reported)
		base.Tokens = size - divide(min(estimates(logged), size), logged)
		if a.Inherits {
			// The earlier conversation cannot be told from the system prompt.
			base.remainder = SourceEarlier
		} else {
			a.system = base.Tokens
			base.Item = &transcript.Item{Entries: a.Preamble}
		}
		return
	}

	// The system prompt is as large as it was. It and the kept conversation were
	// counted where they first entered, so they are only held again.
	base.heldAgain = min(a.system, size)
	base.Item = &transcript.Item{Entries: a.Preamble}
	room := size - base.heldAgain
	entered := divide(min(estimates(logged), room), logged)
	a.Reopened += entered
	a.Items = append(a.Items, Item{Item: noRecord, Request: request, remainder: SourceEarlier, heldAgain: room - entered})
}

// divideStep divides the difference between a request's prompt and the one before.
func (a *attribution) divideStep(request int) {
	step := a.Requests[request].Size() - a.previous.Size()
	reply := a.Items[a.replyStart:a.replyEnd]
	arrivals := a.Items[a.replyEnd:]
	expected := estimates(arrivals)

	output := a.previous.Output
	if a.previous.Meter != transcript.Final {
		// The logged count is a placeholder. Thinking is logged in part at best, so it
		// takes what the rest of the step leaves.
		output = max(output, a.written[a.previousIndex])
		if slices.ContainsFunc(reply, isThinking) && !slices.ContainsFunc(arrivals, isOpaque) {
			output = max(output, step-expected)
		}
		a.written[a.previousIndex] = output
	}
	visible := min(visibleSize(reply), output) // the reply without its thinking

	if step < 0 {
		// The client dropped more than was added, so the step says nothing of
		// the items. They keep their estimates.
		a.Dropped -= step
		a.mayHaveReadMore = true
		a.contents += divide(expected, arrivals)
		a.contents += a.divideReply(visible, true)
		return
	}
	a.rises += step  // only what steps show
	a.growth += step // which also gets each segment's last reply
	a.contents += step

	arrived := step - output
	least := int64(plausibleShare * float64(expected))
	thinkingDropped := arrived < least
	if thinkingDropped {
		// Only the visible reply was sent back. The arrivals get what that leaves,
		// between the least that is plausible and their estimates.
		arrived = max(step-visible, least)
		arrived = min(arrived, expected, step)
	}
	a.divideReply(step-arrived, thinkingDropped)
	a.divideArrivals(arrived, request)
}

// divideArrivals shares size among the items that arrived with a request.
func (a *attribution) divideArrivals(size int64, request int) {
	arrivals := a.Items[a.replyEnd:]
	expected := estimates(arrivals)
	surplus := size - expected
	opaque := slices.IndexFunc(arrivals, isOpaque)

	// An image, say, has tokens that its text does not show.
	if surplus > 0 && opaque >= 0 {
		divide(expected, arrivals)
		arrivals[opaque].Tokens += surplus
		return
	}
	// A small difference is the tokenizer's error.
	if expected > 0 && float64(expected) >= (1-fitTolerance)*float64(size) {
		divide(size, arrivals)
		return
	}
	// Otherwise something entered that the log does not hold. It may say what that was.
	divide(expected, arrivals)
	if hint := slices.IndexFunc(arrivals, func(it Item) bool { return it.Hint }); hint >= 0 {
		arrivals[hint].Tokens = surplus // it has no text, and so no share of its own
	} else if surplus > 0 {
		a.Items = append(a.Items, Item{Item: noRecord, Request: request, remainder: SourceUnattributed, Tokens: surplus})
	}
}

// divideReply shares size among the blocks of the previous reply, and returns size.
// The text of thinking is often not logged, so thinking takes what the others leave.
func (a *attribution) divideReply(size int64, thinkingDropped bool) int64 {
	reply := a.Items[a.replyStart:a.replyEnd]
	thinking := slices.IndexFunc(reply, isThinking)
	if thinking < 0 {
		return divide(size, reply)
	}
	visible := visibleSize(reply)
	switch {
	case thinkingDropped: // the estimate of what is visible stands
	case a.previous.Thinking > 0 && visible > 0: // the API says how much was thinking
		visible = max(size-a.previous.Thinking, 0)
	case estimates(reply) > size: // the logged text accounts for all of it
		return divide(size, reply)
	}
	reply[thinking].Tokens = size - divideAmong(min(visible, size), reply, isVisible)
	return size
}

// endSegment sizes the last reply by its output, since no step follows it.
func (a *attribution) endSegment() {
	a.growth += a.divideReply(a.previous.Output, false)
	unsized := len(a.Items) > a.replyEnd // text that no request with usage followed
	if unsized || a.previous.Meter != transcript.Final {
		a.mayHaveGrownMore = true
	}
	a.replyEnd = len(a.Items) // so that no item of this segment counts as an arrival in the next
}
