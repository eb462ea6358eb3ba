package profile

import (
	"math"
	"slices"
	"sort"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/transcript"
)

// This file asks what a run would have cost if the parent had done a child's
// work itself. With a child of four requests:
//
//	delegated   parent  spawn                       back        later ...
//	            child           c1    c2    c3    c4
//	without     parent  spawn+c1      c2    c3      c4+back     later ...
//
// The parent would make the child's first calls in the request that spawned it,
// and answer in the one that got its report back. So those two requests of the
// child vanish, and with them its start-up. The others become the parent's, on
// top of its longer prompt and at its prices.
//
// Up to the return, delegating is usually behind. From then on it gains with
// each later request, which without the subagent would have held the kept-out tokens too:
// at the read price or, if it missed the cache, at the price of sending them again.
// What the parent read again is not kept out, since it holds that either way. Nor is
// what the child repeated, which one agent would have had at hand.

// WithoutSubagent is the model of a run in which a parent did one child's work itself. It assumes
// the same reads, result and later conversation. Its money never enters a total or a verdict.
type WithoutSubagent struct {
	// Extra is how many dollars more delegating had cost by the end of the parent's segment.
	Extra measure.Amount `doc:"extra_usd"`
	// PaidBack says that delegating cost no more. Like Followed, it is nil if the replay has no price.
	PaidBack *bool `doc:"paid_back"`
	// BreakEven is the number of later requests after which delegating is ahead.
	BreakEven measure.Amount `doc:"break_even"`
	Never     bool           `doc:"never_breaks_even"` // it ends behind, and nothing was kept out
	Followed  *int           `doc:"requests_after"`    // the later requests that there really were
	// Overflows says that the parent's window could not have held the work, in which case there is no price.
	Overflows bool `doc:"inline_overflows"`
}

// Modelled reports whether the replay could be priced.
func (in WithoutSubagent) Modelled() bool { return in.Extra.Known() }

// A replayer holds what the replays of one parent's children share. Its lists lie
// beside the parent's requests.
type replayer struct {
	parent *Window
	prices *price.Table

	ends    []int       // the index after the last request of the segment
	peaks   []int64     // the largest prompt from there to the end of the segment
	resent  []float64   // what one more token would have cost in all requests up to there
	returns map[int]int // how many children each request heard back from
}

func newReplayer(parent *Window, children map[string]*Window, prices *price.Table) *replayer {
	n := len(parent.Requests)
	p := &replayer{
		parent:  parent,
		prices:  prices,
		ends:    parent.segmentEnds(),
		peaks:   make([]int64, n),
		resent:  make([]float64, n),
		returns: map[int]int{},
	}
	for _, child := range children {
		p.returns[child.link.back]++
	}
	var sum float64
	for i := range n {
		if _, missed := parent.MissAt(i); missed {
			sum += parent.Bills[i].Rates.Resending(1, parent.Requests[i].Usage)
		} else if parent.Requests[i].Sized() {
			sum += parent.Bills[i].Rates.Reading(1)
		}
		p.resent[i] = sum
	}
	for i := n - 1; i >= 0; i-- {
		if parent.Requests[i].Sized() {
			p.peaks[i] = parent.Requests[i].Size()
		}
		if i+1 < p.ends[i] {
			p.peaks[i] = max(p.peaks[i], p.peaks[i+1])
		}
	}
	return p
}

// replay models one child. The result is empty if the logs do not say enough.
func (p *replayer) replay(child *Window) WithoutSubagent {
	if !p.canReplay(child) {
		return WithoutSubagent{}
	}
	back := child.link.back
	keptOut := child.KeptOut.Value - child.Reread.Value
	if p.overflows(back, int64(keptOut)) {
		return WithoutSubagent{Overflows: true}
	}
	followed := p.ends[back] - back - 1
	in := WithoutSubagent{Followed: &followed}

	behind := p.onlyDelegated(child) - p.onlyWithout(child, int64(keptOut))
	savedBy := func(later int) float64 { return keptOut * (p.resent[back+later] - p.resent[back]) }
	in.Extra = measure.Amount{Value: behind - savedBy(followed), Basis: measure.Modelled}
	in.PaidBack = new(in.Extra.Value <= 0)

	savedPerRead := p.parent.Bills[back].Rates.Reading(keptOut)
	switch {
	case *in.PaidBack && behind <= 0:
		in.BreakEven = measure.Amount{Basis: measure.Modelled}
	case *in.PaidBack:
		later := sort.Search(followed, func(later int) bool { return savedBy(later) >= behind })
		in.BreakEven = measure.Amount{Value: float64(later), Basis: measure.Modelled}
	case savedPerRead > 0: // if the run had gone on, with a warm cache
		in.BreakEven = measure.Amount{Value: float64(followed) + math.Ceil(in.Extra.Value/savedPerRead), Basis: measure.Modelled}
	default:
		in.Never = true
	}
	return in
}

