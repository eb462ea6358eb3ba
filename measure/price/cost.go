package price

import "github.com/ctxstat/ctxstat/transcript"

// This file is the one place where tokens are multiplied by prices. All results are in US dollars.

// Rates are the prices that apply to one request.
type Rates struct {
	input, write, write1h, read, output float64 // per token
	search                              float64
	// Window is the most tokens that the model can hold, or 0 if not listed.
	Window int64
	// AtLeast says that a surcharge may apply whose size is not known.
	AtLeast bool
	// Undated says that the prices are today's, and may not have been those of the request's day.
	Undated bool
}

// Sending returns the cost of tokens that go to the model without the cache.
func (r *Rates) Sending(tokens float64) float64 { return tokens * r.input }

// Reading returns the cost of tokens that are read from the cache.
func (r *Rates) Reading(tokens float64) float64 { return tokens * r.read }

// Writing returns the cost of tokens that are written to the cache, for an hour or for the default time.
func (r *Rates) Writing(tokens float64, forAnHour bool) float64 {
	if forAnHour {
		return tokens * r.write1h
	}
	return tokens * r.write
}

// Answering returns the cost of tokens that the model puts out.
func (r *Rates) Answering(tokens float64) float64 { return tokens * r.output }

// Searching returns the fee for some web searches.
func (r *Rates) Searching(searches int64) float64 { return float64(searches) * r.search }

// Resending returns the cost of tokens that missed the cache, if they go the ways
// that a request's other uncached tokens did: some sent, and some written.
func (r *Rates) Resending(tokens float64, like transcript.Usage) float64 {
	uncached := transcript.Usage{Input: like.Input, Write: like.Write, Write1h: like.Write1h}
	return tokens * r.Cost(uncached) / float64(max(uncached.Prompt(), 1))
}

// Parts are a cost by the kind of token.
type Parts struct{ Input, Write, Read, Output, Searches float64 }

// Plus returns the sum of two costs.
func (p Parts) Plus(q Parts) Parts {
	return Parts{
		Input:    p.Input + q.Input,
		Write:    p.Write + q.Write,
		Read:     p.Read + q.Read,
		Output:   p.Output + q.Output,
		Searches: p.Searches + q.Searches,
	}
}

// Total returns the whole cost.
func (p Parts) Total() float64 { return p.Input + p.Write + p.Read + p.Output + p.Searches }

// Parts returns the cost of some tokens and web searches.
func (r *Rates) Parts(u transcript.Usage, searches int64) Parts {
	return Parts{
		Input:    r.Sending(float64(u.Input)),
		Write:    r.Writing(float64(u.Write), false) + r.Writing(float64(u.Write1h), true),
		Read:     r.Reading(float64(u.Read)),
		Output:   r.Answering(float64(u.Output)),
		Searches: r.Searching(searches),
	}
}

// Cost returns the cost of some tokens.
func (r *Rates) Cost(u transcript.Usage) float64 { return r.Parts(u, 0).Total() }
