package replay

import (
	"cmp"

	"github.com/ctxstat/ctxstat/measure/price"
)

// A Lifetime is how long a cache entry lasts. The zero Lifetime leaves it as it was.
type Lifetime string

// The lifetimes, as the clients' settings name them.
const (
	FiveMinutes Lifetime = "5m"
	OneHour     Lifetime = "1h"
)

// A Change is what to do differently. The zero Change is to do the same.
type Change struct {
	Lifetime Lifetime
	// CompactAt is the size in tokens above which the conversation is summarised, or 0.
	CompactAt int64
	// FreshStart summarises it when its cache has expired between two turns, if it is over FreshStartFrom.
	FreshStart bool
	// Subagent, if set, does each long phase of reading.
	Subagent *Subagent

	// Doubt chooses among the assumptions, from 0 for the most hopeful to 1 for the least.
	Doubt float64
	// StartUp is assumed for a window whose own is not known.
	StartUp int64
}

// A Subagent is what delegating takes, as the user's own delegations show it.
type Subagent struct {
	StartUp int64
	// Passed is its instructions and its return, and Reread what the parent reads again, as shares of what it read.
	Passed, Reread float64
}

// What going on from a summary takes, in tokens. These are choices.
const (
	SummaryTokens  = 8_000
	LeastReread    = 20_000
	MostReread     = 40_000
	FreshStartFrom = 100_000
)

// A Replayed is the outcome of a replay, in dollars.
type Replayed struct {
	Cost float64 // of the prompts, and of all that the change adds
	// Front is what one more token at the start of every prompt would have cost.
	Front       float64
	Summaries   int
	Delegations int
	// First is the index of the request before which the change first has a summary written, or 0.
	First int
}

// A prompt is a request as it is replayed: so many tokens, of which so many are read from the cache.
type prompt struct{ size, read int64 }

type replayer struct {
	*Trace
	Change
	Replayed

	cut          int64 // the tokens by which the conversation is shorter than it really was
	realBefore   int64 // the previous prompt's real size
	before       int64 // and its size as replayed
	inSubagent   int64 // the size of the subagent's previous prompt, or 0 outside a phase of reading
	readingStart int64 // the real size before the phase
}

// Replay returns what the window would have cost with a change.
func (t *Trace) Replay(c Change) Replayed {
	r := replayer{Trace: t, Change: c}
	for i := range t.steps {
		r.step(&t.steps[i])
	}
	return r.Replayed
}

func (r *replayer) step(s *step) {
	size := int64(s.size)
	if s.facts.has(opens) || size < r.realBefore {
		// The client cut the conversation itself, perhaps where the replay had already.
		r.cut = min(r.cut, max(size-r.before, 0))
	}
	cutBefore := r.cut
	isReading := r.Subagent != nil && s.facts.has(reading) && !s.facts.has(opens|missed) && size >= r.realBefore
	if isReading {
		r.delegate(s)
		if !s.facts.has(endsReading) {
			r.realBefore = size
			return // the parent makes no request meanwhile
		}
	}
	waitedTooLong := r.inSubagent > 0 && s.facts.has(slowReading) && !r.lastsAnHour()
	if r.inSubagent > 0 {
		r.hearBack(s)
	}

	p := prompt{size: max(size-r.cut, 1)}
	var isCold bool
	p.read, isCold = r.cached(s, cutBefore)
	if waitedTooLong {
		p.read = 0
	}
	p.read = min(p.read, p.size)
	afterPause := r.FreshStart && isCold && s.facts.has(idle) && p.size > FreshStartFrom
	isAsked := afterPause || r.CompactAt > 0 && p.size > r.CompactAt
	if isAsked || r.CompactsAt > 0 && p.size > r.CompactsAt {
		long := p
		p = r.summarise(s, p)
		if isAsked && p != long && !s.facts.has(uncounted) {
			r.Summaries++
			r.First = cmp.Or(r.First, int(s.request))
		}
	}
	r.pay(s, p)
	r.realBefore = size
	r.before = p.size
}

func (r *replayer) lastsAnHour() bool { return r.Lifetime == OneHour || r.Lifetime == "" && r.hourly }

