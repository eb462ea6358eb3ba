package transcript

import (
	"cmp"
	"sort"
)

// A Payer says how requests were paid for.
type Payer string

// The payers.
const (
	OnPlan       Payer = "plan" // a subscription, for which list prices are no bill
	OnAPI        Payer = "api"
	UnknownPayer Payer = "unknown"
)

// A Payment says who paid from a time on.
type Payment struct {
	Payer Payer  `json:"payer"`
	Plan  string `json:"plan,omitempty"` // its name, if that is logged
	From  Time   `json:"from,omitempty"`
}

// PaymentAt returns who paid at a time.
func (t *Tally) PaymentAt(at Time) Payment {
	if t.Payments == nil {
		return Payment{Payer: UnknownPayer}
	}
	next := sort.Search(len(t.Payments), func(i int) bool { return t.Payments[i].From > at })
	return t.Payments[max(next-1, 0)]
}

// A Limit is what a log shows of one period of a plan's limit, such as five hours. It is the
// account's, so other runs fill it too. A stop whose log does not say which limit it hit has no Resets.
type Limit struct {
	Name    string `json:"name,omitempty"` // tells several limits of one length apart
	Plan    string `json:"plan,omitempty"`
	Minutes int    `json:"minutes,omitempty"`
	Resets  Time   `json:"resets,omitempty"`
	// Percent is the highest reading, or nil if the client logs none.
	Percent *float64 `json:"percent,omitempty"`
	// Stopped is when it first stopped the work, or 0.
	Stopped Time `json:"stopped,omitempty"`
}

// ResetDrift is by how much two readings of one period may differ in its end, in milliseconds.
const ResetDrift Time = 60_000

// Start returns when the period began.
func (l *Limit) Start() Time { return l.Resets - Time(l.Minutes)*60_000 }

// Join takes in another reading if that is of the same period, and reports whether it was.
func (l *Limit) Join(other Limit) bool {
	drift := max(l.Resets-other.Resets, other.Resets-l.Resets)
	if l.Resets == 0 || drift > ResetDrift || l.Name != other.Name || l.Plan != other.Plan || l.Minutes != other.Minutes {
		return false
	}
	// Runs at the same time lag behind each other, so the highest reading stands.
	if l.Percent == nil || other.Percent != nil && *other.Percent > *l.Percent {
		l.Percent = other.Percent
	}
	l.Stop(other.Stopped)
	return true
}

// Stop notes that the limit stopped the work at a time, unless that is 0.
func (l *Limit) Stop(at Time) {
	if at != 0 {
		l.Stopped = min(cmp.Or(l.Stopped, at), at)
	}
}
