// Package show writes numbers, lists and lines of a terminal as people read them.
package show

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// Where these functions choose a unit, the limit lies just below the round number,
// at the point from which a value rounds up to it. So 59.96 s is "1m00s", not "60.0 s".

// Raw returns a known amount for a spreadsheet: "1234.5".
func Raw(a measure.Amount) string {
	return strconv.FormatFloat(a.Rounded(), 'f', -1, 64)
}

// Count returns "1,234", or "2.5" for a mean.
func Count(v float64) string {
	return strings.TrimSuffix(humanize.FormatFloat("#,###.#", v), ".0")
}

// SignedCount returns "+3", "+0" or "-1.5".
func SignedCount(v float64) string {
	if v < 0 {
		return Count(v)
	}
	return "+" + Count(v)
}

// Compact returns "999", "14.3k" or "120M".
func Compact(v float64) string {
	units := []struct {
		size   float64
		suffix string
	}{
		{size: 1e9, suffix: "B"},
		{size: 1e6, suffix: "M"},
		{size: 1e3, suffix: "k"},
	}
	for _, unit := range units {
		scaled := v / unit.size
		switch {
		case math.Abs(scaled) >= 99.95:
			return fmt.Sprintf("%.0f%s", scaled, unit.suffix)
		case math.Abs(scaled) >= 0.9995:
			return fmt.Sprintf("%.1f%s", scaled, unit.suffix)
		}
	}
	return Count(math.Round(v))
}

// Seconds returns "4.1 s", "3m07s" or "2h05m".
func Seconds(v float64) string {
	if v < 59.95 {
		return fmt.Sprintf("%.1f s", v)
	}
	seconds := int(math.Round(v))
	if seconds < 3600 {
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	}
	minutes := (seconds + 30) / 60
	return fmt.Sprintf("%dh%02dm", minutes/60, minutes%60)
}

// Share returns "24%" for 0.24, and "<1%" for a share that would round to nothing.
func Share(v float64) string {
	if v > 0 && v < 0.005 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*v)
}

// Change returns "+24%" for 0.24. A change that rounds to nothing has no sign.
func Change(v float64) string {
	if math.Abs(v) < 0.005 {
		return "0%"
	}
	return fmt.Sprintf("%+.0f%%", 100*v)
}

// Layouts for times, beside those of package time.
const (
	MinuteLayout = "2006-01-02 15:04"
	MonthLayout  = "2006-01"
)

// Time returns a time in a zone, or in UTC if that is nil.
func Time(t transcript.Time, zone *time.Location, layout string) string {
	if t == 0 {
		return "undated"
	}
	return t.In(cmp.Or(zone, time.UTC)).Format(layout)
}
