package report

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/transcript"
)

// An outlay is whole dollars that a role spent on a day of 2026.
type outlay struct {
	day, role string
	dollars   int64
}

// reviewOf returns a review in which each outlay is a run with one request.
func reviewOf(t *testing.T, period charge.Period, outlays []outlay) *spend.Review {
	t.Helper()
	o := spend.Options{Scope: charge.Scope{Period: period, Prices: price.Builtin()}}
	r := spend.NewReview(o)
	for i, spent := range outlays {
		request := transcript.Request{
			Time: transcript.Time(parseDay("2026-" + spent.day).Add(12 * time.Hour).UnixMilli()),
			Turn: 1, Model: "claude-haiku-4-5", Meter: transcript.Final,
			Usage: transcript.Usage{Output: spent.dollars * 200_000}, // at $5 a million
		}
		l := &ledger.Ledger{}
		l.ID = fmt.Sprintf("%016d", i)
		l.Windows = []transcript.Window{
			{ID: transcript.MainID, Kind: transcript.Main, Role: transcript.MainID},
			{ID: "a", Parent: transcript.MainID, Kind: transcript.Subagent, Role: spent.role},
		}
		l.Windows[1].Requests = []transcript.Request{request}
		r.Add(spend.NewPart(l, "user", nil, o))
	}
	return r
}

// A wantedBlock is one part of a bar. Bars and series are counted from 0.
type wantedBlock struct {
	bar, series int
	from, to    float64 // dollars
	tip         string
}

func TestDailyChartStacksEachRolesCostOnItsDay(t *testing.T) {
	for _, c := range []struct {
		name    string
		period  charge.Period
		outlays []outlay
		label   func(bar int) string
		want    []wantedBlock
	}{{
		name:   "a month",
		period: charge.MonthOf(parseDay("2026-11-01")),
		outlays: []outlay{
			{"11-03", "a", 7}, {"11-03", "b", 2}, {"11-04", "b", 4}, {"11-30", "a", 1}, {"11-30", "a", 2},
		},
		label: func(bar int) string { return fmt.Sprint(bar + 1) },
		want: []wantedBlock{
			{2, 0, 0, 7, "3 November, a: $7.00"},
			{2, 1, 7, 9, "3 November, b: $2.00"},
			{3, 1, 0, 4, "4 November, b: $4.00"},
			{29, 0, 0, 3, "30 November, a: $3.00"},
		},
	}, {
		name:    "a long period, by month",
		period:  charge.Period{Zone: time.UTC},
		outlays: []outlay{{"08-20", "a", 30}, {"08-31", "a", 10}, {"11-01", "a", 5}, {"11-02", "b", 12}},
		label:   func(bar int) string { return []string{"Aug 26", "Sep 26", "Oct 26", "Nov 26"}[bar] },
		want: []wantedBlock{
			{0, 0, 0, 40, "August 2026, a: $40.00"},
			{3, 0, 0, 5, "November 2026, a: $5.00"},
			{3, 1, 5, 17, "November 2026, b: $12.00"},
		},
	}, {
		name:   "more roles than fills",
		period: charge.Period{Zone: time.UTC},
		outlays: []outlay{
			{"11-01", "a", 8}, {"11-01", "b", 7}, {"11-01", "c", 6}, {"11-03", "d", 5},
			{"11-03", "e", 4}, {"11-03", "f", 2}, {"11-03", "g", 1},
		},
		label: func(bar int) string { return fmt.Sprint(bar+1, " Nov") },
		want: []wantedBlock{
			{0, 0, 0, 8, "1 November, a: $8.00"},
			{0, 1, 8, 15, "1 November, b: $7.00"},
			{0, 2, 15, 21, "1 November, c: $6.00"},
			{2, 3, 0, 5, "3 November, d: $5.00"},
			{2, 4, 5, 9, "3 November, e: $4.00"},
			{2, 5, 9, 12, "3 November, 2 others: $3.00"},
		},
	}} {
		t.Run(c.name, func(t *testing.T) {
			d := Review(reviewOf(t, c.period, c.outlays), ReviewOptions{})
			atBothWidths(t, d, 1, func(t *testing.T, charts []svgImage) {
				t.Helper()
				checkBlocks(t, charts[0], c.want, c.label)
			})
		})
	}
}

func checkBlocks(t *testing.T, chart svgImage, want []wantedBlock, label func(bar int) string) {
	t.Helper()
	// The bars share the axis equally, and in each case the last one has a cost.
	foot := chart.all(t, "axis", 1)[0]
	middles := make([]float64, want[len(want)-1].bar+1)
	for i := range middles {
		middles[i] = foot.X1 + (foot.X2-foot.X1)*(float64(i)+0.5)/float64(len(middles))
	}
	barAt := func(x float64) int {
		return slices.IndexFunc(middles, func(middle float64) bool { return math.Abs(middle-x) < 0.3 })
	}

	labels := chart.withClass("tick middle")
	if len(labels) < 2 {
		t.Errorf("%d bars have a label", len(labels))
	}
	for _, e := range labels {
		if bar := barAt(e.X); bar < 0 || e.Text != label(bar) {
			t.Errorf("the label %q is under bar %d", e.Text, bar)
		}
	}

	dollars := chart.verticalAxis(t)
	for i, block := range chart.all(t, "block", len(want)) {
		w := want[i]
		dollars.check(t, "the foot of "+w.tip, block.Y+block.Height, w.from)
		dollars.check(t, "the top of "+w.tip, block.Y, w.to)
		if bar := barAt(block.X + block.Width/2); bar != w.bar || block.Width < 5 {
			t.Errorf("%s is %.1f wide in bar %d, want bar %d", w.tip, block.Width, bar, w.bar)
		}
		if block.Tip != w.tip || block.Fill != fmt.Sprintf("url(#fill%d)", w.series) {
			t.Errorf("got %q in %s, want %q in fill %d", block.Tip, block.Fill, w.tip, w.series)
		}
	}
}
