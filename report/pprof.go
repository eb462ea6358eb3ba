package report

import (
	"io"
	"math"
	"slices"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/show"
)

// writePprof writes a sample per item, with window > source > item as its stack.
func writePprof(w io.Writer, p *profile.Profile) error {
	b := newPprofBuilder(sizeUnit(p), "ctxstat run "+p.ID)
	b.out.TimeNanos = int64(p.Start) * int64(time.Millisecond)
	names := windowNames(p)
	for _, window := range p.Windows {
		for i := range window.Items {
			item := &window.Items[i]
			b.addSample(item.Tokens, item.Cost, names[window], item.Source(), show.RelativeTo(p.Project, item.Name()))
		}
		if !p.Lines {
			b.addSample(0, window.OutputCost.Value, names[window], charge.Output)
		}
	}
	return b.write(w)
}

// writeMergedPprof writes the items of many runs, with role > source > item as the stack.
func writeMergedPprof(w io.Writer, r *spend.Review) error {
	b := newPprofBuilder("tokens", "ctxstat, "+show.Plural(r.Runs(), "run"))
	for _, g := range r.Contents.All().By(charge.Role, charge.Source, charge.Name) {
		if g.Values[1] == charge.Output {
			g.Sum.Tokens = 0 // they count as replies, once they are in the window
		}
		b.addSample(int64(math.Round(g.Sum.Tokens)), g.Sum.Cost().Value, g.Values...)
	}
	return b.write(w)
}

func (b *pprofBuilder) write(w io.Writer) error {
	if err := b.out.CheckValid(); err != nil {
		return err
	}
	return b.out.Compact().Write(w)
}

type pprofBuilder struct {
	out       *pprof.Profile
	locations map[string]*pprof.Location // by the frame's name
	dollars   float64                    // in the samples so far
}

func newPprofBuilder(unit, comment string) *pprofBuilder {
	return &pprofBuilder{
		out: &pprof.Profile{
			SampleType: []*pprof.ValueType{
				{Type: unit, Unit: "count"},
				{Type: "cost", Unit: "microdollars"},
			},
			DefaultSampleType: unit,
			Comments:          []string{comment},
			// Without a mapping that has its names, pprof looks for a binary to take them from.
			Mapping: []*pprof.Mapping{{ID: 1, File: "ctxstat", HasFunctions: true}},
		},
		locations: map[string]*pprof.Location{},
	}
}

// addSample adds a sample under frames, the outermost first. Empty frames are left out.
func (b *pprofBuilder) addSample(size int64, dollars float64, frames ...string) {
	// Rounding the running sum, and not each sample, keeps the total exact.
	before := math.Round(b.dollars * 1e6)
	b.dollars += dollars
	microdollars := int64(math.Round(b.dollars*1e6) - before)

	sample := &pprof.Sample{Value: []int64{size, microdollars}}
	for _, name := range slices.Backward(frames) {
		if name != "" {
			sample.Location = append(sample.Location, b.location(name))
		}
	}
	b.out.Sample = append(b.out.Sample, sample)
}

// location returns the location of a frame, which it adds on first use.
func (b *pprofBuilder) location(name string) *pprof.Location {
	if known, ok := b.locations[name]; ok {
		return known
	}
	id := uint64(len(b.locations) + 1)
	function := &pprof.Function{ID: id, Name: show.Clean(name)}
	location := &pprof.Location{ID: id, Mapping: b.out.Mapping[0], Line: []pprof.Line{{Function: function}}}
	b.out.Function = append(b.out.Function, function)
	b.out.Location = append(b.out.Location, location)
	b.locations[name] = location
	return location
}
