// Package measure has what all figures are made of: an [Amount], which says how it is known, and
// the usage and turns that it is of. Its folders work the figures out, and do no I/O.
package measure

import (
	"encoding/json"
	"math"
	"slices"
)

// A Basis says how a number is known.
type Basis uint8

// The bases, weakest first.
const (
	Unknown   Basis = iota
	Lines           // a count of lines, not of tokens
	Modelled        // by replaying a run in another way
	Estimated       // by the tokenizer or /context
	Entered         // by a person
	Reported        // API usage, or the log's own clock
)

var basisNames = [...]string{
	Unknown: "unknown", Lines: "lines", Modelled: "modelled", Estimated: "estimated", Entered: "entered", Reported: "reported",
}

// Weaker returns the basis that says less.
func Weaker(a, b Basis) Basis { return min(a, b) }

// String returns the basis as it is shown to users.
func (b Basis) String() string { return basisNames[b] }

// An Amount is a number with its basis. The zero Amount is unknown, not zero.
type Amount struct {
	Value   float64
	Basis   Basis
	AtLeast bool // the true value may be higher

	// bounded says that a lower bound lacks nothing but short, which is
	// how much higher it probably is, as far as that can be estimated.
	bounded bool
	short   float64
}

// Likely returns what a lower bound probably comes to. The result is itself a lower bound if
// part of what is missing cannot be estimated. Any other amount is returned as it is.
func (a Amount) Likely() Amount {
	if a.short == 0 && !a.bounded {
		return a
	}
	return Amount{Value: a.Value + a.short, Basis: Weaker(a.Basis, Estimated), AtLeast: !a.bounded}
}

// ShortBy returns the amount as a lower bound that probably lacks so much.
func (a Amount) ShortBy(missing float64) Amount {
	a.bounded = a.bounded || !a.AtLeast
	a.AtLeast = true
	a.short += missing
	return a
}

// Times returns the amount multiplied by a factor that is not negative.
func (a Amount) Times(factor float64) Amount {
	a.Value *= factor
	a.short *= factor
	return a
}

// Known reports whether the amount has a value.
func (a Amount) Known() bool { return a.Basis != Unknown }

// Exact reports whether the amount has a value that is not a lower bound.
func (a Amount) Exact() bool { return a.Known() && !a.AtLeast }

// AtLeastIf returns the amount as a lower bound if incomplete is true, and else unchanged.
func (a Amount) AtLeastIf(incomplete bool) Amount {
	if incomplete && a.Known() {
		a.AtLeast = true
		a.bounded = false
	}
	return a
}

// commensurable reports whether two known amounts are in one unit, as far as their bases tell.
func commensurable(a, b Amount) bool { return (a.Basis == Lines) == (b.Basis == Lines) }

// Minus returns a - b. A difference that involves a lower bound is at best estimated,
// and one between lines and tokens is unknown.
func (a Amount) Minus(b Amount) Amount {
	if !a.Known() || !b.Known() || !commensurable(a, b) {
		return Amount{}
	}
	d := Amount{Value: a.Value - b.Value, Basis: Weaker(a.Basis, b.Basis)}
	if a.AtLeast || b.AtLeast {
		d.Basis = Weaker(d.Basis, Estimated)
	}
	return d
}

// Rounded returns the value without the noise of binary fractions.
func (a Amount) Rounded() float64 {
	const places = 1e10
	if math.Abs(a.Value) > 1e5 {
		return math.Round(a.Value*1e4) / 1e4
	}
	return math.Round(a.Value*places)/places + 0 // adding zero turns -0 into 0
}

// MarshalJSON writes {"value", "basis"} and, for a lower bound, "at_least".
func (a Amount) MarshalJSON() ([]byte, error) {
	out := struct {
		Value   *float64 `json:"value"`
		Basis   string   `json:"basis"`
		AtLeast bool     `json:"at_least,omitempty"`
	}{Basis: a.Basis.String(), AtLeast: a.AtLeast}
	if a.Known() {
		out.Value = new(a.Rounded())
	}
	return json.Marshal(out)
}

// A Sum adds amounts. It takes the weakest basis of its parts, and an unknown
// part makes it a lower bound. Lines and tokens do not add up: their sum is unknown.
type Sum struct {
	total      Amount
	hasUnknown bool
	mixesUnits bool
}

// Add adds a part.
func (s *Sum) Add(a Amount) {
	switch {
	case !a.Known():
		s.hasUnknown = true
	case !s.total.Known():
		s.total = a
	case !commensurable(s.total, a):
		s.mixesUnits = true
	default:
		s.total.Value += a.Value
		s.total.Basis = Weaker(s.total.Basis, a.Basis)
		unbounded := s.total.AtLeast && !s.total.bounded || a.AtLeast && !a.bounded
		s.total.AtLeast = s.total.AtLeast || a.AtLeast
		s.total.bounded = s.total.AtLeast && !unbounded
		s.total.short += a.short
	}
}

// Merge adds all the parts of another sum.
func (s *Sum) Merge(t Sum) {
	s.hasUnknown = s.hasUnknown || t.hasUnknown
	s.mixesUnits = s.mixesUnits || t.mixesUnits
	if t.total.Known() {
		s.Add(t.total)
	}
}

// Amount returns the total: zero without any parts, and unknown if all are.
func (s Sum) Amount() Amount {
	switch {
	case s.mixesUnits:
		return Amount{}
	case !s.total.Known() && !s.hasUnknown:
		return Amount{Basis: Reported}
	}
	return s.total.AtLeastIf(s.hasUnknown)
}

// Median returns the median of the known amounts, with their weakest basis.
func Median(amounts []Amount) Amount {
	var values []float64
	var all Sum
	for _, a := range amounts {
		if a.Known() {
			values = append(values, a.Value)
			all.Add(a)
		}
	}
	median := all.Amount()
	if values == nil || !median.Known() {
		return Amount{}
	}
	median = Amount{Basis: median.Basis, AtLeast: median.AtLeast}
	slices.Sort(values)
	median.Value = (values[len(values)/2] + values[(len(values)-1)/2]) / 2
	return median
}

// Count returns a whole number, as of tokens, as an amount.
func Count(n int64, basis Basis) Amount { return Amount{Value: float64(n), Basis: basis} }
