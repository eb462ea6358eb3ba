package measure

import (
	"math"
	"sort"

	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/transcript"
)

// This file asks what a run would have cost if the parent had done a child's
// work itself, "inline". With a child of four requests:
//
//	delegated   parent  spawn                       back        later ...
//	            child           c1    c2    c3    c4
//	inline      parent  spawn+c1      c2    c3      c4+back     later ...
//
// The parent would make the child's first calls in the request that spawned it,
// and answer in the one that got its report back. So those two requests of the
// child vanish, and with them its start-up. The others become the parent's, on
// top of its longer prompt and at its prices.
//
// Up to the return, delegating is usually behind. From then on it gains with
// each later request, which inline would have carried the kept-out tokens too.

// Inline is the model of a run in which a parent did one child's work itself.
// It assumes the same reads, result and later conversation, and a warm cache.
// Its money never enters a total or a verdict.
type Inline struct {
	// Behind is how many dollars more delegating had cost when the child
	// returned, and Extra how many by the end of the parent's segment.
	Behind, Extra Amount
	// BreakEven is the number of later requests after which delegating is ahead.
	BreakEven Amount
	Never     bool // it is behind, and nothing was kept out
	Followed  int  // the later requests that there really were
	// Overflows says that the parent's window could not have held the work, in
	// which case there is no price.
	Overflows bool
}

// Modelled reports whether the replay could be priced.
func (in Inline) Modelled() bool { return in.Extra.Known() }

// PaidBack reports whether enough requests followed to reach the break-even.
func (in Inline) PaidBack() bool {
	return in.BreakEven.Known() && float64(in.Followed) >= in.BreakEven.Value
}

// A replayer holds what the replays of one parent's children share. Its lists lie
// beside the parent's requests, and look from each to the end of its segment.
type replayer struct {
	parent *Window
	prices *price.Table
	hourly bool // the parent writes its cache for an hour

	ends       []int     // the index after the segment's last request
	readPrices []float64 // the sum of the prices of reading one token
	peaks      []int64   // the largest prompt
}

func newReplayer(parent *Window, prices *price.Table) *replayer {
	n := len(parent.Requests)
	p := &replayer{
		parent:     parent,
		prices:     prices,
		hourly:     parent.Usage != nil && parent.Usage.Write1h > parent.Usage.Write,
		ends:       parent.segmentEnds(),
		readPrices: make([]float64, n),
		peaks:      make([]int64, n),
	}
	for i := n - 1; i >= 0; i-- {
		if parent.Requests[i].Sized() {
			p.readPrices[i] = parent.Bills[i].Rates.Read
			p.peaks[i] = parent.Requests[i].Size()
		}
		if i+1 < p.ends[i] {
			p.readPrices[i] += p.readPrices[i+1]
			p.peaks[i] = max(p.peaks[i], p.peaks[i+1])
		}
	}
	return p
}

// replay models one child. The result is empty if the logs do not say enough.
func (p *replayer) replay(child *Window) Inline {
	if !p.canReplay(child) {
		return Inline{}
	}
	back := child.link.back
	keptOut := int64(child.KeptOut.Value)
	in := Inline{Followed: p.ends[back] - back - 1}
	if p.overflows(back, keptOut) {
		in.Overflows = true
		return in
	}

	behind := p.delegatedCost(child) - p.inlineCost(child, keptOut)
	readPrice := p.parent.Bills[back].Rates.Read
	savedLater := float64(keptOut) * (p.readPrices[back] - readPrice)
	in.Behind = Amount{Value: behind, Basis: Modelled}
	in.Extra = Amount{Value: behind - savedLater, Basis: Modelled}

	savedPerRequest := float64(keptOut) * readPrice
	switch {
	case behind <= 0:
		in.BreakEven = Amount{Basis: Modelled}
	case savedPerRequest <= 0:
		in.Never = true
	default:
		in.BreakEven = Amount{Value: math.Ceil(behind / savedPerRequest), Basis: Modelled}
	}
	return in
}

