package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

func (d comparePage) addTiles() {
	changeTile := func(label string, figure doc.FigureFunc, from, to measure.Amount) doc.Tile {
		return doc.Tile{
			Label: label,
			Value: cmp.Or(d.Change(from, to).Text, doc.MarkUnknown),
			Note:  figure(from).Text + " → " + figure(to).Text,
		}
	}
	d.Add(doc.Tiles{
		{
			Label: "Main window growth",
			Value: d.Figure(d.savedShare(), func(saved float64) string { return show.Change(-saved) }).Text,
			Note:  "net of the start-up",
		},
		changeTile("Cost at list price", d.Dollars, d.baseline.Cost, d.candidate.Cost),
		changeTile("Elapsed time", d.Seconds, d.baseline.Elapsed, d.candidate.Elapsed),
	})
}

// addMeasures adds the table with a column for each run.
func (d comparePage) addMeasures() {
	a, b := d.baseline.Profile, d.candidate.Profile
	t := &doc.Table{Columns: []doc.Column{
		{},
		{Name: d.baseline.label, Kind: doc.FigureColumn},
		{Name: d.candidate.label, Kind: doc.FigureColumn},
		{Name: "Change", Kind: doc.FigureColumn},
	}}
	addWithChange := func(name doc.Cell, figure doc.FigureFunc, from, to measure.Amount) {
		t.AddRow(name, figure(from), figure(to), d.Change(from, to))
	}
	// These counts are too small for a change in per cent to mean much.
	addCounts := func(name doc.Cell, from, to measure.Amount) {
		t.AddRow(name, d.Count(from), d.Count(to), doc.Cell{})
	}

	unit := ""
	if a.Lines {
		unit = ", lines"
	}
	baselineRead := d.Count(a.SubagentsRead)
	if len(a.Delegations()) == 0 {
		baselineRead = doc.NotApplicable
	}
	candidateRead := d.Count(b.SubagentsRead)
	if !mayHaveDelegated(b) {
		candidateRead = doc.NotApplicable
	}

	addWithChange(doc.TextCell("Elapsed time"), d.Seconds, a.Elapsed, b.Elapsed)
	if a.Waiting.Value+b.Waiting.Value > 0 {
		t.AddRow(doc.TextCell("Waiting, not in elapsed time"), d.Seconds(a.Waiting), d.Seconds(b.Waiting), doc.Cell{})
	}
	// These two add up to the saving, which alone gets a percentage. A spreadsheet has that of each.
	addWithDifference := func(name string, from, to measure.Amount) {
		change := d.Change(from, to)
		if !d.result.Saved.Known() {
			change = doc.Cell{}
		} else if difference := to.Minus(from); difference.Known() && change.Raw != "" {
			change = doc.Cell{Text: d.Figure(difference, show.SignedCount).Text, Raw: change.Raw, Basis: change.Basis}
		}
		t.AddRow(doc.TextCell(name+unit), d.Count(from), d.Count(to), change)
	}
	addWithDifference("Main window growth", d.result.Growth[0], d.result.Growth[1])
	if d.result.StartUpRise.Value != 0 {
		addWithDifference("Main window start-up", a.Main().StartUp, b.Main().StartUp)
	}
	t.AddRow(doc.TextCell("Read in subagent windows"+unit), baselineRead, candidateRead, doc.Cell{})
	addWithChange(doc.TextCell("Tokens processed, all windows"), d.Count, a.Processed, b.Processed)
	addWithChange(doc.TextCell("Cost at list price"), d.Dollars, a.Cost, b.Cost)
	if d.LikelyDiffers(a.Cost) || d.LikelyDiffers(b.Cost) {
		addWithChange(doc.TextCell("Likely cost"), d.Dollars, a.Cost.Likely(), b.Cost.Likely())
	}
	if d.clientCostDiffers(a) || d.clientCostDiffers(b) {
		addWithChange(doc.TextCell("Cost by the client's own count"), d.Dollars, clientCost(a), clientCost(b))
	}

	addCounts(doc.TextCell("Findings accepted"), a.Accepted, b.Accepted)
	addCounts(doc.TextCell("Findings rejected"), a.Rejected, b.Rejected)
	if a.Judged.Skipped+b.Judged.Skipped > 0 {
		addCounts(doc.TextCell("Findings skipped"), countInLog(a, a.Judged.Skipped), countInLog(b, b.Judged.Skipped))
	}
	if judges := []doc.Cell{judgesCell(a.Judged), judgesCell(b.Judged)}; judges[0] != doc.NotApplicable || judges[1] != doc.NotApplicable {
		t.AddRow(doc.TextCell("Judged by"), judges[0], judges[1], doc.Cell{})
	}
	if a.Unjudged+b.Unjudged > 0 {
		addCounts(doc.TextCell("Findings unjudged"), countInLog(a, a.Unjudged), countInLog(b, b.Unjudged))
	}
	addCounts(doc.TextCell("Integration defects"), a.DefectCount, b.DefectCount)
	if a.UnjudgedDefects+b.UnjudgedDefects > 0 {
		name := doc.TextCell("Defects detected, unjudged")
		addCounts(name, countInLog(a, a.UnjudgedDefects), countInLog(b, b.UnjudgedDefects))
	}
	var unknown []string
	t.Rows = slices.DeleteFunc(t.Rows, func(row []doc.Cell) bool {
		isUnknown := row[2].Text == doc.MarkUnknown && (row[1].Text == doc.MarkUnknown || row[1] == doc.NotApplicable)
		if isUnknown {
			name, _, _ := strings.Cut(row[0].Text, ",")
			unknown = append(unknown, lowerFirst(name))
		}
		return isUnknown
	})
	switch {
	case unknown == nil:
	case a.SnapshotsOnly() || b.SnapshotsOnly():
		t.Note = "For time, cost and what subagents read, give the runs' transcripts in place of /context."
	default:
		t.Note = "Unknown of both runs: " + english.WordSeries(unknown, "and") + ". Findings need judging, and the rest a log with usage and a price."
	}
	d.AddTable(t)
}

// countInLog gives a basis to a count of things in a run's log. Snapshots have no log, so there it is unknown.
func countInLog(p *profile.Profile, count int) measure.Amount {
	if p.SnapshotsOnly() {
		return doc.Unknown
	}
	return doc.Reported(count)
}
