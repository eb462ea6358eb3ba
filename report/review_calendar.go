package report

import (
	"slices"
	"time"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
)

// A calendarUnit is the time that one row or bar stands for. Its value names a column.
type calendarUnit string

const (
	byDay   calendarUnit = "Day"
	byMonth calendarUnit = "Month"
)

// longestByDay is the longest time that is shown day by day: two long months.
const longestByDay = 62 * 24 * time.Hour

func (d reviewPage) calendarUnit() calendarUnit {
	if first, last, ok := d.daysWithSpend(); ok && last.Sub(first) > longestByDay {
		return byMonth
	}
	return byDay
}

// daysWithSpend returns the first and the last day with any spend. ok is false if no spend has a date.
func (d reviewPage) daysWithSpend() (first, last time.Time, ok bool) {
	days := slices.DeleteFunc(slices.Clone(d.ByDay), func(day spend.Slice) bool { return day.Name == charge.Undated })
	if len(days) == 0 {
		return time.Time{}, time.Time{}, false
	}
	return parseDay(days[0].Name), parseDay(days[len(days)-1].Name), true
}

// parseDay reads the name that package spend gave a day. The result is in UTC, where all days are equally long.
func parseDay(name string) time.Time {
	day, _ := time.Parse(time.DateOnly, name)
	return day
}

// calendarTable has the spend by day or, over a long period, by month.
func (d reviewPage) calendarTable() *doc.Table {
	unit := byDay
	rows := d.ByDay
	if d.calendarUnit() == byMonth && !d.All {
		unit = byMonth
		rows = spend.InOrder(d.review.InPeriod(), charge.Month)
	}
	highest := 0.0
	for _, row := range rows {
		highest = max(highest, row.Cost.Value)
	}
	return d.slicesTable(doc.Column{Name: string(unit)}, rows, highest)
}
