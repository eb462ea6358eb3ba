package charge

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/measure/profile"
)

// Spend is the figures of some whole requests. Plain numbers are dollars, unless they count something.
type Spend struct {
	Usage measure.Usage
	// Unpriced is the part of Usage that the cost leaves out.
	Unpriced measure.Usage
	// Lumped is the priced prompt tokens of requests whose number is not known, as in a usage export.
	Lumped int64
	cost   measure.Sum
	// Parts and Stated divide the cost: by the kind of token, and what a client states only as a whole.
	Parts  price.Parts
	Stated float64

	// Sized counts the requests whose usage shows the size of their window, and Size adds those sizes up.
	Sized, Size int64
	missExtra   measure.Sum // what missing the cache cost beyond reading it
	// HourlyExtra is what writing to the cache for an hour cost beyond writing for five minutes.
	HourlyExtra float64
	// CheaperSaving is how much less the requests would have cost on the model in the label Cheaper.
	CheaperSaving float64
}

// Plus returns the sum of two spends.
func (s Spend) Plus(t Spend) Spend {
	s.Usage = s.Usage.Add(t.Usage)
	s.Unpriced = s.Unpriced.Add(t.Unpriced)
	s.Lumped += t.Lumped
	s.cost.Merge(t.cost)
	s.Parts = s.Parts.Plus(t.Parts)
	s.Stated += t.Stated
	s.Sized += t.Sized
	s.Size += t.Size
	s.missExtra.Merge(t.missExtra)
	s.HourlyExtra += t.HourlyExtra
	s.CheaperSaving += t.CheaperSaving
	return s
}

// Cost returns the cost at list prices.
func (s Spend) Cost() measure.Amount { return s.cost.Amount() }

// MissExtra returns what the cache misses among the requests cost beyond reading the same tokens.
func (s Spend) MissExtra() measure.Amount { return s.missExtra.Amount() }

// Content is the figures of something that requests held or put out.
type Content struct {
	// Tokens count once, where they entered. The cost is that of every request that held them.
	Tokens float64
	cost   measure.Sum
}

func contentOf(tokens float64, cost measure.Amount) Content {
	c := Content{Tokens: tokens}
	c.cost.Add(cost)
	return c
}

// Plus returns the sum of two contents.
func (c Content) Plus(d Content) Content {
	c.Tokens += d.Tokens
	c.cost.Merge(d.cost)
	return c
}

// Cost returns the cost at list prices.
func (c Content) Cost() measure.Amount { return c.cost.Amount() }

// Misses are the requests that missed the cache.
type Misses struct {
	// Requests is nil if no request could have shown a miss.
	Requests *int64         `doc:"requests"`
	Extra    measure.Amount `doc:"extra_usd"`
	// Causes are ctxstat's guesses, and Reasons the API's own, for those misses that have one.
	Causes  []MissCause `doc:"causes"`
	Reasons []MissCause `doc:"reasons"`
	// Explained has each miss under its reason if that tells anything, and else under its cause.
	Explained []MissCause
}

// A MissCause is the misses that had one cause.
type MissCause struct {
	Name     profile.MissCause `doc:"name"`
	Requests int64             `doc:"requests"`
	Extra    measure.Amount    `doc:"extra_usd"`
}

// MissesIn returns the misses among a run's own requests.
func MissesIn(p *profile.Profile) Misses {
	var requests Table[Spend]
	Scope{}.EachRequest(p, func(r Billed) {
		var at Labels
		var s Spend
		if r.Sized() && r.Index >= 0 {
			describeWindow(r, &at, &s)
			requests.Add(&at, s)
		}
	})
	return MissesOf(requests.All())
}

// MissesOf returns the misses among some requests.
func MissesOf(requests Selection[Spend]) (m Misses) {
	if requests.Total().Sized == 0 {
		return m
	}
	var all Spend
	for _, cause := range profile.MissCauses() {
		missed := requests.Where(Miss, string(cause)).Total()
		if missed.Sized > 0 {
			m.Causes = append(m.Causes, MissCause{Name: cause, Requests: missed.Sized, Extra: missed.MissExtra()})
			all = all.Plus(missed)
		}
	}
	for _, g := range requests.WhereFunc(Miss, func(cause string) bool { return cause != "" }).By(Miss, MissReason) {
		miss := profile.Miss{Cause: profile.MissCause(g.Values[0]), Reason: g.Values[1]}
		m.Explained = addMisses(m.Explained, miss.Explanation(), g.Sum)
		if miss.Reason != "" {
			m.Reasons = addMisses(m.Reasons, profile.MissCause(miss.Reason), g.Sum)
		}
	}
	m.Requests = &all.Sized
	m.Extra = all.MissExtra()
	return m
}

// addMisses adds some missed requests to a list that has the most expensive first.
func addMisses(all []MissCause, name profile.MissCause, missed Spend) []MissCause {
	extra := missed.missExtra
	if i := slices.IndexFunc(all, func(c MissCause) bool { return c.Name == name }); i >= 0 {
		extra.Add(all[i].Extra)
		missed.Sized += all[i].Requests
		all = slices.Delete(all, i, i+1)
	}
	all = append(all, MissCause{Name: name, Requests: missed.Sized, Extra: extra.Amount()})
	slices.SortFunc(all, func(a, b MissCause) int {
		return cmp.Or(cmp.Compare(b.Extra.Value, a.Extra.Value), cmp.Compare(a.Name, b.Name))
	})
	return all
}
