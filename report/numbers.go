package report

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

// formatRaw returns a known amount for a spreadsheet: "1234.5".
func formatRaw(a measure.Amount) string {
	return strconv.FormatFloat(a.Rounded(), 'f', -1, 64)
}

// formatCount returns "1,234", or "2.5" for a mean.
func formatCount(v float64) string {
	return strings.TrimSuffix(humanize.FormatFloat("#,###.#", v), ".0")
}

// formatSignedCount returns "+3", "+0" or "-1.5".
func formatSignedCount(v float64) string {
	if v < 0 {
		return formatCount(v)
	}
	return "+" + formatCount(v)
}

// formatCompact returns "999", "14.3k" or "120M".
func formatCompact(v float64) string {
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
	return formatCount(math.Round(v))
}

// formatDollars returns "$1,234.50", or "<$0.01" for a sum that would round to nothing.
func (d *Document) formatDollars(v float64) string {
	if v < 0 {
		return "-" + d.formatDollars(-v)
	}
	smallest := math.Pow10(-d.dollarDecimals)
	if v > 0 && v < smallest/2 {
		return "<" + d.formatDollars(smallest)
	}
	return "$" + humanize.FormatFloat("#,###."+strings.Repeat("#", d.dollarDecimals), v)
}

// formatSeconds returns "4.1 s", "3m07s" or "2h05m".
func formatSeconds(v float64) string {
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

// formatShare returns "24%" for 0.24, and "<1%" for a share that would round to nothing.
func formatShare(v float64) string {
	if v > 0 && v < 0.005 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*v)
}

// formatRatio returns "1.25x", "5.0x" or "12x".
func formatRatio(v float64) string {
	switch {
	case v >= 9.95:
		return formatCount(math.Round(v)) + "x"
	case v >= 1.995:
		return fmt.Sprintf("%.1fx", v)
	}
	return fmt.Sprintf("%.2fx", v)
}

// formatChange returns "+24%" for 0.24. A change that rounds to nothing has no sign.
func formatChange(v float64) string {
	if math.Abs(v) < 0.005 {
		return "0%"
	}
	return fmt.Sprintf("%+.0f%%", 100*v)
}

// Layouts for times, beside those of package time.
const (
	minuteLayout = "2006-01-02 15:04"
	monthLayout  = "2006-01"
)

// formatTime returns a time in a zone, or in UTC if that is nil.
func formatTime(t transcript.Time, zone *time.Location, layout string) string {
	if t == 0 {
		return "undated"
	}
	return t.In(cmp.Or(zone, time.UTC)).Format(layout)
}