// canReplay reports whether the child's every request is known, and the parent's on both sides of it.
func (p *replayer) canReplay(child *Window) bool {
	spawn, back := child.link.spawn, child.link.back
	measured := child.KeptOut.Known() && child.Coverage == transcript.Whole && child.Growth.Basis == Reported
	if !measured || back <= spawn {
		return false
	}
	bills := p.parent.Bills
	return allPriced(child.Bills...) && allPriced(bills[spawn], bills[back-1], bills[back])
}

// overflows reports whether a prompt from the return on would not have fitted with more tokens.
func (p *replayer) overflows(back int, more int64) bool {
	limit := p.parent.Limit
	if limit == 0 {
		limit = p.parent.Bills[back].Rates.Window
	}
	// A limit that the parent really passed is not its limit.
	credible := limit > 0 && limit >= int64(p.parent.Peak.Value)
	return credible && p.peaks[back]+more > limit
}

// delegatedCost returns what was really paid from the spawning reply to the return.
func (p *replayer) delegatedCost(child *Window) float64 {
	spawn, back := child.link.spawn, child.link.back
	spawning := p.parent.Bills[spawn].Rates.Output * float64(p.parent.Requests[spawn].Output)
	returning := p.parent.Bills[back].Rates.Cost(p.parent.Requests[back].Usage)
	return child.Cost.Value + spawning + returning
}

// inlineCost returns what the same stretch would have cost without delegating.
func (p *replayer) inlineCost(child *Window, keptOut int64) float64 {
	l := child.link
	spawn := p.parent.Requests[l.spawn]
	back := p.parent.Requests[l.back]
	last := len(child.Requests) - 1

	// The spawning reply has the child's first calls in place of the brief.
	output := p.parent.callTokens(l.spawn) - l.spawnBrief
	if last > 0 {
		output += child.Requests[0].Output
	}
	cost := p.parent.Bills[l.spawn].Rates.Output * float64(max(output, 0))

	// Each request in between finds the prompt before it in the cache, and adds the child's step.
	var grown int64
	for i := 1; i < last; i++ {
		r := &child.Requests[i]
		cached := spawn.Size() + grown
		if r.Break == "" {
			grown += max(r.Size()-child.Requests[i-1].Size(), 0)
		}
		cost += p.requestCost(spawn, cached, spawn.Size()+grown, r.Output)
	}

	// The request that got the report back holds what was kept out as well.
	cached := p.parent.Requests[l.back-1].Size() + grown
	if back.Break != "" {
		cached = back.Read
	}
	cost += p.requestCost(back, cached, max(back.Size()+keptOut, 0), back.Output)

	// Web searches are billed whoever makes them.
	for i := range child.Requests {
		cost += float64(child.Requests[i].Searches) * child.Bills[i].Rates.Search
	}
	return cost
}

// requestCost prices a request like one of the parent's, with a prompt of another
// size. It reads the cached tokens and writes the rest.
func (p *replayer) requestCost(like transcript.Request, cached, size, output int64) float64 {
	cached = min(cached, size)
	like.Context = 0
	like.Usage = transcript.Usage{Read: cached, Output: output}
	if p.hourly {
		like.Write1h = size - cached
	} else {
		like.Write = size - cached
	}
	rates, _ := p.prices.Rates(&like) // canReplay saw that its model has a price
	return rates.Cost(like.Usage)
}

func allPriced(bills ...Bill) bool {
	for i := range bills {
		if !bills[i].Cost.Known() {
			return false
		}
	}
	return true
}

// callTokens returns the tokens of the tool calls in a request's reply.
func (w *Window) callTokens(request int) (sum int64) {
	first := sort.Search(len(w.Items), func(i int) bool { return w.Items[i].Request >= request })
	for i := first; i < len(w.Items) && w.Items[i].Request == request; i++ {
		if item := &w.Items[i]; item.Tool != "" && item.Kind != transcript.Result {
			sum += item.Tokens
		}
	}
	return sum
}
