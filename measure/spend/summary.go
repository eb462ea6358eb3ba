package spend

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/advice"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/list"
)

// An Overview says where the money of some runs went. Each breakdown has the most expensive first, and adds up to Total.
type Overview struct {
	Runs          int           `doc:"runs"`
	Total         Slice         `doc:"total"`
	ByRole        []Slice       `doc:"by_role"`
	BySource      []Source      `doc:"by_source"`
	Items         []Item        `doc:"dearest_items"` // up to ListedItems of each kind
	Misses        charge.Misses `doc:"cache_misses"`
	MostExpensive []RunCost     `doc:"dearest"`

	ItemCounts map[string]int // by kind, listed or not
}

// A Summary is all that a cost review says of its period.
type Summary struct {
	From  time.Time `doc:"from,null"`
	Until time.Time `doc:"until,null"`
	Overview
	LikelyCost measure.Amount `doc:"likely_cost_usd"`
	Delegated  Slice          `doc:"delegated"` // the part of Total in subagents and forks
	ByModel    []Slice        `doc:"by_model"`
	ByProject  []Project      `doc:"by_project"`
	ByUser     []Slice        `doc:"by_user"`
	ByTeam     []Slice        `doc:"by_team"`
	ByBranch   []Slice        `doc:"by_branch"` // projects may share a name such as main
	ByDay      []Slice        `doc:"by_day"`    // in order of the days
	ByPayer    []Slice        `doc:"by_payer"`
	Limits     []Limit        `doc:"limits"`
	Roles      []*Role        `doc:"roles"`

	// Previous is the whole month before, and Before as much of it as the period is held against.
	// Both are nil unless the period is a month.
	Previous *Slice  `doc:"previous"`
	Before   *Before `doc:"before"`
	// Change divides the difference from Before. It is nil if that has no cost.
	Change     *Change            `doc:"change"`
	Coverage   []Cover            `doc:"coverage"`
	Indicators []advice.Indicator `doc:"gauges"`
	// Heading is what a period that is under way will cost at its pace so far.
	Heading measure.Amount `doc:"heading_usd"`

	By   []charge.Label `doc:"by"`
	Rows []Row          `doc:"rows"`
}

// Before has the breakdowns that are held against those of the period.
type Before struct {
	ByProject []Slice `doc:"by_project"`
	ByUser    []Slice `doc:"by_user"`
	ByTeam    []Slice `doc:"by_team"`
}

// Overview returns the part of the summary that needs no period.
func (r *Review) Overview() Overview {
	now := r.InPeriod()
	o := Overview{
		Runs:          r.runs,
		Total:         sliceOf("total", now.Total()),
		ByRole:        Breakdown(now, charge.Role),
		BySource:      r.bySource(),
		Misses:        charge.MissesOf(now),
		ItemCounts:    map[string]int{},
		MostExpensive: r.mostExpensive,
	}
	for _, kind := range ListedKinds {
		items := r.items(kind)
		o.ItemCounts[kind] = len(items)
		o.Items = append(o.Items, items[:min(len(items), ListedItems)]...)
	}
	return o
}

// Summary returns the review's figures.
func (r *Review) Summary() *Summary {
	now := r.InPeriod()
	s := &Summary{
		From:       r.Period.From,
		Until:      r.Period.Until,
		Overview:   r.Overview(),
		Delegated:  sliceOf("delegated", now.Where(charge.Subagent, charge.Yes).Total()),
		ByModel:    Breakdown(now, charge.Model),
		ByUser:     Breakdown(now, charge.User),
		ByTeam:     Breakdown(now, charge.Team),
		ByBranch:   Breakdown(now, charge.Branch),
		ByDay:      InOrder(now, charge.Day),
		ByPayer:    Breakdown(now, charge.Payer),
		Limits:     r.limits(),
		Roles:      r.Roles(),
		Coverage:   r.coverage(),
		Indicators: advice.Indicators(&r.Charges),
		By:         r.By,
		Rows:       r.rows(),
	}
	s.LikelyCost = s.Total.Cost.Likely()
	s.Heading = r.heading(s.LikelyCost)
	s.ByProject = list.Map(Breakdown(now, charge.Project), func(project Slice) Project {
		return Project{Slice: project, Folders: r.folders[project.Name]}
	})
	if month, isMonth := r.MonthBefore(); isMonth {
		previous := r.Requests.Where(charge.When, charge.Before, charge.LaterBefore)
		s.Previous = new(sliceOf(month.From.Format("2006-01"), previous.Total()))
		if previous.Empty() {
			s.Previous.Cost = measure.Amount{} // its logs may just be gone
		}
		s.Change = r.change()
		earlier := r.Earlier()
		s.Before = &Before{
			ByProject: Breakdown(earlier, charge.Project),
			ByUser:    Breakdown(earlier, charge.User),
			ByTeam:    Breakdown(earlier, charge.Team),
		}
	}
	return s
}

// A Slice is the spend of one role, model, project, user or day.
type Slice struct {
	Name     string         `doc:"name"`
	Usage    measure.Usage  `doc:"usage"`
	Cost     measure.Amount `doc:"cost_usd"`
	Unpriced measure.Usage  `doc:"unpriced,null"` // the part of Usage that Cost leaves out
}

