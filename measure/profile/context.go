package profile

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Reading is what one call of /context showed, in tokens. What it did not show is nil.
type Reading struct {
	Model      string           `doc:"model,null"`
	Total      *int64           `doc:"total"`
	Window     *int64           `doc:"window"`
	Used       *int64           `doc:"used"`
	Categories map[string]int64 `doc:"categories"`
}

func contextReading(s transcript.Snapshot) Reading {
	r := Reading{Model: s.Model, Categories: map[string]int64{}}
	if s.Total != nil {
		r.Total = &s.Total.Tokens
	}
	if s.Window != nil {
		r.Window = &s.Window.Tokens
	}
	if s.HasContent() {
		r.Used = new(s.Used())
	}
	for _, row := range s.Rows {
		r.Categories[row.Label] = row.Tokens
	}
	return r
}

// Reconciled sets what a person read off /context, before and after the work, beside
// the growth that the usage shows. The rise from Before to After is the sum of the rest.
type Reconciled struct {
	Before, After measure.Amount
	// Entered is what came in with the first prompt after the first reading, and so
	// is no growth: the prompt, the output of /context itself, and the client's notes.
	Entered measure.Amount
	Growth  measure.Amount // between the two readings
	// Error is what is left: /context estimates and rounds, where usage is exact.
	Error measure.Amount
}

// Reconcile returns the first and last /context readings of a transcript, if work lies between them.
func (p *Profile) Reconcile() (r Reconciled, ok bool) {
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
	return Reconciled{
		Before:  usedBy(before),
		After:   usedBy(after),
		Entered: measure.Count(first.Size()-before.Used(), measure.Estimated),
		Growth:  measure.Count(end-first.Size(), measure.Reported),
		Error:   measure.Count(after.Used()-end, measure.Estimated),
	}, true
}
