package spend

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/list"
)

// A Cover says which days of the period a user's data spans. They are empty if it has none.
type Cover struct {
	User  string `doc:"user"`
	First string `doc:"first_day,null"`
	Last  string `doc:"last_day,null"`
	Days  int    `doc:"days"` // with any spend
}

// usersOf returns the users who have some charges, in order.
func usersOf(requests charge.Selection[charge.Spend]) []string {
	return list.Map(InOrder(requests, charge.User), func(s Slice) string { return s.Name })
}

// coverage returns the cover of each user in the period or in the one before.
func (r *Review) coverage() []Cover {
	daysOf := map[string][]string{}
	for _, g := range r.InPeriod().By(charge.User, charge.Day) {
		if user, day := g.Values[0], g.Values[1]; day != charge.Undated {
			daysOf[user] = append(daysOf[user], day)
		}
	}
	return list.Map(usersOf(r.Requests.Where(charge.When, charge.Now, charge.Before)), func(user string) Cover {
		days := daysOf[user]
		if days == nil {
			return Cover{User: user}
		}
		return Cover{User: user, First: slices.Min(days), Last: slices.Max(days), Days: len(days)}
	})
}

// A Change divides the difference between two periods into dollars that add up to it.
type Change struct {
	// People is the cost of the users who came, less that of those who went.
	People float64 `doc:"people"`
	// The others' cost is their requests, times the tokens in each, times the price of a token.
	Requests float64 `doc:"requests"`
	Context  float64 `doc:"context"`
	Price    float64 `doc:"price"`

	Came, Went int // users
	// IsPartial says that so much is unpriced that these figures, which are of the rest, may mislead.
	IsPartial bool
	// IsUnsplit says that no requests were counted, so Requests stands for their number and their size together.
	IsUnsplit bool
	// Project moved most in the direction of the total, by ProjectChange dollars. It is empty if none did.
	Project       string
	ProjectChange float64
}

func (r *Review) change() *Change {
	allNow, allBefore := r.InPeriod(), r.Earlier()
	if allBefore.Total().Cost().Value == 0 || !allNow.Total().Cost().Known() {
		return nil
	}
	bothNow, bothBefore := r.AmongBoth()
	now, before := bothNow.Total(), bothBefore.Total()
	difference := allNow.Total().Cost().Value - allBefore.Total().Cost().Value
	amongBoth := now.Cost().Value - before.Cost().Value
	both := len(usersOf(bothNow))
	c := &Change{People: difference - amongBoth, Came: len(usersOf(allNow)) - both, Went: len(usersOf(allBefore)) - both}

	const mostUnpriced = 0.05 // of a period's tokens; a choice
	for _, s := range []charge.Spend{allNow.Total(), allBefore.Total()} {
		c.IsPartial = c.IsPartial || float64(s.Unpriced.Processed()) > mostUnpriced*float64(s.Usage.Processed())
	}

	if priceNow, priceBefore := tokenPrice(now), tokenPrice(before); priceNow > 0 && priceBefore > 0 {
		// The logarithms of the factors' ratios add up to that of the costs'.
		weight := logarithmicMean(now.Cost().Value, before.Cost().Value)
		c.Price = weight * math.Log(priceNow/priceBefore)
		sizeNow, sizeBefore := meanPrompt(now), meanPrompt(before)
		c.IsUnsplit = sizeNow == 0 || sizeBefore == 0
		if !c.IsUnsplit {
			c.Context = weight * math.Log(sizeNow/sizeBefore)
		}
	}
	c.Requests = amongBoth - c.Context - c.Price
	for _, dollars := range []*float64{&c.People, &c.Requests, &c.Context, &c.Price} {
		*dollars = measure.Amount{Value: *dollars}.Rounded()
	}

	changes := map[string]float64{}
	for _, s := range InOrder(allNow, charge.Project) {
		changes[s.Name] += s.Cost.Value
	}
	for _, s := range InOrder(allBefore, charge.Project) {
		changes[s.Name] -= s.Cost.Value
	}
	for _, project := range slices.Sorted(maps.Keys(changes)) {
		if len(changes) > 1 && changes[project]*difference > c.ProjectChange*difference {
			c.Project = project
			c.ProjectChange = changes[project]
		}
	}
	return c
}

func pricedPrompt(s charge.Spend) int64 { return s.Usage.Prompt() - s.Unpriced.Prompt() }

// tokenPrice returns the cost for each token of the priced prompts, or 0 if there are none.
func tokenPrice(s charge.Spend) float64 {
	if pricedPrompt(s) == 0 {
		return 0
	}
	return s.Cost().Value / float64(pricedPrompt(s))
}

// meanPrompt returns that of the priced requests whose number is known, or 0 if there are none.
func meanPrompt(s charge.Spend) float64 {
	requests := s.Usage.Requests - s.Unpriced.Requests
	if requests == 0 {
		return 0
	}
	return float64(pricedPrompt(s)-s.Lumped) / float64(requests)
}

func logarithmicMean(a, b float64) float64 {
	if math.Abs(a-b) < 1e-9 {
		return a
	}
	return (a - b) / math.Log(a/b)
}

// heading returns what a period that is under way will cost at its pace so far. For any other it is unknown.
func (r *Review) heading(soFar measure.Amount) measure.Amount {
	p := r.Period
	// Under a day says nothing of a month's pace.
	passed := r.Now.Sub(p.From)
	if !r.UnderWay() || p.From.IsZero() || p.Until.IsZero() || passed < 24*time.Hour || !soFar.Known() {
		return measure.Amount{}
	}
	return measure.Amount{Value: soFar.Value * float64(p.Until.Sub(p.From)) / float64(passed), Basis: measure.Modelled}
}
