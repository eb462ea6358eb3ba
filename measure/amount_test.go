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
		"nothing is zero":                   {nil, Amount{Value: 0, Basis: Reported}},
		"the weakest basis":                 {[]Amount{{Value: 1, Basis: Reported}, {Value: 2, Basis: Estimated}}, Amount{Value: 3, Basis: Estimated}},
		"an unknown part is a lower bound":  {[]Amount{{}, {Value: 2, Basis: Reported}}, Amount{Value: 2, Basis: Reported, AtLeast: true}},
		"only unknowns stay unknown":        {[]Amount{{}, {}}, Amount{}},
		"lines and tokens never add":        {[]Amount{{Value: 3, Basis: Lines}, {Value: 2, Basis: Reported}, {Value: 1, Basis: Lines}}, Amount{}},
		"a lower bound makes the sum a one": {[]Amount{{Value: 1, Basis: Reported, AtLeast: true}, {Value: 2, Basis: Entered}}, Amount{Value: 3, Basis: Entered, AtLeast: true}},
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
	checkAmount(t, "less a lower bound", five.Minus(Amount{Value: 2, Basis: Reported, AtLeast: true}), Amount{Value: 3, Basis: Estimated})
	checkAmount(t, "less an unknown", five.Minus(Amount{}), Amount{})
	checkAmount(t, "tokens less lines", five.Minus(Amount{Value: 2, Basis: Lines}), Amount{})
}

func TestMedianLeavesOutUnknowns(t *testing.T) {
	checkAmount(t, "median", Median([]Amount{{Value: 9, Basis: Reported}, {}, {Value: 1, Basis: Estimated}}), Amount{Value: 5, Basis: Estimated})
	checkAmount(t, "median of unknowns", Median([]Amount{{}}), Amount{})
}

func TestAmountJSON(t *testing.T) {
	tenth := 0.1
	got, err := json.Marshal([]Amount{{}, {Value: tenth + 0.2, Basis: Reported, AtLeast: true}})
	if want := `[{"value":null,"basis":"unknown"},{"value":0.3,"basis":"reported","at_least":true}]`; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func checkAmount(t *testing.T, name string, got, want Amount) {
	t.Helper()
	if got.Value != want.Value || got.Basis != want.Basis || got.AtLeast != want.AtLeast {
		t.Errorf("%s = %+v, want %+v", name, got, want)
	}
}
