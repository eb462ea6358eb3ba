package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// addHeaviest adds the files and commands that brought the most into any window.
func (d profileDocument) addHeaviest() {
	type windowShare struct {
		profile.Share
		window *profile.Window
	}
	var all []windowShare
	var total int64
	for _, w := range d.run.Windows {
		if w.Kind == transcript.Side {
			continue
		}
		for _, s := range w.Heaviest() {
			all = append(all, windowShare{Share: s, window: w})
			total += s.Tokens
		}
	}
	slices.SortStableFunc(all, func(a, b windowShare) int { return cmp.Compare(b.Tokens, a.Tokens) })

	t := &table{
		title: "Heaviest files and commands",
		columns: []column{
			{name: "File or command", kind: pathColumn},
			{name: "Tool", kind: proseColumn, optional: true},
			{name: "Window", kind: proseColumn},
			{name: "Times", kind: figureColumn},
			d.sizeColumn(),
			{name: "Carry", kind: figureColumn},
		},
	}
	var shown int64
	for _, s := range all[:d.rowsToShow(len(all), shownHeaviest)] {
		shown += s.Tokens
		t.addRow(
			textCell(relativeTo(d.run.Project, s.Name)),
			textCell(s.Source),
			textCell(d.names[s.window]),
			integerCell(s.Count),
			d.count(d.partSize(s.Tokens)),
			d.dollars(carryAmount(d.run, s.window, s.Cost)),
		)
	}
	if shown < total {
		share := formatShare(float64(shown) / float64(total))
		t.note = fmt.Sprintf("These are %s of what %d files and commands brought in.", share, len(all))
	}
	if total > 0 {
		d.addTable(t)
	}
}

// addStretches adds the main window's dearest stretches of reading, which a subagent
// could have kept out. A run that did delegate gets this advice only on request.
func (d profileDocument) addStretches() {
	if len(d.run.Delegations()) > 0 && !d.options.All {
		return
	}
	stretches := d.run.Main().ReadingPhases()
	if len(stretches) == 0 {
		return
	}
	stretches = stretches[:min(len(stretches), shownStretches)]
	d.add(heading("The dearest reading, and so the best candidates for a subagent"))
	d.add(bullets(mapList(stretches, d.describeStretch)))
}

func (d profileDocument) describeStretch(s profile.ReadingPhase) string {
	p := d.run
	requests := fmt.Sprintf("Requests %d to %d", s.First, s.Last)
	if s.First == s.Last {
		requests = fmt.Sprintf("Request %d", s.First)
	}
	read := pathList(p, mapList(s.Heaviest, func(h profile.Share) string { return h.Name }))
	text := fmt.Sprintf("%s (turn %d) read %s: %s.", requests, s.Turn, d.size(p, d.partSize(s.Tokens)), read)
	if carry := carryAmount(p, p.Main(), s.Cost); carry.Known() {
		text += fmt.Sprintf(" With %s after, carrying that cost %s, %s of the run.",
			plural(s.Later, "request"), d.dollars(carry).text, formatShare(s.Cost/p.Cost.Value))
	}
	return text
}

// addItems adds a table of all the items in each window.
func (d profileDocument) addItems() {
	for _, w := range d.run.Windows {
		t := &table{
			title: "Items in " + d.names[w],
			columns: []column{
				{name: "Request", kind: figureColumn},
				{name: "Source", kind: proseColumn},
				{name: "Label", kind: pathColumn},
				d.sizeColumn(),
				{name: "Estimate", kind: figureColumn, optional: true},
				{name: "Carry", kind: figureColumn},
			},
		}
		for _, item := range w.Items {
			estimate := notApplicable
			if item.Estimate > 0 {
				estimate = integerCell(item.Estimate)
			}
			t.addRow(
				integerCell(item.Request+1),
				textCell(item.Source()),
				textCell(relativeTo(d.run.Project, item.Name())),
				d.count(d.partSize(item.Tokens)),
				estimate,
				d.dollars(carryAmount(d.run, w, item.Cost)),
			)
		}
		d.addTable(t)
	}
}
