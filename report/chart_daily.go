package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/spend"
)

// seriesCount is the number of fills in the style sheet. The last is for "others".
const seriesCount = 6

// A stack is one day's or month's cost by series.
type stack struct {
	label, name string
	parts       [seriesCount]float64
}

// dailyChart returns the cost per day, stacked by role.
func dailyChart(d reviewDocument) block {
	roles := slices.DeleteFunc(d.ByRole(), func(s spend.Slice) bool { return s.Cost().Value == 0 })
	unit, _ := d.calendar()
	stacks := d.stacks(unit, roles)
	if len(stacks) == 0 || len(roles) == 0 {
		return tiles(nil)
	}
	c := &chart{title: "Cost per " + strings.ToLower(unit) + ", by role"}
	for i, role := range roles[:min(len(roles), seriesCount)] {
		if i == seriesCount-1 && len(roles) > seriesCount {
			role.Name = fmt.Sprintf("%d others", len(roles)-i)
		}
		c.key = append(c.key, keyEntry{role.Name, sample(func(s *canvas) { s.block(i, 0, 0, 20, 14, "") })})
	}
	most := 0.0
	for _, s := range stacks {
		sum := 0.0
		for _, part := range s.parts {
			sum += part
		}
		most = max(most, sum)
	}
	c.draw = func(width float64) *canvas {
		p := newPlot(width, 170+width/9, most, spellDollarTick)
		slot := (p.right - p.left) / float64(len(stacks))
		barWidth, every := min(slot*0.76, 56), int(float64(len(stacks[0].label)+2)*charWidth/slot)+1
		for i, s := range stacks {
			middle, base := p.left+slot*(float64(i)+0.5), 0.0
			for series, part := range s.parts {
				if part > 0 {
					p.block(series, middle-barWidth/2, p.y(base+part), barWidth, p.y(base)-p.y(base+part), s.name+", "+c.key[series].label+": "+d.spellDollars(part))
					base += part
				}
			}
			if i%every == 0 && middle+float64(len(s.label))*charWidth/2 <= width {
				p.text("tick middle", middle, p.bottom+18, s.label)
			}
		}
		return p.canvas
	}
	return c
}

// stacks returns one for every day or month of the period, empty ones included.
func (d reviewDocument) stacks(unit string, roles []spend.Slice) []stack {
	days := slices.DeleteFunc(d.ByDay(), func(s spend.Slice) bool { return s.Name == spend.Undated })
	if len(days) == 0 {
		return nil
	}
	first, last := parseDay(days[0].Name), parseDay(days[len(days)-1].Name)
	label, name := "2 Jan", "2 January"
	if d.Period.IsMonth() {
		first, label = parseDay(d.Period.From.Format(time.DateOnly)), "2"
		last = first.AddDate(0, 1, -1)
	} else if unit == "Month" {
		label, name = "Jan 06", "January 2006"
	}
	var stacks []stack
	for day := first; !day.After(last); day = day.AddDate(0, 0, 1) {
		if len(stacks) == 0 || stacks[len(stacks)-1].name != day.Format(name) {
			stacks = append(stacks, stack{label: day.Format(label), name: day.Format(name)})
		}
		for i, role := range roles {
			stacks[len(stacks)-1].parts[min(i, seriesCount-1)] += d.DailyCost(day.Format(time.DateOnly), role.Name)
		}
	}
	return stacks
}
