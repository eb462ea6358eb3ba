// Package spend is the cost review: where the money went in a period, and what
// each role did with its part. It is observation, and gives no verdict.
package spend

import (
	"time"

	"github.com/ctxstat/ctxstat/transcript"
)

// A Period is a range of days in a time zone. A zero bound is open.
type Period struct {
	From, Until time.Time // Until is exclusive
	Zone        *time.Location
}

// Month returns the calendar month that a time falls in, in that time's zone.
func Month(t time.Time) Period {
	from := time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, t.Location())
	return Period{from, from.AddDate(0, 1, 0), t.Location()}
}

// IsMonth reports whether the period is one calendar month.
func (p Period) IsMonth() bool {
	month := Month(p.From)
	return !p.From.IsZero() && p.From.Equal(month.From) && p.Until.Equal(month.Until)
}

// IsAll reports whether the period has no bounds.
func (p Period) IsAll() bool { return p.From.IsZero() && p.Until.IsZero() }

// Has reports whether a time is in the period. An unknown time is only in a
// period without bounds.
func (p Period) Has(t transcript.Time) bool { return p.IsAll() || t != 0 && p.Meets(t, t) }

// Meets reports whether the period has any time from first to last.
func (p Period) Meets(first, last transcript.Time) bool {
	return (p.From.IsZero() || int64(last) >= p.From.UnixMilli()) && (p.Until.IsZero() || int64(first) < p.Until.UnixMilli())
}

// Undated names the day of a request whose log has no time.
const Undated = "undated"

// days names the day of each time. Neighbouring requests mostly share one.
type days struct {
	zone        *time.Location
	name        string
	from, until transcript.Time
}

func (d *days) of(t transcript.Time) string {
	if t == 0 {
		return Undated
	}
	if t < d.from || t >= d.until {
		local := t.In(d.zone)
		next := time.Date(local.Year(), local.Month(), local.Day()+1, 0, 0, 0, 0, d.zone)
		// An hour short, since a change of clocks can move midnight.
		d.name, d.from, d.until = local.Format(time.DateOnly), t, transcript.Time(next.Add(-time.Hour).UnixMilli())
	}
	return d.name
}
