// Package replay asks what a window's prompts would have cost with something changed.
//
// A [Trace] keeps the size and the cache state of each request. [Trace.Replay] goes
// through it again, with the conversation cut where a change would have cut it, and
// adds what the change itself costs. It assumes that the agent then does the same
// work in the same requests. With no change, it gives what was really paid,
// unless the client would compact sooner today.
package replay

import (
	"math"
	"slices"
	"sort"

	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Trace is what a replay needs of one window.
type Trace struct {
	steps   []step
	tariffs []tariff
	hourly  bool
	// StartUp is the size of the window's first prompt, or 0 if that held an earlier conversation.
	StartUp int64
	Peak    int64
	// CompactsAt is where the client would compact by itself today, or 0. No replay goes beyond it.
	CompactsAt int64
}

// A step is one request. A month has millions, so it is small.
type step struct {
	size, read, input, write1h int32 // tokens; the rest of size was written for five minutes
	request                    int32 // its index in the window
	edited                     int32 // at the end of a phase of reading: the tokens of the files that the agent goes on to edit
	tariff                     uint16
	facts                      facts
}

// facts are what is true of a step.
type facts uint16

const (
	opens       facts = 1 << iota // the window, or a segment of it
	missed                        // the cache
	expired                       // the miss came of a pause
	idle                          // that pause was between two turns
	overMinutes                   // the pause before it was over five minutes
	overHour
	reading     // it holds a result of a long phase of reading
	endsReading // and the last of them
	slowReading // of a phase that outlasted the cache
	uncounted   // it was made, but outside the period or by another run, so it costs nothing here
)

func (f facts) has(g facts) bool { return f&g != 0 }

// A tariff is a model's rates for a small prompt, and for one from the size largeFrom on.
type tariff struct {
	small, large price.Rates
	largeFrom    int64
}

func (t *tariff) at(size int64) *price.Rates {
	if size >= t.largeFrom {
		return &t.large
	}
	return &t.small
}

// A phase of reading is worth a subagent from both of these on. They are choices.
const (
	LongReading         = 20_000 // tokens
	longReadingRequests = 3
)

// New returns the trace of a window, in which only some requests count. It leaves out
// those without a price, and those whose usage is not that of one prompt.
func New(w *profile.Window, counts func(request int) bool, prices *price.Table) Trace {
	t := Trace{hourly: w.Hourly(), steps: make([]step, 0, len(w.Requests))}
	if !w.Inherits {
		t.StartUp = int64(w.StartUp.Value)
	}
	known, edited := factsOf(w)
	pending := opens
	var before transcript.Time
	var tariffRates []price.Rates // the real rates that led to each tariff
	for i := range w.Requests {
		r := &w.Requests[i]
		if r.Break != "" {
			pending = opens
		}
		if !r.Sized() || r.Context > 0 || !w.Bills[i].Cost.Known() || r.Size() > math.MaxInt32 {
			continue
		}
		s := step{size: int32(r.Size()), read: int32(r.Read), input: int32(r.Input), write1h: int32(r.Write1h)}
		s.request = int32(i)
		s.edited = edited[i]
		s.facts = known[i] | pending | pauseFacts(before, r.Time)
		if !counts(i) {
			s.facts |= uncounted
		}
		n := slices.Index(tariffRates, w.Bills[i].Rates)
		if n < 0 {
			n = len(tariffRates)
			tariffRates = append(tariffRates, w.Bills[i].Rates)
			t.tariffs = append(t.tariffs, tariffOf(*r, w.Bills[i].Rates, prices))
		}
		s.tariff = uint16(n)
		t.steps = append(t.steps, s)
		t.Peak = max(t.Peak, r.Size())
		pending = 0
		before = r.Time
	}
	return t
}

func pauseFacts(before, now transcript.Time) facts {
	switch {
	case before == 0 || now-before <= profile.ShortLifetime:
		return 0
	case now-before <= profile.LongLifetime:
		return overMinutes
	}
	return overMinutes | overHour
}

// factsOf returns what the window's misses and phases of reading say of each request, and each step's edited.
func factsOf(w *profile.Window) (known []facts, edited map[int]int32) {
	known = make([]facts, len(w.Requests))
	for _, miss := range w.Misses {
		known[miss.Request] = missed
		if miss.Cause == profile.MissIdle {
			known[miss.Request] |= idle
		}
		if (miss.Cause == profile.MissIdle || miss.Cause == profile.MissSlowCall) && !miss.Changed() {
			known[miss.Request] |= expired
		}
	}
	if w.Kind != transcript.Main || w.Growth.Value < LongReading {
		return known, nil
	}
	lastEdit := map[string]int{} // the request, by file
	for i := range w.Items {
		lastEdit[w.Items[i].Edited()] = w.Items[i].Request
	}
	edited = map[int]int32{}
	for _, s := range w.ReadingPhases() {
		if s.Tokens < LongReading || s.Last-s.First+1 < longReadingRequests {
			continue
		}
		for i := s.First; i <= s.Last; i++ {
			known[i] |= reading
		}
		known[s.Last] |= endsReading
		for _, file := range s.Heaviest {
			if lastEdit[file.Name] > s.Last {
				edited[s.Last] += int32(file.Tokens)
			}
		}
		if pause := pauseFacts(w.Requests[s.First-1].Time, w.Requests[s.Last].Time); pause.has(overMinutes) {
			known[s.Last] |= slowReading
		}
	}
	return known, edited
}

// tariffOf returns a request's rates, with those that a smaller prompt would have had.
func tariffOf(r transcript.Request, rates price.Rates, prices *price.Table) tariff {
	size := r.Size()
	ratesAt := func(size int) price.Rates {
		r.Context = int64(size)
		rates, _ := prices.Rates(&r) // its model has a price
		return rates
	}
	t := tariff{small: ratesAt(1), large: rates}
	if t.small != t.large {
		t.largeFrom = int64(sort.Search(int(size), func(size int) bool { return ratesAt(size+1) == rates }) + 1)
	}
	return t
}

// HasReading reports whether the window has a long phase of reading.
func (t *Trace) HasReading() bool { return t.has(endsReading) }

// HasIdleMiss reports whether the window's cache ever expired between two turns.
func (t *Trace) HasIdleMiss() bool { return t.has(idle) }

func (t *Trace) has(f facts) bool {
	return slices.ContainsFunc(t.steps, func(s step) bool { return s.facts.has(f) })
}
