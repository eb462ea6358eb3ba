package spend

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
)

// A Slice is the spend of one role, model, project, user or day.
type Slice struct {
	Name  string
	Usage measure.Usage
	cost  measure.Sum
}

// Cost returns the slice's cost at list prices.
func (s Slice) Cost() measure.Amount { return s.cost.Amount() }

func (s *Slice) add(usage measure.Usage, cost measure.Amount) {
	s.Usage = s.Usage.Add(usage)
	s.cost.Add(cost)
}

func (s *Slice) merge(t Slice) {
	s.Usage = s.Usage.Add(t.Usage)
	s.cost.Merge(t.cost)
}

// Combine returns the sum of some slices under a new name.
func Combine(name string, parts []Slice) Slice {
	sum := Slice{Name: name}
	for _, part := range parts {
		sum.merge(part)
	}
	return sum
}

// A breakdown divides a total into slices, by their names.
type breakdown map[string]*Slice

func (b breakdown) add(name string, s Slice) {
	if b[name] == nil {
		b[name] = &Slice{Name: name}
	}
	b[name].merge(s)
}

// sorted returns the slices, dearest first. Those without a price go by their tokens.
func (b breakdown) sorted() []Slice {
	all := b.all()
	slices.SortFunc(all, func(s, t Slice) int {
		return cmp.Or(
			cmp.Compare(t.Cost().Value, s.Cost().Value),
			cmp.Compare(t.Usage.Processed(), s.Usage.Processed()),
			cmp.Compare(s.Name, t.Name),
		)
	})
	return all
}

// all returns the slices in no order.
func (b breakdown) all() []Slice {
	all := make([]Slice, 0, len(b))
	for _, s := range b {
		all = append(all, *s)
	}
	return all
}

// Classes is the cost in dollars of each class of token, and of tool fees.
type Classes struct {
	Input, Write, Read, Output, Fees float64
	// Unsplit is the cost that a client states only as a whole.
	Unsplit float64
}

func classesOf(c Charge) Classes {
	if c.Bill.Stated {
		return Classes{Unsplit: c.Bill.Cost.Value}
	}
	rates := c.Bill.Rates
	return Classes{
		Input:  float64(c.Input) * rates.Input,
		Write:  float64(c.Write)*rates.Write + float64(c.Write1h)*rates.Write1h,
		Read:   float64(c.Read) * rates.Read,
		Output: float64(c.Output) * rates.Output,
		Fees:   float64(c.Searches) * rates.Search,
	}
}

func (c *Classes) add(d Classes) {
	c.Input += d.Input
	c.Write += d.Write
	c.Read += d.Read
	c.Output += d.Output
	c.Fees += d.Fees
	c.Unsplit += d.Unsplit
}
