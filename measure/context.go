package measure

import (
	"slices"

	"github.com/ctxstat/ctxstat/transcript"
)

// Readings set what a person read off /context, before and after the work, beside
// the growth that the usage shows. The rise from Before to After is the sum of the rest.
type Readings struct {
	Before, After Amount
	// Entered is what came in with the first prompt after the first reading, and so
	// is no growth: the prompt, the output of /context itself, and the client's notes.
	Entered Amount
	Growth  Amount // between the two readings
	// Error is what is left: /context estimates and rounds, where usage is exact.
	Error Amount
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
		Entered: Count(first.Size()-before.Used(), Estimated),
		Growth:  Count(end-first.Size(), Reported),
		Error:   Count(after.Used()-end, Estimated),
	}, true
}
