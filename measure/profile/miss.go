package profile

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Miss is a request that had to send again much of what the one before it sent.
// Normally it reads all that from the cache, at a tenth of the price or less.
type Miss struct {
	Request int // its index in the window
	// Extra is what the tokens that it could have read cost, beyond the price of reading them.
	Extra measure.Amount
	Cause MissCause
	// Reason is the API's own, or empty.
	Reason string
}

// Changed reports whether the API says that the prompt had changed, so that no cache would have held it.
func (m Miss) Changed() bool { return strings.HasSuffix(m.Reason, "_changed") }

// Explanation returns the API's reason if that names a change, and else the cause. Its other reasons say only that it could not compare.
func (m Miss) Explanation() MissCause {
	if m.Reason == "model_changed" {
		return MissModel
	}
	if m.Changed() {
		return MissCause(m.Reason)
	}
	return m.Cause
}

// A MissCause is why a request missed the cache.
type MissCause string

// The causes. A miss has the first that fits.
const (
	MissModel    MissCause = "model"     // it went to another model than the request before
	MissIdle     MissCause = "idle"      // the cache had expired between two turns
	MissSlowCall MissCause = "slow_call" // the cache had expired within a turn
	MissPrefix   MissCause = "prefix"    // something early in the prompt changed, or the cache was lost
)

// A shortfall is a miss only beyond both of these. They are choices, which leave
// out the small ones that come of where a client puts its cache marks.
const (
	leastMissTokens = 5000
	leastMissShare  = 0.2
)

// The lifetimes of a cache entry, in milliseconds.
const (
	ShortLifetime transcript.Time = 5 * 60_000
	LongLifetime  transcript.Time = 60 * 60_000
)

// Hourly reports whether the window mostly writes its cache for an hour.
func (w *Window) Hourly() bool { return w.Usage != nil && w.Usage.Write1h > w.Usage.Write }

// findMisses fills in the window's Misses.
func (w *Window) findMisses() {
	var before *transcript.Request // in the same segment
	for i := range w.Requests {
		r := &w.Requests[i]
		if r.Break != "" {
			before = nil
		}
		if !r.Sized() {
			continue
		}
		if before != nil && !w.Bills[i].isCopy {
			readable := min(r.Size(), before.Size())
			short := readable - r.Read
			if short > leastMissTokens && float64(short) > leastMissShare*float64(readable) {
				miss := Miss{Request: i, Cause: w.missCause(before, r), Reason: r.MissReason}
				if bill := w.Bills[i]; bill.Cost.Known() {
					extra := bill.Rates.Resending(float64(short), r.Usage) - bill.Rates.Reading(float64(short))
					miss.Extra = measure.Amount{Value: extra, Basis: measure.Reported}
				}
				w.Misses = append(w.Misses, miss)
			}
		}
		before = r
	}
}

func (w *Window) missCause(before, r *transcript.Request) MissCause {
	lifetime := ShortLifetime
	if w.Hourly() {
		lifetime = LongLifetime
	}
	switch {
	case r.Model != before.Model:
		return MissModel
	case before.Time == 0 || r.Time-before.Time <= lifetime:
		return MissPrefix
	case r.Turn != before.Turn:
		return MissIdle
	}
	return MissSlowCall
}

// MissAt returns the miss of the request with an index, if it is one.
func (w *Window) MissAt(request int) (Miss, bool) {
	i, found := slices.BinarySearchFunc(w.Misses, request, func(m Miss, request int) int { return m.Request - request })
	if !found {
		return Miss{}, false
	}
	return w.Misses[i], true
}

// MissCauses returns the causes, in the order in which they are tried.
func MissCauses() []MissCause { return []MissCause{MissModel, MissIdle, MissSlowCall, MissPrefix} }
