package ledger

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/transcript"
)

// Merge returns the ledger that holds all that two readings of one run hold.
// The result does not depend on their order, and neither is changed.
//
// A run is read more than once because it grows, because clients delete its files
// one by one, and because it may have both a transcript and a headless log. So
// the better reading is taken whole, and the lesser one fills its gaps.
func Merge(a, b *Ledger) *Ledger {
	if IsUsageExport(a.Session) && !a.Empty() {
		return mergeUsageMonths(a, b)
	}
	a, b = alignTrials(a, b)
	better, lesser := a, b
	if compareReadings(a, b) < 0 {
		better, lesser = b, a
	}
	out := *better
	if lesser.ClientUSD != nil && (out.ClientUSD == nil || *lesser.ClientUSD > *out.ClientUSD) {
		out.ClientUSD = lesser.ClientUSD
	}
	out.Repository = cmp.Or(out.Repository, lesser.Repository) // the checkout may have gone since
	if better.supersedes(lesser) {
		out.adoptTotals(lesser)
		return &out
	}
	out.Windows = withoutStandIns(better.Windows, lesser.Windows)
	if out.mergeWindows(withoutStandIns(lesser.Windows, better.Windows), lesser.End) {
		out.mergeRest(lesser)
	}
	return &out
}

// supersedes reports whether a lesser reading has no request to add. A headless
// log only echoes a transcript. And if a better reader saw as many bytes, what
// it left out was wrong. Nor do totals add anything to the requests that they stood in for.
func (l *Ledger) supersedes(lesser *Ledger) bool {
	if l.Headless != lesser.Headless {
		return true
	}
	if lesser.anyMeter(transcript.Lump) && lesser.anyMeter(transcript.Unmetered) && !l.anyMeter(transcript.Unmetered) {
		return l.Bytes >= lesser.Bytes
	}
	return l.Reader > lesser.Reader && l.Bytes >= lesser.Bytes
}

func (l *Ledger) anyMeter(meter transcript.Meter) bool {
	return slices.ContainsFunc(l.Windows, func(w transcript.Window) bool {
		return slices.ContainsFunc(w.Requests, func(r transcript.Request) bool { return r.Meter == meter })
	})
}

// mergeWindows adds the windows of a lesser reading that goes up to a time, and
// reports whether that added anything.
func (l *Ledger) mergeWindows(windows []transcript.Window, end transcript.Time) (gained bool) {
	home := map[uint64]string{} // the window in which the better reading has each request
	hasLog := map[string]bool{}
	for _, w := range l.Windows {
		hasLog[w.ID] = w.Coverage == transcript.Whole && l.End >= end
		for i := range w.Requests {
			home[w.Requests[i].Key] = w.ID
		}
	}
	l.Windows = slices.Clone(l.Windows)
	for _, w := range windows {
		elsewhere := func(r transcript.Request) bool {
			id, known := home[r.Key]
			return known && id != w.ID
		}
		if slices.ContainsFunc(w.Requests, elsewhere) {
			w.Requests = slices.DeleteFunc(slices.Clone(w.Requests), elsewhere)
			if len(w.Requests) == 0 && w.Kind == transcript.Side {
				continue
			}
		}
		// A window without requests is known only from its parent's log. If the better
		// reading has that log and not the window, the call was refused after all.
		if len(w.Requests) == 0 && hasLog[w.Parent] {
			continue
		}
		if l.holdsInTotal(w) {
			continue
		}
		if l.mergeWindow(w) {
			gained = true
		}
	}
	return gained
}

// mergeRest adds what a lesser reading holds besides its windows.
func (l *Ledger) mergeRest(lesser *Ledger) {
	if l.Start == 0 || lesser.Start != 0 && lesser.Start < l.Start {
		l.Start = lesser.Start
	}
	l.End = max(l.End, lesser.End)
	l.Title = cmp.Or(l.Title, lesser.Title)
	l.Project = cmp.Or(l.Project, lesser.Project)
	l.Totalled = l.Totalled && lesser.Totalled

	l.Findings = mergeFindings(l.Findings, lesser.Findings)
	slices.SortStableFunc(l.Findings, func(f, g finding.Finding) int { return cmp.Compare(firstTurn(f), firstTurn(g)) })
	l.ClearTurns = union(l.ClearTurns, lesser.ClearTurns, func(turn int) int { return turn })
	l.Defects = union(l.Defects, lesser.Defects, func(d defect.Defect) string { return d.Key })
	l.Writes = union(l.Writes, lesser.Writes, func(w defect.Write) defect.Write {
		w.Count = 0 // it is the same write, however often each reading saw it
		return w
	})
	l.Limits = union(l.Limits, lesser.Limits, func(limit transcript.Limit) transcript.Time { return cmp.Or(limit.Resets, limit.Stopped) })
	l.Skills = list.AddSorted(slices.Clone(l.Skills), lesser.Skills...)
	l.Branches = unionByTime(l.Branches, lesser.Branches, func(b transcript.Branch) transcript.Time { return b.From })
	l.Payments = unionByTime(l.Payments, lesser.Payments, func(p transcript.Payment) transcript.Time { return p.From })
	l.Inherited = union(l.Inherited, lesser.Inherited, requestKey)
	l.Warnings = union(l.Warnings, lesser.Warnings, func(w transcript.Warning) string { return w.Code })
	l.Warnings = slices.DeleteFunc(l.Warnings, func(w transcript.Warning) bool { return w.Code == "unfinished-line" })
	if len(lesser.Snapshots) > len(l.Snapshots) {
		l.Snapshots = lesser.Snapshots
	}
}

