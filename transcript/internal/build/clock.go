package build

import (
	"cmp"
	"slices"
	"time"

	"github.com/ctxstat/ctxstat/transcript"
)

// This file tells work from waiting.
//
// A log has a time on each record, and nothing in between. A commit that shows as
// nine hours sat at a permission prompt overnight. So each gap between two
// records counts as work only up to the most that it could have needed:
//
//	call                                                  result
//	|-- work, up to the call's limit --|------ waiting ------|

// The limits, in milliseconds. They are choices, set far above the usual.
const (
	// QuickCall is the most that a read, a search or an edit takes.
	QuickCall transcript.Time = 30_000
	// longSilence is the most that a response, or a call without a timeout, takes.
	longSilence transcript.Time = 15 * 60_000
	// grace is the time that a client needs to stop a call at its timeout, and to log that.
	grace transcript.Time = 5_000
	// disorder is how far real records are out of order while the clock runs true.
	disorder transcript.Time = 2 * 60_000
)

// A clock is the time that a window has spent in its turns.
type clock struct {
	spans       byRequest[transcript.Span] // work and waiting together, until Finish divides them
	waits       byRequest[transcript.Wait]
	forChildren byRequest[transcript.Span] // gaps in which it waited for a subagent

	latest transcript.Time
	skew   transcript.Time // added to the log's times, to undo the steps back so far

	woken   bool // work began at wokenAt, so the next request opens a span
	wokenAt transcript.Time
	resting bool // the last span is closed, though nothing has woken the agent
}

// read returns a time of the log on a clock that never steps back.
func (w *Window) read(at transcript.Time) transcript.Time {
	if at == 0 {
		return 0
	}
	back := w.latest - (at + w.skew)
	if back > disorder && w.Kind != transcript.Side {
		w.skew += back
		w.run.Warn(transcript.ClockJump, "The log's clock steps back by %s. The work on both sides of the step counts, "+
			"so elapsed time is an estimate.", (time.Duration(back) * time.Millisecond).Round(time.Second))
	}
	w.latest = max(w.latest, at+w.skew)
	return at + w.skew
}

// Wake notes that work starts at a time, if a request follows.
func (w *Window) Wake(at transcript.Time) {
	w.woken = true
	w.wokenAt = w.read(at)
}

// Replied notes that the model was still answering at a time.
func (w *Window) Replied(at transcript.Time) {
	if gap, grew := w.extend(at); grew {
		w.addExcess(w.lastRequest(), gap, longSilence)
	}
}

// Awaited notes that the agent had waited for a subagent until a time.
func (w *Window) Awaited(at transcript.Time) {
	if gap, grew := w.extend(at); grew {
		w.forChildren.add(w.lastRequest(), gap)
	}
}

// Touch notes that the turn was still going on at a time. The calls that are open
// say how much of the gap up to then can have been work.
func (w *Window) Touch(at transcript.Time) {
	gap, grew := w.extend(at)
	if !grew {
		return
	}
	request := w.lastRequest()
	var limit transcript.Time
	var asksPerson, delegates bool
	for _, call := range w.calls {
		if call.request == request { // an earlier one was abandoned
			limit = max(limit, call.limit())
			asksPerson = asksPerson || call.AsksPerson
			delegates = delegates || call.Kind == transcript.Assignment || call.Kind == transcript.Poll
		}
	}
	switch {
	case asksPerson:
		w.waits.add(request, transcript.Wait{Span: gap, Asked: true})
	case delegates && limit <= longSilence:
		w.forChildren.add(request, gap)
	default:
		w.addExcess(request, gap, cmp.Or(limit, longSilence))
	}
}

// limit returns the most time that a call can take by itself.
func (c *Call) limit() transcript.Time {
	switch {
	case c.Timeout > 0:
		return c.Timeout
	case len(c.Effects) > 0:
		return QuickCall
	}
	return longSilence
}

