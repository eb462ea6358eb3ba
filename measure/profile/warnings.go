package profile

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/transcript"
)

// Gaps counts what keeps a total from being exact.
type Gaps struct {
	requests  int      // all that were counted, with or without a gap
	open      int      // requests whose output count never became final
	unmetered int      // responses without usage
	unpriced  int      // requests of a model without a price
	models    []string // those models
	nameless  int      // requests whose model is not logged
	undated   int      // requests at prices that have no date
	surcharge int      // requests to which an unknown surcharge may apply
	Missing   int      // subagents without a whole transcript
	Subagents int      // with or without one
	// Orphans are runs without their main transcript, and Compactions runs with
	// a compaction whose request was not logged.
	Orphans, Compactions int
}

// Merge adds the counts of other gaps.
func (g *Gaps) Merge(h Gaps) {
	g.requests += h.requests
	g.open += h.open
	g.unmetered += h.unmetered
	g.unpriced += h.unpriced
	g.nameless += h.nameless
	g.surcharge += h.surcharge
	g.undated += h.undated
	g.Missing += h.Missing
	g.Subagents += h.Subagents
	g.Orphans += h.Orphans
	g.Compactions += h.Compactions
	g.models = list.AddSorted(g.models, h.models...)
}

// Add counts a request.
func (g *Gaps) Add(r *transcript.Request, bill Bill) {
	g.requests++
	switch {
	case r.Meter == transcript.Unmetered:
		g.unmetered++
	case !bill.Cost.Known() && r.Model == "":
		g.nameless++
	case !bill.Cost.Known():
		g.unpriced++
		g.models = list.AddSorted(g.models, r.Model)
	case bill.Rates.AtLeast:
		g.surcharge++
	}
	g.open += list.OneIf(r.Meter == transcript.Open)
	g.undated += list.OneIf(bill.Rates.Undated)
}

// Hide puts codes in place of the private names of unpriced models.
func (g *Gaps) Hide(r ledger.Redactor) { g.models = list.Map(g.models, r.Model) }

// Warnings says what each gap means, and what would close it.
func (g *Gaps) Warnings() []transcript.Warning {
	var all []transcript.Warning
	add := func(count int, code, format string, more ...any) {
		if count > 0 {
			all = append(all, transcript.Warnf(code, format, append([]any{count}, more...)...))
		}
	}
	addShare := func(count int, code, format string, more ...any) {
		if count > 0 {
			share := humanize.Comma(int64(count)) + " of " + humanize.Comma(int64(g.requests))
			all = append(all, transcript.Warnf(code, format, append([]any{share}, more...)...))
		}
	}
	addShare(g.unpriced, "unpriced", "%s requests are unpriced, and left out of the cost: "+
		"no price is known for model %s. "+
		"Give one with --prices FILE: a sheet or, if it has the model, "+price.LiteLLMFile+
		" from github.com/BerriAI/litellm (ctxstat help prices).", strings.Join(slices.Sorted(slices.Values(g.models)), ", "))
	addShare(g.nameless, "unpriced", "%s requests are unpriced, and left out of the cost: "+
		"their log does not name the model.")
	addShare(g.undated, "prices-undated", "%s requests are priced from LiteLLM's file. It has no dates, "+
		"so their cost is an estimate at its present prices.")
	addShare(g.surcharge, "surcharge-unknown", "%s requests used a cache write, a service tier, "+
		"a prompt size or a tool whose surcharge is not known. "+
		"They are priced without it, so the cost is a lower bound. Give it with --prices FILE.")
	addShare(g.open, "output-not-final", "%s requests never had their final output count logged, "+
		"so output and cost are lower bounds. The likely cost estimates those counts from the replies.")
	add(g.Missing, "child-missing", "%d of %d subagents have no whole transcript, so what they read is not known and "+
		"the cost is a lower bound. Keep a run's subagent files with its transcript.", max(g.Subagents, g.Missing))
	add(g.Orphans, "parent-missing", "%d run(s) are known only by their subagents' files, so the cost is a lower bound.")
	add(g.Compactions, "compaction-unlogged", "%d run(s) made requests that their client does not log, "+
		"such as those for a summary, so the cost is a lower bound.")
	addShare(g.unmetered, "no-usage", "%s responses were logged without usage. Their tokens and cost are unknown, "+
		"not zero.")
	return all
}

