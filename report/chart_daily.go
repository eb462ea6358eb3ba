package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/chart"
)

// fillPatterns is the number of patterns in page.html. Each role has one, and
// the roles that are left over share the last.
const fillPatterns = 6

// A stackedBar is the cost of one day or, over a long period, of one month.
type stackedBar struct {
	label   string // short, for the axis
	name    string // in full, for tips
	dollars [fillPatterns]float64
}

func (b stackedBar) total() float64 {
	total := 0.0
	for _, dollars := range b.dollars {
		total += dollars
	}
	return total
}

// addDailyChart adds the cost over time, stacked by role, if any cost has a date.
func (d reviewPage) addDailyChart() {
	roles := slices.DeleteFunc(slices.Clone(d.ByRole), func(s spend.Slice) bool { return s.Cost.Value == 0 })
	bars := d.stackedBars(roles)
	if len(bars) == 0 || len(roles) == 0 {
		return
	}
	key := roleKey(roles)
	d.AddChart(&chart.Chart{
		Title: "Cost per " + strings.ToLower(string(d.calendarUnit())) + ", by role",
		Key:   key,
		Draw:  func(width float64) *chart.Canvas { return d.drawBars(bars, key, width) },
	})
}

// roleKey returns an entry for each pattern that is in use.
func roleKey(roles []spend.Slice) []chart.KeyEntry {
	var key []chart.KeyEntry
	for pattern, role := range roles[:min(len(roles), fillPatterns)] {
		key = append(key, chart.KeyEntry{Label: role.Name, Swatch: chart.FillSwatch(pattern)})
	}
	if len(roles) > fillPatterns {
		const last = fillPatterns - 1
		key[last].Label = fmt.Sprintf("%d others", len(roles)-last)
	}
	return key
}

// stackedBars returns a bar for every day or month of the period, empty ones included.
func (d reviewPage) stackedBars(roles []spend.Slice) []stackedBar {
	first, last, ok := d.daysWithSpend()
	if !ok {
		return nil
	}
	labelLayout := "2 Jan"
	nameLayout := "2 January"
	if period := d.review.Period; period.IsMonth() {
		first = parseDay(period.From.Format(time.DateOnly))
		last = first.AddDate(0, 1, -1)
		labelLayout = "2"
	} else if d.calendarUnit() == byMonth {
		labelLayout = "Jan 06"
		nameLayout = "January 2006"
	}

	daily := map[[2]string]float64{}
	for _, g := range d.review.InPeriod().By(charge.Day, charge.Role) {
		daily[[2]string(g.Values)] = g.Sum.Cost().Value
	}
	// Days whose names are the same go into one bar.
	var bars []stackedBar
	for day := first; !day.After(last); day = day.AddDate(0, 0, 1) {
		name := day.Format(nameLayout)
		if len(bars) == 0 || bars[len(bars)-1].name != name {
			bars = append(bars, stackedBar{label: day.Format(labelLayout), name: name})
		}
		bar := &bars[len(bars)-1]
		for i, role := range roles {
			pattern := min(i, fillPatterns-1)
			bar.dollars[pattern] += daily[[2]string{day.Format(time.DateOnly), role.Name}]
		}
	}
	return bars
}

func (d reviewPage) drawBars(bars []stackedBar, key []chart.KeyEntry, width float64) *chart.Canvas {
	const (
		barShare    = 0.76 // of the room that each bar has; the rest is a gap
		maxBarWidth = 56
	)
	highest := 0.0
	for _, bar := range bars {
		highest = max(highest, bar.total())
	}
	height := 170 + width/9
	p := chart.NewPlot(width, height, highest, chart.FormatDollarTick)
	room := (p.Right - p.Left) / float64(len(bars))
	barWidth := min(room*barShare, maxBarWidth)
	// Where labels would come within two characters of each other, only some bars get one.
	barsPerLabel := int(chart.LabelWidth(bars[0].label+"  ")/room) + 1

	for i, bar := range bars {
		middle := p.Left + room*(float64(i)+0.5)
		below := 0.0 // the dollars that are stacked so far
		for pattern, dollars := range bar.dollars {
			if dollars <= 0 {
				continue
			}
			top := p.Y(below + dollars)
			area := chart.Rectangle{Left: middle - barWidth/2, Top: top, Width: barWidth, Height: p.Y(below) - top}
			p.Fill(pattern, area, fmt.Sprintf("%s, %s: %s", bar.name, key[pattern].Label, d.PlainDollars(dollars)))
			below += dollars
		}
		labelFits := middle+chart.LabelWidth(bar.label)/2 <= width
		if i%barsPerLabel == 0 && labelFits {
			p.LabelBelow(middle, bar.label)
		}
	}
	return p.Canvas
}