// extend lengthens the span that is going on, if any, and returns what it gained.
func (w *Window) extend(at transcript.Time) (gap transcript.Span, grew bool) {
	at = w.read(at)
	if !w.inSpan() {
		return gap, false
	}
	span := &w.spans[len(w.spans)-1].value
	gap = transcript.Span{Start: span.End, End: at}
	span.End = max(span.End, at)
	return gap, gap.End > gap.Start
}

// inSpan reports whether the last span is still going on.
func (w *Window) inSpan() bool { return len(w.spans) > 0 && !w.woken && !w.resting }

// addExcess records as waiting what a gap took beyond a limit.
func (w *Window) addExcess(request int, gap transcript.Span, limit transcript.Time) {
	if gap.End-gap.Start > limit+grace {
		gap.Start += limit
		w.waits.add(request, transcript.Wait{Span: gap})
	}
}

// startWork opens a span for a new request, unless one is going on.
func (w *Window) startWork(request int, at transcript.Time) {
	start := w.read(at)
	// Work began when the agent was woken, which is before its request was logged.
	if w.woken && w.wokenAt > 0 {
		start = min(start, w.wokenAt)
	}
	if start > 0 && !w.inSpan() {
		w.spans.add(request, transcript.Span{Start: start, End: start})
		w.resting = false
	}
}

// AddSpan records working time that a log gives as a duration.
func (w *Window) AddSpan(start, duration transcript.Time) {
	w.spans.add(w.lastRequest(), transcript.Span{Start: start, End: start + duration})
}

// settleTime divides the spans of a window, and of all below it, into work and
// waiting. skew is that of its parent's clock when it was started.
func (w *Window) settleTime(skew transcript.Time) {
	var work, turns []transcript.Span // of the children
	var asked []transcript.Span
	for _, child := range w.children {
		child.settleTime(skew + child.parentSkew)
		if !child.Kind.Delegated() {
			continue
		}
		work = append(work, child.Spans...)
		turns = append(turns, child.Spans...)
		for _, wait := range child.Waits {
			turns = append(turns, wait.Span)
			if wait.Asked {
				asked = append(asked, wait.Span)
			}
		}
	}
	work = transcript.Union(work)
	turns = transcript.Union(turns)
	busyOrAsking := transcript.Union(slices.Concat(work, asked))
	inTurn := func(request int, span transcript.Span) (transcript.Span, bool) {
		turn, own := w.turnOf(request)
		return transcript.Span{Start: span.Start + skew, End: span.End + skew, Turn: turn}, own
	}

	for _, wait := range w.waits {
		if span, own := inTurn(wait.request, wait.value.Span); own {
			w.Waits = append(w.Waits, transcript.Wait{Span: span, Asked: wait.value.Asked})
		}
	}
	// While it waits for its children it works if one of them does. Where they show
	// nothing, as without a transcript, each silence has the usual limit.
	for _, gap := range w.forChildren {
		span, own := inTurn(gap.request, gap.value)
		if !own {
			continue
		}
		counted := slices.Clone(span.Within(work))
		for _, silence := range span.Without(turns) {
			if silence.End-silence.Start > longSilence+grace {
				silence.End = silence.Start + longSilence
			}
			counted = append(counted, silence)
		}
		for _, idle := range span.Without(transcript.Union(counted)) {
			w.Waits = append(w.Waits, transcript.Wait{Span: idle, Asked: idle.Without(busyOrAsking) == nil})
		}
	}
	slices.SortFunc(w.Waits, func(a, b transcript.Wait) int { return cmp.Compare(a.Start, b.Start) })

	var waiting []transcript.Span
	for _, wait := range w.Waits {
		waiting = append(waiting, wait.Span)
	}
	waiting = transcript.Union(waiting)
	for _, whole := range w.spans {
		span, own := inTurn(whole.request, whole.value)
		switch {
		case !own:
		case span.Start == span.End:
			w.Spans = append(w.Spans, span)
		default:
			w.Spans = append(w.Spans, span.Without(waiting)...)
		}
	}
}
