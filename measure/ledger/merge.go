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
		erased := better.erasedOf(lesser)
		if erased == nil {
			return &out
		}
		lesser = new(*lesser)
		lesser.Windows = erased
	}
	out.Windows = withoutStandIns(out.Windows, lesser.Windows)
	more := withoutStandIns(lesser.Windows, better.Windows)
	if better.TotalsRunOn {
		// The lesser reading gives way first, so that of two equal totals one stays.
		more = withoutHeldTotals(more, out.Windows)
		out.Windows = withoutHeldTotals(out.Windows, more)
	}
	if out.mergeWindows(more, lesser.End) {
		out.mergeRest(lesser)
		out.reduceRests(better, lesser)
	}
	return &out
}

// supersedes reports whether a lesser reading has no request to add, but those that the client has erased. A headless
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
	l.Warnings = union(l.Warnings, lesser.Warnings, warningCode)
	l.Warnings = slices.DeleteFunc(l.Warnings, func(w transcript.Warning) bool { return w.Code == "unfinished-line" })
	if len(lesser.Snapshots) > len(l.Snapshots) {
		l.Snapshots = lesser.Snapshots
	}
}

func requestKey(r transcript.Request) uint64  { return r.Key }
func warningCode(w transcript.Warning) string { return w.Code }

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
	if from.Windows[0].Coverage == transcript.Partial {
		main.Coverage = transcript.Partial
		l.Warnings = union(l.Warnings, from.Warnings, warningCode)
	}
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
