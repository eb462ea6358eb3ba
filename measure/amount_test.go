package measure

import (
	"encoding/json"
	"testing"
)

func TestSum(t *testing.T) {
	for name, c := range map[string]struct {
		parts []Amount
		want  Amount
	}{
		"nothing is zero":             {nil, Amount{0, Reported, false}},
		"the weakest basis":           {[]Amount{{1, Reported, false}, {2, Estimated, false}}, Amount{3, Estimated, false}},
		"an unknown part is a floor":  {[]Amount{{}, {2, Reported, false}}, Amount{2, Reported, true}},
		"only unknowns stay unknown":  {[]Amount{{}, {}}, Amount{}},
		"lines and tokens never add":  {[]Amount{{3, Lines, false}, {2, Reported, false}, {1, Lines, false}}, Amount{}},
		"a floor makes the sum a one": {[]Amount{{1, Reported, true}, {2, Entered, false}}, Amount{3, Entered, true}},
	} {
		var sum, merged Sum
		for _, part := range c.parts {
			sum.Add(part)
		}
		merged.Merge(sum)
		checkAmount(t, name, sum.Amount(), c.want)
		checkAmount(t, name+", merged", merged.Amount(), c.want)
	}
}

func TestMinus(t *testing.T) {
	five := Amount{Value: 5, Basis: Reported}
	checkAmount(t, "less a floor", five.Minus(Amount{2, Reported, true}), Amount{3, Estimated, false})
	checkAmount(t, "less an unknown", five.Minus(Amount{}), Amount{})
	checkAmount(t, "tokens less lines", five.Minus(Amount{Value: 2, Basis: Lines}), Amount{})
}

func TestMedianLeavesOutUnknowns(t *testing.T) {
	checkAmount(t, "median", Median([]Amount{{9, Reported, false}, {}, {1, Estimated, false}}), Amount{5, Estimated, false})
	checkAmount(t, "median of unknowns", Median([]Amount{{}}), Amount{})
}

func TestAmountJSON(t *testing.T) {
	tenth := 0.1
	got, err := json.Marshal([]Amount{{}, {tenth + 0.2, Reported, true}})
	if want := `[{"value":null,"basis":"unknown"},{"value":0.3,"basis":"reported","at_least":true}]`; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
