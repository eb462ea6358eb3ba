package measure

import (
	"fmt"
	"strconv"
	"strings"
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

// MarshalText returns the range as ParseTurns reads it.
func (t Turns) MarshalText() ([]byte, error) { return []byte(strings.TrimPrefix(t.String(), "@")), nil }

// Has reports whether a turn is in the range.
func (t Turns) Has(turn int) bool { return turn >= t.First && (t.Last == 0 || turn <= t.Last) }

// Overlaps reports whether two ranges have a turn in common.
func (t Turns) Overlaps(u Turns) bool {
	return t.Has(max(t.First, u.First)) && u.Has(max(t.First, u.First))
}
