package charge

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Copy is one run's copy of a request.
type Copy struct {
	Key       uint64
	Output    int64
	Inherited bool // or otherwise known to be a copy
}

// CopiesOf returns the requests that a ledger holds.
func CopiesOf(l *ledger.Ledger) []Copy {
	var copies []Copy
	for i := range l.Windows {
		for j := range l.Windows[i].Requests {
			r := &l.Windows[i].Requests[j]
			copies = append(copies, Copy{Key: r.Key, Output: r.Output, Inherited: r.Copied})
		}
	}
	for i := range l.Inherited {
		r := &l.Inherited[i]
		copies = append(copies, Copy{Key: r.Key, Output: r.Output, Inherited: true})
	}
	return copies
}

// Owners says which run pays for a request that several hold, as a resumed run
// holds its original's. The zero value has no such requests.
type Owners struct {
	shared map[uint64]owner // by the request's key
	// lost has, for each run that holds requests which others pay for, the sum of their keys.
	lost map[string]uint64
	// inExport has the runs whose usage counts through a usage export.
	inExport map[string]bool
	// repeated has an entry for each usage export, with those of its rows that count in another.
	repeated map[string]map[exportRow]bool
}

// An owner is a run with its copy of a request.
type owner struct {
	Copy
	run string
	end transcript.Time // of the run
}

// FindOwners finds the shared requests. eachRun, which is called up to twice,
// visits the copies of every run there is, with the time of its last request.
//
// The copy with the largest output wins, since another may have been cut off;
// then one that is not marked as inherited; then that of the run that ended first.
func FindOwners(eachRun func(visit func(run string, end transcript.Time, copies []Copy)) error) (Owners, error) {
	// Few requests are shared. A sorted list finds them in far less memory than a map of all.
	var keys []uint64
	err := eachRun(func(_ string, _ transcript.Time, copies []Copy) {
		for _, c := range copies {
			keys = append(keys, c.Key)
		}
	})
	slices.Sort(keys)
	o := Owners{shared: map[uint64]owner{}, lost: map[string]uint64{}}
	for i := 1; i < len(keys); i++ {
		if keys[i] == keys[i-1] {
			o.shared[keys[i]] = owner{}
		}
	}
	if err != nil || len(o.shared) == 0 {
		return o, err
	}

	err = eachRun(func(run string, end transcript.Time, copies []Copy) {
		for _, c := range copies {
			best, isShared := o.shared[c.Key]
			if !isShared {
				continue
			}
			candidate := owner{Copy: c, run: run, end: end}
			loser := run
			if best.run == "" || candidate.beats(best) {
				o.shared[c.Key] = candidate
				loser = best.run
			}
			o.lost[loser] += c.Key
		}
	})
	return o, err
}

// beats reports whether a has the better copy, in the order that FindOwners gives.
func (a owner) beats(b owner) bool {
	switch {
	case a.Output != b.Output:
		return a.Output > b.Output
	case a.Inherited != b.Inherited:
		return b.Inherited
	case a.end != b.end:
		return a.end < b.end
	}
	return a.run < b.run
}

// Pays returns a test of whether a run pays for a request that it holds.
func (o Owners) Pays(run string) func(*transcript.Request) bool {
	return func(r *transcript.Request) bool { return o.owns(run, r) }
}

// owns reports whether a run pays for a request that it holds.
func (o Owners) owns(run string, r *transcript.Request) bool {
	best, isShared := o.shared[r.Key]
	if o.repeated[run] != nil && (!isShared || o.repeated[best.run] != nil) {
		// Between usage exports, one key does not make one event.
		return !o.repeated[run][exportRow{key: r.Key, time: r.Time}]
	}
	return !isShared || best.run == run
}
