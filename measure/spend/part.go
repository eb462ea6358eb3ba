package spend

import (
	"cmp"
	"fmt"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Part is one run's share of a review. Parts can be made concurrently.
type Part struct {
	summary  RunCost  // with its folder as the project
	buckets  []bucket // in the order met, so that sums of dollars are repeatable
	classes  Classes
	gaps     profile.Gaps
	roles    roleSet
	undated  int // requests that were left out for lack of a time
	warnings []transcript.Warning
	notes    []transcript.Warning // which name no run, and are said once

	client transcript.Client
	items  []Item
	misses profile.MissSum
	gauges [2]Gauges // in the period, and in the comparable one before
	basis  adviceBasis
}

// A bucket is the spend of those requests of a run that no breakdown tells apart.
type bucket struct {
	bucketKey
	spend   Slice
	sources []Source // which add up to it; only in the period
}

type bucketKey struct {
	role, model, branch string
	day                 string // empty outside the period
	delegated           bool
	stretch             stretch
}

// PartKey says what a run's part depends on, besides its ledger and the prices, so
// that the part can be kept. The slot is one of a few, by where the run lies in the
// review. It is empty for a part that is not worth keeping, as one that the period cuts through.
func (o Options) PartKey(run, user string, first, last transcript.Time, judgments []judgment.Judgment) (slot, key string) {
	o = o.withDefaults()
	calendar := newCalendar(o)
	where := calendar.stretchOf(first)
	if o.Role != "" || where != calendar.stretchOf(last) || where == outside {
		return "", ""
	}
	// A local zone has no name that would tell it from another.
	_, firstOffset := first.In(o.Period.Zone).Zone()
	_, lastOffset := last.In(o.Period.Zone).Zone()
	circumstances := fmt.Sprint(firstOffset, lastOffset,
		o.Owners.lost[run], o.Owners.inExport[run], o.Owners.repeated[run], judgments)
	return fmt.Sprint(where, o.Period.IsAll()), transcript.Digest(user, o.Cheaper, string(o.Redactor), circumstances)
}

// unknownName stands for a model or project that no log names.
const unknownName = "(not logged)"

// NewPart measures a run that a user imported.
func NewPart(ledger *ledger.Ledger, user string, judgments []judgment.Judgment, o Options) *Part {
	o = o.withDefaults()
	p := profile.Of(ledger, profile.Options{Prices: o.Prices, Judgments: judgments, TotalsOnly: true})
	part := &Part{
		summary: RunCost{
			ID:      p.ID,
			Title:   p.Title,
			Project: p.Project,
			User:    user,
			Start:   p.Start,
		},
		roles:  roleSet{},
		client: p.Client,
	}
	b := partBuilder{
		Part:       part,
		options:    o,
		profile:    p,
		calendar:   newCalendar(o),
		index:      map[bucketKey]int{},
		incomplete: map[*profile.Window]bool{},
		charged:    map[*profile.Window][]chargeGroup{},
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
	b.addSources()
	b.addAdviceBasis()
	b.noteUsageExport()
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
	profile    *profile.Profile
	calendar   calendar
	index      map[bucketKey]int                 // into buckets
	incomplete map[*profile.Window]bool          // some of its spend is in no log
	charged    map[*profile.Window][]chargeGroup // its requests in the period
}

// addSpend adds to the bucket for a window, a model and a time, and returns the
// stretch that the time is in, with the bucket's index. Spend outside the review is dropped.
func (b *partBuilder) addSpend(
	w *profile.Window, model string, at transcript.Time, usage measure.Usage, cost measure.Amount,
) (stretch, int) {
	key := bucketKey{role: w.Role, model: model, delegated: w.Kind.Delegated(), stretch: b.calendar.stretchOf(at)}
	if key.stretch == outside {
		return outside, 0
	}
	key.branch = b.profile.BranchAt(at)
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
	return key.stretch, i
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
	stretch, bucket := b.addSpend(c.Window, c.Model, c.Time, c.Bill.Usage, c.Bill.Cost)
	if stretch == inComparable {
		b.gauges[1].add(c)
	}
	if stretch != inPeriod {
		if c.Time == 0 {
			b.undated++
		}
		return
	}
	b.gaps.Add(c.Request, c.Bill)
	b.classes.add(classesOf(c))
	b.gauges[0].add(c)
	b.misses.Seen = b.misses.Seen || c.Sized()
	if miss, missed := c.miss(); missed {
		b.misses.Add(miss)
	}
	b.noteCharge(c, bucket)
	if c.Window.Kind != transcript.Side && c.Bill.Cost.Known() {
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
	repriced := profile.BillFor(&request, o.Prices).Cost

	cost := c.Bill.Cost.Value
	// A model that the user named is used even where it costs more.
	moves := repriced.Known() && (o.Cheaper != "" || repriced.Value < cost)
	model := o.Redactor.Model(request.Model)
	if moves {
		b.basis.addMove(c.Window.Role, model, cost-repriced.Value)
		cost = repriced.Value
	}
	if c.Window.Kind.Delegated() {
		role := b.roles.get(c.Window.Role)
		role.cheaperUSD += cost
		if moves {
			role.CheaperModels = addNames(role.CheaperModels, model)
		}
	}
}

// addWindow adds what goes by the window and not by the request: a gap in the
// logs, and what its role did. A window counts with its first request or, if it
// has none, at the start of the run.
func (b *partBuilder) addWindow(w *profile.Window) {
	p := b.profile
	at := p.Start
	if len(w.Requests) > 0 {
		first := &w.Requests[0]
		if !b.options.Owners.owns(p.ID, first) {
			return
		}
		at = first.Time
	}

	if b.incomplete[w] && w.Coverage != transcript.Whole {
		// What the logs lack cost an unknown amount, which makes the sums floors.
		model := cmp.Or(w.Model, p.Main().Model)
		stretch, _ := b.addSpend(w, model, at, measure.Usage{Uncounted: true}, measure.Amount{})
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
func (b *partBuilder) countGap(w *profile.Window) {
	switch w.Kind {
	case transcript.Main:
		b.gaps.Orphans++
	case transcript.Side:
		b.gaps.Compactions++
	default:
		b.gaps.Missing++
	}
}
