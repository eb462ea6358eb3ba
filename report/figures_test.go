package report

import (
	"testing"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
)

func TestFigures(t *testing.T) {
	d := newDocument("")
	floor := func(v float64) measure.Amount { return reported(v).AtLeastIf(true) }
	for _, c := range []struct {
		got  cell
		want string
	}{
		{d.count(reported(1234567)), "1,234,567"},
		{d.count(reported(2.5)), "2.5"},
		{d.count(reported(0)), "0"},
		{d.count(measure.Amount{}), "?"},
		{d.count(measure.Amount{Value: -1200, Basis: measure.Estimated}), "about -1,200"},
		{d.count(measure.Amount{Value: 12, Basis: measure.Estimated, AtLeast: true}), "≥12"},
		{d.compact(reported(999)), "999"},
		{d.compact(reported(99_960)), "100k"},
		{d.compact(reported(999_600)), "1.0M"},
		{d.seconds(reported(59.96)), "1m00s"},
		{d.seconds(reported(3599.6)), "1h00m"},
		{d.seconds(reported(4.14)), "4.1 s"},
		{d.dollars(reported(0.9996)), "$1.000"},
		{d.dollars(reported(0.0001)), "<$0.001"},
		{d.dollars(floor(0.0001)), "≥$0.000"},
		{d.dollars(measure.Amount{Value: -0.25, Basis: measure.Modelled}), "about -$0.250"},
		{d.change(reported(100), reported(124)), "+24%"},
		{d.change(reported(0), reported(5)), ""},
		{d.change(reported(100), floor(150)), "about +50%"},
		{d.change(reported(100), floor(50)), "?"},
	} {
		if c.got.text != c.want {
			t.Errorf("got %q, want %q", c.got.text, c.want)
		}
	}
	d.say(plain, "~1 ≈2 ≥3 ?")
	if got, want := d.legend("   "), "~ estimated   ≈ modelled   ≥ at least   ? unknown"; got != want {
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
