package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// chooseWindows returns the windows that get a row of their own, and the rest,
// both in the run's order. The most expensive get one, and so do their ancestors, to keep the tree whole.
func (d profilePage) chooseWindows() (shown, rest []*profile.Window) {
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
func (d profilePage) addWindows(shown, rest []*profile.Window) {
	t := &doc.Table{
		Title: "Windows",
		Columns: []doc.Column{
			{Name: "Role", Kind: doc.ProseColumn},
			{Name: "Model", Kind: doc.PathColumn, Optional: true},
			{Name: "Reqs", Kind: doc.FigureColumn},
			{Name: "Start-up", Kind: doc.FigureColumn},
			{Name: "Peak", Kind: doc.FigureColumn},
			{Name: "Time", Kind: doc.FigureColumn},
			{Name: "Cost", Kind: doc.FigureColumn},
			{Kind: doc.BarColumn},
		},
	}
	for _, w := range shown {
		elapsed := d.Seconds(w.Elapsed)
		if w.Kind == transcript.Side {
			elapsed = doc.NotApplicable
		}
		t.AddRow(
			doc.Cell{Text: d.names[w], Indent: w.Depth},
			doc.TextCell(strings.TrimPrefix(w.Model, "claude-")),
			d.Count(requestCount(w.Usage)),
			d.Compact(w.StartUp),
			d.Compact(w.Peak),
			elapsed,
			d.Dollars(w.Cost),
			doc.BarCell(w.Cost.Value, d.run.Cost.Value),
		)
	}
	for _, group := range groupByRole(rest) {
		var requests measure.Sum
		for _, w := range group.windows {
			requests.Add(requestCount(w.Usage))
		}
		cost := group.cost()
		t.AddRow(
			doc.Cell{Text: fmt.Sprintf("%d more %s", len(group.windows), group.role), Indent: 1},
			doc.Cell{},
			d.Count(requests.Amount()),
			doc.Cell{},
			doc.Cell{},
			doc.Cell{},
			d.Dollars(cost),
			doc.BarCell(cost.Value, d.run.Cost.Value),
		)
	}
	if len(rest) > 0 {
		t.Note = "The most expensive windows are shown; --all shows every one."
	}
	d.AddTable(t)
}

// addDelegations adds what each of the shown subagents kept out of its parent's window.
func (d profilePage) addDelegations(shown []*profile.Window) {
	const modelNote = "Break-even is a what-if: the later requests after which the same steps would cost more in one window."
	t := &doc.Table{
		Title: "Delegations, in " + sizeUnit(d.run),
		Columns: []doc.Column{
			{Name: "Role", Kind: doc.ProseColumn},
			{Name: "Read", CSVName: "Intake", Kind: doc.FigureColumn},
			{Name: "Instructions", CSVName: "Brief", Kind: doc.FigureColumn, Optional: true},
			{Name: "Returned", Kind: doc.FigureColumn},
			{Name: "Kept out", Kind: doc.FigureColumn},
			{Name: "Re-read", Kind: doc.FigureColumn},
			{Name: "Break-even", CSVName: "Even at", Kind: doc.FigureColumn},
			{Name: "Made", Kind: doc.FigureColumn, Optional: true},
			{Name: "Repeated", Kind: doc.FigureColumn},
		},
	}
	for _, w := range shown {
		if !w.Kind.Delegated() {
			continue
		}
		var made doc.Cell
		if w.Without.Modelled() {
			made = doc.IntegerCell(*w.Without.Followed)
			t.Note = modelNote
		}
		t.AddRow(
			doc.Cell{Text: d.names[w], Indent: w.Depth - 1},
			d.Compact(w.Read),
			d.Compact(w.Instructions),
			d.Compact(w.Returned),
			d.Compact(w.KeptOut),
			d.Compact(w.Reread),
			d.breakEven(w),
			made,
			d.Compact(w.Repeated),
		)
	}
	t.Note = show.JoinNonEmpty(" ", "Repeated: read though the run had it, and so not kept out. Re-read: by the parent, later.",
		d.wrappingSentence(d.run), t.Note)
	d.AddTable(t)
}

// breakEven shows a number of requests, or in a word why there is none.
func (d profilePage) breakEven(w *profile.Window) doc.Cell {
	without := w.Without
	requests := d.Count(without.BreakEven)
	switch {
	case w.Ending != "":
		return doc.Cell{Text: strings.ReplaceAll(string(w.Ending), "api_", "API "), Basis: "none"}
	case without.Never:
		return doc.Cell{Text: "never", Raw: "never", Basis: measure.Modelled.String()}
	case without.Overflows:
		return doc.Cell{Text: "no room", Raw: "no room", Basis: measure.Modelled.String()}
	}
	return requests
}