// completed returns a child with its last request, if the logs lack only that one and its parent was told of it.
func (w *Window) completed(parent *Window, options Options) *Window {
	if w.LastUsage.Prompt() == 0 || w.Coverage != transcript.Partial || len(w.Requests) == 0 {
		return w
	}
	before := w.Requests[len(w.Requests)-1]
	last := transcript.Request{Time: before.Time, Turn: before.Turn, Model: before.Model, Usage: w.LastUsage, Meter: transcript.Final}
	logged := *w.Window
	logged.Coverage = transcript.Whole
	logged.Requests = append(slices.Clip(w.Requests), last)
	whole := newWindow(&logged, options)
	whole.link = w.link
	whole.Repeated = w.Repeated
	whole.Reread = w.Reread
	whole.measureDelegation(parent)
	return whole
}

// canReplay reports whether the child finished, and its every request is known, and
// the parent's on both sides of it.
func (p *replayer) canReplay(child *Window) bool {
	spawn, back := child.link.spawn, child.link.back
	measured := child.KeptOut.Known() && child.Coverage == transcript.Whole && child.Growth.Basis == measure.Reported
	if !measured || child.Ending != "" || !child.link.instructed || back <= spawn {
		return false
	}
	// The parent's last request before the return gives the prices of the child's, had they been its own.
	bills := p.parent.Bills
	return allPriced(child.Bills...) && allPriced(bills[spawn], bills[back-1], bills[back])
}

// overflows reports whether a prompt from the return on would not have fitted with more tokens.
func (p *replayer) overflows(back int, more int64) bool {
	for _, limit := range []int64{p.parent.CompactsAt, p.parent.Limit, p.parent.Bills[back].Rates.Window} {
		// A limit that the parent really passed is not its limit. The client's own count can be a little below the API's.
		const slack = 1.05
		if slack*float64(limit) >= p.parent.Peak.Value {
			return more > 0 && p.peaks[back]+more > limit
		}
	}
	return false
}

// onlyDelegated returns what was paid up to the return that would not have been
// paid without the subagent. The rest of the spawning reply, such as its thinking, happens either way.
func (p *replayer) onlyDelegated(child *Window) float64 {
	l := child.link
	cost := child.Cost.Likely().Value + p.parent.Bills[l.spawn].Rates.Answering(float64(l.firstInstructions))
	// If the parent's cache expired while it waited, work of its own would have kept
	// that warm. Children that returned together share the loss.
	if miss, _ := p.parent.MissAt(l.back); miss.Cause == MissSlowCall {
		cost += miss.Extra.Value / float64(p.returns[l.back])
	}
	return cost
}

// onlyWithout returns what would have been paid up to the return only without delegating.
func (p *replayer) onlyWithout(child *Window, keptOut int64) float64 {
	l := child.link
	spawn := p.parent.Requests[l.spawn]
	last := len(child.Requests) - 1

	// The spawning reply has the child's first calls in place of the instructions.
	var cost float64
	if last > 0 {
		cost = p.parent.Bills[l.spawn].Rates.Answering(float64(child.Bills[0].LikelyOutput))
	}

	// Each request in between finds the prompt before it in the cache, and adds the child's step.
	var grown int64
	repeated := child.repeatedBy()
	for i := 1; i < last; i++ {
		r := &child.Requests[i]
		cached := spawn.Size() + grown
		if r.Break == "" {
			grown += max(r.Size()-child.Requests[i-1].Size()-repeated[i], 0)
		}
		cost += p.requestCost(spawn, cached, spawn.Size()+grown, child.Bills[i].LikelyOutput)
	}

	// The request that got the report back holds what was kept out as well. It reads
	// the part that those requests cached, unless it would have missed the cache anyway.
	back := p.parent.Requests[l.back]
	miss, missed := p.parent.MissAt(l.back)
	if back.Break != "" || missed && miss.Cause != MissSlowCall {
		grown = 0
	}
	// If the parent read some of it again, grown can be the larger. That much was then cached already.
	rates := p.parent.Bills[l.back].Rates
	cost += rates.Reading(float64(grown)) + rates.Writing(float64(keptOut-grown), p.parent.Hourly())

	// Web searches are billed whoever makes them.
	for i := range child.Requests {
		cost += child.Bills[i].Rates.Searching(child.Requests[i].Searches)
	}
	return cost
}

