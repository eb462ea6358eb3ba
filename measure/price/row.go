package price

import (
	"cmp"
	"math"

	"github.com/ctxstat/ctxstat/transcript"
)

// A row is one model's prices for a range of days and of prompt sizes.
type row struct {
	scope
	terms
	layer layer
	line  int // in its file
}

// A layer says which file a row is from. Where rows of both apply, the higher layer wins.
type layer int

const (
	builtinLayer layer = iota
	userLayer
	undatedLayer // of a model that neither has
)

// A scope says which requests a row applies to.
type scope struct {
	from, until transcript.Time // until is not included; 0 leaves that end open
	over        int64           // a size tier applies to prompts of more tokens than this
}

// terms are what a row charges, and what else it says about its model.
type terms struct {
	input, write, write1h, read, output  optional // dollars per million tokens
	search                               optional // dollars per thousand
	fast, ultrafast, batch, us, regional optional // multipliers
	window                               optional // tokens
	cheaper                              string   // a model's name
}

// An optional is a number that a row may leave out.
type optional struct {
	value float64
	given bool
}

func given(value float64) optional { return optional{value: value, given: true} }

func (s *scope) isTier() bool { return s.over > 0 }

// covers reports whether the scope holds a request at some time, with a prompt of size tokens.
func (s *scope) covers(at transcript.Time, size int64) bool {
	inDays := at >= s.from && (s.until == 0 || at < s.until)
	return inDays && (!s.isTier() || size > s.over)
}

// end is until, with an open end as the latest of times.
func (s *scope) end() transcript.Time { return cmp.Or(s.until, math.MaxInt64) }

// outranks reports whether r is chosen over another row that also applies, or over none.
func (r *row) outranks(other *row) bool {
	switch {
	case other == nil:
		return true
	case r.layer != other.layer:
		return r.layer > other.layer
	case r.over != other.over:
		return r.over > other.over
	case r.from != other.from:
		return r.from > other.from
	}
	return r.end() < other.end()
}

// inherit fills in what a user's row leaves out. Prices per token are not
// inherited, since a list price beside a negotiated one would be a guess. Nor is a
// region's surcharge, which the user's price may hold already.
func (t *terms) inherit(builtin terms) {
	t.search = cmp.Or(t.search, builtin.search)
	t.fast = cmp.Or(t.fast, builtin.fast)
	t.ultrafast = cmp.Or(t.ultrafast, builtin.ultrafast)
	t.batch = cmp.Or(t.batch, builtin.batch)
	t.us = cmp.Or(t.us, builtin.us)
	t.window = cmp.Or(t.window, builtin.window)
}
