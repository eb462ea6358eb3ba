package profile

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// Readings set what a person read off /context, before and after the work, beside
// the growth that the usage shows. The rise from Before to After is the sum of the rest.
type Readings struct {
	Before, After measure.Amount
	// Entered is what came in with the first prompt after the first reading, and so
	// is no growth: the prompt, the output of /context itself, and the client's notes.
	Entered measure.Amount
	Growth  measure.Amount // between the two readings
	// Error is what is left: /context estimates and rounds, where usage is exact.
	Error measure.Amount
}

// Readings returns the first and last /context readings of a transcript, if work lies between them.
func (p *Profile) Readings() (r Readings, ok bool) {
	if p.Lines || !p.snapshots.growth.Known() {
		return r, false
	}
	before, after := p.Snapshots[0], p.Snapshots[len(p.Snapshots)-1]
	requests := slices.DeleteFunc(slices.Clone(p.Main().Requests), func(r transcript.Request) bool {
		return !r.Sized() || r.Turn <= before.Turn || r.Turn > after.Turn
	})
	if len(requests) == 0 {
		return r, false
	}
	first, last := requests[0], requests[len(requests)-1]
	end := last.Size() + last.Output
	return Readings{
		Before:  usedBy(before),
		After:   usedBy(after),
		Entered: measure.Count(first.Size()-before.Used(), measure.Estimated),
		Growth:  measure.Count(end-first.Size(), measure.Reported),
		Error:   measure.Count(after.Used()-end, measure.Estimated),
	}, true
}
