package measure

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// A statement is usage as a client's makers export it: events with a time, a model,
// tokens and a cost, and no word of runs. One person's month is kept as a Ledger.
// Each event is a lump, in a side window for the way in which it was billed.

// StatementMark begins the Session of a statement.
const StatementMark = "usage:"

// IsStatement reports whether a run's session is that of a statement.
func IsStatement(session string) bool { return strings.HasPrefix(session, StatementMark) }

// An event is a row of a statement.
type event struct {
	transcript.Request
	role string // of its window
}

// newStatement returns a statement with some events, in place of any that it had.
func newStatement(l Ledger, events []event) *Ledger {
	slices.SortFunc(events, func(a, b event) int { return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Key, b.Key)) })
	l.Start = events[0].Time
	l.End = events[len(events)-1].Time
	byRole := map[string][]transcript.Request{}
	for _, e := range events {
		byRole[e.role] = append(byRole[e.role], e.Request)
	}
	l.Windows = []transcript.Window{{
		ID: transcript.MainID, Kind: transcript.Main, Role: transcript.MainID, Coverage: transcript.Whole,
	}}
	for _, role := range slices.Sorted(maps.Keys(byRole)) {
		l.Windows = append(l.Windows, transcript.Window{
			ID:       role,
			Parent:   transcript.MainID,
			Kind:     transcript.Side,
			Role:     role,
			Coverage: transcript.Whole,
			Requests: byRole[role],
		})
	}
	return &l
}

const minute transcript.Time = 60_000

// A slot is what two exports can be trusted to agree on. Costs and kinds are rewritten,
// and a spreadsheet may drop the seconds.
type slot struct {
	model  string
	minute int64
}

func slotOf(r *transcript.Request) slot { return slot{model: r.Model, minute: int64(r.Time / minute)} }

// mergeStatements takes the events of each slot from the later export.
func mergeStatements(a, b *Ledger) *Ledger {
	slots := a.eventsBySlot()
	for at, theirs := range b.eventsBySlot() {
		if slots[at] == nil || compareExports(theirs, slots[at]) > 0 {
			slots[at] = theirs
		}
	}
	return newStatement(*a, slices.Concat(slices.Collect(maps.Values(slots))...))
}

func (l *Ledger) eventsBySlot() map[slot][]event {
	slots := map[slot][]event{}
	for _, w := range l.Windows {
		for _, r := range w.Requests {
			r.Stated = cmp.Or(r.Stated, new(transcript.Stated))
			slots[slotOf(&r)] = append(slots[slotOf(&r)], event{Request: r, role: w.Role})
		}
	}
	return slots
}

// compareExports is positive if a is from the later export. An export has no date, so that
// is the one with the later last row. The other steps make the order of imports not matter.
func compareExports(a, b []event) int {
	return cmp.Or(
		cmp.Compare(a[0].Stated.AsOf, b[0].Stated.AsOf),
		cmp.Compare(len(a), len(b)),
		slices.CompareFunc(a, b, func(e, f event) int {
			return cmp.Or(
				oneIf(e.Stated.Known)-oneIf(f.Stated.Known),
				oneIf(f.Copied)-oneIf(e.Copied),
				cmp.Compare(e.Stated.USD, f.Stated.USD),
				cmp.Compare(e.role, f.role),
				cmp.Compare(e.Key, f.Key),
				cmp.Compare(e.Time, f.Time),
			)
		}),
	)
}
