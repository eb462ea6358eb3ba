package charge

import (
	"fmt"
	"sort"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Scope says which requests are charged, and at what prices. The zero Scope
// charges all of them, with days in UTC and the built-in prices.
type Scope struct {
	Period Period
	// Now tells whether the period is still under way.
	Now    time.Time
	Prices *price.Table
	Owners Owners
	// Role, unless it is empty, is the only one that is charged, in any letter case.
	Role string
	// Cheaper is the model at which requests are priced a second time. If it is empty, each model's next cheaper one is.
	Cheaper string
	// Redactor, if it is set, leaves out titles, paths and branches, and hides the private names of models.
	Redactor ledger.Redactor
}

// Redacts reports whether names are left out.
func (s Scope) Redacts() bool { return s.Redactor != "" }

// ModelName returns the name under which a model is shown.
func (s Scope) ModelName(id string) string { return s.Redactor.Model(s.Prices.Name(id)) }

// MonthBefore returns the month before the period, if the period is a month.
func (s Scope) MonthBefore() (Period, bool) {
	return MonthOf(s.Period.From.AddDate(0, 0, -1)), s.Period.IsMonth()
}

// UnderWay reports whether the period has begun and not yet ended.
func (s Scope) UnderWay() bool {
	return !s.Period.IsAll() && s.Period.Has(transcript.Time(s.Now.UnixMilli()))
}

func (s *Scope) covers(w *profile.Window) bool {
	return s.Role == "" || strings.EqualFold(s.Role, w.Role)
}

// A Billed is a request that a run pays for.
type Billed struct {
	*transcript.Request
	Bill   profile.Bill
	Window *profile.Window
	Index  int // in its window, or -1 for one that was inherited
}

// HasRates reports whether the request's cost is known token by token.
func (r *Billed) HasRates() bool { return r.Bill.Cost.Known() && !r.Bill.Stated }

// EachRequest visits the requests that a run pays for in the scope's role, at any time.
// Those that it inherited from a run that is not there count for its main window.
func (s Scope) EachRequest(p *profile.Profile, visit func(Billed)) {
	inExport := s.Owners.inExport[p.ID]
	for _, w := range p.Windows {
		for i := range w.Requests {
			r := &w.Requests[i]
			if s.covers(w) && s.Owners.owns(p.ID, r) && (!inExport || r.Meter == transcript.Unmetered) {
				visit(Billed{Request: r, Bill: w.Bills[i], Window: w, Index: i})
			}
		}
	}
	for i := range p.Inherited {
		if r := &p.Inherited[i]; s.covers(p.Main()) && s.Owners.owns(p.ID, r) {
			visit(Billed{Request: r, Bill: profile.BillFor(r, s.Prices), Window: p.Main(), Index: -1})
		}
	}
}

// StartOf returns the time at which a window counts as a whole: that of its first request or, without
// any, that of its turn. It does not count if it has another role, or is a copy of another run's.
func (s Scope) StartOf(p *profile.Profile, w *profile.Window) (start transcript.Time, counts bool) {
	requests := w.Requests
	if len(requests) == 0 {
		main := p.Main().Requests
		requests = main[sort.Search(len(main), func(i int) bool { return main[i].Turn >= w.Turn }):]
	}
	if len(requests) == 0 {
		return p.End, s.covers(w)
	}
	return requests[0].Time, s.covers(w) && s.Owners.owns(p.ID, &requests[0])
}

// Key says what the charges of a run from first to last depend on, besides its ledger and the prices,
// so that they can be kept. The slot is one of a few, by where the run lies in the scope. It is empty
// for charges that are not worth keeping, as those of a run that the period cuts through.
func (s Scope) Key(run string, first, last transcript.Time) (slot, key string) {
	calendar := newCalendar(s)
	when := calendar.when(first)
	if s.Role != "" || when != calendar.when(last) || when == "" {
		return "", ""
	}
	// A local zone has no name that would tell it from another.
	_, firstOffset := first.In(calendar.zone).Zone()
	_, lastOffset := last.In(calendar.zone).Zone()
	circumstances := fmt.Sprint(firstOffset, lastOffset, s.Owners.lost[run], s.Owners.inExport[run], s.Owners.repeated[run])
	return fmt.Sprint(when, s.Period.IsAll()), transcript.Digest(s.Cheaper, string(s.Redactor), circumstances)
}
