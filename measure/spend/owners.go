package spend

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Claim is one run's copy of a request.
type Claim struct {
	Key       uint64
	Output    int64
	Inherited bool // or otherwise known to be a copy
}

// ClaimsOf returns the requests that a ledger holds.
func ClaimsOf(l *measure.Ledger) []Claim {
	var claims []Claim
	for i := range l.Windows {
		for j := range l.Windows[i].Requests {
			r := &l.Windows[i].Requests[j]
			claims = append(claims, Claim{r.Key, r.Output, r.Copied})
		}
	}
	for i := range l.Inherited {
		claims = append(claims, Claim{l.Inherited[i].Key, l.Inherited[i].Output, true})
	}
	return claims
}

// Owners says which run pays for a request that several hold, as a resumed run
// holds its original's. The zero value has no such requests.
type Owners struct{ shared map[uint64]owner }

type owner struct {
	Claim
	run string
	end transcript.Time
}

// FindOwners finds the shared requests. eachRun, which is called up to twice,
// visits the claims of every run there is, with the time of its last request.
//
// The copy with the largest output wins, since another may have been cut off;
// then one that is not marked as inherited; then that of the run that ended first.
func FindOwners(eachRun func(visit func(run string, end transcript.Time, claims []Claim)) error) (Owners, error) {
	var keys []uint64
	err := eachRun(func(_ string, _ transcript.Time, claims []Claim) {
		for _, c := range claims {
			keys = append(keys, c.Key)
		}
	})
	slices.Sort(keys)
	o := Owners{map[uint64]owner{}}
	for i := 1; i < len(keys); i++ {
		if keys[i] == keys[i-1] {
			o.shared[keys[i]] = owner{}
		}
	}
	if err != nil || len(o.shared) == 0 {
		return o, err
	}
	return o, eachRun(func(run string, end transcript.Time, claims []Claim) {
		for _, c := range claims {
			if best, isShared := o.shared[c.Key]; isShared && (best.run == "" || (owner{c, run, end}).beats(best)) {
				o.shared[c.Key] = owner{c, run, end}
			}
		}
	})
}

func (a owner) beats(b owner) bool {
	if a.Output == b.Output && a.Inherited != b.Inherited {
		return b.Inherited
	}
	return cmp.Or(cmp.Compare(b.Output, a.Output), cmp.Compare(a.end, b.end), cmp.Compare(a.run, b.run)) < 0
}

// owns reports whether a run pays for a request that it holds.
func (o Owners) owns(run string, key uint64) bool {
	best, isShared := o.shared[key]
	return !isShared || best.run == run
}

// A Charge is a request as it counts in totals across runs.
type Charge struct {
	*transcript.Request
	Bill   measure.Bill
	Window *measure.Window
}

// Charges visits the requests that a run pays for. Those that it inherited from
// a run that is not there count for its main window.
func (o Owners) Charges(p *measure.Profile, prices *price.Table, visit func(Charge)) {
	for _, w := range p.Windows {
		for i := range w.Requests {
			if o.owns(p.ID, w.Requests[i].Key) {
				visit(Charge{&w.Requests[i], w.Bills[i], w})
			}
		}
	}
	for i := range p.Inherited {
		if r := &p.Inherited[i]; o.owns(p.ID, r.Key) {
			visit(Charge{r, measure.BillFor(r, prices), p.Main()})
		}
	}
}
