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
	var err error
	if t.First, err = strconv.Atoi(first); err == nil && last != "" {
		t.Last, err = strconv.Atoi(last)
	}
	if err != nil || t.First < 1 || last != "" && t.Last < t.First {
		return Turns{}, fmt.Errorf("@%s names no turns; write @2 for one turn or @2-3 for a range, counting from 1", text)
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
	out.ClientUSD, out.Windows = nil, nil // the client's total is the whole run's
	kept := map[string]bool{}
	for i, w := range l.Windows {
		outside := func(r transcript.Request) bool { return !turns.Has(r.Turn) }
		w.Inherits = w.Inherits || len(w.Requests) > 0 && outside(w.Requests[0])
		started := turns.Has(w.Turn) && len(w.Requests) == 0
		w.Requests = slices.DeleteFunc(slices.Clone(w.Requests), outside)
		w.Spans = slices.DeleteFunc(slices.Clone(w.Spans), func(s transcript.Span) bool { return !turns.Has(s.Turn) })
		if i == 0 || started || len(w.Requests) > 0 {
			out.Windows, kept[w.ID] = append(out.Windows, w), true
		}
	}
	for i := range out.Windows[1:] {
		if w := &out.Windows[i+1]; !kept[w.Parent] {
			w.Parent = transcript.MainID
		}
	}
	out.Writes = slices.DeleteFunc(slices.Clone(l.Writes), func(w defect.Write) bool { return !turns.Has(w.Turn) })
	out.Snapshots = slices.DeleteFunc(slices.Clone(l.Snapshots), func(s transcript.Snapshot) bool {
		return !turns.Has(s.Turn) && s.Turn != turns.First-1
	})
	return &out
}
