package sheet

import (
	"errors"
	"regexp"
	"slices"
	"time"
)

const dayFirst, monthFirst = "2/1/2006", "1/2/2006"

var (
	// dayLayouts are the spellings in which day and month cannot be mistaken for each other.
	dayLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2.1.2006", "2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2 January 2006",
		"Jan 2, 2006", "Jan 2 2006", "January 2, 2006", "January 2 2006",
	}
	midnight = regexp.MustCompile(`[T ]0?0:00(?::00(?:\.0+)?)?(?:Z|\+00:00)?$`)
)

// LearnDayOrder settles whether 3/4/2026 is in March or in April, from the days
// in some columns that can be read in only one way.
func (s *Sheet) LearnDayOrder(columns ...string) {
	seen := map[string]bool{}
	for _, row := range s.Rows {
		for _, column := range columns {
			text := midnight.ReplaceAllString(s.Cell(row, column), "")
			_, notDayFirst := time.Parse(dayFirst, text)
			_, notMonthFirst := time.Parse(monthFirst, text)
			seen[dayFirst] = seen[dayFirst] || notDayFirst == nil && notMonthFirst != nil
			seen[monthFirst] = seen[monthFirst] || notMonthFirst == nil && notDayFirst != nil
		}
	}
	switch {
	case seen[dayFirst] && !seen[monthFirst]:
		s.dayLayout = dayFirst
	case seen[monthFirst] && !seen[dayFirst]:
		s.dayLayout = monthFirst
	}
}

// Day returns the start of a day in UTC.
func (s *Sheet) Day(text string) (time.Time, error) {
	text = midnight.ReplaceAllString(text, "")
	for _, layout := range append(slices.Clip(dayLayouts), s.dayLayout) {
		if day, err := time.Parse(layout, text); err == nil && layout != "" {
			return day, nil
		}
	}
	return time.Time{}, errors.New("does not say for sure which day it is; write it as YYYY-MM-DD")
}