func requestKey(r transcript.Request) uint64 { return r.Key }

// mergeFindings returns own followed by the findings that only more has. A citation
// that own could not check, for want of a file that more had, takes its state from there.
func mergeFindings(own, more []finding.Finding) []finding.Finding {
	theirs := map[string][]finding.Citation{}
	for _, f := range more {
		theirs[f.Key] = f.Citations
	}
	// What own has raised once may stand in more under another reviewer's words.
	all := union(own, slices.DeleteFunc(slices.Clone(more), func(f finding.Finding) bool {
		return slices.ContainsFunc(own, func(g finding.Finding) bool { return finding.Same(f, g) })
	}), func(f finding.Finding) string { return f.Key })
	return list.Map(all, func(f finding.Finding) finding.Finding {
		f.Citations = slices.Clone(f.Citations)
		for i, c := range theirs[f.Key] {
			if i < len(f.Citations) && f.Citations[i].State == finding.Unchecked && f.Citations[i].String() == c.String() {
				f.Citations[i] = c
			}
		}
		return f
	})
}

func firstTurn(f finding.Finding) int {
	if len(f.Mentions) == 0 {
		return 0
	}
	return f.Mentions[0].Turn
}

// compareReadings is positive if a is the better reading. The first difference decides.
func compareReadings(a, b *Ledger) int {
	prefer := func(good func(*Ledger) bool) int { return list.OneIf(good(a)) - list.OneIf(good(b)) }
	return cmp.Or(
		prefer(func(l *Ledger) bool { return !l.Headless }),
		// A teammate's newer reader is no reason to lose a run's text.
		prefer(func(l *Ledger) bool { return !l.Redacted }),
		cmp.Compare(a.Reader, b.Reader),
		prefer(func(l *Ledger) bool { return l.Windows[0].Coverage == transcript.Whole }),
		cmp.Compare(a.End, b.End),
		cmp.Compare(a.Bytes, b.Bytes),
		cmp.Compare(a.checkedCitations(), b.checkedCitations()),
		cmp.Compare(a.Project, b.Project),
		cmp.Compare(a.Title, b.Title), // so that the order of two readings never matters
	)
}

func (l *Ledger) checkedCitations() (n int) {
	for _, f := range l.Findings {
		for _, c := range f.Citations {
			n += list.OneIf(c.State != finding.Unchecked)
		}
	}
	return n
}

// adoptTotals gives a transcript that logs no usage the totals and the time of
// the run's headless log.
func (l *Ledger) adoptTotals(from *Ledger) {
	if !l.TotalsOnly {
		return
	}
	lumps := slices.DeleteFunc(slices.Clone(from.Windows[0].Requests), func(r transcript.Request) bool {
		return r.Meter != transcript.Lump
	})
	l.Windows = slices.Clone(l.Windows)
	main := &l.Windows[0]
	main.Requests = union(main.Requests, lumps, requestKey)
	main.Spans = mergeSpans(main.Spans, from.Windows[0].Spans)
}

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
	requests, gained := mergeRequests(own.Requests, w.Requests)
	if !gained {
		return false
	}
	own.Requests = requests
	mergeTime(own, w)
	if own.Coverage == transcript.Missing || w.Coverage == transcript.Whole {
		// Only a window's own transcript tells these.
		own.Coverage = w.Coverage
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
	if own.ID != w.ID {
		l.rename(own.ID, w.ID)
	}
	return true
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
func mergeRequests(own, more []transcript.Request) ([]transcript.Request, bool) {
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
		if !known && slices.ContainsFunc(unmatched, func(q transcript.Request) bool { return isSameBill(r, q) }) {
			continue
		}
		switch {
		case !known && r.Meter == transcript.Unmetered && metered:
			// Read before its usage was written, which also gave it its key.
		case !known:
			merged = append(merged, r)
		case isFuller(r, own[i]):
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

// union returns own followed by the elements of more whose keys it lacks.
func union[T any, K comparable](own, more []T, key func(T) K) []T {
	has := make(map[K]bool, len(own))
	for _, element := range own {
		has[key(element)] = true
	}
	all := slices.Clone(own)
	for _, element := range more {
		if !has[key(element)] {
			all = append(all, element)
		}
	}
	return all
}

// unionByTime is union for lists that are kept in order of time.
func unionByTime[T any](own, more []T, at func(T) transcript.Time) []T {
	all := union(own, more, at)
	slices.SortStableFunc(all, func(a, b T) int { return cmp.Compare(at(a), at(b)) })
	return all
}
