package ledger

import (
	"math"
	"slices"

	"github.com/ctxstat/ctxstat/transcript"
)

// This file finds the usage that two readings of a run hold under different keys.

// without returns the requests whose keys are not among others.
func without(requests, others []transcript.Request) (rest []transcript.Request) {
	has := make(map[uint64]bool, len(others))
	for i := range others {
		has[others[i].Key] = true
	}
	for i := range requests {
		if !has[requests[i].Key] {
			rest = append(rest, requests[i])
		}
	}
	return rest
}

// billDelay is the most milliseconds between a response and a bill that is logged apart from it.
const billDelay = 5_000

// isSameBill reports whether two requests are one. A bill that is logged apart takes its response's
// key only while that is in the log: not before it is written, nor after it is rewound.
func (l *Ledger) isSameBill(r, q transcript.Request) bool {
	// The bill without its response has no reply.
	return l.Erases && r.Sized() && r.Usage == q.Usage && r.Model == q.Model &&
		(len(r.Reply) == 0 || len(q.Reply) == 0) && max(r.Time-q.Time, q.Time-r.Time) <= billDelay
}

// isStandIn reports whether a lump is the output of one response, which stands in for its whole usage.
func isStandIn(r transcript.Request) bool {
	return r.Meter == transcript.Lump && r.Calls == 1 && r.Prompt() == 0 && r.Stated == nil
}

// withoutStandIns returns a reading's windows, less the stand-ins for responses whose whole usage
// another reading has: in a total that came later, or that has since been cut out of the log.
func withoutStandIns(windows, others []transcript.Window) []transcript.Window {
	hasStandIn := func(w transcript.Window) bool { return slices.ContainsFunc(w.Requests, isStandIn) }
	if !slices.ContainsFunc(windows, hasStandIn) {
		return windows
	}
	ours, theirs := allRequests(windows), allRequests(others)
	theirsAlone := without(theirs, ours)
	isReplaced := func(standIn transcript.Request) bool {
		isShared := func(r transcript.Request) bool { return r.Key == standIn.Key }
		isItsBill := func(r transcript.Request) bool { return r.Sized() && r.Time == standIn.Time }
		isLaterTotal := func(r transcript.Request) bool {
			return r.Meter == transcript.Lump && r.Prompt() > 0 && r.Time >= standIn.Time
		}
		return isStandIn(standIn) && !slices.ContainsFunc(theirs, isShared) &&
			(slices.ContainsFunc(theirs, isItsBill) || slices.ContainsFunc(theirsAlone, isLaterTotal))
	}
	return withoutRequests(windows, isReplaced)
}

// withoutRequests returns a copy of some windows, less the requests that pass a test.
func withoutRequests(windows []transcript.Window, drop func(transcript.Request) bool) []transcript.Window {
	windows = slices.Clone(windows)
	for i, w := range windows {
		windows[i].Requests = slices.DeleteFunc(slices.Clone(w.Requests), drop)
	}
	return windows
}

// withoutHeldTotals returns a reading's windows, less the totals that another reading lacks, if that one's own
// totals hold them. A rewind can cut a total out of the log while the counters run on into the next.
func withoutHeldTotals(windows, others []transcript.Window) []transcript.Window {
	ours, theirs := allTotals(windows), allTotals(others)
	cut := without(ours, theirs)
	held, holding := usageOf(cut), usageOf(without(theirs, ours))
	if held.Prompt() == 0 || holding.Prompt() < held.Prompt() || holding.Output < held.Output {
		return windows
	}
	return withoutRequests(windows, func(r transcript.Request) bool {
		return slices.ContainsFunc(cut, func(total transcript.Request) bool { return total.Key == r.Key })
	})
}

func allTotals(windows []transcript.Window) []transcript.Request {
	return slices.DeleteFunc(allRequests(windows), func(r transcript.Request) bool { return r.Meter != transcript.Lump })
}

func usageOf(requests []transcript.Request) (sum transcript.Usage) {
	for i := range requests {
		sum = sum.Add(requests[i].Usage)
	}
	return sum
}

func allRequests(windows []transcript.Window) (all []transcript.Request) {
	for _, w := range windows {
		all = append(all, w.Requests...)
	}
	return all
}

// erasedOf returns the windows of a superseded reading, with only the responses that the client has since taken
// out of its log. An older reader may have had other keys, so those are told by their time and their usage too.
// A total is among them only if it is from before all that is left in the log.
func (l *Ledger) erasedOf(lesser *Ledger) (windows []transcript.Window) {
	if !l.Erases {
		return nil
	}
	logged := append(allRequests(l.Windows), l.Inherited...)
	times := map[transcript.Time]bool{}
	usages := map[transcript.Usage]bool{}
	first := transcript.Time(math.MaxInt64)
	for i := range logged {
		first = min(first, logged[i].Time)
		times[logged[i].Time] = true
		usages[logged[i].Usage] = true
	}
	for _, w := range lesser.Windows {
		w.Requests = slices.DeleteFunc(without(w.Requests, logged), func(r transcript.Request) bool {
			if !r.Sized() {
				precedesLog := r.Time != 0 && r.Time < first-billDelay
				return isRest(r) || !precedesLog
			}
			return times[r.Time] || usages[r.Usage]
		})
		if len(w.Requests) > 0 {
			windows = append(windows, w)
		}
	}
	return windows
}

// isRest reports whether a request of a side window is what the client's own total for
// its parent has beyond the requests that are logged. After an undo, it holds the undone ones.
func isRest(r transcript.Request) bool { return r.Meter == transcript.Lump && r.Stated != nil }

// reduceRests takes out of each rest the requests that only the other of two readings has.
func (l *Ledger) reduceRests(better, lesser *Ledger) {
	for i := range l.Windows {
		side := &l.Windows[i]
		if side.Kind != transcript.Side || len(side.Requests) != 1 || !isRest(side.Requests[0]) {
			continue
		}
		rest := side.Requests[0]
		source, other := better, lesser
		if without(side.Requests, allRequests(better.Windows)) != nil {
			source, other = lesser, better
		}
		rest.Stated = new(*rest.Stated)
		for _, r := range without(other.requestsFor(side.Parent), allRequests(source.Windows)) {
			rest.Usage = rest.Less(r.Usage)
			if r.Stated != nil {
				rest.Stated.USD = max(rest.Stated.USD-r.Stated.USD, 0)
			}
		}
		side.Requests = []transcript.Request{rest}
	}
	l.Windows = slices.DeleteFunc(l.Windows, func(w transcript.Window) bool {
		return w.Kind == transcript.Side && len(w.Requests) == 1 && isRest(w.Requests[0]) && w.Requests[0].Prompt() == 0
	})
}

// requestsFor returns the single requests of a window and of its side windows.
func (l *Ledger) requestsFor(id string) (all []transcript.Request) {
	for _, w := range l.Windows {
		if w.ID == id || w.Kind == transcript.Side && w.Parent == id {
			all = append(all, w.Requests...)
		}
	}
	return slices.DeleteFunc(all, isRest)
}
