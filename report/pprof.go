package report

import (
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/ctxstat/ctxstat/measure"
)

// outputFrame holds what a window's replies cost to write, which is no item's carry.
const outputFrame = "output and fees"

// writePprof writes a sample per item, with window > source > item as its stack.
func writePprof(w io.Writer, p *measure.Profile) error {
	size := unitOf(p) + "s"
	out := &profile.Profile{
		SampleType:        []*profile.ValueType{{Type: size, Unit: "count"}, {Type: "cost", Unit: "microdollars"}},
		DefaultSampleType: size, TimeNanos: int64(p.Start) * 1e6,
		Comments: []string{"ctxstat run " + p.ID},
		// Without a mapping that has its names, pprof looks for a binary to take them from.
		Mapping: []*profile.Mapping{{ID: 1, File: "ctxstat", HasFunctions: true}},
	}
	locations := map[string]*profile.Location{}
	var dollars float64 // so far; rounding the running sum keeps the total exact
	sample := func(tokens int64, cost float64, frames ...string) {
		before := math.Round(dollars * 1e6)
		dollars += cost
		s := &profile.Sample{Value: []int64{tokens, int64(math.Round(dollars*1e6) - before)}}
		for _, name := range slices.Backward(frames) {
			if locations[name] == nil && name != "" {
				id := uint64(len(locations) + 1)
				function := &profile.Function{ID: id, Name: Clean(name)}
				locations[name] = &profile.Location{ID: id, Mapping: out.Mapping[0], Line: []profile.Line{{Function: function}}}
				out.Function, out.Location = append(out.Function, function), append(out.Location, locations[name])
			}
			if name != "" {
				s.Location = append(s.Location, locations[name])
			}
		}
		out.Sample = append(out.Sample, s)
	}
	names := windowNames(p)
	for _, window := range p.Windows {
		for i := range window.Items {
			item := &window.Items[i]
			sample(item.Tokens, item.Carry, names[window], item.Source(), within(p.Project, item.Name()))
		}
		if !p.Lines {
			sample(0, window.OutputCost.Value, names[window], outputFrame)
		}
	}
	return cmp.Or(out.CheckValid(), out.Compact().Write(w))
}
