package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// Check returns a report's findings and citations, and whether it passes.
func Check(name string, result finding.Checked) *Document {
	d := newDocument("Check of " + name)
	d.hideTitleInText = true
	d.toJSON = func(e envelope) jsonDocument { return newCheckJSON(e, result) }

	// A verifier's report gives a verdict on each criterion, and a reviewer's lists findings.
	var summary string
	if result.Verdict {
		d.addTable(criteriaTable(result.Criteria))
		summary = fmt.Sprintf("%d of %[1]d criteria PASS, and no citation is false", len(result.Criteria))
	} else {
		d.addTable(checkedFindingsTable(result.Findings))
		summary = plural(len(result.Findings), "finding") + ", and no false citation"
	}
	if len(result.Failures) == 0 {
		d.say(lead, "Passed: %s.", summary)
	} else {
		d.say(lead, "Failed:")
		d.add(bullets(result.Failures))
	}
	if unchecked := uncheckedCitations(result); len(unchecked) > 0 {
		d.Warn(transcript.Warnf("unchecked", "Not checked, being outside the root or the name of several files: %s.",
			firstFew(unchecked, shownAlerts)))
	}
	return d
}

func checkedFindingsTable(findings []finding.Finding) *table {
	t := &table{columns: []column{
		{name: "Line", kind: figureColumn},
		{name: "Severity"},
		{name: "Citation"},
		{name: "Finding", kind: proseColumn},
	}}
	for _, f := range findings {
		t.addRow(integerCell(f.Line), textCell(f.Severity), citationsCell(f.Citations), textCell(f.Text))
	}
	return t
}

func criteriaTable(criteria []finding.Criterion) *table {
	t := &table{columns: []column{
		{name: "Criterion", kind: proseColumn},
		{name: "Verdict", kind: proseColumn},
		{name: "Citation"},
		{name: "Evidence", kind: proseColumn},
	}}
	for _, c := range criteria {
		t.addRow(textCell(c.ID), textCell(c.Verdict), citationsCell(c.Citations), textCell(c.Evidence))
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

type checkJSON struct {
	envelope
	Passed   bool                `json:"passed"`
	Failures []string            `json:"failures"`
	Findings []findingJSON       `json:"findings"`
	Criteria []finding.Criterion `json:"criteria"`
	Others   []finding.Citation  `json:"other_citations"`
}

func newCheckJSON(e envelope, result finding.Checked) checkJSON {
	findings := make([]findingJSON, len(result.Findings))
	for i, f := range result.Findings {
		findings[i] = newFindingJSON(profile.Finding{Finding: f, ID: "f" + strconv.Itoa(i+1), Status: judgment.Unjudged})
	}
	criteria := mapList(result.Criteria, func(c finding.Criterion) finding.Criterion {
		c.Citations = orEmpty(c.Citations)
		return c
	})
	return checkJSON{
		envelope: e,
		Passed:   len(result.Failures) == 0,
		Failures: orEmpty(result.Failures),
		Findings: findings,
		Criteria: criteria,
		Others:   orEmpty(result.Others),
	}
}
