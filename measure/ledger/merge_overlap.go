package ledger

import (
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
func isSameBill(r, q transcript.Request) bool {
	// Only the bill without its response has no reply.
	return r.Sized() && r.Usage == q.Usage && r.Model == q.Model &&
		(len(r.Reply) == 0) != (len(q.Reply) == 0) && max(r.Time-q.Time, q.Time-r.Time) <= billDelay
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
	windows = slices.Clone(windows)
	for i, w := range windows {
		windows[i].Requests = slices.DeleteFunc(slices.Clone(w.Requests), isReplaced)
	}
	return windows
}

func allRequests(windows []transcript.Window) (all []transcript.Request) {
	for _, w := range windows {
		all = append(all, w.Requests...)
	}
	return all
}

// holdsInTotal reports whether all that a lesser reading's window could add is in a side window already:
// one with what the client's own total has beyond the requests that are still logged, as after an undo.
func (l *Ledger) holdsInTotal(w transcript.Window) bool {
	owner := w.ID
	if w.Kind == transcript.Side {
		owner = w.Parent
	}
	isRest := func(r transcript.Request) bool { return r.Meter == transcript.Lump && r.Calls == 0 && r.Stated != nil }
	return slices.ContainsFunc(l.Windows, func(side transcript.Window) bool {
		return side.Kind == transcript.Side && side.Parent == owner && slices.ContainsFunc(side.Requests, isRest)
	})
}
