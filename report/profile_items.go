package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// addHeaviest adds the files and commands that brought the most into any window.
func (d profilePage) addHeaviest() {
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

	t := &doc.Table{
		Title: "Heaviest files and commands",
		Columns: []doc.Column{
			{Name: "File or command", Kind: doc.PathColumn},
			{Name: "Tool", Kind: doc.ProseColumn, Optional: true},
			{Name: "Window", Kind: doc.ProseColumn},
			{Name: "Times", Kind: doc.FigureColumn},
			d.sizeColumn(),
			{Name: "Cost to keep", CSVName: "Carry", Kind: doc.FigureColumn},
		},
	}
	var shown int64
	for _, s := range all[:d.rowsToShow(len(all), shownHeaviest)] {
		shown += s.Tokens
		t.AddRow(
			doc.TextCell(show.RelativeTo(d.run.Project, s.Name)),
			doc.TextCell(s.Source),
			doc.TextCell(d.names[s.window]),
			doc.IntegerCell(s.Count),
			d.Count(d.partSize(s.Tokens)),
			d.Dollars(s.window.ItemsCost(s.Cost)),
		)
	}
	if shown < total {
		share := show.Share(float64(shown) / float64(total))
		t.Note = fmt.Sprintf("These are %s of what %d files and commands brought in.", share, len(all))
	}
	if total > 0 {
		d.AddTable(t)
	}
}

// addReading adds the main window's most expensive phases of reading, which a subagent
// could have kept out. A run that did delegate gets this advice only on request.
func (d profilePage) addReading() {
	if len(d.run.Delegations()) > 0 && !d.options.All {
		return
	}
	phases := d.run.Main().ReadingPhases()
	if len(phases) == 0 {
		return
	}
	phases = phases[:min(len(phases), shownPhases)]
	d.Add(doc.Heading("The most expensive reading, and so the best candidates for a subagent"))
	d.Add(doc.Bullets(list.Map(phases, d.describeReading)))
}

func (d profilePage) describeReading(s profile.ReadingPhase) string {
	p := d.run
	requests := fmt.Sprintf("Requests %d to %d", s.First, s.Last)
	if s.First == s.Last {
		requests = fmt.Sprintf("Request %d", s.First)
	}
	read := pathList(p, list.Map(s.Heaviest, func(h profile.Share) string { return h.Name }))
	text := fmt.Sprintf("%s (turn %d) read %s: %s.", requests, s.Turn, d.size(p, d.partSize(s.Tokens)), read)
	if cost := p.Main().ItemsCost(s.Cost); cost.Known() {
		text += fmt.Sprintf(" With %s after, keeping that in context cost %s, %s of the run.",
			show.Plural(s.Later, "request"), d.Dollars(cost).Text, show.Share(s.Cost/p.Cost.Value))
	}
	return text
}

// addItems adds a table of all the items in each window.
func (d profilePage) addItems() {
	for _, w := range d.run.Windows {
		t := &doc.Table{
			Title: "Items in " + d.names[w],
			Columns: []doc.Column{
				{Name: "Request", Kind: doc.FigureColumn},
				{Name: "Source", Kind: doc.ProseColumn},
				{Name: "Label", Kind: doc.PathColumn},
				d.sizeColumn(),
				{Name: "Estimate", Kind: doc.FigureColumn, Optional: true},
				{Name: "Cost to keep", CSVName: "Carry", Kind: doc.FigureColumn},
			},
		}
		for _, item := range w.Listed {
			estimate := doc.NotApplicable
			if item.Estimate > 0 {
				estimate = doc.IntegerCell(item.Estimate)
			}
			t.AddRow(
				doc.IntegerCell(item.Request),
				doc.TextCell(item.Source),
				doc.TextCell(show.RelativeTo(d.run.Project, item.Name)),
				d.Count(d.partSize(item.Tokens)),
				estimate,
				d.Dollars(item.Cost),
			)
		}
		d.AddTable(t)
	}
}
