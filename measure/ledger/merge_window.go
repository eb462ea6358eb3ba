package ledger

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/transcript"
)

// mergeWindow adds a window of a lesser reading, and reports whether that added anything.
func (l *Ledger) mergeWindow(w transcript.Window) bool {
	i := slices.IndexFunc(l.Windows, func(own transcript.Window) bool { return own.ID == w.ID })
	if i < 0 && w.CallID != "" {
		// A missing window is named after its call until its transcript is found.
		i = slices.IndexFunc(l.Windows, func(own transcript.Window) bool {
			return own.CallID == w.CallID && (own.Coverage == transcript.Missing || w.Coverage == transcript.Missing)
		})
	}
	if i < 0 {
		l.Windows = append(l.Windows, w)
		return true
	}
	own := &l.Windows[i]
	requests, gained := l.mergeRequests(own.Requests, w.Requests)
	if !gained {
		return false
	}
	coverage := jointCoverage(*own, w)
	own.Requests = requests
	mergeTime(own, w)
	if own.Coverage == transcript.Missing || w.Coverage == transcript.Whole {
		// Only a window's own transcript tells these.
		own.Kind = w.Kind
		own.Inherits = w.Inherits
		own.ReadOnly = w.ReadOnly
		own.CompactsAt = max(own.CompactsAt, w.CompactsAt)
		if own.Preamble == nil {
			own.Preamble = w.Preamble
		}
		own.Ending = cmp.Or(own.Ending, w.Ending)
		own.ReportSize = max(own.ReportSize, w.ReportSize)
	}
	own.Coverage = coverage
	if own.ID != w.ID {
		l.rename(own.ID, w.ID)
	}
	return true
}

// jointCoverage returns that of two readings of a window together. A whole one does not
// make up for what a partial one lacks after its end, nor for what that one's totals lack.
func jointCoverage(a, b transcript.Window) transcript.Coverage {
	if b.Coverage == transcript.Whole || a.Coverage == transcript.Missing {
		a, b = b, a
	}
	if a.Coverage != transcript.Whole || b.Coverage != transcript.Partial {
		return a.Coverage
	}
	var end transcript.Time
	for i := range a.Requests {
		end = max(end, a.Requests[i].Time)
	}
	isBeyond := func(r transcript.Request) bool { return r.Time > end || r.Meter == transcript.Lump }
	if slices.ContainsFunc(without(b.Requests, a.Requests), isBeyond) {
		return transcript.Partial
	}
	return transcript.Whole
}

// rename gives a missing window the id of the transcript that was found for it.
func (l *Ledger) rename(from, to string) {
	swap := func(id string) string {
		if id == from {
			return to
		}
		return id
	}
	swapItem := func(item transcript.Item) transcript.Item {
		item.Agents = list.Map(item.Agents, swap)
		return item
	}
	for i := range l.Windows {
		w := &l.Windows[i]
		w.ID = swap(w.ID)
		w.Parent = swap(w.Parent)
		w.Requests = list.Map(w.Requests, func(r transcript.Request) transcript.Request {
			r.Arrivals = list.Map(r.Arrivals, swapItem)
			r.Reply = list.Map(r.Reply, swapItem)
			return r
		})
	}
}

// mergeRequests keeps the fuller copy of each request, and reports whether more
// added anything to own.
func (l *Ledger) mergeRequests(own, more []transcript.Request) ([]transcript.Request, bool) {
	index := make(map[uint64]int, len(own))
	for i := range own {
		index[own[i].Key] = i
	}
	merged := slices.Clone(own)
	improved := false
	metered := slices.ContainsFunc(own, func(r transcript.Request) bool { return r.Sized() })
	unmatched := without(own, more)
	for _, r := range more {
		i, known := index[r.Key]
		if !known && slices.ContainsFunc(unmatched, func(q transcript.Request) bool { return l.isSameBill(r, q) }) {
			continue
		}
		switch {
		case !known && r.Meter == transcript.Unmetered && metered:
			// Read before its usage was written, which also gave it its key.
		case !known:
			merged = append(merged, r)
		case isFuller(r, own[i]) && !isRest(r):
			r.Turn = max(r.Turn, own[i].Turn)
			merged[i] = r
			improved = true
		}
	}
	if len(merged) > len(own) {
		slices.SortStableFunc(merged, func(a, b transcript.Request) int { return cmp.Compare(a.Time, b.Time) })
	}
	return merged, improved || len(merged) > len(own)
}

// isFuller reports whether one copy of a request was read later in its streaming than another.
func isFuller(r, than transcript.Request) bool {
	return cmp.Or(
		cmp.Compare(r.Output, than.Output),
		cmp.Compare(len(r.Reply), len(than.Reply)),
		cmp.Compare(len(r.Arrivals), len(than.Arrivals)),
	) > 0
}

// mergeTime adds the time of a lesser reading of a window. What the better one
// takes for waiting stays so.
func mergeTime(own *transcript.Window, lesser transcript.Window) {
	waiting := transcript.Union(list.Map(own.Waits, func(w transcript.Wait) transcript.Span { return w.Span }))
	var work []transcript.Span
	for _, span := range lesser.Spans {
		if span.Within(waiting) == nil {
			work = append(work, span)
		} else {
			work = append(work, span.Without(waiting)...)
		}
	}
	own.Spans = mergeSpans(own.Spans, work)
	own.Waits = union(own.Waits, lesser.Waits, func(w transcript.Wait) transcript.Time { return w.Start })
}

// mergeSpans keeps the longest of the spans that start at each time.
func mergeSpans(a, b []transcript.Span) []transcript.Span {
	spans := slices.Concat(a, b)
	slices.SortFunc(spans, func(s, t transcript.Span) int {
		return cmp.Or(cmp.Compare(s.Start, t.Start), cmp.Compare(t.End, s.End))
	})
	return slices.CompactFunc(spans, func(s, t transcript.Span) bool { return s.Start == t.Start })
}
