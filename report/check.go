package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// Check returns a report's findings and citations, and whether it passes.
func Check(name string, result finding.Checked) *Page {
	d := newPage("Check of " + name)
	d.HideTitleInText = true
	d.Result = gateOf(result)

	// A verifier's report gives a verdict on each criterion, and a reviewer's lists findings.
	var summary string
	if result.Verdict {
		d.AddTable(criteriaTable(result.Criteria))
		summary = fmt.Sprintf("%d of %[1]d criteria PASS, and no citation is false", len(result.Criteria))
	} else {
		d.AddTable(checkedFindingsTable(result.Findings))
		summary = show.Plural(len(result.Findings), "finding") + ", and no false citation"
	}
	if len(result.Failures) == 0 {
		d.Say(doc.Lead, "Passed: %s.", summary)
	} else {
		d.Say(doc.Lead, "Failed:")
		d.Add(doc.Bullets(result.Failures))
	}
	if unchecked := uncheckedCitations(result); len(unchecked) > 0 {
		d.Warn(transcript.Warnf("unchecked", "Not checked, being outside the root or the name of several files: %s.",
			show.FirstFew(unchecked, shownAlerts)))
	}
	return d
}

func checkedFindingsTable(findings []finding.Finding) *doc.Table {
	t := &doc.Table{Columns: []doc.Column{
		{Name: "Line", Kind: doc.FigureColumn},
		{Name: "Severity"},
		{Name: "Citation"},
		{Name: "Finding", Kind: doc.ProseColumn},
	}}
	for _, f := range findings {
		t.AddRow(doc.IntegerCell(f.Line), doc.TextCell(f.Severity), citationsCell(f.Citations), doc.TextCell(f.Text))
	}
	return t
}

func criteriaTable(criteria []finding.Criterion) *doc.Table {
	t := &doc.Table{Columns: []doc.Column{
		{Name: "Criterion", Kind: doc.ProseColumn},
		{Name: "Verdict", Kind: doc.ProseColumn},
		{Name: "Citation"},
		{Name: "Evidence", Kind: doc.ProseColumn},
	}}
	for _, c := range criteria {
		t.AddRow(doc.TextCell(c.ID), doc.TextCell(c.Verdict), citationsCell(c.Citations), doc.TextCell(c.Evidence))
	}
	return t
}

// uncheckedCitations names, once each, the citations that could not be looked up.
func uncheckedCitations(result finding.Checked) []string {
	citations := slices.Clone(result.Others)
	for _, f := range result.Findings {
		citations = append(citations, f.Citations...)
	}
	if result.Verdict {
		for _, c := range result.Criteria {
			citations = append(citations, c.Citations...)
		}
	}

	var names []string
	seen := map[string]bool{}
	for _, c := range citations {
		if name := c.String(); c.State == finding.Unchecked && !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	return names
}

// A gate is the result of check. Its findings are numbered as those of a run are.
type gate struct {
	Passed   bool                `doc:"passed"`
	Failures []string            `doc:"failures"`
	Findings []profile.Finding   `doc:"findings"`
	Criteria []finding.Criterion `doc:"criteria"`
	Others   []finding.Citation  `doc:"other_citations"`
}

func gateOf(result finding.Checked) gate {
	g := gate{Passed: len(result.Failures) == 0, Failures: result.Failures, Criteria: result.Criteria, Others: result.Others}
	for i, f := range result.Findings {
		g.Findings = append(g.Findings, profile.Finding{Finding: f, ID: "f" + strconv.Itoa(i+1), Status: judgment.Unjudged})
	}
	return g
}
