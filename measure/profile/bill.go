package profile

import (
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Bill is the usage and the list price of one request.
type Bill struct {
	Usage measure.Usage
	Cost  measure.Amount // unknown if the request is unpriced or unmetered
	Rates price.Rates
	// LikelyOutput is the output tokens or, if their count never became final, an estimate of them.
	LikelyOutput int64
	// Stated says that the cost is the client's own, which has no rates and no parts.
	Stated bool

	isCopy bool // another run pays, so it costs nothing here
}

// BillFor prices a request. Nil prices are the built-in ones.
func BillFor(r *transcript.Request, prices *price.Table) Bill {
	if r.Meter == transcript.Unmetered {
		return Bill{}
	}
	return billWithOutput(r, prices, r.Output)
}

// billWithOutput prices a request that has usage, and that probably wrote so many tokens.
func billWithOutput(r *transcript.Request, prices *price.Table, likelyOutput int64) Bill {
	bill := Bill{Usage: measure.Usage{Requests: 1, Usage: r.Usage}, LikelyOutput: max(likelyOutput, r.Output)}
	bill.Usage.Short = r.Meter == transcript.Open
	if r.Meter == transcript.Lump {
		bill.Usage.Requests = int64(r.Calls)
		bill.Usage.Uncounted = r.Calls == 0 && (r.Prompt() > 0 || r.Stated != nil)
	}
	if rates, priced := prices.Rates(r); priced {
		bill.Rates = rates
		bill.Cost = measure.Amount{
			Value:   rates.Parts(r.Usage, r.Searches).Total(),
			Basis:   measure.Reported,
			AtLeast: rates.AtLeast,
		}
		if rates.Undated {
			bill.Cost.Basis = measure.Estimated
		}
		if r.Meter == transcript.Open {
			bill.Cost = bill.Cost.ShortBy(rates.Answering(float64(bill.LikelyOutput - r.Output)))
		}
	}
	// A total has no size to price it by, so its client knows better. A single request keeps a dated list price.
	isListed := bill.Cost.Known() && !bill.Rates.Undated && r.Meter != transcript.Lump
	if r.Stated != nil && r.Stated.Known && !isListed {
		bill.Stated = true
		bill.Rates = price.Rates{}
		bill.Cost = measure.Amount{Value: r.Stated.USD * prices.Paid(), Basis: measure.Reported}
	}
	return bill
}

// OutputCost returns the part of the cost that is not the prompt's.
func (b Bill) OutputCost() measure.Amount {
	if b.Stated {
		return measure.Amount{}
	}
	cost := b.Cost
	if cost.Known() {
		cost.Value -= b.Rates.Cost(promptOf(b.Usage.Usage))
	}
	return cost
}

// bill prices the window's requests, and adds them up. It follows attribute.
func (w *Window) bill(options Options) {
	w.Bills = make([]Bill, len(w.Requests))
	var usage measure.Usage
	var cost, output measure.Sum
	recorded := false
	for i := range w.Requests {
		var bill Bill
		if r := &w.Requests[i]; r.Meter != transcript.Unmetered {
			bill = billWithOutput(r, options.Prices, w.written[i])
			if options.Pays != nil && !options.Pays(r) {
				bill = Bill{Cost: measure.Amount{Basis: measure.Reported}, isCopy: true}
			}
			recorded = true
		}
		w.Bills[i] = bill
		usage = usage.Add(bill.Usage)
		cost.Add(bill.Cost)
		output.Add(bill.OutputCost())
	}
	if !recorded {
		return
	}
	// The rest of a pooled request's output is in a lump, which may be another window's.
	outputElsewhere := w.hasMeter(transcript.Pooled) && !w.hasMeter(transcript.Lump)
	incomplete := w.Coverage != transcript.Whole || outputElsewhere
	w.Usage = &usage
	w.Cost = cost.Amount().AtLeastIf(incomplete)
	w.OutputCost = output.Amount().AtLeastIf(incomplete)
}

// hasMeter reports whether the usage of any of the window's requests is in a state.
func (w *Window) hasMeter(meter transcript.Meter) bool {
	for i := range w.Requests {
		if w.Requests[i].Meter == meter {
			return true
		}
	}
	return false
}

// usualModel returns the model of most requests. Of equals, it is the first to get there.
func usualModel(requests []transcript.Request) (usual string) {
	counts := map[string]int{}
	for i := range requests {
		model := requests[i].Model
		counts[model]++
		if counts[model] > counts[usual] {
			usual = model
		}
	}
	return usual
}

func promptOf(u transcript.Usage) transcript.Usage {
	u.Output = 0
	return u
}