// qualify gathers the warnings about the run's numbers.
func (p *Profile) qualify(prices *price.Table) {
	p.Warnings = slices.Clone(p.Tally.Warnings)
	var gaps Gaps
	for _, w := range p.Windows {
		// A response without usage is no gap if a total holds it, or if its client never logs any.
		usageIsLost := p.Lacks(w) && !p.TotalsOnly
		for i := range w.Requests {
			if r := &w.Requests[i]; r.Meter != transcript.Unmetered || usageIsLost {
				gaps.Add(r, w.Bills[i])
			}
		}
		gaps.Subagents += list.OneIf(w.Kind.Delegated())
		gaps.Missing += list.OneIf(w.Kind.Delegated() && w.Coverage != transcript.Whole && !p.Headless && !p.Totalled)
	}
	readerSaidSo := slices.ContainsFunc(p.Warnings, func(w transcript.Warning) bool { return w.Code == "compaction-unlogged" })
	gaps.Compactions = list.OneIf(p.lacksSummaries() && !readerSaidSo)
	p.Warnings = append(p.Warnings, gaps.Warnings()...)

	if p.adopted != nil {
		p.warn("inherited-cost", "The cost includes %d request(s) copied from an earlier run that is not stored.", len(p.adopted))
	}

	main := p.Main()
	var panels int64 // the tokens of /context's own output
	for i := range main.Items {
		if main.Items[i].Kind == transcript.ContextPanel {
			panels += main.Items[i].Tokens
		}
	}
	switch {
	case p.SnapshotsOnly():
		p.qualifySnapshots()
	case main.Coverage == transcript.Missing:
		p.warn("parent-missing", "The main transcript of this run was not found, only subagents' files. "+
			"Time and cost are lower bounds.")
	case p.Usage == nil && len(main.Requests) == 0:
		p.warn("no-usage", "The run has a prompt but no response, so there is nothing to measure yet.")
	case main.Dropped > 0:
		p.warn("window-shed", "The main window shrank by %d tokens without a compaction, "+
			"as when thinking or old results are dropped. "+
			"Its growth is a lower bound.", main.Dropped)
	}
	if panels > 0 && !p.Lines {
		p.warn("context-inflates", "/context put about %d tokens of its own output into the main window. "+
			"They are shown as their own source.", panels)
	}
	if prices != nil && prices.Override != "" && p.Usage != nil {
		p.warn("prices-overridden", "Prices from %s were laid over the built-in ones.", prices.Override)
	}
}

func (p *Profile) qualifySnapshots() {
	p.warn("context-inflates", "/context adds its own output to the window, 360 to 9,000 tokens a call, "+
		"so snapshots overstate growth. "+
		"They give no time or cost, nor what subagents read; the run's transcript does.")
	switch n := len(p.Snapshots); {
	case n == 1:
		p.warn("one-snapshot", "One snapshot has no growth. Give a before and an after, "+
			"as BEFORE,AFTER or in one file.")
	case p.snapshots.problem != "":
		p.warn("snapshots-differ", "The snapshots give no growth: %s. Use the run's transcript, "+
			"or take a new pair.", p.snapshots.problem)
	case n > 2:
		p.warn("several-snapshots", "There are %d snapshots. Growth is from the first to the last.", n)
	}
	if slices.ContainsFunc(p.Snapshots, headerDisagrees) {
		p.warn("snapshot-header", "A snapshot's total matches neither its content rows nor those plus the buffer. "+
			"The rows are used.")
	}
	if p.Lines {
		p.warn("no-lines", "Snapshots hold no text, so they cannot be measured in lines. Leave out --lines.")
	}
}
