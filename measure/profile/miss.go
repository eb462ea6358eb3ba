package profile

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Miss is a request that had to send again much of what the one before it sent.
// Normally it reads all that from the cache, at a tenth of the price or less.
type Miss struct {
	Request int   // its index in the window
	Tokens  int64 // that it could have read, and did not
	// Extra is what those tokens cost beyond the price of reading them.
	Extra measure.Amount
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
					miss.Extra = measure.Amount{Value: float64(short) * (bill.uncachedPrice() - bill.Rates.Read), Basis: measure.Reported}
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

// MissCauses returns the causes, in the order in which they are tried.
func MissCauses() []MissCause { return []MissCause{MissModel, MissIdle, MissSlowCall, MissPrefix} }

// A MissSum adds up misses by their cause.
type MissSum struct {
	counts [4]int // beside MissCauses
	extras [4]measure.Sum
	// Seen says that there were requests that could have shown a miss. Without any, the count is unknown.
	Seen bool
}

// Add adds a miss.
func (s *MissSum) Add(m Miss) {
	i := slices.Index(MissCauses(), m.Cause)
	s.counts[i]++
	s.extras[i].Add(m.Extra)
}

// Merge adds the misses of another sum.
func (s *MissSum) Merge(t MissSum) {
	s.Seen = s.Seen || t.Seen
	for i := range s.counts {
		s.counts[i] += t.counts[i]
		s.extras[i].Merge(t.extras[i])
	}
}

// Of returns the number and the extra cost of the misses with one of some causes.
func (s MissSum) Of(causes ...MissCause) (requests int, extra measure.Amount) {
	var sum measure.Sum
	for i, cause := range MissCauses() {
		if slices.Contains(causes, cause) {
			requests += s.counts[i]
			sum.Merge(s.extras[i])
		}
	}
	if !s.Seen {
		return 0, measure.Amount{}
	}
	return requests, sum.Amount()
}

// Misses returns the sum of the run's cache misses.
func (p *Profile) Misses() (sum MissSum) {
	for _, w := range p.Windows {
		sum.Seen = sum.Seen || slices.ContainsFunc(w.Requests, isSized)
		for _, miss := range w.Misses {
			sum.Add(miss)
		}
	}
	return sum
}
