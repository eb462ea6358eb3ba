package ledger

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/transcript"
)

// Cut returns the windows, writes and snapshots of some turns. Findings and
// defects are left whole, so that they keep their numbers.
func (l *Ledger) Cut(turns measure.Turns) *Ledger {
	if turns == (measure.Turns{}) {
		return l
	}
	out := *l
	out.ClientUSD = nil // the client's total is the whole run's
	out.Windows = nil
	kept := map[string]bool{}
	for i, w := range l.Windows {
		outside := func(r transcript.Request) bool { return !turns.Has(r.Turn) }
		w.Inherits = w.Inherits || len(w.Requests) > 0 && outside(w.Requests[0])
		// A window without a transcript has only the turn in which it was started.
		started := turns.Has(w.Turn) && len(w.Requests) == 0
		w.Requests = slices.DeleteFunc(slices.Clone(w.Requests), outside)
		w.Spans = slices.DeleteFunc(slices.Clone(w.Spans), func(s transcript.Span) bool { return !turns.Has(s.Turn) })
		w.Waits = slices.DeleteFunc(slices.Clone(w.Waits), func(s transcript.Wait) bool { return !turns.Has(s.Turn) })
		if i == 0 || started || len(w.Requests) > 0 {
			out.Windows = append(out.Windows, w)
			kept[w.ID] = true
		}
	}
	if main := out.Windows[0].Requests; len(main) > 0 {
		out.Start = cmp.Or(main[0].Time, out.Start)
	}
	for i := range out.Windows[1:] {
		if w := &out.Windows[i+1]; !kept[w.Parent] {
			w.Parent = transcript.MainID
		}
	}
	out.Writes = slices.DeleteFunc(slices.Clone(l.Writes), func(w defect.Write) bool { return !turns.Has(w.Turn) })
	// The snapshot taken just before the first turn is its "before".
	out.Snapshots = slices.DeleteFunc(slices.Clone(l.Snapshots), func(s transcript.Snapshot) bool {
		return !turns.Has(s.Turn) && s.Turn != turns.First-1
	})
	return &out
}
