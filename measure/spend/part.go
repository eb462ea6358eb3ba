package spend

import (
	"cmp"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Part is one run's share of a review. Parts can be made concurrently.
type Part struct {
	summary  Run
	buckets  []bucket // in the order met, so that sums of dollars are repeatable
	classes  Classes
	gaps     measure.Gaps
	roles    roleSet
	undated  int // requests that were left out for lack of a time
	warnings []transcript.Warning
}

// A bucket is the spend of those requests of a run that no breakdown tells apart.
type bucket struct {
	bucketKey
	spend Slice
}

type bucketKey struct {
	role, model string
	day         string // empty outside the period
	delegated   bool
	stretch     stretch
}

// unknownName stands for a model or project that no log names.
const unknownName = "(not logged)"

// NewPart measures a run that a user imported.
func NewPart(ledger *measure.Ledger, user string, judgments []measure.Judgment, o Options) *Part {
	o = o.withDefaults()
	p := measure.NewProfile(ledger, measure.Options{Prices: o.Prices, Judgments: judgments, TotalsOnly: true})
	part := &Part{
		summary: Run{
			ID:      p.ID,
			Title:   p.Title,
			Project: cmp.Or(o.Projects[p.Project], p.Project, unknownName),
			User:    user,
			Start:   p.Start,
		},
		roles: roleSet{},
	}
	b := partBuilder{
		Part:       part,
		options:    o,
		profile:    p,
		calendar:   newCalendar(o),
		index:      map[bucketKey]int{},
		incomplete: map[*measure.Window]bool{},
	}
	for _, w := range p.Windows {
		b.incomplete[w] = p.Lacks(w)
	}

	o.Owners.Charges(p, o.Prices, b.addCharge)
	for _, w := range p.Windows {
		if o.Covers(w.Role) {
			b.addWindow(w)
		}
	}
	if p.Damaged() && o.Role == "" {
		// The skipped lines cost an unknown amount, which makes the sums floors.
		b.addSpend(p.Main(), p.Main().Model, p.Start, measure.Usage{}, measure.Amount{})
	}
	for _, w := range p.Warnings {
		if w.Code == transcript.DamagedLines || w.Code == "judgment-conflict" || w.Code == "contract-line" {
			part.warnings = append(part.warnings, transcript.Warnf(w.Code, "Run %s: %s", p.ShortID(), w.Message))
		}
	}
	return part
}

// A partBuilder holds what is needed only while a Part is made.
type partBuilder struct {
	*Part
	options    Options
	profile    *measure.Profile
	calendar   calendar
	index      map[bucketKey]int        // into buckets
	incomplete map[*measure.Window]bool // some of its spend is in no log
}

// addSpend adds to the bucket for a window, a model and a time, and returns the
// stretch that the time is in. Spend outside the review is dropped.
func (b *partBuilder) addSpend(
	w *measure.Window, model string, at transcript.Time, usage measure.Usage, cost measure.Amount,
) stretch {
	key := bucketKey{role: w.Role, model: model, delegated: w.Kind.Delegated(), stretch: b.calendar.stretchOf(at)}
	if key.stretch == outside {
		return outside
	}
	if key.stretch == inPeriod {
		key.day = b.calendar.dayOf(at)
	}
	i, known := b.index[key]
	if !known {
		i = len(b.buckets)
		b.index[key] = i
		b.buckets = append(b.buckets, bucket{bucketKey: key})
	}
	b.buckets[i].spend.add(usage, cost)
	return key.stretch
}

// addCharge adds a request that the run pays for.
func (b *partBuilder) addCharge(c Charge) {
	if !b.options.Covers(c.Window.Role) {
		return
	}
	if c.Meter == transcript.Unmetered {
		if !b.incomplete[c.Window] {
			return // its tokens are in a total, which is charged by itself
		}
		c.Bill.Usage.Uncounted = true
	}
	stretch := b.addSpend(c.Window, c.Model, c.Time, c.Bill.Usage, c.Bill.Cost)
	if stretch != inPeriod {
		if c.Time == 0 {
			b.undated++
		}
		return
	}
	b.gaps.Add(c.Request, c.Bill)
	b.classes.add(classesOf(c))
	if c.Window.Kind.Delegated() && c.Bill.Cost.Known() {
		b.reprice(c)
	}
}

// reprice adds what a request would have cost on a cheaper model to its role.
// Where there is no such model, the request keeps its own cost.
func (b *partBuilder) reprice(c Charge) {
	o := &b.options
	request := *c.Request
	request.Model = cmp.Or(o.Cheaper, o.Prices.Cheaper(c.Model))
	request.Speed = "" // the other model may not have this one's tier
	repriced := measure.BillFor(&request, o.Prices).Cost

	role := b.roles.get(c.Window.Role)
	cost := c.Bill.Cost.Value
	// A model that the user named is used even where it costs more.
	if repriced.Known() && (o.Cheaper != "" || repriced.Value < cost) {
		cost = repriced.Value
		role.CheaperModels = addNames(role.CheaperModels, request.Model)
	}
	role.cheaperUSD += cost
}

// addWindow adds what goes by the window and not by the request: a gap in the
// logs, and what its role did. A window counts with its first request or, if it
// has none, at the start of the run.
func (b *partBuilder) addWindow(w *measure.Window) {
	p := b.profile
	at := p.Start
	if len(w.Requests) > 0 {
		first := &w.Requests[0]
		if !b.options.Owners.owns(p.ID, first.Key) {
			return
		}
		at = first.Time
	}

	if b.incomplete[w] && w.Coverage != transcript.Whole {
		// What the logs lack cost an unknown amount, which makes the sums floors.
		model := cmp.Or(w.Model, p.Main().Model)
		stretch := b.addSpend(w, model, at, measure.Usage{Uncounted: true}, measure.Amount{})
		if stretch == inPeriod {
			b.countGap(w)
		}
	}

	// A subagent is known to have run even if none of its requests were logged.
	ran := w.Kind.Delegated() || len(w.Requests) > 0
	if ran && w.Kind != transcript.Side && b.options.Period.Has(at) {
		b.roles.get(w.Role).observe(p, w)
		if b.options.Role != "" {
			b.roles.get(w.Role).describe(p, w, at)
		}
		if w.Kind.Delegated() {
			b.gaps.Subagents++
		}
	}
}

// countGap counts a window whose transcript is not all there.
func (b *partBuilder) countGap(w *measure.Window) {
	switch w.Kind {
	case transcript.Main:
		b.gaps.Orphans++
	case transcript.Side:
		b.gaps.Compactions++
	default:
		b.gaps.Missing++
	}
}
