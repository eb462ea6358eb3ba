package measure

import "github.com/ctxstat/ctxstat/transcript"

// A request normally reads from the cache all that the one before it sent, at a
// tenth of the price or less. A Miss is a request that had to send much of it again.
type Miss struct {
	Request int   // its index in the window
	Tokens  int64 // that it could have read, and did not
	// Extra is what those tokens cost beyond the price of reading them.
	Extra Amount
	Cause MissCause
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
		if before != nil {
			readable := min(r.Size(), before.Size())
			short := readable - r.Read
			if short > leastMissTokens && float64(short) > leastMissShare*float64(readable) {
				miss := Miss{Request: i, Tokens: short, Cause: w.missCause(before, r)}
				if bill := w.Bills[i]; bill.Cost.Known() {
					miss.Extra = Amount{Value: float64(short) * (bill.uncachedPrice() - bill.Rates.Read), Basis: Reported}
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

// uncachedPrice returns what the request paid, on average, for a token that it did not read from the cache.
func (b Bill) uncachedPrice() float64 {
	uncached := promptOf(b.Usage.Usage)
	uncached.Read = 0
	return b.Rates.Cost(uncached) / float64(max(uncached.Prompt(), 1))
}
