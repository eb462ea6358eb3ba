package report

import (
	"cmp"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
)

func (d compareDocument) addTiles() {
	changeTile := func(label string, figure figureFunc, from, to measure.Amount) tile {
		return tile{
			Label: label,
			Value: cmp.Or(d.change(from, to).text, markUnknown),
			Note:  figure(from).text + " → " + figure(to).text,
		}
	}
	d.add(tiles{
		changeTile("Main window growth", d.count, d.result.Growth[0], d.result.Growth[1]),
		changeTile("Cost at list price", d.dollars, d.baseline.Cost, d.candidate.Cost),
		changeTile("Elapsed time", d.seconds, d.baseline.Elapsed, d.candidate.Elapsed),
	})
}

// addMeasures adds the table with a column for each run.
func (d compareDocument) addMeasures() {
	a, b := d.baseline.Profile, d.candidate.Profile
	t := &table{columns: []column{
		{},
		{name: d.baseline.label, kind: figureColumn},
		{name: d.candidate.label, kind: figureColumn},
		{name: "Change", kind: figureColumn},
	}}
	addWithChange := func(name cell, figure figureFunc, from, to measure.Amount) {
		t.addRow(name, figure(from), figure(to), d.change(from, to))
	}
	// These counts are too small for a change in per cent to mean much.
	addCounts := func(name cell, from, to measure.Amount) {
		t.addRow(name, d.count(from), d.count(to), cell{})
	}

	unit := ""
	if a.Lines {
		unit = ", lines"
	}
	baselineIntake := d.count(a.SubagentsRead)
	if len(a.Delegations()) == 0 {
		baselineIntake = notApplicable
	}
	candidateIntake := d.count(b.SubagentsRead)
	if !mayHaveDelegated(b) {
		candidateIntake = notApplicable
	}

	addWithChange(textCell("Elapsed time"), d.seconds, a.Elapsed, b.Elapsed)
	if a.Waiting.Value+b.Waiting.Value > 0 {
		t.addRow(textCell("Waiting, not in elapsed time"), d.seconds(a.Waiting), d.seconds(b.Waiting), cell{})
	}
	addWithChange(textCell("Main window growth"+unit), d.count, d.result.Growth[0], d.result.Growth[1])
	t.addRow(textCell("Read in subagent windows"+unit), baselineIntake, candidateIntake, cell{})
	addWithChange(textCell("Tokens processed, all windows"), d.count, a.Processed, b.Processed)
	addWithChange(textCell("Cost at list price"), d.dollars, a.Cost, b.Cost)
	if d.likelyDiffers(a.Cost) || d.likelyDiffers(b.Cost) {
		addWithChange(textCell("Likely cost"), d.dollars, a.Cost.Likely(), b.Cost.Likely())
	}
	if d.clientCostDiffers(a) || d.clientCostDiffers(b) {
		addWithChange(textCell("Cost by the client's own count"), d.dollars, clientCost(a), clientCost(b))
	}

	addCounts(textCell("Findings accepted"), a.Accepted, b.Accepted)
	addCounts(textCell("Findings rejected"), a.Rejected, b.Rejected)
	if a.Judged.Skipped+b.Judged.Skipped > 0 {
		addCounts(textCell("Findings skipped"), countInLog(a, a.Judged.Skipped), countInLog(b, b.Judged.Skipped))
	}
	if judges := []cell{judgesCell(a.Judged), judgesCell(b.Judged)}; judges[0] != notApplicable || judges[1] != notApplicable {
		t.addRow(textCell("Judged by"), judges[0], judges[1], cell{})
	}
	if a.Unjudged+b.Unjudged > 0 {
		addCounts(textCell("Findings unjudged"), countInLog(a, a.Unjudged), countInLog(b, b.Unjudged))
	}
	addCounts(textCell("Integration defects"), a.DefectCount, b.DefectCount)
	if a.UnjudgedDefects+b.UnjudgedDefects > 0 {
		name := textCell("Defects detected, unjudged")
		addCounts(name, countInLog(a, a.UnjudgedDefects), countInLog(b, b.UnjudgedDefects))
	}
	d.addTable(t)
}

// countInLog gives a basis to a count of things in a run's log. Snapshots have no log, so there it is unknown.
func countInLog(p *profile.Profile, count int) measure.Amount {
	if p.SnapshotsOnly() {
		return unknown
	}
	return reported(count)
}
