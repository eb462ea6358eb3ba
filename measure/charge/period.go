package charge

import (
	"cmp"
	"time"

	"github.com/ctxstat/ctxstat/transcript"
)

// A Period is a range of days in a time zone. A zero bound is open.
type Period struct {
	From, Until time.Time      // Until is exclusive
	Zone        *time.Location // nil means UTC
}

// MonthOf returns the calendar month that a time falls in, in that time's zone.
func MonthOf(t time.Time) Period {
	from := time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, t.Location())
	return Period{From: from, Until: from.AddDate(0, 1, 0), Zone: t.Location()}
}

// IsMonth reports whether the period is one calendar month.
func (p Period) IsMonth() bool {
	month := MonthOf(p.From)
	return !p.From.IsZero() && p.From.Equal(month.From) && p.Until.Equal(month.Until)
}

// IsAll reports whether the period has no bounds.
func (p Period) IsAll() bool { return p.From.IsZero() && p.Until.IsZero() }

// Has reports whether a time is in the period. An unknown time is only in a
// period without bounds.
func (p Period) Has(t transcript.Time) bool {
	if t == 0 {
		return p.IsAll()
	}
	return p.Meets(t, t)
}

// Meets reports whether the period has any time from first to last.
func (p Period) Meets(first, last transcript.Time) bool {
	tooEarly := !p.From.IsZero() && int64(last) < p.From.UnixMilli()
	tooLate := !p.Until.IsZero() && int64(first) >= p.Until.UnixMilli()
	return !tooEarly && !tooLate
}

// A calendar places times in a scope's periods and days.
type calendar struct {
	period               Period
	zone                 *time.Location
	hasPrevious          bool // the period is a month
	previous, comparable Period

	// The last day that was named, and times that are surely in it. Neighbouring
	// requests mostly share a day, and naming one is slow.
	day               string
	dayFrom, dayUntil transcript.Time
}

func newCalendar(o Scope) calendar {
	c := calendar{period: o.Period, zone: cmp.Or(o.Period.Zone, time.UTC)}
	c.previous, c.hasPrevious = o.MonthBefore()
	c.comparable = c.previous
	if o.UnderWay() {
		soFar := o.Now.Sub(o.Period.From)
		c.comparable.Until = c.previous.From.Add(soFar)
	}
	return c
}

// when returns the label When of a time, which is empty outside the scope.
func (c *calendar) when(t transcript.Time) string {
	switch {
	case c.period.Has(t):
		return Now
	case !c.hasPrevious || !c.previous.Has(t):
		return ""
	case c.comparable.Has(t):
		return Before
	}
	return LaterBefore
}

// dayOf names the day of a time, as in "2026-11-30".
func (c *calendar) dayOf(t transcript.Time) string {
	if t == 0 {
		return Undated
	}
	if t < c.dayFrom || t >= c.dayUntil {
		local := t.In(c.zone)
		midnight := time.Date(local.Year(), local.Month(), local.Day()+1, 0, 0, 0, 0, c.zone)
		c.day = local.Format(time.DateOnly)
		c.dayFrom = t
		// An hour short, since a change of clocks can move midnight.
		c.dayUntil = transcript.Time(midnight.Add(-time.Hour).UnixMilli())
	}
	return c.day
}
