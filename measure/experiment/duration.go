package experiment

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/measure/internal/sheet"
)

// secondsIn gives the length of each unit of time.
var secondsIn = map[string]float64{
	"ms": 0.001, "milliseconds": 0.001, "s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1, "sek": 1,
	"m": 60, "mm": 60, "min": 60, "mins": 60, "minute": 60, "minutes": 60, "minuten": 60,
	"h": 3600, "hh": 3600, "hr": 3600, "hrs": 3600, "hour": 3600, "hours": 3600, "std": 3600,
}

var (
	clockTime = regexp.MustCompile(`^(\d{1,6}):(\d\d?)(?::(\d\d?))?([.,]\d+)? *([a-z]*)$`)
	timePart  = regexp.MustCompile(`^(\d[\d.,]*|[.,]\d+) *([a-z]*)\.?,? *(?:and )?`)
	// wholeMinutes is what a spreadsheet makes of a typed 12:30.
	wholeMinutes = regexp.MustCompile(`^0*[1-9]\d*:\d\d?:00$`)
	// clockHeader is a format such as mm:ss or [h]:mm:ss.
	clockHeader = regexp.MustCompile(`\b(h+|m+|min)\]?[:.](?:m+|min|s+|sec)(:s+)?\b`)
	// timePrefix begins a duration in ISO 8601, and as pandas writes it.
	timePrefix = regexp.MustCompile(`^(?:pt|0 days )`)
	primes     = strings.NewReplacer("''", "s", `"`, "s", "″", "s", "”", "s", "'", "m", "′", "m", "’", "m")

	errNotATime  = errors.New("is not a time; write it like 12m30s, 12.5 min or 0:12:30")
	errTwoClocks = errors.New("could be minutes and seconds, or hours and minutes; write it like 12m30s or 0:12:30")
)

// readSeconds reads a duration. A unit in the header serves a cell that has none.
func readSeconds(s *sheet.Sheet, cell, header string) (float64, error) {
	var unit float64
	for _, word := range sheet.Words(header) {
		unit = cmp.Or(unit, secondsIn[word])
	}
	cell = timePrefix.ReplaceAllString(strings.ToLower(cell), "")
	format := clockHeader.FindStringSubmatch(strings.ToLower(header))
	if m := clockTime.FindStringSubmatch(cell); m != nil {
		switch {
		case format != nil && format[2] != "":
			unit = 0 // h:mm:ss does not say which part a shorter cell leaves out
		case unit == 60 && m[3] == "00" && strings.Trim(m[1], "0") != "":
			return 0, errTwoClocks // a spreadsheet turns a typed 12:30 into 12:30:00
		}
		return clock(m, unit)
	}
	if value, err := s.Number(cell); err == nil {
		if unit == 0 || format != nil {
			return 0, errors.New(`has no unit; write it like 12m30s or 750s, or name the column "elapsed (min)"`)
		}
		return value * unit, nil
	} else if errors.Is(err, sheet.ErrAmbiguous) {
		return 0, err
	}
	return sumOfParts(s, primes.Replace(cell))
}

// sumOfParts reads a duration such as "1h 2m 30s", whose units must get shorter.
func sumOfParts(s *sheet.Sheet, cell string) (float64, error) {
	var total, previous float64
	for cell != "" {
		m := timePart.FindStringSubmatch(cell)
		if m == nil {
			return 0, errNotATime
		}
		value, err := s.Number(strings.TrimRight(m[1], ","))
		if err != nil {
			return 0, err
		}
		length := secondsIn[m[2]]
		if m[2] == "" && previous >= 60 {
			length = previous / 60 // as in 1h30
		}
		if length == 0 || previous != 0 && length >= previous {
			return 0, errNotATime
		}
		total, previous, cell = total+value*length, length, cell[len(m[0]):]
	}
	return total, nil
}

// clock reads the groups of clockTime.
func clock(m []string, headerUnit float64) (float64, error) {
	parts, unit := m[1:4], 3600.0
	if m[5] != "" && secondsIn[m[5]] == 0 {
		return 0, errNotATime
	}
	if m[3] == "" {
		if parts, unit = m[1:3], cmp.Or(secondsIn[m[5]], headerUnit); m[4] != "" {
			unit = 60 // only seconds have fractions
		}
		if unit < 60 {
			return 0, errTwoClocks
		}
	}
	var total float64
	for i, part := range parts {
		if i == len(parts)-1 && m[4] != "" {
			part += "." + m[4][1:]
		}
		value, err := strconv.ParseFloat(part, 64)
		if err != nil || i > 0 && value >= 60 {
			return 0, errNotATime
		}
		total, unit = total+value*unit, unit/60
	}
	return total, nil
}
