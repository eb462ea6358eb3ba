package report

import (
	"testing"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
)

func TestFigures(t *testing.T) {
	d := newPage("")
	floor := func(v float64) measure.Amount { return doc.Reported(v).AtLeastIf(true) }
	for _, c := range []struct {
		got  doc.Cell
		want string
	}{
		{d.Count(doc.Reported(1234567)), "1,234,567"},
		{d.Count(doc.Reported(2.5)), "2.5"},
		{d.Count(doc.Reported(0)), "0"},
		{d.Count(measure.Amount{}), "?"},
		{d.Count(measure.Amount{Value: -1200, Basis: measure.Estimated}), "about -1,200"},
		{d.Count(measure.Amount{Value: 12, Basis: measure.Estimated, AtLeast: true}), "≥12"},
		{d.Compact(doc.Reported(999)), "999"},
		{d.Compact(doc.Reported(99_960)), "100k"},
		{d.Compact(doc.Reported(999_600)), "1.0M"},
		{d.Seconds(doc.Reported(59.96)), "1m00s"},
		{d.Seconds(doc.Reported(3599.6)), "1h00m"},
		{d.Seconds(doc.Reported(4.14)), "4.1 s"},
		{d.Dollars(doc.Reported(0.9996)), "$1.000"},
		{d.Dollars(doc.Reported(0.0001)), "<$0.001"},
		{d.Dollars(floor(0.0001)), "≥$0.000"},
		{d.Dollars(measure.Amount{Value: -0.25, Basis: measure.Modelled}), "about -$0.250"},
		{d.Change(doc.Reported(100), doc.Reported(124)), "+24%"},
		{d.Change(doc.Reported(0), doc.Reported(5)), ""},
		{d.Change(doc.Reported(100), floor(150)), "about +50%"},
		{d.Change(doc.Reported(100), floor(50)), "?"},
	} {
		if c.got.Text != c.want {
			t.Errorf("got %q, want %q", c.got.Text, c.want)
		}
	}
	d.Say(doc.Plain, "~1 ≈2 ≥3 ?")
	if got, want := d.Legend("   "), "~ estimated   ≈ modelled   ≥ at least   ? unknown"; got != want {
		t.Errorf("the legend is %q, want %q", got, want)
	}
}

func TestTrimmedSourcesKeepOneThatIsSmallButDear(t *testing.T) {
	got := trimSources([]profile.Share{
		{Source: "a", Tokens: 900, Cost: 1},
		{Source: "b", Tokens: 60},
		{Source: "c", Tokens: 40},
		{Source: "dear", Cost: 5},
	}, 2)
	others := profile.Share{Source: "2 other sources", Tokens: 100}
	if len(got) != 3 || got[0].Source != "a" || got[1].Source != "dear" || got[2] != others {
		t.Errorf("got %+v", got)
	}
}
