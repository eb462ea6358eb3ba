package measure

import (
	"math"
	"sort"

	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/transcript"
)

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

// A replayer holds what the replays of one parent's children share.
type replayer struct {
	parent *Window
	prices *price.Table
	ends   []int
	// From each request to the end of its segment: the sum of the read prices
	// and the largest prompt.
	readPrices []float64
	peaks      []int64
	hourly     bool // the parent writes its cache for an hour
}

func newReplayer(parent *Window, prices *price.Table) *replayer {
	n := len(parent.Requests)
	p := &replayer{parent: parent, prices: prices, ends: parent.segmentEnds(), readPrices: make([]float64, n), peaks: make([]int64, n)}
	for i := n - 1; i >= 0; i-- {
		if parent.Requests[i].Sized() {
			p.readPrices[i], p.peaks[i] = parent.Bills[i].Rates.Read, parent.Requests[i].Size()
		}
		if i+1 < p.ends[i] {
			p.readPrices[i], p.peaks[i] = p.readPrices[i]+p.readPrices[i+1], max(p.peaks[i], p.peaks[i+1])
		}
	}
	p.hourly = parent.Usage != nil && parent.Usage.Write1h > parent.Usage.Write
	return p
}

// cost prices a parent's request that reads cached tokens and writes the rest.
func (p *replayer) cost(like transcript.Request, cached, size, output int64) float64 {
	cached = min(cached, size)
	like.Context, like.Usage = 0, transcript.Usage{Read: cached, Write: size - cached, Output: output}
	if p.hourly {
		like.Write, like.Write1h = 0, like.Write
	}
	rates, _ := p.prices.Rates(&like)
	return rates.Cost(like.Usage)
}

func (p *replayer) replay(child *Window) Inline {
	parent, l := p.parent, child.link
	if !child.KeptOut.Known() || child.Coverage != transcript.Whole || child.Growth.Basis != Reported || l.back <= l.spawn ||
		!allPriced(child.Bills) || !allPriced(parent.Bills[l.spawn:l.spawn+1]) || !allPriced(parent.Bills[l.back-1:l.back+1]) {
		return Inline{}
	}
	spawn, back, last := parent.Requests[l.spawn], parent.Requests[l.back], len(child.Requests)-1
	keptOut := int64(child.KeptOut.Value)
	in := Inline{Followed: p.ends[l.back] - l.back - 1}

	// The child's first request merges with the spawning one, whose other calls stay.
	actual := child.Cost.Value + parent.Bills[l.spawn].Rates.Output*float64(spawn.Output) + parent.Bills[l.back].Rates.Cost(back.Usage)
	output := parent.callTokens(l.spawn) - l.spawnBrief
	if last > 0 {
		output += child.Requests[0].Output
	}
	inline := parent.Bills[l.spawn].Rates.Output * float64(max(output, 0))
	var grown int64
	for j := range child.Requests {
		inline += float64(child.Requests[j].Searches) * child.Bills[j].Rates.Search
		if j == 0 || j == last {
			continue
		}
		r, cached := &child.Requests[j], spawn.Size()+grown
		if r.Break == "" {
			grown += max(r.Size()-child.Requests[j-1].Size(), 0)
		}
		inline += p.cost(spawn, cached, spawn.Size()+grown, r.Output)
	}
	// Its last merges with the parent's first after the return.
	cached := parent.Requests[l.back-1].Size() + grown
	if back.Break != "" {
		cached = back.Read
	}
	inline += p.cost(back, cached, max(back.Size()+keptOut, 0), back.Output)

	limit := parent.Limit
	if limit == 0 {
		limit = parent.Bills[l.back].Rates.Window
	}
	if in.Overflows = limit > 0 && limit >= int64(parent.Peak.Value) && p.peaks[l.back]+keptOut > limit; in.Overflows {
		return in
	}
	behind, readPrice := actual-inline, parent.Bills[l.back].Rates.Read
	in.Behind = Amount{Value: behind, Basis: Modelled}
	in.Extra = Amount{Value: behind - float64(keptOut)*(p.readPrices[l.back]-readPrice), Basis: Modelled}
	switch saving := float64(keptOut) * readPrice; {
	case behind <= 0:
		in.BreakEven = Amount{Basis: Modelled}
	case saving <= 0:
		in.Never = true
	default:
		in.BreakEven = Amount{Value: math.Ceil(behind / saving), Basis: Modelled}
	}
	return in
}

func allPriced(bills []Bill) bool {
	for i := range bills {
		if !bills[i].Cost.Known() {
			return false
		}
	}
	return true
}

// callTokens returns the tokens of the tool calls in a request's reply.
func (w *Window) callTokens(request int) (sum int64) {
	for i := w.firstItem(request); i < len(w.Items) && w.Items[i].Request == request; i++ {
		if item := &w.Items[i]; item.Tool != "" && item.Kind != transcript.Result {
			sum += item.Tokens
		}
	}
	return sum
}

func (w *Window) firstItem(request int) int {
	return sort.Search(len(w.Items), func(i int) bool { return w.Items[i].Request >= request })
}
