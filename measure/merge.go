package measure

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/review"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
)

// Merge returns the ledger that holds all that two readings of one run hold.
// The result does not depend on their order, and neither is changed.
func Merge(a, b *Ledger) *Ledger {
	if compareReadings(a, b) < 0 {
		a, b = b, a
	}
	out := *a
	if b.ClientUSD != nil && (a.ClientUSD == nil || *b.ClientUSD > *a.ClientUSD) {
		out.ClientUSD = b.ClientUSD
	}
	switch {
	case a.Headless != b.Headless:
		out.adoptTotals(b)
		return &out
	case a.Reader > b.Reader && a.Bytes >= b.Bytes && !a.Headless:
		// A better reader saw everything, so what it left out was wrong.
		out.adoptTotals(b)
		return &out
	}
	out.Windows = slices.Clone(a.Windows)
	gained := false
	home := map[uint64]string{} // the window in which the better reading has each request
	for _, w := range a.Windows {
		for i := range w.Requests {
			home[w.Requests[i].Key] = w.ID
		}
	}
	for _, w := range b.Windows {
		moved := func(r transcript.Request) bool { return cmp.Or(home[r.Key], w.ID) != w.ID }
		if slices.ContainsFunc(w.Requests, moved) {
			if w.Requests = slices.DeleteFunc(slices.Clone(w.Requests), moved); len(w.Requests) == 0 && w.Kind == transcript.Side {
				continue
			}
		}
		gained = out.mergeWindow(w) || gained
	}
	if !gained {
		return &out
	}
	if out.Start == 0 || b.Start != 0 && b.Start < out.Start {
		out.Start = b.Start
	}
	out.End, out.Title, out.Project = max(a.End, b.End), cmp.Or(a.Title, b.Title), cmp.Or(a.Project, b.Project)
	out.Totalled = a.Totalled && b.Totalled
	out.Findings = mergeFindings(a.Findings, b.Findings)
	slices.SortStableFunc(out.Findings, func(f, g review.Finding) int { return cmp.Compare(firstTurn(f), firstTurn(g)) })
	out.Defects = union(a.Defects, b.Defects, func(d defect.Defect) string { return d.Key })
	out.Writes = union(a.Writes, b.Writes, func(w defect.Write) defect.Write { w.Count = 0; return w })
	out.Inherited = union(a.Inherited, b.Inherited, func(r transcript.Request) uint64 { return r.Key })
	out.Warnings = union(a.Warnings, b.Warnings, func(w transcript.Warning) string { return w.Code })
	out.Warnings = slices.DeleteFunc(out.Warnings, func(w transcript.Warning) bool { return w.Code == "unfinished-line" })
	if len(b.Snapshots) > len(a.Snapshots) {
		out.Snapshots = b.Snapshots
	}
	return &out
}

// mergeFindings returns own followed by the findings that only more has. A citation
// that own could not check, for want of a file that more had, takes its state from there.
func mergeFindings(own, more []review.Finding) []review.Finding {
	theirs := map[string][]review.Citation{}
	for _, f := range more {
		theirs[f.Key] = f.Citations
	}
	return mapped(union(own, more, func(f review.Finding) string { return f.Key }), func(f review.Finding) review.Finding {
		f.Citations = slices.Clone(f.Citations)
		for i, c := range theirs[f.Key] {
			if i < len(f.Citations) && f.Citations[i].State == review.Unchecked && f.Citations[i].String() == c.String() {
				f.Citations[i] = c
			}
		}
		return f
	})
}

func firstTurn(f review.Finding) int {
	if len(f.Mentions) == 0 {
		return 0
	}
	return f.Mentions[0].Turn
}

// compareReadings is positive if a is the better reading.
func compareReadings(a, b *Ledger) int {
	checked := func(l *Ledger) (n int) {
		for _, f := range l.Findings {
			for _, c := range f.Citations {
				n += rank(c.State != review.Unchecked)
			}
		}
		return n
	}
	return cmp.Or(
		rank(!a.Headless)-rank(!b.Headless), cmp.Compare(a.Reader, b.Reader),
		rank(a.Windows[0].Coverage == transcript.Whole)-rank(b.Windows[0].Coverage == transcript.Whole),
		rank(!a.Redacted)-rank(!b.Redacted), cmp.Compare(a.End, b.End), cmp.Compare(a.Bytes, b.Bytes), checked(a)-checked(b),
		cmp.Compare(a.Title, b.Title),
	)
}

func rank(b bool) int {
	if b {
		return 1
	}
	return 0
}

// adoptTotals gives a transcript that logs no usage, as Cursor's do not, the
// totals and the time of the run's headless log.
func (l *Ledger) adoptTotals(from *Ledger) {
	main := l.Windows[0]
	if client.LogsEachRequest(l.Client) {
		return
	}
	main.Requests = union(main.Requests, slices.DeleteFunc(slices.Clone(from.Windows[0].Requests), func(r transcript.Request) bool {
		return r.Meter != transcript.Lump
	}), func(r transcript.Request) uint64 { return r.Key })
	main.Spans = mergeSpans(main.Spans, from.Windows[0].Spans)
	l.Windows = append([]transcript.Window{main}, l.Windows[1:]...)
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
	own.Requests, own.Spans = requests, mergeSpans(own.Spans, w.Spans)
	if own.Coverage == transcript.Missing || w.Coverage == transcript.Whole {
		own.Coverage, own.Kind, own.Inherits, own.ReadOnly = w.Coverage, w.Kind, w.Inherits, w.ReadOnly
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
		item.Agents = mapped(item.Agents, swap)
		return item
	}
	for i := range l.Windows {
		w := &l.Windows[i]
		w.ID, w.Parent = swap(w.ID), swap(w.Parent)
		w.Requests = mapped(w.Requests, func(r transcript.Request) transcript.Request {
			r.Arrivals, r.Reply = mapped(r.Arrivals, swapItem), mapped(r.Reply, swapItem)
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
	merged, improved := slices.Clone(own), false
	metered := slices.ContainsFunc(own, func(r transcript.Request) bool { return r.Sized() })
	for _, r := range more {
		i, known := index[r.Key]
		switch {
		case !known && r.Meter == transcript.Unmetered && metered:
			// Read before its usage was written, which also gave it its key.
		case !known:
			merged = append(merged, r)
		case cmp.Or(cmp.Compare(r.Output, own[i].Output), len(r.Reply)-len(own[i].Reply), len(r.Arrivals)-len(own[i].Arrivals)) > 0:
			r.Turn = max(r.Turn, own[i].Turn)
			merged[i], improved = r, true
		}
	}
	if len(merged) > len(own) {
		slices.SortStableFunc(merged, func(a, b transcript.Request) int { return cmp.Compare(a.Time, b.Time) })
	}
	return merged, improved || len(merged) > len(own)
}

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
