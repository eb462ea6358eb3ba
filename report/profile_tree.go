package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// chooseWindows returns the windows that get a row of their own, and the rest,
// both in the run's order. The dearest get one, and so do their ancestors, to keep the tree whole.
func (d profileDocument) chooseWindows() (shown, rest []*profile.Window) {
	windows := d.run.Windows
	byCost := slices.Clone(windows[1:]) // all but the main window
	slices.SortStableFunc(byCost, func(a, b *profile.Window) int { return cmp.Compare(b.Cost.Value, a.Cost.Value) })

	chosen := map[string]bool{transcript.MainID: true}
	for _, w := range byCost[:d.rowsToShow(len(byCost), shownWindows)] {
		chosen[w.ID] = true
	}
	// Children come after their parents, so one pass backwards reaches every ancestor.
	for _, w := range slices.Backward(windows) {
		if chosen[w.ID] {
			chosen[w.Parent] = true
		}
	}

	for _, w := range windows {
		if chosen[w.ID] {
			shown = append(shown, w)
		} else {
			rest = append(rest, w)
		}
	}
	return shown, rest
}

// addWindows adds the tree of windows, with the rest added up by role below it.
func (d profileDocument) addWindows(shown, rest []*profile.Window) {
	t := &table{
		title: "Windows",
		columns: []column{
			{name: "Role", kind: proseColumn},
			{name: "Model", kind: pathColumn, optional: true},
			{name: "Reqs", kind: figureColumn},
			{name: "Start-up", kind: figureColumn},
			{name: "Peak", kind: figureColumn},
			{name: "Time", kind: figureColumn},
			{name: "Cost", kind: figureColumn},
			{kind: barColumn},
		},
	}
	for _, w := range shown {
		elapsed := d.seconds(w.Elapsed)
		if w.Kind == transcript.Side {
			elapsed = notApplicable
		}
		t.addRow(
			cell{text: d.names[w], indent: w.Depth},
			textCell(strings.TrimPrefix(w.Model, "claude-")),
			d.count(requestCount(w.Usage)),
			d.compact(w.StartUp),
			d.compact(w.Peak),
			elapsed,
			d.dollars(w.Cost),
			barCell(w.Cost.Value, d.run.Cost.Value),
		)
	}
	for _, group := range groupByRole(rest) {
		var requests measure.Sum
		for _, w := range group.windows {
			requests.Add(requestCount(w.Usage))
		}
		cost := group.cost()
		t.addRow(
			cell{text: fmt.Sprintf("%d more %s", len(group.windows), group.role), indent: 1},
			cell{},
			d.count(requests.Amount()),
			cell{},
			cell{},
			cell{},
			d.dollars(cost),
			barCell(cost.Value, d.run.Cost.Value),
		)
	}
	if len(rest) > 0 {
		t.note = "The dearest windows are shown; --all shows every one."
	}
	d.addTable(t)
}

// addDelegations adds what each of the shown subagents kept out of its parent's window.
func (d profileDocument) addDelegations(shown []*profile.Window) {
	const modelNote = "Break-even: the later requests after which delegating is cheaper than working inline. " +
		"Made: those that followed. " +
		"The model assumes the same reads, result and later conversation."
	t := &table{
		title: "Delegations, in " + sizeUnit(d.run),
		columns: []column{
			{name: "Role", kind: proseColumn},
			{name: "Intake", kind: figureColumn},
			{name: "Brief", kind: figureColumn},
			{name: "Returned", kind: figureColumn},
			{name: "Kept out", kind: figureColumn},
			{name: "Re-read", kind: figureColumn},
			{name: "Break-even", csvName: "Even at", kind: figureColumn},
			{name: "Made", kind: figureColumn},
		},
	}
	for _, w := range shown {
		if !w.Kind.Delegated() {
			continue
		}
		var made cell
		if w.Without.Modelled() {
			made = integerCell(w.Without.Followed)
			t.note = modelNote
		}
		t.addRow(
			cell{text: d.names[w], indent: w.Depth - 1},
			d.compact(w.Read),
			d.compact(w.Instructions),
			d.compact(w.Returned),
			d.compact(w.KeptOut),
			d.compact(w.Reread),
			d.breakEven(w),
			made,
		)
	}
	t.note = joinNonEmpty(" ", d.wrappingSentence(d.run), t.note)
	d.addTable(t)
}

// breakEven shows a number of requests, or in a word why there is none.
func (d profileDocument) breakEven(w *profile.Window) cell {
	inline := w.Without
	requests := d.count(inline.BreakEven)
	switch {
	case w.Ending != "":
		return cell{text: strings.ReplaceAll(string(w.Ending), "api_", "API "), basis: "none"}
	case inline.Never:
		return cell{text: "never", raw: "never", basis: string(measure.Modelled)}
	case inline.Overflows:
		return cell{text: "no room", raw: "no room", basis: string(measure.Modelled)}
	}
	return requests
}
