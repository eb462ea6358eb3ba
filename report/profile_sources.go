package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// partSize gives a basis to the size of a part of a window. Lines are counted,
// but tokens are the tokenizer's division of what the API reported.
func (d profileDocument) partSize(n int64) measure.Amount {
	if d.run.Lines {
		return measure.Amount{Value: float64(n), Basis: measure.Lines}
	}
	return estimated(n)
}

// sizeColumn is the column for a partSize.
func (d profileDocument) sizeColumn() column {
	if d.run.Lines {
		return column{name: "Lines", kind: figureColumn}
	}
	return column{name: "Tokens", kind: figureColumn}
}

// addSources adds what filled the main window, and the windows of the dearest roles.
func (d profileDocument) addSources() {
	main := d.run.Main()
	d.addSourcesOf(roleGroup{role: main.Role, windows: []*profile.Window{main}})

	groups := groupByRole(d.run.Delegations())
	slices.SortStableFunc(groups, func(a, b roleGroup) int { return cmp.Compare(b.cost().Value, a.cost().Value) })
	for _, group := range groups[:d.rowsToShow(len(groups), shownRoles)] {
		d.addSourcesOf(group)
	}
}

func (d profileDocument) addSourcesOf(group roleGroup) {
	var sources []profile.Share
	for _, w := range group.windows {
		for _, s := range w.Sources() {
			sources = addShare(sources, s)
		}
	}
	total := float64(sumShares(sources).Tokens)
	if total == 0 {
		return
	}
	sources = trimSources(sources, d.rowsToShow(len(sources), shownSources))

	t := &table{
		title: fmt.Sprintf("What filled the %s window", group.role),
		columns: []column{
			{name: "Source", kind: proseColumn},
			d.sizeColumn(),
			{name: "Share", kind: figureColumn},
			{kind: barColumn},
			{name: "Carry", kind: figureColumn},
		},
		note: d.sourcesNote(group, sources),
	}
	if len(group.windows) > 1 {
		t.title = fmt.Sprintf("What filled the %d %s windows", len(group.windows), group.role)
	}
	for _, s := range sources {
		carry := unknown
		if d.groupHasCarry(group) {
			carry = estimated(s.Cost)
		}
		t.addRow(
			textCell(s.Source),
			d.count(d.partSize(s.Tokens)),
			shareCell(float64(s.Tokens), total),
			barCell(float64(s.Tokens), total),
			d.dollars(carry),
		)
	}
	d.addTable(t)
}

func (d profileDocument) groupHasCarry(group roleGroup) bool {
	return slices.ContainsFunc(group.windows, func(w *profile.Window) bool { return hasCarry(d.run, w) })
}

// sourcesNote says what a table of sources leaves out.
func (d profileDocument) sourcesNote(group roleGroup, sources []profile.Share) string {
	var outputCost measure.Sum
	var shed int64
	for _, w := range group.windows {
		outputCost.Add(w.OutputCost)
		shed += w.Dropped
	}

	var note string
	if d.groupHasCarry(group) {
		// The main window's table comes first, so it explains the term.
		if group.windows[0].Kind == transcript.Main {
			note = "Carry is the cost of sending it with every request that held it. "
		}
		note += "Writing the replies cost " + d.dollars(outputCost.Amount()).text + " more."
	}
	onlyCarried := func(s profile.Share) bool { return s.Source == profile.SourceEarlier && s.Tokens == 0 }
	if slices.ContainsFunc(sources, onlyCarried) {
		note += " Earlier conversation outlasted a compaction or rewind; its tokens are counted where they entered."
	}
	if shed > 0 {
		note += fmt.Sprintf(" %s tokens were shed in falling steps.", formatCount(float64(shed)))
	}
	return note
}

// trimSources keeps the n sources that matter most, largest first, and adds up the
// rest. A source matters by its part of the tokens or of the carry, whichever is larger.
func trimSources(sources []profile.Share, n int) []profile.Share {
	total := sumShares(sources)
	weight := func(s profile.Share) float64 {
		ofTokens := float64(s.Tokens) / float64(total.Tokens)
		ofCarry := s.Cost / cmp.Or(total.Cost, 1)
		return max(ofTokens, ofCarry)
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