// requestCost prices a request like one of the parent's, with a prompt of another
// size. It reads the cached tokens and writes the rest.
func (p *replayer) requestCost(like transcript.Request, cached, size, output int64) float64 {
	cached = min(cached, size)
	like.Context = 0
	like.Usage = transcript.Usage{Read: cached, Output: output}
	if p.parent.Hourly() {
		like.Write1h = size - cached
	} else {
		like.Write = size - cached
	}
	rates, _ := p.prices.Rates(&like) // canReplay saw that its model has a price
	return rates.Cost(like.Usage)
}

// modelDiscount returns what a child's requests would have cost on its parent's
// model, less what they did. That part of a saving needs no separate window.
func (p *replayer) modelDiscount(child *Window) measure.Amount {
	if len(p.parent.Requests) == 0 || child.Coverage != transcript.Whole || !child.Cost.Known() {
		return measure.Amount{}
	}
	spawn := &p.parent.Requests[child.link.spawn]
	discount := measure.Amount{Basis: measure.Modelled}
	for i, r := range child.Requests {
		r.Model = spawn.Model
		r.Speed = spawn.Speed
		r.Output = child.Bills[i].LikelyOutput
		rates, priced := p.prices.Rates(&r)
		if !priced || !child.Bills[i].Cost.Known() {
			return measure.Amount{}
		}
		discount.Value += rates.Cost(r.Usage) - child.Bills[i].Rates.Cost(r.Usage)
	}
	return discount
}

func allPriced(bills ...Bill) bool {
	for i := range bills {
		if !bills[i].Cost.Known() || bills[i].isCopy {
			return false
		}
	}
	return true
}

// Replays add up the replays of some delegations. The dollars are those of the replayed ones only.
type Replays struct {
	Replayed, PaidBack int
	saved, discount    float64
}

// Add adds a delegation, if it was replayed.
func (r *Replays) Add(w *Window) {
	if w.Without.Modelled() {
		r.Merge(Replays{
			Replayed: 1,
			PaidBack: list.OneIf(*w.Without.PaidBack),
			saved:    -w.Without.Extra.Value,
			discount: w.ModelDiscount.Value,
		})
	}
}

// Merge adds other replays.
func (r *Replays) Merge(s Replays) {
	r.Replayed += s.Replayed
	r.PaidBack += s.PaidBack
	r.saved += s.saved
	r.discount += s.discount
}

// NetSaving returns what delegating saved against working without a subagent. A loss is negative.
func (r Replays) NetSaving() measure.Amount { return r.modelled(r.saved) }

// A ReplaySummary is what some replays came to.
type ReplaySummary struct {
	Replayed int            `doc:"replayed"`
	PaidBack measure.Amount `doc:"paid_back"` // as a share of those
	// NetSaving is negative for a loss. ModelDiscount is the part of it that came of a cheaper model.
	NetSaving     measure.Amount `doc:"net_saving_usd"`
	ModelDiscount measure.Amount `doc:"model_discount_usd"`
}

// Summary returns what the replays came to.
func (r Replays) Summary() ReplaySummary {
	return ReplaySummary{
		Replayed:      r.Replayed,
		PaidBack:      r.modelled(float64(r.PaidBack) / float64(r.Replayed)),
		NetSaving:     r.NetSaving(),
		ModelDiscount: r.modelled(r.discount),
	}
}

func (r Replays) modelled(value float64) measure.Amount {
	if r.Replayed == 0 {
		return measure.Amount{}
	}
	return measure.Amount{Value: value, Basis: measure.Modelled}
}