// cached returns the tokens that a request finds in the cache, and whether it has missed that.
func (r *replayer) cached(s *step, cutBefore int64) (read int64, isCold bool) {
	read = int64(s.read)
	shortened := r.hourly && r.Lifetime == FiveMinutes
	lengthened := !r.hourly && r.Lifetime == OneHour
	switch {
	case r.before == 0 && shortened:
		// What a first request reads, another run left there, and it is not known how long before.
		return int64(float64(read) * (1 - r.Doubt)), false
	case shortened && s.facts.has(overMinutes) && !s.facts.has(overHour):
		return 0, true
	case lengthened && s.facts.has(expired) && !s.facts.has(overHour):
		return r.before, false
	case r.cut == 0:
		return read, s.facts.has(missed)
	case s.facts.has(missed | opens):
		return min(read, r.before), s.facts.has(missed) // it reads only the start, which a cut leaves alone
	}
	return min(max(read-cutBefore, 0), r.before), false
}

// summarise has a prompt answered by a summary, and returns the prompt that goes on from that.
func (r *replayer) summarise(s *step, long prompt) prompt {
	startUp := r.Trace.StartUp
	if startUp == 0 {
		startUp = r.Change.StartUp
	}
	reread := LeastReread + int64(r.Doubt*(MostReread-LeastReread))
	short := prompt{size: startUp + SummaryTokens + reread, read: startUp}
	// Where the start-up leaves no room, nobody would compact after every few requests.
	const leastGain = 0.2
	if float64(short.size) > (1-leastGain)*float64(long.size) {
		return long
	}
	r.pay(s, long)
	r.add(s, r.rates(s, long.size).Answering(SummaryTokens))
	r.cut = int64(s.size) - short.size
	return short
}

// delegate makes a step a request of the subagent, which starts with a cold cache of five minutes.
func (r *replayer) delegate(s *step) {
	if r.inSubagent == 0 {
		r.readingStart = r.realBefore
		r.inSubagent = r.Subagent.StartUp
		r.add(s, r.rates(s, r.inSubagent).Writing(float64(r.inSubagent), false))
	}
	size := r.Subagent.StartUp + int64(s.size) - r.readingStart
	rates := r.rates(s, size)
	r.add(s, rates.Reading(float64(r.inSubagent))+rates.Writing(float64(size-r.inSubagent), false))
	r.inSubagent = size
}

// hearBack ends a phase of reading. The parent holds only the instructions, the report, and what it reads again.
// That includes every file that it edits.
func (r *replayer) hearBack(s *step) {
	read := float64(r.inSubagent - r.Subagent.StartUp)
	r.add(s, r.rates(s, r.before).Answering(read*r.Subagent.Passed))
	reread := max(read*r.Subagent.Reread, float64(s.edited))
	r.cut += int64(max(read*(1-r.Subagent.Passed)-reread, 0))
	r.inSubagent = 0
	if !s.facts.has(uncounted) {
		r.Delegations++
	}
}

func (r *replayer) rates(s *step, size int64) *price.Rates { return r.tariffs[s.tariff].at(size) }

func (r *replayer) add(s *step, dollars float64) {
	if !s.facts.has(uncounted) {
		r.Cost += dollars
	}
}

// pay adds the cost of a prompt that is sent in place of a step's.
func (r *replayer) pay(s *step, p prompt) {
	if s.facts.has(uncounted) {
		return
	}
	rates := r.rates(s, p.size)
	uncached := p.size - p.read
	input := min(int64(s.input), uncached)
	r.Cost += rates.Reading(float64(p.read)) + rates.Sending(float64(input)) + r.writing(s, rates, float64(uncached-input))
	if p.read > 0 {
		r.Front += rates.Reading(1)
	} else {
		r.Front += r.writing(s, rates, 1)
	}
}

// writing returns what a step pays to put tokens into the cache. Unless the lifetime
// is changed, they are written for an hour in the share that the step's own were.
func (r *replayer) writing(s *step, rates *price.Rates, tokens float64) float64 {
	if written := s.size - s.read - s.input; r.Lifetime == "" && written > 0 {
		hourly := tokens * float64(s.write1h) / float64(written)
		return rates.Writing(hourly, true) + rates.Writing(tokens-hourly, false)
	}
	return rates.Writing(tokens, r.lastsAnHour())
}
