package experiment

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/measure/internal/lazy"
	"github.com/ctxstat/ctxstat/measure/internal/sheet"
)

// Lengths of time, in seconds.
const (
	minute = 60.0
	hour   = 60 * minute
)

// secondsIn gives the length of each unit of time, with its English and German names.
var secondsIn = map[string]float64{
	"ms": 0.001, "milliseconds": 0.001,
	"s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1, "sek": 1,
	"m": minute, "mm": minute, "min": minute, "mins": minute, "minute": minute, "minutes": minute, "minuten": minute,
	"h": hour, "hh": hour, "hr": hour, "hrs": hour, "hour": hour, "hours": hour, "std": hour,
}

var (
	// clockPattern has a group for each field of a clockTime.
	clockPattern = lazy.Regexp(`^(\d{1,6}):(\d\d?)(?::(\d\d?))?([.,]\d+)? *([a-z]*)$`)
	// timePart is a number and its unit at the start of "1 hour and 5 minutes".
	timePart = lazy.Regexp(`^(\d[\d.,]*|[.,]\d+) *([a-z]*)\.?,? *(?:and )?`)
	// withSeconds is a time that no spreadsheet made of a typed 12:30.
	withSeconds = lazy.Regexp(`\d:\d\d?:0*[1-9]|^0+:\d\d?:`)
	// clockHeader is a format such as mm:ss or [h]:mm:ss. Its group is a third part.
	clockHeader = lazy.Regexp(`\b(?:h+|m+|min)\]?[:.](?:m+|min|s+|sec)(:s+)?\b`)
	// timePrefix begins a duration in ISO 8601, and as pandas writes it.
	timePrefix = lazy.Regexp(`^(?:pt|0 days )`)
	// primes turns 12'30" into 12m30s.
	primes = strings.NewReplacer("''", "s", `"`, "s", "″", "s", "”", "s", "'", "m", "′", "m", "’", "m")

	errNotATime    = errors.New("is not a time; write it like 12m30s, 12.5 min or 0:12:30")
	errNoUnit      = errors.New(`has no unit; write it like 12m30s or 750s, or name the column "elapsed (min)"`)
	errTwoReadings = errors.New("could be minutes and seconds, or hours and minutes; write it like 12m30s or 0:12:30")
)

// readSeconds reads a duration in one of three forms: as a clock shows it
// ("0:12:30"), as a bare number, or in parts ("12m30s"). A unit in the header
// serves a cell that has none.
func readSeconds(s *sheet.Sheet, cell, header string) (float64, error) {
	cell = timePrefix().ReplaceAllString(strings.ToLower(cell), "")
	var headerUnit float64 // the first that it names, or 0
	for _, word := range sheet.Words(header) {
		headerUnit = cmp.Or(headerUnit, secondsIn[word])
	}
	format := clockHeader().FindStringSubmatch(strings.ToLower(header))

	if t, ok := parseClockTime(cell); ok {
		// The header, or another time in the column, has to show that 12:30:00 is hours.
		showsSeconds := func(row sheet.Row) bool { return withSeconds().MatchString(s.Cell(row, elapsedColumn)) }
		if t.mayBeRewritten() && headerUnit != hour && (headerUnit == minute || !slices.ContainsFunc(s.Rows, showsSeconds)) {
			return 0, errTwoReadings
		}
		if format != nil && format[1] != "" {
			headerUnit = 0 // h:mm:ss does not say which part a shorter cell leaves out
		}
		return t.seconds(headerUnit)
	}

	value, err := s.Number(cell)
	switch {
	case errors.Is(err, sheet.ErrAmbiguous):
		return 0, err
	case err != nil:
		return sumOfParts(s, primes.Replace(cell))
	case headerUnit == 0 || format != nil: // under mm:ss, 12.30 need not be 12.3 minutes
		return 0, errNoUnit
	}
	return value * headerUnit, nil
}

// sumOfParts reads a duration such as "1h 2m 30s", whose units must get shorter.
func sumOfParts(s *sheet.Sheet, cell string) (float64, error) {
	var total, lastUnit float64
	for cell != "" {
		m := timePart().FindStringSubmatch(cell)
		if m == nil {
			return 0, errNotATime
		}
		part, number, unitName := m[0], m[1], m[2]
		value, err := s.Number(strings.TrimRight(number, ","))
		if err != nil {
			return 0, err
		}
		unit := secondsIn[unitName]
		if unitName == "" && lastUnit >= minute {
			unit = lastUnit / 60 // as in 1h30
		}
		outOfOrder := lastUnit != 0 && unit >= lastUnit
		if unit == 0 || outOfOrder {
			return 0, errNotATime
		}
		total += value * unit
		lastUnit = unit
		cell = cell[len(part):]
	}
	return total, nil
}

// A clockTime is a duration written with colons, such as "1:02:30.5" or "12:30 min".
type clockTime struct {
	parts    []string // the two or three whole numbers
	fraction string   // of the last part, with its decimal mark, if any
	unitName string   // of the first part, if any
}

func parseClockTime(cell string) (clockTime, bool) {
	m := clockPattern().FindStringSubmatch(cell)
	if m == nil {
		return clockTime{}, false
	}
	t := clockTime{parts: []string{m[1], m[2]}, fraction: m[4], unitName: m[5]}
	if third := m[3]; third != "" {
		t.parts = append(t.parts, third)
	}
	return t, true
}

// seconds returns the duration. headerUnit is the unit that its column names, or 0.
func (t clockTime) seconds(headerUnit float64) (float64, error) {
	unit, err := t.firstUnit(headerUnit)
	if err != nil {
		return 0, err
	}
	var total float64
	for i, part := range t.parts {
		if i == len(t.parts)-1 && t.fraction != "" {
			part += "." + t.fraction[1:]
		}
		value, err := strconv.ParseFloat(part, 64)
		if err != nil || (i > 0 && value >= 60) {
			return 0, errNotATime
		}
		total += value * unit
		unit /= 60
	}
	return total, nil
}

// mayBeRewritten reports whether a spreadsheet could have made the time, as it turns a typed 12:30 into 12:30:00.
func (t clockTime) mayBeRewritten() bool {
	return len(t.parts) == 3 && t.parts[2] == "00" && strings.Trim(t.parts[0], "0") != ""
}

// firstUnit tells whether the first part is hours or minutes.
func (t clockTime) firstUnit(headerUnit float64) (float64, error) {
	switch {
	case t.unitName != "" && secondsIn[t.unitName] == 0:
		return 0, errNotATime
	case len(t.parts) == 3:
		return hour, nil
	case t.fraction != "":
		return minute, nil // only seconds have fractions
	}
	unit := cmp.Or(secondsIn[t.unitName], headerUnit)
	if unit < minute {
		return 0, errTwoReadings
	}
	return unit, nil
}
