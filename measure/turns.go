package measure

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/transcript"
)

// Turns is a range of a run's turns, counted from 1. The zero value is all of
// them, and a zero Last leaves the range open.
type Turns struct{ First, Last int }

// ParseTurns reads "2", "2-3" or "2-".
func ParseTurns(text string) (Turns, error) {
	first, last, isRange := strings.Cut(text, "-")
	if !isRange {
		last = first
	}
	var t Turns
	var badFirst, badLast error
	t.First, badFirst = strconv.Atoi(first)
	if last != "" {
		t.Last, badLast = strconv.Atoi(last)
	}
	backwards := last != "" && t.Last < t.First
	if badFirst != nil || badLast != nil || t.First < 1 || backwards {
		return Turns{}, fmt.Errorf("@%s names no turns; write @2 for one turn or @2-3 for a range, "+
			"counting from 1", text)
	}
	if t == (Turns{First: 1}) {
		t = Turns{}
	}
	return t, nil
}

// String returns the range as it follows a run's name: "@2-3", or "" for all.
func (t Turns) String() string {
	switch {
	case t == Turns{}:
		return ""
	case t.Last == 0:
		return fmt.Sprintf("@%d-", t.First)
	case t.Last == t.First:
		return fmt.Sprintf("@%d", t.First)
	}
	return fmt.Sprintf("@%d-%d", t.First, t.Last)
}

// Has reports whether a turn is in the range.
func (t Turns) Has(turn int) bool { return turn >= t.First && (t.Last == 0 || turn <= t.Last) }

// Overlaps reports whether two ranges have a turn in common.
func (t Turns) Overlaps(u Turns) bool {
	return t.Has(max(t.First, u.First)) && u.Has(max(t.First, u.First))
}

// cut returns the windows, writes and snapshots of some turns. Findings and
// defects are left whole, so that they keep their numbers.
func (l *Ledger) cut(turns Turns) *Ledger {
	if turns == (Turns{}) {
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