// A Project is a slice with the folders in which its runs worked.
type Project struct {
	Slice
	Folders []string `doc:"folders"`
}

func sliceOf(name string, s charge.Spend) Slice {
	return Slice{Name: name, Usage: s.Usage, Cost: s.Cost(), Unpriced: s.Unpriced}
}

// Combine returns the sum of some slices under a new name.
func Combine(name string, parts []Slice) Slice {
	var usage, unpriced measure.Usage
	var cost measure.Sum
	for _, part := range parts {
		usage = usage.Add(part.Usage)
		unpriced = unpriced.Add(part.Unpriced)
		cost.Add(part.Cost)
	}
	return Slice{Name: name, Usage: usage, Cost: cost.Amount(), Unpriced: unpriced}
}

// InOrder divides requests by a label, in the order of its values.
func InOrder(requests charge.Selection[charge.Spend], label charge.Label) []Slice {
	all := list.Map(requests.By(label), func(g charge.Group[charge.Spend]) Slice { return sliceOf(g.Values[0], g.Sum) })
	slices.SortFunc(all, func(s, t Slice) int { return cmp.Compare(s.Name, t.Name) })
	return all
}

// Breakdown divides requests by a label, the most expensive first. Slices without a price go by their tokens.
func Breakdown(requests charge.Selection[charge.Spend], label charge.Label) []Slice {
	all := InOrder(requests, label)
	slices.SortStableFunc(all, func(s, t Slice) int {
		return cmp.Or(cmp.Compare(t.Cost.Value, s.Cost.Value), cmp.Compare(t.Usage.Processed(), s.Usage.Processed()))
	})
	return all
}

// A Source is the spend on one source of tokens: what entered, and what it cost to keep in context.
type Source struct {
	Name   string         `doc:"name"`
	Tokens measure.Amount `doc:"tokens,value"`
	Cost   measure.Amount `doc:"cost_usd"`
}

func sourceOf(name string, c charge.Content) Source {
	s := Source{Name: name, Cost: c.Cost(), Tokens: measure.Amount{Value: math.Round(c.Tokens), Basis: measure.Estimated}}
	switch name {
	case charge.Undivided:
		s.Tokens = measure.Amount{}
	case charge.Output:
		s.Tokens.Basis = measure.Reported
		s.Tokens.AtLeast = s.Cost.AtLeast
	}
	return s
}

func (r *Review) bySource() []Source {
	all := list.Map(r.Contents.All().By(charge.Source), func(g charge.Group[charge.Content]) Source { return sourceOf(g.Values[0], g.Sum) })
	slices.SortFunc(all, func(a, b Source) int {
		return cmp.Or(cmp.Compare(b.Cost.Value, a.Cost.Value), cmp.Compare(b.Tokens.Value, a.Tokens.Value), cmp.Compare(a.Name, b.Name))
	})
	return all
}

// ListedKinds are the kinds of thing of which the most expensive are listed.
var ListedKinds = []string{charge.File, charge.Command, charge.Server, charge.Instructions}

// ListedItems is how many of each kind are. A month has many thousands of files.
const ListedItems = 100

// An Item is what one file, command or server cost to keep in context.
type Item struct {
	Kind    string         `doc:"kind"`
	Name    string         `doc:"name"`
	Project string         `doc:"project,null"` // within which Name is a path
	Tokens  int64          `doc:"tokens"`
	Cost    measure.Amount `doc:"cost_usd"`
}

func (r *Review) items(kind string) []Item {
	groups := r.Contents.Where(charge.Kind, kind).By(charge.Name, charge.InProject)
	items := list.Map(groups, func(g charge.Group[charge.Content]) Item {
		return Item{Kind: kind, Name: g.Values[0], Project: g.Values[1], Tokens: int64(math.Round(g.Sum.Tokens)), Cost: g.Sum.Cost()}
	})
	slices.SortFunc(items, func(a, b Item) int {
		if a.Cost.Value != b.Cost.Value { // most are told apart without a look at their names
			return cmp.Compare(b.Cost.Value, a.Cost.Value)
		}
		return cmp.Or(cmp.Compare(b.Tokens, a.Tokens), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Project, b.Project))
	})
	return items
}

// A Row is the spend at one value of each label in Options.By.
type Row struct {
	Values []string `doc:"values"`
	// With the source among the labels, a row has the tokens that Entered and no Usage: a request holds many sources.
	Usage   *measure.Usage `doc:"usage"`
	Entered measure.Amount
	Cost    measure.Amount `doc:"cost_usd"`
}

func (r *Review) rows() (rows []Row) {
	if source := slices.Index(r.By, charge.Source); source >= 0 {
		for _, g := range r.Contents.All().By(r.By...) {
			entered := sourceOf(g.Values[source], g.Sum).Tokens
			rows = append(rows, Row{Values: g.Values, Entered: entered, Cost: g.Sum.Cost()})
		}
	} else if r.By != nil {
		for _, g := range r.InPeriod().By(r.By...) {
			rows = append(rows, Row{Values: g.Values, Usage: &g.Sum.Usage, Cost: g.Sum.Cost()})
		}
	}
	slices.SortFunc(rows, func(a, b Row) int { return slices.Compare(a.Values, b.Values) })
	return rows
}
