package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

// addLimits says how often a plan stopped the work, and which runs filled it the longest time.
func (d reviewPage) addLimits() {
	var stops []spend.Limit
	var wait measure.Sum
	highest := -1.0
	for _, l := range d.Limits {
		if l.Stopped {
			stops = append(stops, l)
			wait.Add(l.Wait)
		}
		if l.Percent != nil {
			highest = max(highest, *l.Percent)
		}
	}
	if stops == nil {
		if highest >= 0 {
			d.Say(doc.Plain, "No log shows a subscription's limit stopping the work; the highest reading was %.0f%%.", highest)
		}
		return
	}
	text := "A subscription's limit stopped the work " + show.Plural(len(stops), "time")
	if wait.Amount().Known() {
		text += ", with " + d.Seconds(wait.Amount()).Text + " in all until it reset"
	}
	longest := slices.MaxFunc(stops, func(a, b spend.Limit) int { return cmp.Compare(a.Wait.Value, b.Wait.Value) })
	if longest.Runs == nil {
		d.Say(doc.Plain, "%s.", text)
		return
	}
	d.Suggest(text+". What filled it before the longest stop", append([]string{"profile"}, list.Map(longest.Runs, profile.ShortID)...)...)
}

func (d reviewPage) limitsTable() *doc.Table {
	t := &doc.Table{
		Title: "The fullest limits",
		Columns: []doc.Column{
			{Name: "Resets"}, {Name: "Hours", Kind: doc.FigureColumn}, {Name: "Peak", Kind: doc.FigureColumn},
			{Name: "Stopped for", Kind: doc.FigureColumn}, {Name: "Cost", Kind: doc.FigureColumn},
			{Name: "Largest runs", Kind: doc.ProseColumn}, {Name: "User", Kind: doc.ProseColumn, Optional: true},
		},
		Note: "The cost is what was logged within the limit's period. Use that is in no log fills it too.",
	}
	peakOf := func(l spend.Limit) measure.Amount {
		if l.Percent == nil {
			return doc.Unknown
		}
		return doc.Reported(*l.Percent / 100)
	}
	fullest := slices.Clone(d.Limits)
	slices.SortStableFunc(fullest, func(a, b spend.Limit) int {
		return cmp.Or(list.OneIf(b.Stopped)-list.OneIf(a.Stopped), cmp.Compare(peakOf(b).Value, peakOf(a).Value))
	})
	for _, l := range fullest[:d.rowsToShow(len(fullest), shownSlices)] {
		wait, hours := doc.NotApplicable, d.Unknown()
		if l.Stopped {
			wait = d.Seconds(l.Wait)
		}
		if l.Minutes > 0 {
			hours = d.Count(doc.Reported(float64(l.Minutes) / 60))
		}
		cost := l.Cost
		if cost.Value == 0 && cost.AtLeast {
			cost = doc.Unknown
		}
		t.AddRow(doc.TextCell(show.Time(l.Resets, d.review.Period.Zone, show.MinuteLayout)), hours, d.Percent(peakOf(l)), wait,
			d.Dollars(cost), doc.TextCell(strings.Join(list.Map(l.Runs, profile.ShortID), " ")), doc.TextCell(l.User))
	}
	return t
}
