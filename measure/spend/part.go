package spend

import (
	"cmp"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/transcript"
)

// Options say what a review covers.
type Options struct {
	Period   Period
	Prices   *price.Table
	Owners   Owners
	Projects Projects
	// Cheaper is the model to which roles are repriced. If it is empty, each
	// model's next cheaper one is used.
	Cheaper string
	Now     time.Time
}

// Before returns the month before the period, if the period is a month.
func (o Options) Before() (Period, bool) {
	return Month(o.Period.From.AddDate(0, 0, -1)), o.Period.IsMonth()
}

// UnderWay reports whether the period has begun and not yet ended.
func (o Options) UnderWay() bool {
	return !o.Period.IsAll() && o.Period.Has(transcript.Time(o.Now.UnixMilli()))
}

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

// when is the stretch of time that a request falls in.
type when int

const (
	inPeriod when = iota
	// likePeriod is the month before or, while a month is under way, as much of it.
	likePeriod
	restOfMonthBefore
)

// A cell is the finest grain of a review within one run.
type cell struct {
	role, model, day string
	delegated        bool
	when             when
}

// Classes is the cost of each class of token, and of tool fees.
type Classes struct{ Input, Write, Read, Output, Fees float64 }

// A Part is one run's share of a review. Parts can be made concurrently.
type Part struct {
	summary  Run
	cells    []cell
	slices   []Slice // beside cells
	classes  Classes
	gaps     measure.Gaps
	roles    map[string]*Role
	undated  int
	warnings []transcript.Warning
}

// unknownName stands for a model or project that no log names.
const unknownName = "(not logged)"

// NewPart measures a run that a user imported.
func NewPart(ledger *measure.Ledger, user string, judgments []measure.Judgment, o Options) *Part {
	p := measure.NewProfile(ledger, measure.Options{Prices: o.Prices, Judgments: judgments, TotalsOnly: true})
	part := &Part{roles: map[string]*Role{}}
	part.summary = Run{ID: p.ID, Title: p.Title, Project: cmp.Or(o.Projects[p.Project], p.Project, unknownName), User: user, Start: p.Start}
	before, hasBefore := o.Before()
	like := before
	if o.UnderWay() {
		like.Until = before.From.Add(o.Now.Sub(o.Period.From))
	}
	index, day := map[cell]int{}, days{zone: o.Period.Zone}
	// book adds to the cell of a time, and reports whether that is in the period.
	book := func(w *measure.Window, model string, at transcript.Time, usage measure.Usage, cost measure.Amount) bool {
		c := cell{role: w.Role, model: model, delegated: w.Kind.Delegated()}
		switch {
		case o.Period.Has(at):
			c.day = day.of(at)
		case !hasBefore || !before.Has(at):
			return false
		case like.Has(at):
			c.when = likePeriod
		default:
			c.when = restOfMonthBefore
		}
		i, known := index[c]
		if !known {
			i, index[c], part.cells, part.slices = len(part.cells), len(part.cells), append(part.cells, c), append(part.slices, Slice{})
		}
		part.slices[i].add(usage, cost)
		return c.when == inPeriod
	}
	lacks := map[*measure.Window]bool{}
	for _, w := range p.Windows {
		lacks[w] = p.Lacks(w)
	}
	o.Owners.Charges(p, o.Prices, func(c Charge) {
		if c.Meter == transcript.Unmetered {
			if !lacks[c.Window] {
				return
			}
			c.Bill.Usage.Uncounted = true
		}
		if book(c.Window, c.Model, c.Time, c.Bill.Usage, c.Bill.Cost) {
			part.charge(c, o)
		} else if c.Time == 0 {
			part.undated++
		}
	})
	for _, w := range p.Windows {
		at, own := p.Start, true
		if len(w.Requests) > 0 {
			at, own = w.Requests[0].Time, o.Owners.owns(p.ID, w.Requests[0].Key)
		}
		if own && lacks[w] && w.Coverage != transcript.Whole && book(w, cmp.Or(w.Model, p.Main().Model), at, measure.Usage{Uncounted: true}, measure.Amount{}) {
			part.noteGap(w)
		}
		if own && o.Period.Has(at) && w.Kind != transcript.Side && (w.Kind.Delegated() || len(w.Requests) > 0) {
			part.role(w.Role).observe(p, w)
		}
	}
	if p.Damaged() {
		book(p.Main(), p.Main().Model, p.Start, measure.Usage{}, measure.Amount{})
	}
	for _, w := range p.Warnings {
		if w.Code == transcript.DamagedLines || w.Code == "judgment-conflict" {
			part.warnings = append(part.warnings, transcript.Warnf(w.Code, "Run %s: %s", p.ShortID(), w.Message))
		}
	}
	return part
}

func (part *Part) noteGap(w *measure.Window) {
	switch w.Kind {
	case transcript.Main:
		part.gaps.Orphans++
	case transcript.Side:
		part.gaps.Compactions++
	default:
		part.gaps.Missing++
	}
}

func (part *Part) role(name string) *Role {
	if part.roles[name] == nil {
		part.roles[name] = &Role{Name: name}
	}
	return part.roles[name]
}

// charge books what a request in the period adds besides its cell.
func (part *Part) charge(c Charge, o Options) {
	part.gaps.Add(c.Request, c.Bill)
	r := c.Bill.Rates
	part.classes.add(Classes{
		Input: float64(c.Input) * r.Input, Write: float64(c.Write)*r.Write + float64(c.Write1h)*r.Write1h,
		Read: float64(c.Read) * r.Read, Output: float64(c.Output) * r.Output, Fees: float64(c.Searches) * r.Search,
	})
	if !c.Window.Kind.Delegated() || !c.Bill.Cost.Known() {
		return
	}
	other := *c.Request
	other.Model, other.Speed = cmp.Or(o.Cheaper, o.Prices.Cheaper(c.Model)), ""
	role, cost := part.role(c.Window.Role), c.Bill.Cost.Value
	if repriced := measure.BillFor(&other, o.Prices).Cost; repriced.Known() && (o.Cheaper != "" || repriced.Value < cost) {
		cost, role.CheaperModels = repriced.Value, addName(role.CheaperModels, other.Model)
	}
	role.cheaper += cost
}

func (c *Classes) add(d Classes) {
	*c = Classes{c.Input + d.Input, c.Write + d.Write, c.Read + d.Read, c.Output + d.Output, c.Fees + d.Fees}
}
