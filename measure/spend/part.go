package spend

import (
	"fmt"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/advice"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Part is one run's share of a review. Parts can be made concurrently.
type Part struct {
	run      RunCost // with its folder as the project
	charges  *charge.Charges
	work     []Work // of the windows that began in the period
	evidence advice.Evidence
	// guessed are the charges with each unpriced model at the prices of its nearest, or nil. Only advice uses them.
	guessed  *charge.Charges
	planUse  planUse
	warnings []transcript.Warning
	notes    []transcript.Warning // which name no run, and are said once
}

// A RunCost is what one run spent in the period.
type RunCost struct {
	ID            string           `doc:"id"`
	Title         string           `doc:"title"`
	Project       string           `doc:"project"`
	User          string           `doc:"user"`
	Cost          measure.Amount   `doc:"cost_usd"`
	Turns         int              `doc:"turns"`
	MostExpensive profile.TurnCost `doc:"dearest_turn,null"`
	Start         transcript.Time
	Range         measure.Turns // those that count, if not all
}

// PartKey is [charge.Scope.Key] for a part.
func (o Options) PartKey(run, user string, first, last transcript.Time, judgments []judgment.Judgment) (slot, key string) {
	slot, key = o.Key(run, first, last)
	return slot, transcript.Digest(key, user, fmt.Sprint(judgments))
}

// NewPart measures a run that a user imported.
func NewPart(stored *ledger.Ledger, user string, judgments []judgment.Judgment, o Options) *Part {
	measured := profile.Options{Prices: o.Prices, Turns: o.Turns, Judgments: judgments, SkipItems: true}
	p := profile.Of(stored, measured)
	part := &Part{
		run: RunCost{
			ID: p.ID, Title: p.Title, Project: p.Project, User: user, Start: p.Start, Range: o.Turns,
			Turns: p.TurnCount, MostExpensive: mostExpensiveTurn(p, o.Scope),
		},
		planUse: planUseOf(p, user, o.Scope),
		charges: charge.Of(p, o.Scope),
		notes:   usageExportNotes(p, o.Owners),
	}
	for _, w := range windowsInPeriod(p, o.Scope) {
		start, _ := o.StartOf(p, w)
		part.work = append(part.work, workOf(p, w, start, o.Role != ""))
	}
	if part.charges.Requests.All().Total().Unpriced.Processed() == 0 {
		part.evidence = advice.Gather(p, user, windowsInPeriod(p, o.Scope), o.Scope, o.Clients)
	} else {
		scope := o.Scope
		scope.Prices = o.Prices.Guessing()
		measured.Prices = scope.Prices
		guessed := profile.Of(stored, measured)
		part.guessed = charge.Of(guessed, scope)
		part.evidence = advice.Gather(guessed, user, windowsInPeriod(guessed, scope), scope, o.Clients)
	}
	for _, w := range p.Warnings {
		if w.Code == transcript.DamagedLines || w.Code == "judgment-conflict" || w.Code == "contract-line" {
			message := "Run " + p.ShortID() + ": " + w.Message
			if o.Redacts() {
				message = fmt.Sprintf("Run %s has the warning %q, whose text is redacted.", p.ShortID(), w.Code)
			}
			part.warnings = append(part.warnings, transcript.Warning{Code: w.Code, Message: message})
		}
	}
	return part
}

// windowsInPeriod returns the agents' windows that count in a scope, and began in its period.
func windowsInPeriod(p *profile.Profile, scope charge.Scope) (windows []*profile.Window) {
	for _, w := range p.Windows {
		// A subagent is known to have run even if none of its requests were logged.
		ran := w.Kind.Delegated() || w.Kind == transcript.Main && len(w.Requests) > 0
		if start, counts := scope.StartOf(p, w); ran && counts && scope.Period.Has(start) {
			windows = append(windows, w)
		}
	}
	return windows
}

// mostExpensiveTurn goes by what the run pays for in the period.
func mostExpensiveTurn(p *profile.Profile, scope charge.Scope) (most profile.TurnCost) {
	last := max(p.TurnCount, 1)
	costs := make([]measure.Sum, last+1)
	scope.EachRequest(p, func(r charge.Billed) {
		if scope.Period.Has(r.Time) {
			costs[min(max(r.Turn, 1), last)].Add(r.Bill.Cost)
		}
	})
	for turn, sum := range costs {
		if cost := sum.Amount(); cost.Value > most.Cost.Value {
			most = profile.TurnCost{Number: turn, Cost: cost}
		}
	}
	return most
}

// usageExportNotes returns what a reader of the review must know if a run is, or is held by, a usage export.
func usageExportNotes(p *profile.Profile, owners charge.Owners) (notes []transcript.Warning) {
	if owners.InExport(p.ID) {
		notes = append(notes, transcript.Warnf("in-usage-export",
			"Runs of %s at times that a usage export covers are counted only through that export.", p.Client))
	}
	if !ledger.IsUsageExport(p.Session) {
		return notes
	}
	notes = append(notes, transcript.Warnf("usage-export", "The roles \"%s: ...\" are the kinds of row in a usage "+
		"export, at its own cost. Only on-demand rows are billed beyond the plan.", p.Client))
	lacksCounts := func(w *profile.Window) bool {
		return slices.ContainsFunc(w.Requests, func(r transcript.Request) bool { return r.Usage == transcript.Usage{} })
	}
	if slices.ContainsFunc(p.Windows, lacksCounts) {
		notes = append(notes, transcript.Warnf("usage-export-counts",
			"Some rows of a usage export do not count each kind of token, so the true counts of %s may be higher.", p.Client))
	}
	return notes
}
