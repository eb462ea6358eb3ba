package ledger

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/transcript"
)

// A usage export is usage as a client's makers export it: events with a time, a model,
// tokens and a cost, and no word of runs. One person's month is kept as a Ledger.
// Each event is a lump, in a side window for the way in which it was billed.

// UsageExportMark begins the Session of a usage export.
const UsageExportMark = "usage:"

// IsUsageExport reports whether a run's session is that of a usage export.
func IsUsageExport(session string) bool { return strings.HasPrefix(session, UsageExportMark) }

// An event is a row of a usage export.
type event struct {
	transcript.Request
	run  string // the id of its export, once that is made
	role string // of its window
}

// newUsageMonth returns a usage export with some events, in place of any that it had.
func newUsageMonth(l Ledger, events []event) *Ledger {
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

const (
	second transcript.Time = 1000
	minute                 = 60 * second
)

// A slot holds the rows that could be one event. A spreadsheet may drop the seconds of a time, but no more.
type slot struct {
	model  string
	minute int64
}

func slotOf(r *transcript.Request) slot { return slot{model: r.Model, minute: int64(r.Time / minute)} }

// precisionOf returns the unit to which a time may have been cut.
func precisionOf(at transcript.Time) transcript.Time {
	switch {
	case at%minute == 0:
		return minute
	case at%second == 0:
		return second
	}
	return 1
}

// sameRow reports whether two rows of a slot agree in time and tokens.
func sameRow(a, b event) bool { return a.Time == b.Time && a.Usage == b.Usage }

// sameEvent reports whether two rows of a slot, from different exports, can be one event.
// Costs and kinds do not tell, since they are rewritten. Where seconds are lost, the tokens have to.
func sameEvent(a, b event) bool {
	if a.Time == b.Time && precisionOf(a.Time) < minute {
		return true
	}
	isNear := max(a.Time-b.Time, b.Time-a.Time) < max(precisionOf(a.Time), precisionOf(b.Time))
	uncounted := a.Usage == transcript.Usage{} || b.Usage == transcript.Usage{}
	return isNear && (a.Usage == b.Usage || uncounted)
}

// pairEvents finds the rows of a slot that are among some known ones. It maps the index of
// each to that of its twin, which is the twin of no other.
func pairEvents(rows, known []event) map[int]int {
	twins := map[int]int{}
	taken := map[int]bool{}
	for _, same := range []func(a, b event) bool{sameRow, sameEvent} { // the surest pairs first
		for i, row := range rows {
			for j, other := range known {
				if _, paired := twins[i]; !paired && !taken[j] && same(row, other) {
					twins[i] = j
					taken[j] = true
				}
			}
		}
	}
	return twins
}

// mergeUsageMonths returns the events of two usage exports of one person's month, each once.
func mergeUsageMonths(a, b *Ledger) *Ledger {
	if a.Redacted {
		a, b = b, a
	}
	slots := a.eventsBySlot()
	for at, theirs := range b.eventsBySlot() {
		twins := pairEvents(theirs, slots[at])
		for i, e := range theirs {
			if twin, paired := twins[i]; paired {
				slots[at][twin] = mergeEvents(e, slots[at][twin])
			} else {
				slots[at] = append(slots[at], e)
			}
		}
	}
	return newUsageMonth(*a, slices.Concat(slices.Collect(maps.Values(slots))...))
}

// mergeEvents returns an event as the later export has it, at the more precise of its times.
func mergeEvents(a, b event) event {
	if compareExports(a, b) < 0 {
		a, b = b, a
	}
	if precisionOf(b.Time) < precisionOf(a.Time) {
		a.Time = b.Time
	}
	return a
}

// RepeatedRows visits the rows that name nobody, and that another of some usage exports holds too.
// That is how a person's own export overlaps their team's. Rows that name two people are two events.
func RepeatedRows(exports []*Ledger, visit func(run string, row *transcript.Request)) {
	namesNobody := func(e event) bool { return e.Copied }
	counted := map[slot][]event{}
	for _, l := range exports {
		for at, rows := range l.eventsBySlot() {
			counted[at] = append(counted[at], slices.DeleteFunc(rows, namesNobody)...)
		}
	}
	for _, l := range exports {
		for at, rows := range l.eventsBySlot() {
			rows = slices.DeleteFunc(rows, func(e event) bool { return !namesNobody(e) })
			others := slices.DeleteFunc(slices.Clone(counted[at]), func(e event) bool { return e.run == l.ID })
			twins := pairEvents(rows, others)
			for i, row := range rows {
				if _, paired := twins[i]; paired {
					visit(l.ID, &row.Request)
				} else {
					counted[at] = append(counted[at], row)
				}
			}
		}
	}
}

func (l *Ledger) eventsBySlot() map[slot][]event {
	slots := map[slot][]event{}
	for _, w := range l.Windows {
		for _, r := range w.Requests {
			r.Stated = cmp.Or(r.Stated, new(transcript.Stated))
			slots[slotOf(&r)] = append(slots[slotOf(&r)], event{Request: r, run: l.ID, role: w.Role})
		}
	}
	return slots
}

// compareExports is positive if a is from the later export. An export has no date, so that
// is the one with the later last row. The other steps make the order of imports not matter.
func compareExports(a, b event) int {
	return cmp.Or(
		cmp.Compare(a.Stated.AsOf, b.Stated.AsOf),
		list.OneIf(a.Stated.Known)-list.OneIf(b.Stated.Known),
		list.OneIf(b.Copied)-list.OneIf(a.Copied),
		cmp.Compare(a.Stated.USD, b.Stated.USD),
		cmp.Compare(a.role, b.role),
		cmp.Compare(a.Key, b.Key),
		cmp.Compare(a.Time, b.Time),
	)
}
