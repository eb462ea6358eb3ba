package sheet

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"time"
)

// The two readings of a day such as 3/4/2026.
const (
	dayFirst   = "2/1/2006"
	monthFirst = "1/2/2006"
)

var (
	// dayLayouts are the spellings in which day and month cannot be mistaken for each other.
	dayLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2.1.2006",
		"2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2 January 2006",
		"Jan 2, 2006", "Jan 2 2006", "January 2, 2006", "January 2 2006",
	}
	// midnight matches the time that a spreadsheet adds to a day.
	midnight = regexp.MustCompile(`[T ]0?0:00(?::00(?:\.0+)?)?(?:Z|\+00:00)?$`)
	// timeOfDay has groups for hours, minutes, seconds, AM or PM, and the offset from UTC.
	timeOfDay = regexp.MustCompile(`(?i),?[T ](\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([AP]M)? ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?$`)
)

// LearnDayOrder settles whether 3/4/2026 is in March or in April, from the days
// in some columns that can be read in only one way.
func (s *Sheet) LearnDayOrder(columns ...string) {
	s.dayLayout = convention(s.cellsIn(columns), dayFirst, monthFirst, func(layout, cell string) bool {
		_, err := time.Parse(layout, timeOfDay.ReplaceAllString(cell, ""))
		return err == nil
	})
}

// Day returns the start of a day in UTC.
func (s *Sheet) Day(text string) (time.Time, error) {
	text = midnight.ReplaceAllString(text, "")
	for _, layout := range dayLayouts {
		if day, err := time.Parse(layout, text); err == nil {
			return day, nil
		}
	}
	if s.dayLayout != "" {
		if day, err := time.Parse(s.dayLayout, text); err == nil {
			return day, nil
		}
	}
	return time.Time{}, errors.New("does not say for sure which day it is; write it as YYYY-MM-DD")
}

// Moment reads a day with a time, which is in UTC unless it gives an offset.
func (s *Sheet) Moment(text string) (time.Time, error) {
	m := timeOfDay.FindStringSubmatch(text)
	if m == nil {
		return time.Time{}, errors.New("has no time of day; import the file as it was downloaded")
	}
	day, err := s.Day(strings.TrimSuffix(text, m[0]))
	hours, minutes, seconds, half := m[1], m[2], strings.Replace(m[3], ",", ".", 1), strings.ToUpper(m[4])
	if half != "" && hours == "12" {
		hours = "0"
	}
	// What the pattern lets through is a valid duration.
	since, _ := time.ParseDuration(hours + "h" + minutes + "m" + cmp.Or(seconds, "0") + "s")
	offset, _ := time.ParseDuration(cmp.Or(m[5], "0") + "h" + cmp.Or(m[6], "0") + "m")
	if half == "PM" {
		since += 12 * time.Hour
	}
	return day.Add(since - offset), err
}
