package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// partSize gives a basis to the size of a part of a window. Lines are counted,
// but tokens are the tokenizer's division of what the API reported.
func (d profilePage) partSize(n int64) measure.Amount {
	if d.run.Lines {
		return measure.Amount{Value: float64(n), Basis: measure.Lines}
	}
	return doc.Estimated(n)
}

// sizeColumn is the column for a partSize.
func (d profilePage) sizeColumn() doc.Column {
	if d.run.Lines {
		return doc.Column{Name: "Lines", Kind: doc.FigureColumn}
	}
	return doc.Column{Name: "Tokens", Kind: doc.FigureColumn}
}

// addSources adds what filled the main window, and the windows of the most expensive roles.
func (d profilePage) addSources() {
	main := d.run.Main()
	d.addSourcesOf(roleGroup{role: main.Role, windows: []*profile.Window{main}})

	groups := groupByRole(d.run.Delegations())
	slices.SortStableFunc(groups, func(a, b roleGroup) int { return cmp.Compare(b.cost().Value, a.cost().Value) })
	for _, group := range groups[:d.rowsToShow(len(groups), shownRoles)] {
		d.addSourcesOf(group)
	}
}

func (d profilePage) addSourcesOf(group roleGroup) {
	var sources []profile.Share
	for _, w := range group.windows {
		for _, s := range w.Sources {
			sources = addShare(sources, profile.Share{Source: s.Name, Tokens: s.Tokens, Cost: s.Cost.Value})
		}
	}
	total := float64(sumShares(sources).Tokens)
	if total == 0 {
		return
	}
	sources = trimSources(sources, d.rowsToShow(len(sources), shownSources))

	t := &doc.Table{
		Title: fmt.Sprintf("What filled the %s window", group.role),
		Columns: []doc.Column{
			{Name: "Source", Kind: doc.ProseColumn},
			d.sizeColumn(),
			{Name: "Share", Kind: doc.FigureColumn},
			{Kind: doc.BarColumn},
			{Name: "Cost to keep", CSVName: "Carry", Kind: doc.FigureColumn},
		},
		Note: d.sourcesNote(group, sources),
	}
	if len(group.windows) > 1 {
		t.Title = fmt.Sprintf("What filled the %d %s windows", len(group.windows), group.role)
	}
	for _, s := range sources {
		cost := doc.Unknown
		if d.isPriced(group) {
			cost = doc.Estimated(s.Cost)
		}
		t.AddRow(
			doc.TextCell(s.Source),
			d.Count(d.partSize(s.Tokens)),
			doc.ShareCell(float64(s.Tokens), total),
			doc.BarCell(float64(s.Tokens), total),
			d.Dollars(cost),
		)
	}
	d.AddTable(t)
}

func (d profilePage) isPriced(group roleGroup) bool {
	return slices.ContainsFunc(group.windows, func(w *profile.Window) bool { return w.ItemsCost(0).Known() })
}

// sourcesNote says what a table of sources leaves out.
func (d profilePage) sourcesNote(group roleGroup, sources []profile.Share) string {
	var outputCost measure.Sum
	var dropped int64
	for _, w := range group.windows {
		outputCost.Add(w.OutputCost)
		dropped += w.Dropped
	}

	var note string
	if d.isPriced(group) {
		// The main window's table comes first, so it explains the term.
		if group.windows[0].Kind == transcript.Main {
			note = "Cost to keep is that of sending it with every request that held it. "
		}
		note += "Writing the replies cost " + d.Dollars(outputCost.Amount()).Text + " more."
	}
	onlyKept := func(s profile.Share) bool { return s.Source == profile.SourceEarlier && s.Tokens == 0 }
	if slices.ContainsFunc(sources, onlyKept) {
		note += " Earlier conversation outlasted a compaction or rewind; its tokens are counted where they entered."
	}
	if dropped > 0 {
		note += fmt.Sprintf(" %s tokens left the window without a compaction.", show.Count(float64(dropped)))
	}
	return note
}

// trimSources keeps the n sources that matter most, largest first, and adds up the
// rest. A source matters by its part of the tokens or of the cost, whichever is larger.
func trimSources(sources []profile.Share, n int) []profile.Share {
	total := sumShares(sources)
	weight := func(s profile.Share) float64 {
		ofTokens := float64(s.Tokens) / float64(total.Tokens)
		ofCost := s.Cost / cmp.Or(total.Cost, 1)
		return max(ofTokens, ofCost)
	}
	slices.SortStableFunc(sources, func(a, b profile.Share) int { return cmp.Compare(weight(b), weight(a)) })

	kept, rest := sources[:n], sources[n:]
	slices.SortStableFunc(kept, func(a, b profile.Share) int { return cmp.Compare(b.Tokens, a.Tokens) })
	if len(rest) == 0 {
		return kept
	}
	others := sumShares(rest)
	others.Source = fmt.Sprintf("%d other sources", len(rest))
	return append(kept, others)
}

func sumShares(shares []profile.Share) profile.Share {
	var total profile.Share
	for _, s := range shares {
		total.Tokens += s.Tokens
		total.Cost += s.Cost
	}
	return total
}
